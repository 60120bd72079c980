"""Parquet files, and pandas and Arrow tables."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from ...errors import InvalidArgument
from ...extras import needs
from ...textfiles.layout import folded
from ...textfiles.streams import BadInput, BadLine, Progress
from ...values import is_decimal, is_missing, plain, whole
from ..options import Options, Records, Reject, is_any
from .columns import name_columns, typed
from .partitions import Partition

_BATCH_ROWS = 1024
_AS_THEY_ARE = {str, int, bool, bytes, type(None)}


class Table(NamedTuple):
    header: list[str]
    is_text: list[bool]  # This goes by each column's type, since any row may have a gap.
    batches: Iterable[list[list[Any]]]  # Each batch is a list of columns.


def open_table(table: Any) -> Table:
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _from_pandas(table)
    if hasattr(table, "to_batches"):  # Arrow's tables and datasets both have this.
        return _from_arrow(table.schema, table.to_batches())
    if hasattr(table, "read_next_batch"):
        return _from_arrow(table.schema, table)
    if hasattr(table, "schema") and hasattr(table, "to_pylist"):
        return _from_arrow(table.schema, [table])
    raise InvalidArgument(f"an input is a path, or a pandas or Arrow table, not {table!r:.80}")


def open_parquet(path: str, progress: Progress) -> Table:
    with needs("parquet"):
        import pyarrow.parquet

    def batches() -> Iterator[Any]:
        size, rows, reported = os.path.getsize(path), 0, 0
        try:
            with file:
                for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                    rows += batch.num_rows
                    done = size * rows // file.metadata.num_rows
                    progress(done - reported)
                    reported = done
                    yield batch
        except (pyarrow.ArrowException, OSError) as error:
            raise BadInput(f"cannot read {path} as Parquet: {error}") from None

    try:
        # Arrow reads Spark's INT96 times as nanoseconds by default, which wrap around outside the years 1677 to 2262.
        file = pyarrow.parquet.ParquetFile(
            pyarrow.OSFile(path), buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us"
        )
    except (pyarrow.ArrowException, OSError) as error:
        raise BadInput(f"cannot read {path} as Parquet: {error}") from None
    return _from_arrow(file.schema_arrow, batches())


def with_partition(table: Table, partition: Partition) -> Table:
    """Adds a column for each of the partition's values, unless the table has its own of that name."""
    own = set(map(folded, table.header))
    added = {key: value for key, value in partition.items() if folded(key) not in own}
    return Table(
        [*table.header, *added],
        [*table.is_text, *(isinstance(value, str) for value in added.values())],
        ([*columns, *([value] * len(columns[0]) for value in added.values())] for columns in table.batches if columns),
    )


class _Role(NamedTuple):
    """What the index does with the values under one name."""

    name: str
    is_id: bool
    as_text: bool
    kind: type | None  # This is the type of its filter, if it has one.


def read_table(table: Table, options: Options, lower: bool, reject: Reject, text_keys: set[str]) -> Records:
    """Gives the table's rows as records, and adds the names of its columns of text to `text_keys`."""
    names = name_columns(1, table.header, options, lower)
    text_keys.update(name for name, is_text in zip(names, table.is_text, strict=True) if is_text)

    @lru_cache(1 << 12)
    def role_of(name: str) -> _Role:
        kind = options.filter_type(name)
        return _Role(name, name in options.id_keys, name in options.fields or kind is str, kind)

    roles = list(map(role_of, names))

    def rows() -> Records:
        cells = (row for columns in table.batches for row in zip(*columns, strict=True))
        for number, row in enumerate(cells, 1):
            record = {}
            try:
                for role, cell in zip(roles, row, strict=True):
                    record[role.name] = _plain(cell, role, role_of)
            except (RecursionError, ValueError) as error:
                cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
                reject(number, _unreadable(role.name, cause))
                continue
            if any(cell is not None for cell in record.values()):
                yield number, record

    return typed(rows(), options, reject)


def _unreadable(column: str, cause: object) -> str:
    return f"the value in column {column!r:.80} cannot be read ({cause}); mend it, or drop the column"


def _plain(cell: Any, role: _Role, role_of: Callable[[str], _Role]) -> Any:
    """Gives the cell as a value that can be stored. `role_of` gives the roles of the names that are nested in it."""
    name, is_id, as_text, kind = role
    if type(cell) in _AS_THEY_ARE:
        return str(cell) if as_text and type(cell) is int else cell
    if is_missing(cell):
        return None
    if isinstance(cell, float):
        # A gap turns a column of integers into floats, so an id or a text drops the ".0".
        number = int(cell) if (is_id or as_text) and cell.is_integer() and abs(cell) < 2**53 else cell
        return str(number) if as_text else number
    if isinstance(cell, list | tuple | set):
        return [_plain(item, role._replace(is_id=False) if is_id else role, role_of) for item in cell]
    if isinstance(cell, dict):
        return {key: _plain(item, role_of(f"{name}.{key}"), role_of) for key, item in cell.items()}
    if (simpler := plain(cell)) is not cell:
        return _plain(simpler, role, role_of)
    if is_decimal(cell) and not is_id:  # As text, 1.000 could also be read as a thousand.
        if kind is float or is_any(kind):
            return float(cell)
        if kind is int and (integer := whole(cell)) is not None:
            return integer
    return cell if isinstance(cell, date) else str(cell)  # Decimals, times, durations and UUIDs become text.


def _from_arrow(schema: Any, batches: Iterable[Any]) -> Table:
    slices = (batch.slice(at, _BATCH_ROWS) for batch in batches for at in range(0, batch.num_rows, _BATCH_ROWS))
    is_text = ["string" in str(getattr(field.type, "value_type", field.type)).split("<")[0] for field in schema]
    return Table(schema.names, is_text, _python_columns(slices))


def _python_columns(batches: Iterable[Any]) -> Iterator[list[list[Any]]]:
    rows = 0
    for batch in batches:
        yield [
            _python_cells(rows, name, column) for name, column in zip(batch.schema.names, batch.columns, strict=True)
        ]
        rows += batch.num_rows


def _python_cells(rows_above: int, name: str, column: Any) -> list[Any]:
    with suppress(OverflowError, ValueError):
        return list(column.to_pylist())
    cells: list[Any] = []
    try:
        for cell in column:  # A second, slower pass finds the row to blame.
            cells.append(cell.as_py())
    except (OverflowError, ValueError) as error:
        raise BadLine(rows_above + len(cells) + 1, _unreadable(name, error)) from None
    return cells


def _from_pandas(frame: Any) -> Table:
    from pandas.api.types import infer_dtype

    if levels := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(levels)
    slices = (frame.iloc[at : at + _BATCH_ROWS].astype(object) for at in range(0, len(frame), _BATCH_ROWS))
    return Table(
        list(map(str, frame.columns)),
        [infer_dtype(column) == "string" for _, column in frame.items()],
        (part.where(part.notna(), None).to_numpy().T.tolist() for part in slices),
    )
