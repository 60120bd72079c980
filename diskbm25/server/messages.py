"""What requests and replies hold. These types both check the requests and make the OpenAPI description."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from .. import InvalidArgument
from ..query import Expanded, Narrowing, Options, Ranking, Reading, Searching
from . import limits
from .options import Ids, Where, taking

# A list to clients, whose items are made one at a time as the reply is written.
if TYPE_CHECKING:
    Lazy = Iterable
else:
    Lazy = list

Text = Annotated[str, Meta(description="Plain text, unless `syntax` is true.", examples=["disk tree"])]
Weights = Annotated[dict[str, float], Meta(description='Texts and their weights, such as {"oak": 2.5}.')]
All = Annotated[bool, Meta(description="Every document, in place of a query.")]
Edges = Annotated[list[int | float | str], Meta(max_length=limits.FACET_ROWS)]
Query = str | dict[str, float] | Expanded | None
Document = dict[str, Any]
_EXAMPLE = [{"id": "trie", "text": "A tree of prefixes."}]


class Request(Struct, kw_only=True, forbid_unknown_fields=True):
    """Takes nothing."""

    @property
    def depth(self) -> float:
        """How many hits must be ranked to answer it. It is infinite if the filter values of every match are read."""
        return 0


class Asking(Request, kw_only=True):
    q: Text | UnsetType = UNSET
    weights: Weights | UnsetType = UNSET
    all: All = False


class Page(Request, kw_only=True):
    k: Annotated[int, Meta(ge=0, le=limits.HITS, description="How many hits.")] = 10
    offset: Annotated[int, Meta(ge=0, le=limits.OFFSET, description="How many hits to pass over first.")] = 0
    documents: Annotated[bool, Meta(description="False leaves out documents and snippets.")] = True
    width: Annotated[int, Meta(ge=0, le=limits.SNIPPET_WIDTH, description="A snippet's length; 0 for none.")] = 200
    excerpts: Annotated[bool, Meta(description="Give an excerpt of each searched field in place of its text.")] = False

    @property
    def depth(self) -> float:
        is_long = any(getattr(self, name, None) for name in ("sort", "group_by", "feedback"))
        return math.inf if is_long else self.offset + self.k


@taking(Searching)
class Search(Page, kw_only=True):
    q: Text | UnsetType = UNSET  # A Struct takes fields from only one base, so these three are those of `Asking` again.
    weights: Weights | UnsetType = UNSET
    all: All = False
    count: Annotated[bool, Meta(description="Also count all of the hits, or of the groups.")] = False


def query_of(request: Asking | Search) -> Query:
    """The query as the library takes it. Raises `InvalidArgument` unless there is just one."""
    text, weights = request.q, request.weights
    if request.all:
        if text or weights:
            raise InvalidArgument("all=true stands for every document, and takes no query; leave out one of them")
        return None
    if weights is UNSET:
        if text is UNSET:
            raise InvalidArgument("give a query as `q` or `weights`, or all=true for every document")
        return text
    if not text:
        return weights
    others = {each: weight for each, weight in weights.items() if each != text}
    return {**others, text: 1 + weights.get(text, 0)}  # The text comes last, to be what `prefix` completes.


class Searches(Search, kw_only=True):
    """Either one query, or a batch as `queries`."""

    queries: Annotated[list[Text | Weights], Meta(max_length=limits.BATCH_QUERIES)] | UnsetType = UNSET

    def __post_init__(self) -> None:
        if (self.q is UNSET and self.weights is UNSET and not self.all) == (self.queries is UNSET):
            raise InvalidArgument('give either one query, as "q", "weights" or "all", or "queries", a list of them')
        if len(self.queries or ()) * self.k > limits.BATCH_HITS:
            raise InvalidArgument(f"the batch asks for over {limits.BATCH_HITS:,} hits; split it, or lower k")

    @property
    def depth(self) -> float:
        return len(self.queries or [self.q]) * max(1, super().depth)


@taking(Options)
class Similar(Page, kw_only=True):
    id: str
    terms: Annotated[int, Meta(ge=1, description="How many of the document's terms to search for.")] = 25


class Lookup(Request, kw_only=True):
    id: str


@taking(Ranking)
class Explain(Asking, kw_only=True):
    id: str


@taking(Reading)
class Marking(Asking, kw_only=True):
    id: str

    @property
    def depth(self) -> float:
        return math.inf  # A long document takes as long to mark as many hits do to rank.


class Survey(Request, kw_only=True):
    """Takes nothing."""

    @property
    def depth(self) -> float:
        return math.inf


class Listing(Survey, kw_only=True):
    k: Annotated[int, Meta(ge=0, le=limits.HITS, description="How many to list.")] = 100


@taking(Narrowing)
class Facets(Asking, kw_only=True):
    keys: Annotated[
        str
        | Annotated[list[str], Meta(max_length=limits.FACET_KEYS)]
        | Annotated[dict[str, Edges | None], Meta(max_length=limits.FACET_KEYS)],
        Meta(description="Filter keys, or a mapping from each to null, for its values, or to the edges of ranges."),
    ]
    limit: Annotated[int, Meta(ge=1, le=limits.FACET_ROWS, description="How many values of each key.")] = 20

    @property
    def depth(self) -> float:
        return math.inf


class Typed(Request, kw_only=True):
    q: Annotated[str, Meta(description="What has been typed.", examples=["disk tre"])]


class Complete(Typed, kw_only=True):
    k: Annotated[int, Meta(ge=0, le=limits.COMPLETIONS, description="How many words.")] = 10


class Addition(Request, kw_only=True):
    documents: Annotated[list[Document], Meta(max_length=limits.BATCH_DOCUMENTS, examples=[_EXAMPLE])]


class Deletion(Request, kw_only=True):
    """Either `ids` or `where`."""

    ids: Ids | None = None
    where: Where | None = None


class Excerpt(Struct):
    text: str
    highlights: Annotated[list[tuple[int, int]], Meta(description="[start, end) in the text's code points.")]
    start: Annotated[int, Meta(description="Where it starts in the field.")]
    more: Annotated[bool, Meta(description="Whether the field goes on after it.")]
    lines: Annotated[list[int | None], Meta(description="Each highlight's line in its file.")] | UnsetType = UNSET


class Marked(Struct):
    document: Document
    excerpts: dict[str, Excerpt]


class Hit(Struct):
    id: str
    score: float
    document: Document | None
    snippet: str
    highlights: Annotated[list[tuple[int, int]], Meta(description="[start, end) in the snippet's code points.")]
    excerpts: dict[str, Excerpt] | UnsetType = UNSET


class Result(Struct):
    hits: Lazy[Hit]
    total: int | UnsetType = UNSET


class Found(Result, kw_only=True):
    took_ms: float


class FoundMany(Struct):
    results: Lazy[Result]
    took_ms: float


class FacetCount(Struct):
    value: Annotated[Any, Meta(description="A value, or the lower edge of a range.")]
    count: int


class FacetCounts(Struct):
    facets: dict[str, list[FacetCount]]
    took_ms: float


class Key(Struct):
    name: str
    type: Annotated[str, Meta(description="The filter's, or under `any` that of the values which were seen.")]
    unique: Annotated[bool, Meta(description="Whether no two documents seem to share a value.")]
    edges: Annotated[list[int | float | str], Meta(description="Round values that part its many numbers or dates.")]


class Keys(Struct):
    keys: list[Key]
    files: Annotated[bool, Meta(description="Whether the documents are files of a folder, or parts of them.")]


class SkippedFile(Struct):
    path: str
    reason: str


class SkippedFiles(Struct):
    files: list[SkippedFile]
    total: int


class Completions(Struct):
    words: list[str]


class Suggestion(Struct):
    suggestion: str | None


class TermShare(Struct):
    term: str
    weight: float
    tf: float
    df: int
    idf: float
    share: float


class Explanation(Struct):
    id: str
    score: float
    length: float
    average_length: float
    documents: int
    terms: list[TermShare]


class Stats(Struct):
    documents: int
    deleted: int
    segments: int
    total_length: int
    average_length: float
    commit: int
    format: int
    data_bytes: int
    file_bytes: int
    positions: bool
    fields: dict[str, int]
    filters: dict[str, str]
    store: bool
    shards: Annotated[int, Meta(description="How many, if a set of them is served.")] | UnsetType = UNSET


class Health(Struct):
    status: Literal["ok"]
    commit: int


class Added(Struct):
    added: int
    replaced: int


class Deleted(Struct):
    deleted: int


class Failure(Struct):
    error: str
