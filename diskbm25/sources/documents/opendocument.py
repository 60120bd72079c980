"""OpenDocument's texts, slides and drawings. Its spreadsheets are read with Excel's."""

from collections.abc import Iterator
from typing import ClassVar

from ..readers.content import Content, Unreadable
from .archives import LOCKED, Archive, Element, attribute, local_name, open_archive
from .flow import Flow
from .titles import stated_title

_MANIFEST = "META-INF/manifest.xml"
_UNSEEN = {
    *("tracked-changes", "note-citation", "ruby-text", "page-number", "page-count", "binary-data"),
    *("creator", "creator-initials", "date", "date-string", "title", "desc", "number"),
}


def read(path: str) -> Iterator[Content]:
    with open_archive(path, "an OpenDocument file") as archive:
        refuse_if_locked(archive)
        if "content.xml" not in archive and "styles.xml" in archive:  # A template may hold only styles.
            return
        flow, body = _OpenDocument(), archive.xml("content.xml").findall("{*}body/*")
        title = stated_title(archive.xml("meta.xml").findtext("{*}meta/{*}title")) if "meta.xml" in archive else ""
        pages = [page for part in body for page in part.iterfind("{*}page")]
        for number, page in enumerate(pages, 1):
            lines = list(flow.lines(page))
            heading = " ".join(line.text for line in lines if line.is_heading)
            yield Content(heading or title, lines, {"page": number})
        if not pages:
            masters = archive.xml("styles.xml").findall("{*}master-styles/*/*") if "styles.xml" in archive else []
            margins = dict.fromkeys(tuple(flow.lines(margin)) for margin in masters)
            yield Content(title, [*flow.lines(body), *(line for margin in margins for line in margin)])


def refuse_if_locked(archive: Archive) -> None:
    # The manifests of older programs are not sound XML.
    if _MANIFEST in archive and b"encryption-data" in archive.read(_MANIFEST):
        raise Unreadable(LOCKED)


class _OpenDocument(Flow):
    PARAGRAPHS: ClassVar = {"p", "h"}
    ROW = "table-row"
    CHARACTERS: ClassVar = {"s": " ", "tab": "\t", "line-break": "\n"}

    def is_unseen(self, element: Element, name: str) -> bool:
        # The text's own `date` and `title` are fields that a reader sees. Others describe a comment or a picture.
        return name in _UNSEEN and not (name in ("date", "title") and ":text:" in str(element.tag))

    def holds_text(self, name: str) -> bool:
        return name not in ("note", "note-body", "annotation", "frame", "text-box", "ruby")

    def is_heading(self, paragraph: Element) -> bool:
        frame = next(paragraph.iterancestors("{*}frame"), None)
        return local_name(paragraph) == "h" or attribute(frame, "class") == "title"
