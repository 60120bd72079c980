"""Looks up an index's filters by name, and compiles tests of them."""

from functools import partial

from ..kernel.segments.predicate import Predicate
from .columns import Column, find_column
from .filters import Where
from .keys import FilterKeys
from .settings import Settings
from .undeclared import undeclared
from .where import compile_where


class Filtering:
    """The part of `Schema` that reads filters' names and tests. `path` is for the advice in its errors."""

    def __init__(self, path: str, settings: Settings) -> None:
        self.keys = FilterKeys(settings.filters, settings.fields, settings.rules)
        self._undeclared = partial(undeclared, path, settings)

    def column(self, name: str, option: str, operands: object) -> Column:
        return find_column(self.keys, name, lambda: self._undeclared(name, operands, option))

    def predicate(self, where: Where) -> Predicate:
        return compile_where(self.keys, where, self._undeclared)
