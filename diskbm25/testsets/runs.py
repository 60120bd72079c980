"""TREC runs, which list each query's hits with their scores."""

from contextlib import suppress
from math import isfinite

from ..textfiles.layout import SEPARATORS, find_separator
from ..textfiles.listings import Path, bad, read_lines, rows, trimmed

Run = dict[str, dict[str, float]]  # The scores are keyed by query, and then by document.


def read_run(path: Path, *, encoding: str | None = None) -> Run:
    """Read a TREC run.

    Args:
        path: Rows of `query Q0 document rank score tag`. It may be gzipped, or - for standard input.
        encoding: The file's encoding, if it is not UTF-8.

    Returns:
        For each query's id, its hits' ids with their scores. Ranks are ignored, as they are by trec_eval.

    Raises:
        BadInput: The file or one of its rows cannot be read, or a query has a document twice.
    """
    head, lines = read_lines(path, encoding)
    separator = find_separator(head, _fits, SEPARATORS + " ")
    run: Run = {}
    for number, cells in rows(path, (line for line in lines if not line[1].startswith("# ")), separator):
        if len(trimmed(cells)) != 6 or not cells[0] or not cells[2]:
            raise bad(path, number, "every row of a run must be `query Q0 document rank score tag`")
        query, _, document, _, spelt, _ = cells
        if (score := _score(spelt)) is None:
            raise bad(path, number, f"a score is a number such as 12.5, not {spelt!r:.80}")
        if document in (scores := run.setdefault(query, {})):
            raise bad(path, number, f"{document!r:.80} is already a hit of query {query!r:.80}; keep one")
        scores[document] = score
    return run


def _fits(line: str, separator: str) -> bool:
    return len(line.strip().rstrip(separator).split(None if separator == " " else separator, 6)) == 6


def _score(spelt: str) -> float | None:
    with suppress(ValueError):
        if isfinite(score := float(spelt)):
            return score
    return None
