"""Word's files, as they read with every tracked change accepted."""

from collections.abc import Iterator

from ..readers.content import Content
from .archives import Element, attribute, open_archive
from .openxml import OpenXml, linked, main_part, title_property

_BESIDE_THE_BODY = "footnotes", "endnotes", "diagramData", "chart", "comments", "header", "footer"


def read(path: str) -> Iterator[Content]:
    with open_archive(path, "a Word file") as archive:
        main = main_part(archive)
        flow = _Word([archive.xml(part) for part in linked(archive, main, "styles")])
        body = archive.xml(main)
        # Each section has its own copy of a header, and one is enough.
        others = (tuple(flow.lines(archive.xml(part))) for part in linked(archive, main, *_BESIDE_THE_BODY))
        lines = [*flow.lines(body), *(line for part in dict.fromkeys(others) for line in part)]
        yield Content(flow.title(body) or title_property(archive), lines)


class _Word(OpenXml):
    def __init__(self, sheets: list[Element]) -> None:
        # A style's id is in the writer's language, but its name is always in English.
        self._styles = {
            attribute(style, "styleId"): attribute(style.find("{*}name"), "val").lower()
            for sheet in sheets
            for style in sheet.iterfind("{*}style")
        }

    def title(self, body: Element) -> str:
        """The first paragraph in the style "Title". A template's properties outlive it, so this is the better guide."""
        titles = (paragraph for paragraph in body.iterfind("{*}body/{*}p") if self._style(paragraph) == "title")
        texts = (" ".join(line.text for line in self.lines([title])).strip() for title in titles)
        return next(filter(None, texts), "")

    def is_unseen(self, element: Element, name: str) -> bool:
        if name == "r":
            hidden = element.find("{*}rPr/{*}vanish")
            return hidden is not None and attribute(hidden, "val") not in ("0", "false", "off")
        # `rt` is a guide to pronunciation, which would split the word that it stands over.
        return name in ("del", "moveFrom", "rt") or super().is_unseen(element, name)

    def is_heading(self, paragraph: Element) -> bool:
        return self._style(paragraph).startswith(("heading ", "title"))

    def _style(self, paragraph: Element) -> str:
        return self._styles.get(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), "")
