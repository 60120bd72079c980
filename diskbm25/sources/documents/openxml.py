"""What Word's and PowerPoint's files have in common: parts that link to parts, and runs of text."""

import posixpath
from typing import ClassVar, NamedTuple
from zipfile import BadZipFile

from .archives import Archive, Element, attribute, resolve
from .flow import Flow
from .titles import stated_title


class Link(NamedTuple):
    kind: str  # This is the last word of the relationship's type, such as "footnotes".
    part: str


def links(archive: Archive, part: str) -> dict[str, Link]:
    """The parts that this one refers to, by their ids. The archive's own links are those of the part ""."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    found = {
        link.get("Id", ""): Link(link.get("Type", "").rpartition("/")[2], resolve(part, link.get("Target", "")))
        for link in (archive.xml(listing) if listing in archive else ())
    }
    return {key: link for key, link in found.items() if link.part in archive}


def linked(archive: Archive, part: str, *kinds: str) -> list[str]:
    """The parts of these kinds that this one refers to, in the order of the kinds."""
    found = links(archive, part).values()
    return [link.part for kind in kinds for link in found if link.kind == kind]


def main_part(archive: Archive) -> str:
    for part in linked(archive, "", "officeDocument"):
        return part
    raise BadZipFile("there is no main part")


def title_property(archive: Archive) -> str:
    parts = linked(archive, "", "core-properties")
    return stated_title(archive.xml(parts[0]).findtext("{*}title")) if parts else ""


class OpenXml(Flow):
    PARAGRAPHS: ClassVar = {"p"}
    ROW = "tr"
    CHARACTERS: ClassVar = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": " "}

    def is_unseen(self, element: Element, name: str) -> bool:
        if name == "Fallback":  # A text box is saved twice, the second time for older programs.
            return any(choice.find(".//{*}t") is not None for choice in element.itersiblings(preceding=True))
        if name == "fld":
            return attribute(element, "type") == "slidenum"
        return name in ("pPr", "rPr")  # A paragraph's properties list its tab stops as `tab`.

    def holds_text(self, name: str) -> bool:
        return name == "t"

    def is_heading(self, paragraph: Element) -> bool:
        """Whether the paragraph is in a slide's title."""
        shape = next(paragraph.iterancestors("{*}sp"), None)
        placeholder = None if shape is None else shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
        return attribute(placeholder, "type") in ("title", "ctrTitle")
