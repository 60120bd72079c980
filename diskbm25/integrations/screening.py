"""A framework's filter, answered by the index where it can be and by the framework's own code where it cannot.

Frameworks compare metadata as Python does, so the meaning of a test depends on the kind of the value: `==` looks
inside no list, and `contains` is a substring test on a string. Each stored document therefore lists the kinds of its
values under `KINDS`. A test gives a `where=` for each kind that it knows, and leaves the other documents in doubt.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .. import InvalidArgument, Reader

Where = dict[str, Any]
Stored = dict[str, Any]

KINDS = "kinds"
STRING, NUMBER, TRUTH, TIME, LIST, MAPPING, OTHER = _ALL = "string", "number", "bool", "time", "list", "map", "other"
ALWAYS: Where = {}
NEVER: Where = {"$not": ALWAYS}
# Documents in doubt are named in a filter by their ids: those that pass or those that fail, whichever are fewer. Half
# of this many is well within the limit on a filter's values.
MOST_IN_DOUBT = 100_000


def kind_of(value: object) -> str:
    """`LIST` is a list of strings and numbers, and `MAPPING` a dict whose keys a dotted name can spell."""
    if isinstance(value, str):
        return STRING
    if isinstance(value, bool):
        return TRUTH
    if isinstance(value, int | float):
        return NUMBER if value == value else OTHER
    if isinstance(value, list):
        return LIST if all(isinstance(item, str | int | float) and item == item for item in value) else OTHER
    if isinstance(value, dict) and all(isinstance(key, str) and "." not in key for key in value):
        return MAPPING
    return OTHER


def named_values(prefix: str, metadata: Mapping[Any, Any]) -> Iterator[tuple[str, Any]]:
    """Yields each value but None with its dotted name. A key with a dot puts all below its first part in doubt."""
    waiting = [(prefix, metadata, 0)]
    while waiting:
        above, mapping, depth = waiting.pop()
        for key, value in mapping.items():
            first, dot, _ = str(key).partition(".")
            if dot or not isinstance(key, str):
                yield f"{above}.{first}", ...  # The ellipsis stands for a value of the kind `OTHER`.
            elif value is not None:
                yield f"{above}.{key}", value
                if kind_of(value) == MAPPING and depth < 100:  # The index refuses what is deeper, or holds itself.
                    waiting.append((f"{above}.{key}", value, depth + 1))


def label(name: str, kind: str) -> str:
    """What `KINDS` holds for one value."""
    return f"{kind}:{name}"


def has_kind(name: str, kinds: Iterable[str]) -> Where:
    return {KINDS: {"$in": [label(name, kind) for kind in kinds]}}


def one_of(name: str, operands: Iterable[Any]) -> Where:
    """Tests for any of these values. Python takes True for 1 and the index does not, so both are given."""
    values = list(operands)
    twins = [twin for value in values if value in (0, 1) for twin in (bool(value), int(value))]
    return {name: {"$in": values + twins}}


class Bounds(NamedTuple):
    """Every document that passes `sure` passes the framework's filter, and none that fails `maybe` does."""

    sure: Where
    maybe: Where

    def negated(self) -> "Bounds":
        return Bounds({"$not": self.maybe}, {"$not": self.sure})


EVERYTHING, NOTHING, UNKNOWN = Bounds(ALWAYS, ALWAYS), Bounds(NEVER, NEVER), Bounds(NEVER, ALWAYS)


def all_of(parts: Iterable[Bounds]) -> Bounds:
    return _joined("$and", list(parts), EVERYTHING)


def any_of(parts: Iterable[Bounds]) -> Bounds:
    return _joined("$or", list(parts), NOTHING)


def _joined(operator: str, parts: list[Bounds], empty: Bounds) -> Bounds:
    if len(parts) < 2:
        return parts[0] if parts else empty
    return Bounds({operator: [part.sure for part in parts]}, {operator: [part.maybe for part in parts]})


def by_kind(reader: Reader, name: str, tests: Mapping[tuple[str, ...], Where], missing: bool = False) -> Bounds:
    """The bounds of a test of one name, given its `where=` for some kinds and its answer if there is no value."""
    passing = [{**has_kind(name, kinds), **test} for kinds, test in tests.items() if test is not NEVER]
    passing += [{"$not": has_kind(name, _ALL)}] if missing else []
    where = {"$or": passing} if passing else NEVER
    # A document is in doubt if no test knows its value's kind, or if a mapping above the value could not be entered.
    labels = [label(name, kind) for kind in _ALL if not any(kind in kinds for kinds in tests)]
    labels += [label(name[:at], OTHER) for at, mark in enumerate(name) if mark == "."]
    doubt = {KINDS: {"$in": labels}}
    if not reader.count(None, where=doubt):
        return Bounds(where, where)
    return Bounds({**where, "$and": [{"$not": doubt}]}, {"$or": [where, doubt]})


@dataclass(frozen=True)
class Screen:
    """A framework's filter over one commit. `passes` is the framework's own verdict on a stored document."""

    reader: Reader
    bounds: Bounds
    passes: Callable[[Stored], bool]

    def documents(self) -> Iterator[Stored]:
        """Those that pass, in the order of adding."""
        found = self.reader.documents(self.bounds.maybe)
        return found if self._is_exact() else filter(self.passes, found)

    def ids(self) -> Iterator[str]:
        return self.reader.ids(self.bounds.sure) if self._is_exact() else (each["id"] for each in self.documents())

    def count(self) -> int:
        return self.reader.count(None, where=self.bounds.sure) if self._is_exact() else sum(1 for _ in self.documents())

    def where(self) -> Where:
        """The same filter as a `where=`, which names the documents in doubt by their ids."""
        sure, maybe = self.bounds
        if self._is_exact():
            return sure
        doubt = {"$and": [maybe], "$not": sure}
        if (count := self.reader.count(None, where=doubt)) > MOST_IN_DOUBT:
            raise InvalidArgument(
                f"the index cannot answer this filter for {count:,} documents, and a search reads at most "
                f"{MOST_IN_DOUBT:,} to test them; narrow it with a test for equality or a range"
            )
        passed: list[str] = []
        failed: list[str] = []
        for stored in self.reader.documents(doubt):
            (passed if self.passes(stored) else failed).append(stored["id"])
        if len(passed) < len(failed):
            return {"$or": [sure, {"id": {"$in": passed}}]}
        return {"$and": [maybe, {"id": {"$nin": failed}}]}

    def _is_exact(self) -> bool:
        return self.bounds.sure == self.bounds.maybe
