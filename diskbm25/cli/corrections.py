"""The correction that a search with no hits offers."""

import re
from collections.abc import Callable

from .. import Settings
from .output import note


def offer_correction(settings: Settings, suggest: Callable[[str], str | None], text: str, syntax: bool) -> None:
    """Prints "Did you mean" if the text has a correction.

    Under the syntax, the names of fields, filters and prefixes are not words to correct, and stay as they were typed.
    """
    if not settings.positions:
        return
    fields = "|".join(map(re.escape, settings.fields))
    # At a word's start, this matches `pre*`, or `field:` alone, or any other `name:` with its value.
    kept = rf'(?<![^\s(])([-+]?(?:[^\s(*]+\*|(?:{fields}):|[^\s(:]+:(?:"[^"]*"|\S*)))'
    parts = re.split(kept, text) if syntax else [text]
    parts[::2] = [(part.strip() and suggest(part)) or part for part in parts[::2]]  # The odd ones are those kept.
    if (corrected := "".join(parts)) != text:
        note(f"Did you mean: {corrected}")
