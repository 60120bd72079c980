"""Compiles `where=` into ranges of the bytes that filter values are stored as."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .. import limits
from ..errors import InvalidArgument
from ..kernel.segments.predicate import Predicate
from ..nesting import LISTS
from ..values import brief
from .columns import Column, find_column
from .filters import ANY, Where, plain_value
from .keys import FilterKeys

Undeclared = Callable[[object, object], InvalidArgument]  # It makes the error for an unknown key and its test.
_Tree = tuple[object, object]
_OPERATORS = "$eq", "$ne", "$in", "$nin", "$gt", "$gte", "$lt", "$lte", "$exists", "$prefix", "$not"


def compile_where(keys: FilterKeys, where: Where, undeclared: Undeclared) -> Predicate:
    tree = _Compiler(keys, undeclared).clauses(where, depth=1)
    if not keys.declared:
        raise InvalidArgument(f"this index has no filters, so {brief(where)} cannot be tested; leave it out")
    return Predicate(tree)


def tests_nothing(where: Where) -> bool:
    """Whether a valid filter is empty, or as good as empty through $and, $or and $not."""
    return _constant_answer(where) is not None


def _constant_answer(where: Where) -> bool | None:
    """Gives the filter's answer if that does not depend on its conditions, and otherwise None."""
    answers: list[bool | None] = []
    for key, test in where.items():
        if key == "$not":
            answers.append(None if (answer := _constant_answer(test)) is None else not answer)
        elif key in ("$and", "$or"):
            answers.append(_joined(map(_constant_answer, test), decisive=key == "$or"))
        else:
            answers.append(None)
    return _joined(answers, decisive=False)


def _joined(answers: Iterable[bool | None], decisive: bool) -> bool | None:
    seen = set(answers)
    return decisive if decisive in seen else None if None in seen else not decisive


class _Compiler:
    """Makes the kernel's tree. A value followed by a zero byte is the least that sorts after it."""

    def __init__(self, keys: FilterKeys, undeclared: Undeclared) -> None:
        self.keys, self.undeclared = keys, undeclared
        self.conditions = self.values = 0

    def clauses(self, where: Where, depth: int) -> _Tree:
        if not isinstance(where, Mapping):
            raise InvalidArgument(f'a filter is a mapping, such as {{"year": 2020}}, not {brief(where)}')
        self.spend(conditions=not where, depth=depth)
        return "all", [self.clause(name, test, depth) for name, test in where.items()]

    def clause(self, name: str, test: Any, depth: int) -> _Tree:
        if name == "$not":
            return "none", [self.clauses(test, depth + 1)]
        if name in ("$and", "$or"):
            if not isinstance(test, list | tuple) or not test:
                raise InvalidArgument(f"{name} takes a list of one or more filters, not {brief(test)}")
            return "all" if name == "$and" else "any", [self.clauses(part, depth + 1) for part in test]
        return self.tests(find_column(self.keys, name, lambda: self.undeclared(name, test)), test, depth)

    def tests(self, key: Column, test: Any, depth: int) -> _Tree:
        self.spend(depth=depth)
        if isinstance(test, LISTS):
            raise InvalidArgument(
                f'filter {key.name!r} takes one value; for any of several, use {{"$in": {brief(test)}}}'
            )
        tests = test if isinstance(test, Mapping) and test else {"$eq": test}
        return "all", [self.condition(key, operator, operand, depth) for operator, operand in tests.items()]

    def condition(self, key: Column, operator: str, operand: Any, depth: int) -> _Tree:
        self.spend(conditions=1)
        if operator not in _OPERATORS:
            nested = f", or a dotted name such as {brief(f'{key.name}.{operator}')}" if key.kind is ANY else ""
            raise InvalidArgument(f"{brief(operator)} is not an operator; use {', '.join(_OPERATORS)}{nested}")
        if operator == "$not":
            return "none", [self.tests(key, operand, depth + 1)]
        if operator == "$prefix":
            return key.has_prefix(operand)
        if operator == "$exists":
            if not isinstance(operand, bool):
                raise InvalidArgument(f"$exists takes true or false, not {brief(operand)}")
            return "all" if operand else "none", [key.has_value()]
        if operator in ("$eq", "$ne", "$in", "$nin"):
            values = [operand] if operator in ("$eq", "$ne") else plain_value(key.name, operand)
            if not isinstance(values, LISTS):
                raise InvalidArgument(f"{operator} takes a list, not {brief(operand)}")
            self.spend(values=len(values))
            return "any" if operator in ("$eq", "$in") else "none", self.one_of(key, values)
        after = b"\0" if operator in ("$gt", "$lte") else b""
        edges = []
        for start, value, end in sorted(key.spans(operand)):
            edges += [value + after, *end] if operator in ("$gt", "$gte") else [start, value + after]
        return key.number, edges

    def one_of(self, key: Column, given: Iterable[Any]) -> list[_Tree]:
        """None, NaT or NA among the values stands for having no value."""
        values = [plain_value(key.name, value) for value in given]
        encoded = sorted({span.value for value in values if value is not None for span in key.spans(value)})
        tests: list[_Tree] = [(key.number, [edge for value in encoded for edge in (value, value + b"\0")])]
        if any(value is None for value in values):
            tests.append(("none", [key.has_value()]))
        return tests

    def spend(self, conditions: int = 0, values: int = 0, depth: int = 0) -> None:
        self.conditions += conditions
        self.values += values
        if depth > limits.FILTER_DEPTH:
            raise InvalidArgument(f"the filter is nested over {limits.FILTER_DEPTH} deep; flatten it")
        if self.conditions > limits.FILTER_CONDITIONS:
            raise InvalidArgument(f"the filter has over {limits.FILTER_CONDITIONS:,} conditions; use $in")
        if self.values > limits.FILTER_VALUES:
            raise InvalidArgument(f"the filter has over {limits.FILTER_VALUES:,} values; use a range, or ids=")
