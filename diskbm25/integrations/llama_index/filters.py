"""LlamaIndex's metadata filters, with the meaning that its own `build_metadata_filter_fn` gives them."""

from functools import partial
from typing import Any

from llama_index.core.vector_stores.types import FilterCondition, FilterOperator, MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import build_metadata_filter_fn

from ... import InvalidArgument, Reader
from ..screening import (
    ALWAYS,
    EVERYTHING,
    LIST,
    MAPPING,
    NEVER,
    NUMBER,
    STRING,
    TRUTH,
    UNKNOWN,
    Bounds,
    Screen,
    Stored,
    Where,
    all_of,
    any_of,
    by_kind,
    kind_of,
    one_of,
)

_ORDERS = {FilterOperator.GT: "$gt", FilterOperator.GTE: "$gte", FilterOperator.LT: "$lt", FilterOperator.LTE: "$lte"}
_OPPOSITES = {FilterOperator.NE: FilterOperator.EQ, FilterOperator.NIN: FilterOperator.IN}
# LlamaIndex gives these keys a meaning of its own, whatever the metadata has under them.
_IDS = {"node_id": "id", "ref_doc_id": "ref_doc_id", "doc_id": "ref_doc_id", "document_id": "ref_doc_id"}


def screen(reader: Reader, filters: MetadataFilters | None) -> Screen:
    if not isinstance(filters, MetadataFilters | None):
        raise InvalidArgument(f"filters takes MetadataFilters(filters=[...]), not {filters!r:.80}")
    filters = filters or MetadataFilters(filters=[])
    return Screen(reader, _bounds(reader, filters), partial(_passes, filters))


def _passes(test: MetadataFilters | MetadataFilter, stored: Stored) -> bool:
    """LlamaIndex's function refuses nested filters, so it is asked about one comparison at a time."""
    if isinstance(test, MetadataFilters):
        answers = (_passes(part, stored) for part in test.filters)
        if test.condition == FilterCondition.NOT:
            return not any(answers)
        return any(answers) if test.condition == FilterCondition.OR and test.filters else all(answers)
    value = stored[_IDS[test.key]] if test.key in _IDS else stored["meta"].get(test.key)
    alone = MetadataFilters.model_construct(filters=[test])
    try:
        passes = build_metadata_filter_fn(lambda _id: {test.key: value}, alone)
        return passes(stored["id"])
    except TypeError:
        raise InvalidArgument(
            f"the filter {test.key} {test.operator.value} {test.value!r:.80} cannot test node {stored['id']!r}, "
            f"whose value is {value!r:.80}; use values of one type"
        ) from None


def _bounds(reader: Reader, test: MetadataFilters | MetadataFilter) -> Bounds:
    if isinstance(test, MetadataFilter):
        return _comparison(reader, test.key, test.operator, test.value)
    if not test.filters:
        return EVERYTHING
    parts = [_bounds(reader, part) for part in test.filters]
    if test.condition == FilterCondition.NOT:
        return any_of(parts).negated()
    return any_of(parts) if test.condition == FilterCondition.OR else all_of(parts)


def _comparison(reader: Reader, key: str, operator: FilterOperator, operand: Any) -> Bounds:
    if operator in _OPPOSITES:
        return _comparison(reader, key, _OPPOSITES[operator], operand).negated()
    if "." in key or key == "*":  # To LlamaIndex these are characters like any other.
        return UNKNOWN
    name = _IDS.get(key, f"meta.{key}")
    return by_kind(reader, name, _tests(name, operator, operand), missing=operator == FilterOperator.IS_EMPTY)


def _tests(name: str, operator: FilterOperator, operand: Any) -> dict[tuple[str, ...], Where]:
    """The `where=` for each kind of value on which the index agrees with LlamaIndex."""
    kind = kind_of(operand)
    is_single = kind in (STRING, NUMBER)
    match operator:
        case FilterOperator.EQ if is_single:
            return {(STRING, NUMBER, TRUTH): one_of(name, [operand]), (LIST, MAPPING): NEVER}
        case FilterOperator.IN if kind == LIST:
            return {(STRING, NUMBER, TRUTH): one_of(name, operand), (LIST, MAPPING): NEVER}
        case FilterOperator.CONTAINS if is_single:
            return {(LIST,): one_of(name, [operand])}
        case FilterOperator.ANY if kind == LIST:
            return {(LIST,): one_of(name, operand)}
        case FilterOperator.ALL if kind == LIST:
            return {(LIST,): {"$and": [one_of(name, [each]) for each in operand]} if operand else ALWAYS}
        case FilterOperator.IS_EMPTY:
            return {(STRING,): {name: ""}, (LIST,): {name: {"$exists": False}}, (NUMBER, TRUTH, MAPPING): NEVER}
        case _ if operator in _ORDERS and is_single:
            return {(kind,): {name: {_ORDERS[operator]: operand}}}
    return {}
