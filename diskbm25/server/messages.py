"""What requests and replies hold. These types both check the requests and make the OpenAPI description."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from .. import InvalidArgument
from . import limits

# A list to clients, whose items are made one at a time as the reply is written.
if TYPE_CHECKING:
    Lazy = Iterable
else:
    Lazy = list

Text = Annotated[str, Meta(description="Plain text, with no syntax.")]
Where = Annotated[dict[str, Any], Meta(description='A filter, such as {"year": {"$gte": 2018}}.')]
Document = dict[str, Any]
_EXAMPLE = [{"id": "trie", "text": "A tree of prefixes."}]


class Request(Struct, kw_only=True, forbid_unknown_fields=True):
    """Takes nothing."""

    @property
    def depth(self) -> int:
        """How many hits must be ranked to answer it."""
        return 0


class Page(Request, kw_only=True):
    k: Annotated[int, Meta(ge=0, le=limits.HITS, description="How many hits.")] = 10
    offset: Annotated[int, Meta(ge=0, le=limits.OFFSET, description="How many hits to pass over first.")] = 0
    where: Where | None = None
    documents: Annotated[bool, Meta(description="False leaves out documents and snippets.")] = True
    width: Annotated[int, Meta(ge=0, le=limits.SNIPPET_WIDTH, description="A snippet's length; 0 for none.")] = 200

    @property
    def depth(self) -> int:
        return self.offset + self.k


class Narrowed(Page, kw_only=True):
    match: Literal["any", "all"] | Annotated[int, Meta(ge=1)] = "any"
    exclude: Annotated[str, Meta(description="Leave out documents with any of these words.")] | None = None
    count: Annotated[bool, Meta(description="Also count all of the hits.")] = False


class Search(Narrowed, kw_only=True):
    q: Text


class Searches(Narrowed, kw_only=True):
    """Either one query as `q`, or a batch as `queries`."""

    q: Text | UnsetType = UNSET
    queries: Annotated[list[Text], Meta(max_length=limits.BATCH_QUERIES)] | UnsetType = UNSET

    def __post_init__(self) -> None:
        if (self.q is UNSET) == (self.queries is UNSET):
            raise InvalidArgument('give either "q", a query, or "queries", a list of them')
        if len(self.queries or ()) * self.k > limits.BATCH_HITS:
            raise InvalidArgument(f"the batch asks for over {limits.BATCH_HITS:,} hits; split it, or lower k")

    @property
    def depth(self) -> int:
        return len(self.queries or [self.q]) * max(1, self.offset + self.k)


class Similar(Page, kw_only=True):
    id: str


class Lookup(Request, kw_only=True):
    id: str


class Explain(Lookup, kw_only=True):
    q: Text


class Addition(Request, kw_only=True):
    documents: Annotated[list[Document], Meta(max_length=limits.BATCH_DOCUMENTS, examples=[_EXAMPLE])]


class Deletion(Request, kw_only=True):
    """Either `ids` or `where`."""

    ids: Annotated[list[str | int], Meta(max_length=limits.BATCH_DOCUMENTS)] | None = None
    where: Where | None = None


class Hit(Struct):
    id: str
    score: float
    document: Document | None
    snippet: str
    highlights: Annotated[list[tuple[int, int]], Meta(description="[start, end) in the snippet's code points.")]


class Result(Struct):
    hits: Lazy[Hit]
    total: int | UnsetType = UNSET


class Found(Result, kw_only=True):
    took_ms: float


class FoundMany(Struct):
    results: Lazy[Result]
    took_ms: float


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
