"""A search's options as JSON carries them. Their names, groups and defaults are those of the library's `Request`."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar, cast

from msgspec import Meta, Struct, defstruct

from .. import VARIANTS
from ..query import Request
from . import limits

_Message = TypeVar("_Message", bound=Struct)

Where = Annotated[dict[str, Any], Meta(description='A filter, such as {"year": {"$gte": 2018}}.')]
Ids = Annotated[list[str | int], Meta(max_length=limits.BATCH_DOCUMENTS)]

_NOT_SENT = "statistics"  # Only a program that holds the indexes can make these.
_KINDS: dict[str, tuple[Any, str]] = {
    "where": (Where | None, "Only the documents that pass this filter."),
    "ids": (Ids | None, "Only the documents with these ids."),
    "match": (Literal["any", "all"] | Annotated[int, Meta(ge=1)], "How many of the query's words a hit needs."),
    "exclude": (str | None, "Leave out documents with any of these words."),
    "variant": (Literal[VARIANTS], "The formula."),
    "k1": (float | None, "Term frequency saturation, if not the index's."),
    "b": (float | None, "Length normalisation, if not the index's."),
    "delta": (float, "The lower bound of bm25l and bm25+."),
    "syntax": (bool, 'Read "a phrase", +required, -excluded, pre*, field:word and the rest in the text.'),
    "typos": (bool, "Correct the words that no document has."),
    "prefix": (bool, "Complete the last word."),
    "fields": (str | list[str] | dict[str, float] | None, "The fields to search, or their weights."),
    "synonyms": (dict[str, str | list[str]] | None, 'Alternatives, such as {"tv": ["television"]}.'),
    "sort": (str | list[str] | None, 'Filter keys to order the hits by; "-year" descends.'),
    "group_by": (str | None, "Keep only the first hit for each value of this filter key."),
    "feedback": (bool, "Add the likeliest terms of the query's best hits to it, by RM3."),
    "feedback_documents": (Annotated[int, Meta(ge=1)], "How many hits feedback reads."),
    "feedback_terms": (Annotated[int, Meta(ge=1)], "How many terms feedback adds."),
    "feedback_weight": (Annotated[float, Meta(ge=0, le=1)], "The added terms' part of the query's weight."),
}


def taking(group: type) -> Callable[[type[_Message]], type[_Message]]:
    """Gives a type of message a field for each option of a group, such as `Narrowing`."""

    def extend(base: type[_Message]) -> type[_Message]:
        fields = [_field(name) for name in group.__annotations__ if name != _NOT_SENT]
        made = defstruct(base.__name__, fields, bases=(base,), namespace={"__doc__": base.__doc__}, kw_only=True)
        return cast(type[_Message], made)

    return extend


def _field(name: str) -> tuple[str, Any, Any]:
    kind, description = _KINDS[name]
    return name, Annotated[kind, Meta(description=description)], Request._field_defaults[name]


def options_of(message: Struct) -> Request:
    """Checks a message's options, which may be long, once for all the calls that answer it."""
    defaults = Request._field_defaults
    sent = {name: getattr(message, name, default) for name, default in defaults.items()}
    return Request.of({name: value for name, value in sent.items() if value != defaults[name]})
