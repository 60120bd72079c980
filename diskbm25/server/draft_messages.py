"""What the requests and replies about a draft hold."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from . import limits
from .messages import Request
from .options import Where

Format = Literal["latex", "markdown", "text"]
Method = Literal["default", "bm25"]
_EXAMPLE = r"Rare words count for more~\cite{TODO}."


class DraftText(Request, kw_only=True):
    text: Annotated[str, Meta(max_length=limits.DRAFT_CHARACTERS, examples=[_EXAMPLE])]
    format: Annotated[Format | None, Meta(description="By default, LaTeX if it looks so, or else Markdown.")] = None


class Citing(DraftText, kw_only=True):
    k: Annotated[int, Meta(ge=1, le=limits.CANDIDATES, description="How many papers for each marker.")] = 5
    where: Where | None = None
    method: Annotated[Method | None, Meta(description="If none is named, the default where it is installed.")] = None


class Candidate(Struct):
    id: str
    score: float
    title: str
    authors: list[str]
    year: int | None
    words: Annotated[list[str], Meta(description="Those of the paper that the marker's context has too.")]
    replacement: Annotated[str | None, Meta(description="What cites it there; null if its id cannot be a key.")]


class Marker(Struct):
    line: int
    text: str
    weak: Annotated[bool, Meta(description="Whether even the first paper is doubtful, or there is none.")]
    papers: list[Candidate]
    key: str
    context: str
    start: Annotated[int, Meta(description="A replacement takes the place of [start, end), in the text's code points.")]
    end: int


class Markers(Struct):
    markers: list[Marker]
    format: str
    method: Method
    note: Annotated[str | None, Meta(description="Why the default method was not used, and how to install it.")]


class Bibliography(Struct):
    bibtex: str
