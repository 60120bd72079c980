"""What a draft is cut into, whatever its format. Every offset counts characters of the draft's text."""

import re
from collections.abc import Callable
from typing import NamedTuple

BLANK_LINE = r"\n[ \t]*\n"
PLACEHOLDER = r"\[(?:\?{1,3}|(?i:citation\s{1,40}needed))\]"

Spelling = Callable[[str], str | None]  # From an id to what is written for it, or None if the syntax cannot hold it.


class Key(NamedTuple):
    name: str  # It is empty where the author gave none.
    start: int  # The stretch from here to `end` is what a paper's key replaces.
    end: int
    spell: Spelling


class Citation(NamedTuple):
    start: int
    end: int
    keys: list[Key]
    in_prose: bool = True  # One in maths, a definition or `\nocite` needs its entries, but has no words to go by.


class Input(NamedTuple):
    """Another file that the draft reads."""

    start: int
    name: str
    in_prose: bool


class Item(NamedTuple):
    """A key that the draft defines for itself, with `\\bibitem`."""

    name: str


class Break:
    """The end of a paragraph."""


Part = str | Citation | Input | Item | Break  # A string is prose.


def with_plain_newlines(text: str) -> str:
    """Ends every line with a line feed, and blanks a byte-order mark, without moving any character."""
    return re.sub("\r(?=\n)|\ufeff", " ", text).replace("\r", "\n")


def placeholder(found: re.Match[str], form: str, spell: Spelling) -> Citation:
    """A marker such as `[?]`, all of which gives way to `form` with a key in it."""

    def spell_whole(id: str) -> str | None:
        return None if (key := spell(id)) is None else form % key

    return Citation(*found.span(), [Key("", *found.span(), spell_whole)])
