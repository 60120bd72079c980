"""The paragraphs and tables of an office file's XML, as lines."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar

from ..readers.content import Line
from .archives import Element, local_name


class Flow(ABC):
    """Walks a tree in reading order. A subclass says what its format's elements mean."""

    PARAGRAPHS: ClassVar[set[str]]
    ROW: ClassVar[str]
    CHARACTERS: ClassVar[dict[str, str]]  # These elements stand for a character.

    @abstractmethod
    def is_unseen(self, element: Element, name: str) -> bool:
        """Whether the element and all inside it are left out."""

    @abstractmethod
    def holds_text(self, name: str) -> bool:
        """Whether the characters that are directly inside such an element are the paragraph's."""

    @abstractmethod
    def is_heading(self, paragraph: Element) -> bool: ...

    def lines(self, elements: Iterable[Element]) -> Iterator[Line]:
        """Yields the lines of these elements, with an empty one after each paragraph."""
        for element in elements:
            name = local_name(element)
            if self.is_unseen(element, name):
                continue
            if name in self.PARAGRAPHS:
                yield from self._paragraph(element)
            elif name == self.ROW:
                yield from self._row(element)
            else:
                yield from self.lines(element)

    def _paragraph(self, paragraph: Element) -> Iterator[Line]:
        """A text box or a note may be anchored in the middle of a word, so it comes after its paragraph."""
        anchored: list[Element] = []
        if text := "".join(self._characters(paragraph, local_name(paragraph), anchored)).strip():
            is_heading = self.is_heading(paragraph)
            yield from (Line(line, is_heading=is_heading) for line in text.split("\n"))
            yield Line("")
        yield from self.lines(anchored)

    def _characters(self, element: Element, name: str, anchored: list[Element]) -> Iterator[str]:
        holds_text = self.holds_text(name)
        if holds_text and element.text:
            yield element.text.replace("\n", " ")
        for child in element:
            inner = local_name(child)
            if inner in self.CHARACTERS:
                yield self.CHARACTERS[inner]
            elif inner in self.PARAGRAPHS or inner == self.ROW:
                anchored.append(child)
            elif not self.is_unseen(child, inner):
                yield from self._characters(child, inner, anchored)
            if holds_text and child.tail:
                yield child.tail.replace("\n", " ")

    def _row(self, row: Element) -> Iterator[Line]:
        """A row of one-line cells is one line. Longer cells lay out a page, and keep their paragraphs."""
        cells = [lines for cell in row if (lines := list(self.lines([cell])))]
        if cells and all(len(lines) == 2 for lines in cells):
            yield from (Line("\t".join(lines[0].text for lines in cells)), Line(""))
        else:
            yield from (line for lines in cells for line in lines)
