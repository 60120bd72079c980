"""Opening an index reads nothing that grows with it."""

import time
from functools import partial
from pathlib import Path

from diskbm25 import Index
from tools.live.memory import default_index
from tools.live.results import Result, compared
from tools.live.sizes import Sizes
from tools.timing import interleave

ROUNDS = 200


def microseconds_to_open(path: Path) -> float:
    start = time.perf_counter()
    with Index.open(path):
        return 1e6 * (time.perf_counter() - start)


def measure(sizes: Sizes) -> list[Result]:
    opens = {corpus: partial(microseconds_to_open, default_index(corpus)) for corpus in (sizes.large, sizes.tiny)}
    large, tiny = map(min, interleave(opens, ROUNDS).values())
    return [compared(f"`Index.open`, {sizes.large.title} / {sizes.tiny.title}", large, tiny, "µs")]
