"""Parquet files, and pandas and Arrow tables."""

import os
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from ..errors import InvalidArgument
from ..extras import needs
from .columns import name_columns, typed
from .options import Options, Records, Reject
from .streams import BadInput, Progress

_BATCH_ROWS = 1024
_AS_THEY_ARE = {str, int, bool, bytes, type(None)}


class Table(NamedTuple):
    header: list[str]
    is_text: list[bool]  # by the column's type, since a row may have a gap
    batches: Iterable[list[list[Any]]]  # each a list of columns


def open_table(table: Any) -> Table:
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _from_pandas(table)
    if hasattr(table, "to_batches"):  # a table or a dataset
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
                    progress(-reported + (reported := size * rows // file.metadata.num_rows))
                    yield batch
        except (pyarrow.ArrowException, OSError) as error:
            raise BadInput(f"cannot read {path} as Parquet: {error}") from None

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.OSFile(path), buffer_size=1 << 20, pre_buffer=False)
    except (pyarrow.ArrowException, OSError) as error:
        raise BadInput(f"cannot read {path} as Parquet: {error}") from None
    return _from_arrow(file.schema_arrow, batches())


def read_table(table: Table, options: Options, reject: Reject, text_keys: set[str]) -> Records:
    """Adds the names of the columns of text to `text_keys`."""
    names = name_columns(1, table.header, options, lower=False)
    text_keys.update(name for name, is_text in zip(names, table.is_text, strict=True) if is_text)
    as_text = {*options.fields, *(key for key, kind in options.filters.items() if kind is str)}

    def rows() -> Iterator[dict[str, Any]]:
        for columns in table.batches:
            plain = [
                [_plain(cell, name in options.id_keys, name in as_text) for cell in column]
                for name, column in zip(names, columns, strict=True)
            ]
            yield from (dict(zip(names, row, strict=True)) for row in zip(*plain, strict=True))

    filled = (pair for pair in enumerate(rows(), 1) if any(cell is not None for cell in pair[1].values()))
    return typed(filled, options, reject)


def _plain(cell: Any, is_id: bool = False, as_text: bool = False) -> Any:
    """As a value that can be stored."""
    if type(cell) in _AS_THEY_ARE:
        return str(cell) if as_text and type(cell) is int else cell
    if isinstance(cell, float):
        if cell != cell:
            return None
        number = int(cell) if (is_id or as_text) and cell.is_integer() and abs(cell) < 2**53 else cell
        return str(number) if as_text else number  # a gap turns a column of integers into floats
    if isinstance(cell, list | tuple | set):
        return [_plain(item, as_text=as_text) for item in cell]
    if isinstance(cell, dict):
        return {key: _plain(item) for key, item in cell.items()}
    if hasattr(cell, "tolist"):
        return _plain(cell.tolist(), is_id, as_text)
    return cell if isinstance(cell, date) else str(cell)  # decimals, times, durations and UUIDs


def _from_arrow(schema: Any, batches: Iterable[Any]) -> Table:
    slices = (batch.slice(at, _BATCH_ROWS) for batch in batches for at in range(0, batch.num_rows, _BATCH_ROWS))
    is_text = ["string" in str(getattr(field.type, "value_type", field.type)).split("<")[0] for field in schema]
    return Table(schema.names, is_text, ([column.to_pylist() for column in part.columns] for part in slices))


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
