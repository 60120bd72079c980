"""Excel's and OpenDocument's spreadsheets, a sheet at a time, through calamine."""

from collections.abc import Iterator
from datetime import datetime

from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from ..readers.content import Content, Line, Unreadable
from .archives import LOCKED, open_archive
from .opendocument import refuse_if_locked


def read(path: str) -> Iterator[Content]:
    with open(path, "rb") as file:
        is_archive = file.read(2) == b"PK"  # The suffix is often the wrong one of Excel's.
    if is_archive:
        with open_archive(path, "a spreadsheet") as archive:
            refuse_if_locked(archive)
            archive.admit(name for name in archive if name.endswith((".xml", ".rels", ".bin")))
    try:
        with open(path, "rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for name in book.sheet_names:
                rows = ("\t".join(filter(None, map(_shown, row))) for row in book.get_sheet_by_name(name).to_python())
                if lines := [Line(row) for row in rows if row]:
                    yield Content("", [Line(name, is_heading=True), *lines], {"sheet": name})
    except PasswordError as error:
        raise Unreadable(LOCKED) from error
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise Unreadable("a sheet's cells are spread over too large a range") from error
        raise Unreadable("it is damaged, or is not a spreadsheet") from error


def _shown(value: object) -> str:
    """A cell as one would type it into a search. Excel itself shows 15 digits, which hides binary fractions."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return " ".join(str(value).split())
