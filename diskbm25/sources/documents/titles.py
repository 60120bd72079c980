"""The title in a file's properties, which is often one that a program made up."""

import re

_MADE_UP = re.compile(
    r"(untitled|unknown|title|no title|(word )?document|(powerpoint[ -])?presentation|slide)[ -]?\d*"
    r"|microsoft (word|powerpoint) - .*"
    r"|.*\.(docx?|pptx?|xlsx?|od[tps]|rtf|pdf|dvi|tex|e?ps|fig|indd|qxd|txt|tmp)"
    r"|\W*",
    re.IGNORECASE,
)


def stated_title(text: str | None) -> str:
    """The title on one line, or nothing if the file's name would say more."""
    title = " ".join((text or "").replace("\0", "").split())
    return "" if _MADE_UP.fullmatch(title) else title
