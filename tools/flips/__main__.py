"""Flip one bit at a time in LMDB's own pages, and put the damaged index to each use in a child process.

The run fails if any use dies, hangs or raises anything but CorruptIndex; if `check` passes a flip that another use
suffers from; or if `backup` does not rescue an index whose free list is damaged.
"""

import argparse
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from tools.table import markdown
from tools.workspace import note

from .places import KINDS, Flip, flips, mimics_a_failed_commit
from .trials import DIED, HUNG, OTHER_ERROR, OUTCOMES, REFUSED, RIGHT, USES, WRONG, build, trial, use


def fault(flip: Flip, outcomes: dict[str, str]) -> str | None:
    if {DIED, HUNG, OTHER_ERROR} & set(outcomes.values()):
        return "a use did not end cleanly"
    if outcomes["check"] != REFUSED and set(outcomes.values()) != {RIGHT}:
        return "check missed it"
    if flip.kind == "free list" and outcomes["backup"] != RIGHT:
        return "backup did not rescue it"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--flips", type=int, default=2000, help="how many (default: 2000)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kind", choices=KINDS, action="append", help="flip only in pages of this kind")
    arguments = parser.parse_args()
    by_use, by_kind, faults = Counter[tuple[str, str]](), Counter[tuple[str, str]](), 0
    with tempfile.TemporaryDirectory() as folder:
        sound, path = build(Path(folder, "sound")), Path(folder, "damaged")
        right = {name: use(name, sound, path) for name in USES}
        chosen = flips(sound, arguments.seed, tuple(arguments.kind or KINDS))
        for flip in islice((flip for flip in chosen if not mimics_a_failed_commit(sound, flip)), arguments.flips):
            outcomes = trial(flip.applied(sound), path, right)
            by_use.update(outcomes.items())
            by_kind[flip.kind, "flips"] += 1
            by_kind[flip.kind, "found by check" if outcomes["check"] == REFUSED else "passed by check"] += 1
            by_kind[flip.kind, "gave a wrong answer"] += WRONG in outcomes.values()
            if (problem := fault(flip, outcomes)) or WRONG in outcomes.values():
                note(f"{problem or 'wrong, and check found it'}: {flip} {outcomes}")
            faults += problem is not None
    print(_table("Page", KINDS, ("flips", "found by check", "passed by check", "gave a wrong answer"), by_kind))
    print()
    print(_table("Use", tuple(USES), OUTCOMES, by_use))
    if faults:
        sys.exit(f"{faults} of {arguments.flips} flips broke a promise.")


def _table(title: str, rows: tuple[str, ...], columns: tuple[str, ...], counts: Counter[tuple[str, str]]) -> str:
    lines = ([row, *(f"{counts[row, column]:,}" for column in columns)] for row in rows)
    return markdown([title, *map(str.capitalize, columns)], lines)


if __name__ == "__main__":
    main()
