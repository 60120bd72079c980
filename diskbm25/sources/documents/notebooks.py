"""Jupyter notebooks: each cell's source, and those of its outputs that are text."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from ..readers.content import Content, Line, Unreadable
from ..readers.markdown import read_markdown
from ..readers.text import decode
from .embedded import html_lines, plain_lines

_Text = str | list[str]

_TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_PLACEHOLDER = re.compile(r"\[?<[^\n]*>\]?")  # A picture's text is such as <Figure size 640x480 with 1 Axes>.


class _Output(msgspec.Struct):
    text: _Text = ""
    data: dict[str, Any] = {}
    ename: str = ""
    evalue: str = ""


class _Cell(msgspec.Struct):
    cell_type: str
    source: _Text = ""
    input: _Text = ""  # This is a code cell's source in format 3.
    outputs: list[_Output] = []


class _Notebook(msgspec.Struct):
    cells: list[_Cell] = []
    worksheets: "list[_Notebook]" = []  # These hold the cells in format 3.


def read(path: str) -> Iterator[Content]:
    with open(path, "rb") as file:
        data = file.read()
    try:
        # Python writes NaN into JSON, which msgspec's own parser refuses.
        notebook = msgspec.convert(json.loads(decode(data)), _Notebook)
        cells = [cell for sheet in (notebook, *notebook.worksheets) for cell in sheet.cells]
        parts = [_read_cell(cell) for cell in cells]
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise Unreadable("it is damaged, or is not a notebook") from error
    title = next((part.title for part in parts if part.title), "")
    yield Content(title, [line for part in parts for line in part.lines])


def _read_cell(cell: _Cell) -> Content:
    source = _joined(cell.source or cell.input)
    if cell.cell_type == "markdown":
        title, lines, _ = read_markdown(source, with_headings=True)
        return Content(title, [*(line._replace(number=None) for line in lines), Line("")])
    return Content("", [*plain_lines(source), *(line for output in cell.outputs for line in _read_output(output))])


def _read_output(output: _Output) -> list[Line]:
    text = _joined(output.text or output.data.get("text/markdown") or output.data.get("text/plain", ""))
    if output.ename:
        text = f"{output.ename}: {output.evalue}"
    elif output.data and (not text or _PLACEHOLDER.fullmatch(text)):
        return html_lines(_joined(output.data["text/html"])) if "text/html" in output.data else []
    # A progress bar writes over itself, and only its last state is seen.
    shown = (line.rstrip("\r").rpartition("\r")[2] for line in _TERMINAL_CODE.sub("", text).split("\n"))
    return plain_lines("\n".join(shown))


def _joined(text: Any) -> str:
    """Joins a text's parts, and replaces any half of a surrogate pair, which JSON can spell but is not text."""
    parts = msgspec.convert(text, _Text)
    return "".join(parts).encode("utf-8", "replace").decode()
