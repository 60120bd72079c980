"""Files of relevance judgments, as BEIR, TREC and SMART write them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ..textfiles.layout import SEPARATORS, Line, find_separator
from ..textfiles.listings import Path, bad, read_lines, read_table, rows, trimmed
from .queries import QUERY_ID
from .smart import CRANFIELD_GRADES, has_pairs, is_cranqrel, read_pairs

Judgments = dict[str, dict[str, int]]
"""Grades of relevance, keyed by query and then by document."""

_NAMES = (
    (*QUERY_ID, "query"),
    ("corpusid", "docid", "documentid", "docno", "pid", "passageid", "document", "doc"),
    ("score", "relevance", "rel", "grade", "label", "judgment"),
)
_GREATEST_GRADE = 9999  # trec_eval allocates a table as long as the greatest grade.


def read_judgments(path: Path, *, encoding: str | None = None) -> Judgments:
    """Read a file of relevance judgments.

    Args:
        path: A table in BEIR's, TREC's or SMART's layout, or with a header. It may be gzipped, or - for standard input.
        encoding: The file's encoding, if it is not UTF-8.

    Returns:
        For each judged query's id, its documents' ids with their grades. A higher grade is better, so the
        codes of Cranfield's `cranqrel`, which run backwards, are turned round.

    Raises:
        BadInput: The file or one of its rows cannot be read, or a pair has two different grades.
    """
    head, lines = read_lines(path, encoding)
    judgments: Judgments = {}
    for number, (query, document, spelt) in _triples(path, head, lines):
        if (grade := _grade(spelt)) is None:
            raise bad(path, number, f"a grade is a whole number of up to four digits, not {spelt!r:.80}")
        if not query or not document:
            raise bad(path, number, "an id is empty; give the query's and the document's")
        if judgments.setdefault(query, {}).setdefault(document, grade) != grade:
            raise bad(path, number, f"{document!r:.80} already has another grade for query {query!r:.80}; keep one")
    if is_cranqrel(path, head, judgments):
        return {query: {id: CRANFIELD_GRADES[code] for id, code in row.items()} for query, row in judgments.items()}
    return judgments


def _triples(path: Path, head: Sequence[Line], lines: Iterable[Line]) -> Iterator[tuple[int, list[str]]]:
    if table := read_table(path, head, lines, _NAMES):
        yield from ((number, cells) for number, cells, _ in table)
        return
    if has_pairs(head):
        yield from read_pairs(path, lines)
        return
    separator = find_separator(head, _fits, SEPARATORS + " ")
    width = 0
    for number, cells in rows(path, ((n, line) for n, line in lines if not line.startswith("# ")), separator):
        width = width or len(trimmed(cells))
        if len(trimmed(cells)) != width or width not in (3, 4):
            raise bad(
                path,
                number,
                "every row must be `query document grade`, or every row `query 0 document grade`; "
                "put tabs between the columns if ids have spaces",
            )
        yield number, [cells[0], *cells[-2:]]


def _fits(line: str, separator: str) -> bool:
    cells = line.strip().rstrip(separator).split(None if separator == " " else separator, 4)
    return len(cells) in (3, 4) and _grade(cells[-1].strip(' "')) is not None


def _grade(spelt: str) -> int | None:
    with suppress(ValueError):
        number = float(spelt.removesuffix(",0").removesuffix(",00"))
        if number.is_integer() and abs(number) <= _GREATEST_GRADE:
            return int(number)
    return None
