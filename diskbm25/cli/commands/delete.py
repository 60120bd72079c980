"""`diskbm25 delete` removes documents."""

from typing import Any

import click

from ... import Index
from .. import options
from ..output import counted, report


@click.command()
@options.index_argument
@click.argument("ids", metavar="[ID]...", nargs=-1)
@options.where_flag
@options.timeout_flag
@options.json_flag
def delete(path: str, ids: tuple[str, ...], where: dict[str, Any] | None, timeout: float, as_json: bool) -> None:
    """Delete documents by id, or by --where."""
    if bool(ids) == (where is not None) or where == {}:
        raise click.UsageError("give either ids, or --where with a filter that is not empty")
    with Index.open(path) as index:
        with index.writer(timeout=timeout) as writer:
            deleted = writer.delete(ids or None, where=where)
        total = len(index)
    report(
        as_json,
        {"deleted": deleted, "documents": total},
        f"Deleted {counted(deleted, 'document')}; {path} has {total:,}.",
    )
