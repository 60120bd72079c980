"""Cut the power under a writer, and fail each of its writes and syncs in turn. Needs Linux and a C compiler.

First each kind of sync is turned off, to show that the run notices.
"""

import argparse
import errno
import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

from tools.power import shim
from tools.power.scenarios import SCENARIOS, Scenario
from tools.power.shim import Fault, Syncs
from tools.power.trials import Run, Workshop, failure_of

IMAGES, SHORT_IMAGES = 2000, 120
SHORT_FAULTS = 6  # calls of each scenario, for each error
ERRORS = errno.ENOSPC, errno.EIO

Trials = Iterator[tuple[str, Callable[[], None]]]


def power_cuts(run: Run, images: int, seed: int) -> Trials:
    """The harshest cut at each acknowledgement, and then cuts after each event in turn, in a random order."""
    positions = list(range(1, len(run.events) + 1))
    Random(seed).shuffle(positions)
    for position in run.acknowledgements:
        yield f"a cut at the acknowledgement after event {position}", partial(run.cut, position, Random(seed), 0)
    for number in range(images - len(run.acknowledgements)):
        position = positions[number % len(positions)]
        yield f"image {number}, a cut after event {position}", partial(run.cut, position, Random(f"{seed} {number}"))


def fail_a_call(workshop: Workshop, scenario: Scenario, fault: Fault, seed: int) -> None:
    Run(workshop, scenario, fault).cut_after_fault(Random(f"{seed} {fault}"))


def failing_calls(workshop: Workshop, scenario: Scenario, calls: int, most: int | None, seed: int) -> Trials:
    rng = Random(seed)
    for error in ERRORS:
        for call in sorted(rng.sample(range(1, calls + 1), min(most or calls, calls))):
            trial = partial(fail_a_call, workshop, scenario, Fault(call, error), seed)
            yield f"{errno.errorcode[error]} at call {call}", trial


def report(name: str, what: str, trials: Trials) -> bool:
    """Prints each failure and a total, and returns whether all passed."""
    count = failures = 0
    for label, trial in trials:
        count += 1
        if failure := failure_of(trial):
            failures += 1
            print(f"{name}, {label}: {failure}", flush=True)
    print(f"{name}: {count:,} {what}, {failures or 'none'} failed", flush=True)
    return not failures


def notices(workshop: Workshop, ignored: Syncs, seed: int) -> bool:
    """Whether some image fails its audit when these syncs do nothing."""
    run = Run(workshop, SCENARIOS["creation"], ignored=ignored)
    failure = next(filter(None, (failure_of(trial) for _, trial in power_cuts(run, SHORT_IMAGES, seed))), None)
    verdict = f"noticed ({failure})" if failure else "NOT NOTICED"
    print(f"without syncs of {ignored.name.lower()}: {verdict}", flush=True)
    return failure is not None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help=f"{SHORT_IMAGES} images, and a sample of the calls")
    parser.add_argument("--only", nargs="+", choices=SCENARIOS, default=list(SCENARIOS), help="these scenarios")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not shim.is_loaded():
        return shim.run_python("-m", "tools.power", *sys.argv[1:]).returncode
    images, most = (SHORT_IMAGES, SHORT_FAULTS) if options.short else (IMAGES, None)
    with tempfile.TemporaryDirectory() as folder:
        workshop = Workshop(Path(folder))
        passed = [notices(workshop, ignored, options.seed) for ignored in Syncs]
        runs = {name: Run(workshop, scenario) for name, scenario in SCENARIOS.items()}
        events = sum(len(run.events) for run in runs.values())
        for name in options.only:
            run = runs[name]
            cuts = power_cuts(run, math.ceil(images * len(run.events) / events), options.seed)
            faults = failing_calls(workshop, SCENARIOS[name], run.calls, most, options.seed)
            passed.append(report(name, f"images over {len(run.events):,} events", cuts))
            passed.append(report(name, f"failures over {run.calls:,} calls", faults))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
