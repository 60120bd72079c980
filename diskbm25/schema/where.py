"""Compiles `where=` into ranges of the bytes that filter values are stored as."""

from collections.abc import Iterable, Mapping
from typing import Any

from .. import limits
from ..errors import InvalidArgument
from ..kernel.segments.predicate import Predicate
from ..values import brief
from .filters import LISTS, encode_value, plain_value

Where = Mapping[str, Any]
_Tree = tuple[object, object]


def compile_where(declared: Mapping[str, type], where: Where) -> Predicate:
    if not declared:
        raise InvalidArgument(
            f"this index was created with no filters, so {brief(where)} cannot be tested; "
            'rebuild it with some, such as filters={"year": int}'
        )
    return Predicate(_Compiler(declared).clauses(where, depth=1))


def tests_nothing(where: Where) -> bool:
    """Whether a valid filter is empty, or as good as empty through $and and $or."""
    joins = {"$and": all, "$or": any}
    return not where or all(key in joins and joins[key](map(tests_nothing, parts)) for key, parts in where.items())


class _Compiler:
    """Makes the kernel's tree. A value followed by a zero byte is the least that sorts after it."""

    OPERATORS = ("$eq", "$ne", "$in", "$nin", "$gt", "$gte", "$lt", "$lte", "$exists")

    def __init__(self, declared: Mapping[str, type]) -> None:
        self.declared = declared
        self.conditions = self.values = 0

    def clauses(self, where: Where, depth: int) -> _Tree:
        if not isinstance(where, Mapping):
            raise InvalidArgument(f'a filter is a mapping, such as {{"year": 2020}}, not {brief(where)}')
        if depth > limits.FILTER_DEPTH:
            raise InvalidArgument(f"the filter is nested over {limits.FILTER_DEPTH} deep; flatten it")
        self.spend(conditions=not where)
        return "all", [self.clause(key, test, depth) for key, test in where.items()]

    def clause(self, key: str, test: Any, depth: int) -> _Tree:
        if key in ("$and", "$or"):
            if not isinstance(test, list | tuple) or not test:
                raise InvalidArgument(f"{key} takes a list of one or more filters, not {brief(test)}")
            return "all" if key == "$and" else "any", [self.clauses(part, depth + 1) for part in test]
        if key not in self.declared:
            allowed = ", ".join(f"{name} ({kind.__name__})" for name, kind in self.declared.items())
            raise InvalidArgument(f"{key!r:.80} is not a declared filter; use {allowed}, $and or $or")
        if isinstance(test, LISTS):
            raise InvalidArgument(f'filter {key!r} takes one value; for any of several, use {{"$in": {brief(test)}}}')
        tests = test if isinstance(test, Mapping) and test else {"$eq": test}
        return "all", [self.condition(key, operator, operand) for operator, operand in tests.items()]

    def condition(self, key: str, operator: str, operand: Any) -> _Tree:
        self.spend(conditions=1)
        number = list(self.declared).index(key)
        if operator not in self.OPERATORS:
            raise InvalidArgument(f"{operator!r:.80} is not an operator; use {', '.join(self.OPERATORS)}")
        if operator == "$exists":
            if not isinstance(operand, bool):
                raise InvalidArgument(f"$exists takes true or false, not {brief(operand)}")
            return "all" if operand else "none", [(number, [b""])]
        if operator in ("$eq", "$ne", "$in", "$nin"):
            values = [operand] if operator in ("$eq", "$ne") else plain_value(key, operand)
            if not isinstance(values, LISTS):
                raise InvalidArgument(f"{operator} takes a list, not {brief(operand)}")
            self.spend(values=len(values))
            return "any" if operator in ("$eq", "$in") else "none", self.one_of(key, number, values)
        edge = encode_value(key, self.declared[key], operand) + (b"\0" if operator in ("$gt", "$lte") else b"")
        return number, [edge] if operator in ("$gt", "$gte") else [b"", edge]

    def one_of(self, key: str, number: int, given: Iterable[Any]) -> list[_Tree]:
        """None, NaT or NA among the values stands for having no value."""
        values = [plain_value(key, value) for value in given]
        encoded = sorted({encode_value(key, self.declared[key], value) for value in values if value is not None})
        tests: list[_Tree] = [(number, [edge for value in encoded for edge in (value, value + b"\0")])]
        if any(value is None for value in values):
            tests.append(("none", [(number, [b""])]))
        return tests

    def spend(self, conditions: int = 0, values: int = 0) -> None:
        self.conditions += conditions
        self.values += values
        if self.conditions > limits.FILTER_CONDITIONS:
            raise InvalidArgument(f"the filter has over {limits.FILTER_CONDITIONS:,} conditions; use $in")
        if self.values > limits.FILTER_VALUES:
            raise InvalidArgument(f"the filter has over {limits.FILTER_VALUES:,} values; use a range, or ids=")
