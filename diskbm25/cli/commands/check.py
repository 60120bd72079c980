"""`diskbm25 check` looks for damage."""

import click

from ... import Index
from .. import options
from ..output import counted, report


@click.command()
@options.index_argument
@options.json_flag
def check(path: str, as_json: bool) -> None:
    """Verify every checksum, bound and statistic.

    The exit status is 1 if the index is damaged.
    """
    with Index.open(path, readonly=True) as index:
        found = index.check()
    report(
        as_json,
        found._asdict(),
        f"{path} is sound: {counted(found.documents, 'document')}, {counted(found.postings, 'posting')}, "
        f"{counted(found.segments, 'segment')}.",
    )
