"""What every table shares: its columns' names, and its filters' types."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from ...nesting import places
from ...schema.cells import cell_reader
from ...textfiles.layout import folded
from ...textfiles.streams import BadLine
from ..options import Options, Records, Reject, is_any

_Reader = Callable[[str], Any]

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:(?P<mark>[.,])[0-9]+)?")  # A code such as 007 stays text.
_TRUTHS = {"true": True, "false": False}


def name_columns(line: int, header: Sequence[str], options: Options, lower: bool) -> list[str]:
    """Spells each column as the options do, whatever its letter case. With `lower`, the others are in lower case."""
    alike = Counter(map(folded, header))
    wanted = _spellings(("id", *options.id_keys, *options.filters, *options.fields), alike)
    names = [
        name.strip() if alike[key] > 1 else wanted.get(key, key if lower else name)
        for name, key in zip(header, map(folded, header), strict=True)
    ]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise BadLine(line, f"two columns are named {twice[0]!r:.80}; rename one")
    if not options.number and not set(options.id_keys).intersection(names):
        raise BadLine(
            line,
            f"there is no column {' or '.join(map(repr, options.id_keys))}; name the id's column with --id, number "
            f"the rows with --number, or give --columns if there is no header. The columns are {names!r:.200}",
        )
    return names


def _spellings(names: Sequence[str], columns: Collection[str]) -> dict[str, str]:
    """Maps folded names to their spellings. place.town spells a column place too, and meta.* a column meta.size."""
    spellings = {}
    for name in names:
        if "." in name and folded(name) not in columns:
            spellings[folded(name.partition(".")[0])] = name.partition(".")[0]
        if name.endswith(".*"):
            prefix = folded(name[:-1])
            spellings |= {key: name[:-1] + key[len(prefix) :] for key in columns if key.startswith(prefix)}
    return spellings | {folded(name): name for name in names}


def typed(
    rows: Records, options: Options, reject: Reject, decimal_commas: bool = False, untyped: Iterable[str] = ()
) -> Records:
    """Empties the cells that stand for no value, and reads the text in a filter's column as its type.

    `untyped` names the columns that have no type of their own, as a CSV's have none.
    """

    def reader(kind: type) -> _Reader:
        return cell_reader(kind, options.decimal, options.date_format, decimal_commas)

    readers = [
        (key, reader(kind)) for key, kind in options.filters.items() if key not in options.id_keys and not is_any(kind)
    ]
    guess = _guesser(reader(str), reader(float), options.decimal)
    readers += [(name, guess) for name in untyped if is_any(options.filter_type(name))]
    missing = set(options.missing)
    for number, row in rows:
        if missing:
            row.update({key: "" for key, cell in row.items() if isinstance(cell, str) and cell.strip() in missing})
        try:
            for key, read in readers:
                for holder, inner in [(row, key)] if key in row else places(row, key):
                    if isinstance(cell := holder[inner], str):
                        holder[inner] = read(cell)
        except ValueError as error:
            reject(number, f"{cell!r:.80} in column {key!r} {error}")
        else:
            yield number, row


def _guesser(read_text: _Reader, read_fraction: _Reader, decimal: str | None) -> _Reader:
    """Makes the reader for a filter of any type. It takes a cell for a number or a truth only if it plainly is one."""

    def guess(text: str) -> Any:
        number = _PLAIN_NUMBER.fullmatch(text)
        if number and not number["mark"]:
            return int(text)
        if number and decimal in (None, number["mark"]):
            return read_fraction(text)
        return _TRUTHS.get(text.lower(), text)

    def read(cell: str) -> Any:
        value = read_text(cell)
        return list(map(guess, value)) if isinstance(value, list) else value and guess(value)

    return read
