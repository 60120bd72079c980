"""PowerPoint's files, a slide at a time, each with its speaker's notes."""

from collections.abc import Iterator

from ..readers.content import Content
from .archives import open_archive
from .openxml import OpenXml, linked, links, main_part, title_property


def read(path: str) -> Iterator[Content]:
    with open_archive(path, "a PowerPoint file") as archive:
        main, title = main_part(archive), title_property(archive)
        slides = links(archive, main)
        for number, entry in enumerate(archive.xml(main).iterfind("{*}sldIdLst/{*}sldId"), 1):
            # An entry has two ids, and the one with a namespace is the link's.
            key = next((str(value) for name, value in entry.items() if str(name).endswith("}id")), "")
            if key in slides:
                slide = slides[key].part
                parts = [slide, *linked(archive, slide, "diagramData", "chart", "notesSlide")]
                lines = list(OpenXml().lines(map(archive.xml, parts)))
                heading = " ".join(line.text for line in lines if line.is_heading)
                yield Content(heading or title, lines, {"page": number})
