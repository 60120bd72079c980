"""How inputs are to be read, and what every reader is given."""

import codecs
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from ..errors import InvalidArgument
from ..schema.filters import ANY, TYPES
from ..schema.keys import FilterKeys
from ..schema.settings import RULES

FORMATS = "json", "csv", "tsv", "raw-tsv", "parquet", "text", "bibtex", "ris", "csl", "trec", "smart"
"""The formats that `read`'s `format=` may name."""
LIBRARIES, COLLECTIONS = ("bibtex", "ris", "csl"), ("trec", "smart")

Record = dict[str, Any]
Records = Iterator[tuple[int, Record]]  # Each record comes with the number of its line or row.
Reject = Callable[[int, str], None]  # It is told a bad record's number and cause, and may raise to stop the reader.


class Target(Enum):
    """The kind of index that records are read for, which decides how some of their keys and values are spelt."""

    UNKNOWN = auto()
    FORMAT_1 = auto()
    NEW = auto()


class Options(NamedTuple):
    """The keywords of `read`. For a folder, None stands for what its last run was given."""

    id: str | None = None
    number: bool = False
    number_prefix: str = ""
    format: str | None = None
    encoding: str | None = None
    fields: Sequence[str] = ()
    filters: Mapping[str, Any] = {}
    columns: Sequence[str] = ()
    missing: Sequence[str] = ()
    decimal: str | None = None
    date_format: str | None = None
    include: Sequence[str] | None = None
    exclude: Sequence[str] | None = None
    passages: int | None = None
    gitignore: bool | None = None

    @property
    def id_keys(self) -> tuple[str, ...]:
        return ("id", "_id") if self.id is None else (self.id,)

    def filter_type(self, name: str) -> Any:
        """Gives the type of the filter that covers a dotted name, or None. Ids are left as they are written."""
        if name in self.id_keys or (name in self.fields and name not in self.filters):
            return None
        key = self.filter_key(name)
        return None if key is None else self.filters[key]

    def filter_key(self, name: str) -> str | None:
        """Gives the key, which may be a pattern, of the filter that covers a dotted name."""
        return name if name in self.filters else FilterKeys(self.filters, self.fields, RULES).covering(name)


def is_any(kind: object) -> bool:
    """Whether a filter of this type takes values of every type."""
    return kind is ANY


def make_options(given: Mapping[str, Any]) -> Options:
    if unknown := given.keys() - Options._fields:
        raise TypeError(f"there is no option {min(unknown)!r}; use {', '.join(Options._fields)}")
    values = {name: value for name, value in given.items() if value is not None}
    for name in values.keys() & {"fields", "columns", "missing", "include", "exclude"}:
        values[name] = [values[name]] if isinstance(values[name], str) else list(values[name])
    values["filters"] = {key: TYPES.get(kind, kind) for key, kind in values.get("filters", {}).items()}
    options = Options(**values)
    for key, kind in options.filters.items():
        if kind not in TYPES.values():
            raise InvalidArgument(f"filter {key!r} cannot be of type {kind!r}; choose from {', '.join(TYPES)}")
    if options.number and options.id is not None:
        raise InvalidArgument("give either --id or --number, not both")
    if options.number_prefix and not options.number:
        raise InvalidArgument("--number-prefix goes with --number; give both")
    if options.format not in (None, *FORMATS):
        raise InvalidArgument(f"there is no format {options.format!r}; choose from {', '.join(FORMATS)}")
    if options.decimal not in (None, ".", ","):
        raise InvalidArgument(f"the decimal mark is '.' or ',', not {options.decimal!r}")
    if options.passages is not None and (not isinstance(options.passages, int) or options.passages < 0):
        raise InvalidArgument(f"passages is a number of words, or 0 for whole files, not {options.passages!r}")
    return options if options.encoding is None else options._replace(encoding=_codec(options.encoding))


def _codec(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)  # Unlike a lookup, this also refuses codecs that are not for text.
    except (LookupError, ValueError):
        raise InvalidArgument(f"there is no encoding {name!r}; try utf-8, cp1252 or utf-16") from None
    return codecs.lookup(name).name
