"""A draft, with the files that it reads."""

import os
import re
import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from ... import Index, InvalidArgument, Reader
from ..bibliography import bibliography
from ..folder import PathLike
from ..matcher import Matcher
from .commands import spell_key
from .files import format_of, read_file
from .latex import scan_latex
from .markdown import scan_markdown, scan_text
from .parts import Citation, Input, Item, Part, with_plain_newlines
from .passages import passages
from .suggesting import LONGEST_KEY, Marker, Source, open_passages, suggest

_SCANNERS: dict[str, Callable[[str], Iterator[Part]]] = {
    "latex": scan_latex,
    "markdown": scan_markdown,
    "text": scan_text,
}
_LOOKS_LIKE_LATEX = re.compile(r"\\(?:documentclass|section|begin\{document\}|[a-zA-Z]{0,8}[cC]ite[a-z]{0,8}\*?[\[{(])")


class Draft:
    """The text of a paper in the making. `read_draft` makes one from a file.

    Args:
        text: All of it, or any part.
        format: "latex", "markdown" or "text". By default it is LaTeX if it looks so, and otherwise Markdown.

    Raises:
        InvalidArgument: The format is unknown, or the text is no string.
    """

    def __init__(self, text: str, format: str | None = None) -> None:
        if not isinstance(text, str):
            raise InvalidArgument(f"a draft is a string, not {text!r:.80}; use read_draft for a file")
        if format is None:
            format = "latex" if _LOOKS_LIKE_LATEX.search(text) and "[@" not in text else "markdown"
        if format not in _SCANNERS:
            raise InvalidArgument(f"a draft's format is latex, markdown or text, not {format!r:.80}")
        self.text, self.format = text, format
        self._parts = list(_SCANNERS[format](with_plain_newlines(text)))
        self._path: str | None = None
        self._encoding = "utf-8"
        self._included: list[tuple[Draft, bool]] = []  # Each with whether it is read as part of the prose.

    @property
    def files(self) -> list[str]:
        """The path that it was read from, and then those of the files that it includes."""
        return [draft._path for draft in self._all() if draft._path is not None]

    def suggest(
        self, index: Index, k: int = 5, *, where: Mapping[str, Any] | None = None, matcher: Matcher | None = None
    ) -> list[Marker]:
        """Finds the open markers, and papers for each.

        Args:
            index: The library. A key that is one of its ids is left alone.
            k: How many papers for each marker.
            where: A filter, as `Index.search` takes it, that the papers must pass.
            matcher: One of the same index, for another method than the default, or to load a model only once.

        Returns:
            The markers in the order of the text, followed by those of each included file.

        Raises:
            InvalidArgument: `k` or the filter is wrong, or there are too many markers.
            MissingExtra: The method needs a package that is not installed.
        """
        return suggest(index, matcher, self._sources, self._defined(), k, where)

    def count_open(self, index: Reader) -> int:
        """How many open markers there are, given the library `index`. This needs no model.

        Raises:
            InvalidArgument: A sentence has too many citations.
        """
        found = open_passages(index, self._sources, self._defined())
        return sum(len(gaps) for _, sentences in found for gaps in sentences)

    def filled(self, markers: Iterable[Marker]) -> str:
        """Return the text with the key of the `choice` of each of the `markers` that is not in an included file.

        Raises:
            InvalidArgument: A marker is not one of this draft's.
        """
        keys = {(key.start, key.end): key for citation in self._citations() for key in citation.keys}
        chosen = {(each.start, each.end): each.choice for each in markers if each.file is None}
        pieces, at = list[str](), 0
        for (start, end), choice in sorted(chosen.items()):
            if (start, end) not in keys:
                raise InvalidArgument(f"this draft has no marker at character {start:,}; use those that it suggested")
            if choice is not None:
                pieces += self.text[at:start], choice.replacement or self.text[start:end]
                at = end
        return "".join([*pieces, self.text[at:]])

    def filled_bytes(self, markers: Iterable[Marker]) -> bytes:
        """Return what `filled` gives for the `markers`, in the file's own encoding, so that no other byte changes.

        Raises:
            InvalidArgument: A marker is not one of this draft's, or a key cannot be written in that encoding.
        """
        try:
            return self.filled(markers).encode(self._encoding)
        except UnicodeEncodeError as error:
            lacking = error.object[error.start : error.end]
            raise InvalidArgument(
                f"{self._encoding} cannot hold a key's {lacking!r}; save the draft as UTF-8"
            ) from None

    def bibliography(self, index: Reader, markers: Iterable[Marker] = ()) -> str:
        """Write the draft's BibTeX entries.

        Args:
            index: The library. Each key of the draft that it has gets an entry.
            markers: The `choice` of each of these gets one too.

        Returns:
            The text of a .bib file.
        """
        named = [key.name for draft in self._all() for citation in draft._citations() for key in citation.keys]
        chosen = [marker.choice.id for marker in markers if marker.choice is not None]
        keys = index.ids() if "*" in named else dict.fromkeys([*named, *chosen])
        ids = (key for key in keys if len(key) <= LONGEST_KEY and spell_key(key))
        return bibliography({**paper, "id": id} for id in ids if (paper := index.get(id)) is not None)

    @cached_property
    def _sources(self) -> list[Source]:
        return [
            Source(draft.text, None if draft is self else draft._path, draft._line_at, list(passages(draft._parts)))
            for draft, in_prose in [(self, True), *self._included]
            if in_prose
        ]

    def _defined(self) -> set[str]:
        return {part.name for draft in self._all() for part in draft._parts if isinstance(part, Item)}

    def _all(self) -> list["Draft"]:
        return [self, *(draft for draft, _ in self._included)]

    def _citations(self) -> Iterator[Citation]:
        return (part for part in self._parts if isinstance(part, Citation))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer(r"\r\n?|\n", self.text))]

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)


def read_draft(path: PathLike, *, format: str | None = None, encoding: str | None = None) -> Draft:
    """Reads a draft, and the files that it names in `\\input` or `\\include`. One that is missing gives a warning.

    Args:
        path: Its file.
        format: "latex", "markdown" or "text". By default the file's extension says, or else the look of the text.
        encoding: That of the files. By default a byte-order mark says; with none it is UTF-8 if it can be, or a guess.

    Raises:
        InvalidArgument: A file cannot be read, is not text, is not in `encoding`, or is too long.
    """
    path = os.fspath(path)
    main = _read(path, format or format_of(path), encoding)
    seen, waiting = {os.path.realpath(path)}, [(main, True)]
    while waiting:
        draft, in_prose = waiting.pop()
        if draft is not main:
            main._included.append((draft, in_prose))
        included = []
        for named in (part for part in draft._parts if isinstance(part, Input)):
            found, counts = _locate(named.name, path, draft._path or path), in_prose and named.in_prose
            if found is None and counts:  # What a preamble reads is often part of TeX's own installation.
                place = f"{draft._path}, line {draft._line_at(named.start)}"
                warnings.warn(
                    f"{place}: there is no file {named.name!r:.80}, so its citations are missed", stacklevel=2
                )
            elif found is not None and os.path.realpath(found) not in seen:
                seen.add(os.path.realpath(found))
                included.append((_read(found, "latex", encoding), counts))
        waiting += reversed(included)
    return main


def _read(path: str, format: str | None, encoding: str | None) -> Draft:
    decoded = read_file(path, encoding)
    draft = Draft(decoded.text, format)
    draft._path, draft._encoding = path, decoded.encoding
    return draft


def _locate(name: str, main: str, parent: str) -> str | None:
    """TeX looks beside the main file, and `\\subimport` beside the one that names it."""
    places = (os.path.join(os.path.dirname(file), name + ending) for file in (main, parent) for ending in (".tex", ""))
    return next(filter(os.path.isfile, places), None)
