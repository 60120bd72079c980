"""The crash run, as a row."""

from diskbm25 import Error
from tools import crash
from tools.live.results import Result
from tools.live.sizes import Sizes


def measure(sizes: Sizes) -> list[Result]:
    label = f"{sizes.kills:,} kills of a writer"
    try:
        with sizes.scratch() as scratch:
            outcome = crash.run(sizes.kills, scratch)
    except (crash.Broken, Error) as failure:
        return [Result(label, f"failed: {failure}")]
    return [Result(label, f"{outcome.commits:,} commits whole, `check` clean")]
