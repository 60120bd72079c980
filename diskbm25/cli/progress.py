"""The bar that long verbs show."""

import sys
from contextlib import ExitStack
from typing import Any


class ProgressBar(ExitStack):
    """On a terminal it shows the amount done, the rate and the time left. Elsewhere it shows nothing."""

    def __init__(self, unit: str) -> None:
        super().__init__()
        self._unit = unit
        self._bar: Any = None

    def start(self, total: int | None) -> None:
        if sys.stderr is not None and sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = self.enter_context(tqdm(total=total, unit=self._unit, unit_scale=True, leave=False, delay=0.2))

    def advance(self, amount: int) -> None:
        if self._bar is not None:
            self._bar.update(amount)

    def clear(self) -> None:
        """Makes way for a line of text."""
        if self._bar is not None:
            self._bar.clear()
