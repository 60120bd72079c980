"""What every table shares: its columns' names, and its filters' types."""

from collections import Counter
from collections.abc import Sequence

from ...textfiles.layout import folded
from ...textfiles.streams import BadLine
from ..cells import cell_reader
from ..options import Options, Records, Reject


def name_columns(line: int, header: Sequence[str], options: Options, lower: bool) -> list[str]:
    """Spelt as the options spell them, whatever their letter case in the header."""
    wanted = {folded(name): name for name in ("id", *options.id_keys, *options.filters, *options.fields)}
    alike = Counter(map(folded, header))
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


def typed(rows: Records, options: Options, reject: Reject, decimal_commas: bool = False) -> Records:
    """Cells that stand for no value are emptied, and text in a filter's column is read as its type."""
    readers = [
        (key, cell_reader(kind, options, decimal_commas))
        for key, kind in options.filters.items()
        if key not in options.id_keys
    ]
    missing = set(options.missing)
    for number, row in rows:
        if missing:
            row.update({key: "" for key, cell in row.items() if isinstance(cell, str) and cell.strip() in missing})
        try:
            for key, read in readers:
                if isinstance(cell := row.get(key), str):
                    row[key] = read(cell)
        except ValueError as error:
            reject(number, f"{cell!r:.80} in column {key!r} {error}")
        else:
            yield number, row
