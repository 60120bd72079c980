"""The bar that long verbs show."""

import sys
from contextlib import ExitStack
from typing import Any

from .output import note

_BAD_RECORDS_SHOWN = 10


def shows_progress() -> bool:
    """Whether a bar would be seen, which is when standard error is a terminal."""
    return sys.stderr is not None and sys.stderr.isatty()


class ProgressBar(ExitStack):
    """On a terminal it shows the amount done, the rate and the time left. Elsewhere it shows nothing."""

    def __init__(self, unit: str) -> None:
        super().__init__()
        self._unit = unit
        self._bar: Any = None

    def start(self, total: int | None, title: str | None = None) -> None:
        """Starts a bar, in place of any earlier one."""
        self.close()
        if shows_progress():
            from tqdm import tqdm

            bar = tqdm(desc=title, total=total, unit=self._unit, unit_scale=True, leave=False, delay=0.2)
            self._bar = self.enter_context(bar)

    def advance(self, amount: int) -> None:
        if self._bar is not None:
            self._bar.update(amount)

    def clear(self) -> None:
        """Makes way for a line of text."""
        if self._bar is not None:
            self._bar.clear()


class BuildDisplay(ProgressBar):
    """A bar, and the first few bad records."""

    _skipped = 0

    def skip(self, error: Exception) -> None:
        self._skipped += 1
        if self._skipped <= _BAD_RECORDS_SHOWN:
            self.clear()
            note(f"Skipped {error}")
