"""EPUB books, a chapter at a time, in reading order."""

from collections.abc import Iterator
from zipfile import BadZipFile

from ..readers.content import Content, Unreadable
from .archives import Archive, attribute, open_archive, resolve
from .embedded import html_lines
from .titles import stated_title

_ENCRYPTION = "META-INF/encryption.xml"


def read(path: str) -> Iterator[Content]:
    with open_archive(path, "an EPUB book") as archive:
        name = attribute(archive.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path")
        package = archive.xml(name)
        book = stated_title(package.findtext("{*}metadata//{*}title"))
        items = {
            item.get("id"): resolve(name, item.get("href", "").partition("#")[0])
            for item in package.iterfind("{*}manifest/{*}item")
            if not item.get("media-type", "").startswith("image/") or "svg" in item.get("media-type", "")
        }
        spine = (items.get(entry.get("idref"), "") for entry in package.iterfind("{*}spine/{*}itemref"))
        chapters = [chapter for chapter in dict.fromkeys(spine) if chapter in archive]
        if not chapters:
            raise BadZipFile("there are no chapters")
        if _encrypted(archive).intersection(chapters):
            raise Unreadable("it is locked by its seller (DRM)")
        for number, chapter in enumerate(chapters, 1):
            lines = html_lines(archive.read(chapter))
            heading = next((line.text for line in lines if line.is_heading and line.text), "")
            yield Content(": ".join(dict.fromkeys(filter(None, (book, heading)))), lines, {"chapter": number})


def _encrypted(archive: Archive) -> set[str]:
    """Gives the names of the encrypted members. A book that anyone may read can still have its fonts among them."""
    references = archive.xml(_ENCRYPTION).iterfind(".//{*}CipherReference") if _ENCRYPTION in archive else ()
    return {resolve("", reference.get("URI", "")) for reference in references}
