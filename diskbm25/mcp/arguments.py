"""What each tool takes. The names and groups of a search's options are those of the library's `Request`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import NODEFAULT, UNSET, Meta, Struct

from .. import VARIANTS, InvalidArgument
from ..query import Narrowing, Options, Request
from . import limits


class Argument(NamedTuple):
    kind: Any
    meaning: str
    default: Any = UNSET


def _number(least: int, most: int | None = None) -> Any:
    return Annotated[int, Meta(ge=least, le=most)]


_NOT_SENT = "statistics"  # Only a program that holds the indexes can make these.
_OPTIONS = {
    "where": Argument(dict[str, Any], 'Only documents that pass this filter, such as {"year": {"$gte": 2018}}.'),
    "ids": Argument(list[str | int], "Only the documents with these ids."),
    "match": Argument(Literal["any", "all"] | _number(1), "How many of the query's words a hit needs (default any)."),
    "exclude": Argument(str, "Leave out the documents that have any of these words."),
    "syntax": Argument(bool, "Read the operators in the query. With false, it is all plain words.", True),
    "typos": Argument(bool, "Also find near spellings of the words that no document has."),
    "prefix": Argument(bool, "Treat the query's last word as the start of a word."),
    "fields": Argument(list[str] | dict[str, float], "Search only these fields, or give each a weight."),
    "synonyms": Argument(dict[str, list[str]], 'Words to accept for the query\'s, such as {"tv": ["television"]}.'),
    "sort": Argument(str | list[str], 'Filters to order the hits by, in place of relevance. "-year" descends.'),
    "group_by": Argument(str, 'Keep only the best hit for each value of this filter, such as "path".'),
    "variant": Argument(Literal[VARIANTS], "The scoring formula. Rarely needed."),
    "k1": Argument(float, "BM25's saturation of term frequency. Rarely needed."),
    "b": Argument(float, "BM25's normalisation of length. Rarely needed."),
    "delta": Argument(float, "The lower bound of bm25l and bm25+. Rarely needed."),
}
POSITIONAL = "typos", "prefix", "fields"  # An index without positions cannot answer these.


def _asking(group: type) -> dict[str, Argument]:
    return {
        "query": Argument(str, "The words to look for."),
        "all": Argument(bool, "Take every document, in place of a query. Use it with where, or to browse."),
        **{name: _OPTIONS[name] for name in group.__annotations__ if name != _NOT_SENT},
    }


class Signature:
    """A tool's arguments, as a JSON schema for the model and as a check of what it sends."""

    def __init__(self, name: str, arguments: dict[str, Argument]) -> None:
        self._names = list(arguments)
        fields = [
            (key, Annotated[kind, Meta(description=text)], start) for key, (kind, text, start) in arguments.items()
        ]
        self._struct = msgspec.defstruct(name, fields, kw_only=True, forbid_unknown_fields=True)

    def schema(self, has_positions: bool) -> dict[str, Any]:
        schema: dict[str, Any] = msgspec.json.schema(self._struct)["$defs"][self._struct.__name__]
        for name in () if has_positions else POSITIONAL:
            schema["properties"].pop(name, None)
        return schema

    def read(self, sent: Mapping[str, Any]) -> dict[str, Any]:
        """Checks a call's arguments. Null stands for one left out, and text for a number, as models often send."""
        given = {name: value for name, value in sent.items() if value is not None}
        try:
            checked: Struct = msgspec.convert(given, self._struct, strict=False)
        except msgspec.ValidationError as error:
            raise InvalidArgument(f"{error!s:.300}. The arguments are {', '.join(self._names)}") from None
        return {name: value for name, value in msgspec.structs.asdict(checked).items() if value is not UNSET}


SEARCH = Signature(
    "search",
    {
        **_asking(Options),
        "k": Argument(_number(1, limits.HITS), "How many hits to give.", 10),
        "offset": Argument(_number(0, limits.OFFSET), "How many hits to skip. A reply gives it as next_offset.", 0),
    },
)
FACETS = Signature(
    "facets",
    {
        "keys": Argument(
            Annotated[list[str], Meta(min_length=1, max_length=limits.FACET_KEYS)], "The filters to count.", NODEFAULT
        ),
        "ranges": Argument(
            Annotated[
                dict[str, Annotated[list[float | int | str], Meta(max_length=limits.FACET_ROWS)]],
                Meta(max_length=limits.FACET_KEYS),
            ],
            'Rising edges, for keys to count by range, such as {"year": [2000, 2010, 2020]}.',
            {},
        ),
        "limit": Argument(_number(1, limits.FACET_ROWS), "The most values to list for a key.", 20),
        **_asking(Narrowing),
    },
)
GET = Signature(
    "get",
    {
        "id": Argument(str | int, "A hit's id, or a file's path.", NODEFAULT),
        "line": Argument(_number(1), "Start at this line of the document's file."),
        "page": Argument(_number(1), "Read this page of the document's file."),
        "field": Argument(str, "The stored key to read. By default it is the main text."),
        "start": Argument(_number(0), "Start after this many characters.", 0),
        "length": Argument(_number(1, limits.LONGEST_PART), "The most characters to give.", limits.PART),
    },
)


def request_of(arguments: Mapping[str, Any]) -> Request:
    """The options among a call's arguments. An empty list or mapping is a model's way to leave one out."""
    return Request.of({name: value for name, value in arguments.items() if name in _OPTIONS and value not in ([], {})})
