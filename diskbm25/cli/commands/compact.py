"""`diskbm25 compact` shrinks an index's file."""

import click

from ... import Index
from .. import options
from ..output import counted, report


@click.command()
@options.index_argument
@options.timeout_flag
@options.json_flag
def compact(path: str, timeout: float, as_json: bool) -> None:
    """Give unused disk space back.

    It is refused while another process has the index open.
    """
    with Index.open(path) as index:
        freed = index.compact(timeout=timeout)
    report(as_json, {"freed_bytes": freed}, f"Gave back {counted(freed, 'byte')}.")
