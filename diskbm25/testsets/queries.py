"""Files of queries: JSON Lines, a table of ids and texts, TREC's topics, SMART's records, or one query a line."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise, product
from typing import Any, NamedTuple

from ..errors import InvalidArgument
from ..frozen import FrozenDict
from ..textfiles.layout import Line, Row, find_keys, find_separator
from ..textfiles.listings import Path, bad, read_lines, read_table, rows, trimmed
from . import smart, topics

QUERY_ID = "queryid", "qid", "topicid", "topic"
_NAMES = (*QUERY_ID, "id"), ("text", "query", "querytext", "question", "title")
_HEAD_ROWS = 20
# Each of these is a line of a layout in which a query spans several lines, so that a line's number is not its id.
_RECORD_LAYOUTS = {
    "tags other than <top> and <topic>": re.compile(r"</?(?:top|num|docno|query|queries)[\s>].*", re.IGNORECASE),
    "JSON arrays, and objects on several lines,": re.compile(r'\{|\[|\[\s*(?:\{\s*)?".*[{}\],]|\[\s*\{'),
}
_WORDS = re.compile(r"\b[^\W\d_]{3,}\b|[^\W\d_] |[^\W\d\x00-\x7f]")
_LEADING_ID = re.compile(r"(\S{0,20}?)(\d{1,18})[.):,;| ]+(?=[^\d\W]|[\"'])")


class Query(NamedTuple):
    """A query of a test set.

    Attributes:
        id: Its id.
        text: What to search for.
        record: Its JSON object's keys, its row's named columns or its topic's fields.
    """

    id: str
    text: str
    record: Mapping[str, Any] = FrozenDict()


class LineQuery(Query):
    """A query whose file gave it no id, so that it has its line's number."""

    __slots__ = ()


class TopicQuery(Query):
    """A TREC topic. Its record's "number" is as the file wrote it, which some judgments keep."""

    __slots__ = ()


_Numbered = Iterator[tuple[int, Query]]


def read_queries(
    path: Path, *, encoding: str | None = None, field: str | Sequence[str] | None = None
) -> Iterator[Query]:
    """Stream a file's queries in order.

    Args:
        path: JSON Lines, a table of ids and texts, TREC's topics, SMART's records, or one query a line. It may be
            gzipped, or - for standard input.
        encoding: The file's encoding, if it is not UTF-8.
        field: The field to take as the text, such as "description", or several to join. A topic's default is "title".

    Yields:
        Each `Query`. One whose file gives it no id has its line's number.

    Raises:
        BadInput: The file or one of its lines cannot be read, an id is empty or repeated, or a query lacks `field`.
    """
    names = _field_names(field)
    seen: set[str] = set()
    for number, query in _parse(path, encoding):
        if names or isinstance(query, TopicQuery):
            query = _with_text_of(path, number, query, names or ["text" if query.text else "title"])
        if not query.id:
            raise bad(path, number, "the query has an empty id; give it one")
        if query.id in seen:
            raise bad(path, number, f"an earlier query has the id {query.id!r:.80} too; give each its own")
        seen.add(query.id)
        yield query


def _field_names(field: str | Sequence[str] | None) -> Sequence[str]:
    names = [] if field is None else field if isinstance(field, list | tuple) else [field]
    if not all(isinstance(name, str) for name in names):
        raise InvalidArgument(f"field takes a name or a list of names, not {field!r:.80}")
    return [str(name).strip() for name in names]


def _with_text_of(path: Path, number: int, query: Query, names: Sequence[str]) -> Query:
    texts = {name: text for name, text in query.record.items() if isinstance(text, str)}
    keys = [name if name in texts else topics.FIELD_NAMES.get(name.lower(), name.lower()) for name in names]
    if lacking := [name for name, key in zip(names, keys, strict=True) if key not in texts]:
        advice = f"choose among {', '.join(texts):.200} with --query-field" if texts else "this file has no fields"
        raise bad(path, number, f"query {query.id!r:.80} has no {lacking[0]!r:.80}; {advice}")
    return query._replace(text=" ".join(texts[key] for key in keys if texts[key]))


def _parse(path: Path, encoding: str | None) -> _Numbered:
    head, lines = read_lines(path, encoding)
    suffix = os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]
    first = head[0][1].lstrip() if head else ""
    if suffix in (".jsonl", ".ndjson", ".json") or first.startswith('{"'):
        return _from_json(path, lines)
    telling = head[:1] if suffix == ".csv" else head  # A quoted cell's later lines may hold anything.
    if topics.has_topics(telling):
        return _from_topics(path, lines)
    if smart.has_records(telling):
        return ((number, Query(id, row["text"], row)) for number, id, row in smart.read_records(path, lines))
    _refuse_records(path, telling)
    separator = find_separator(head, lambda line, separator: separator in line)
    if suffix not in (".tsv", ".csv"):
        if not any("\t" in line.strip() for _, line in head):
            _refuse_leading_ids(path, head)
            return ((number, LineQuery(str(number), line.strip())) for number, line in lines)
        separator = "\t"
    if table := read_table(path, head, lines, _NAMES):
        return ((number, Query(id, text, record)) for number, (id, text), record in table)
    return _without_header(path, rows(path, lines, separator))


def _from_topics(path: Path, lines: Iterable[Line]) -> _Numbered:
    """A topic has a text of its own only if it has no title, as when nothing in it is tagged."""
    for number, fields in topics.read_topics(path, lines):
        text = "" if "title" in fields else fields.get("text", "")
        yield number, TopicQuery(topics.topic_id(fields["number"]), text, fields)


def _refuse_records(path: Path, head: Sequence[Line]) -> None:
    for (number, line), (layout, pattern) in product(head, _RECORD_LAYOUTS.items()):
        if pattern.fullmatch(line.strip()):
            raise bad(path, number, f"{layout} are not read; give each query as its id, a tab and its text")


def _refuse_leading_ids(path: Path, head: Sequence[Line]) -> None:
    """Lines that start with rising numbers, as in `301: oak`, have ids that would be searched for as words."""
    starts = [_LEADING_ID.match(line.lstrip()) for _, line in head]
    ids = [(found[1], int(found[2])) for found in starts if found]
    if len(ids) >= max(3, len(head) - 1) and all(a[0] == b[0] and a[1] < b[1] for a, b in pairwise(ids)):
        advice = "put a tab between each id and its text, or name the file .csv if it is CSV"
        raise bad(path, head[0][0], f"the lines seem to start with ids; {advice}")


def _without_header(path: Path, table: Iterable[Row]) -> _Numbered:
    table = iter(table)
    if len(head := list(islice(table, _HEAD_ROWS))) > 1 and _looks_like_header(*head):
        number, cells = head[0]
        advice = "name the columns id and text, or put such a header above it if it is a query"
        raise bad(path, number, f"{', '.join(cells)!r:.80} looks like a header; {advice}")
    width, place = _columns([cells for _, cells in head])
    for number, cells in chain(head, table):
        if len(cells) < width or any(cells[width:]) or not cells[place]:
            raise bad(
                path,
                number,
                "a row must be an id and a text, with as many columns as the other rows; name the columns id and text "
                "in a header, or give one query a line, without tabs, in a .txt file",
            )
        record = {f"column_{at + 1}": cell for at, cell in enumerate(cells[:width])} if width > 2 else FrozenDict()
        yield number, Query(cells[0], cells[place], record)


def _columns(head: Sequence[list[str]]) -> tuple[int, int]:
    """Finds how many columns a table with no header has, and which of them holds the text.

    The text is the first column after the id that has words, and is not a label, such as Q0 or a language, that is
    short or repeated. Rows of uneven width are likelier to have a stray separator, so they get two columns.
    """
    width = max((len(trimmed([*cells])) for cells in head), default=2)
    if width <= 2 or any(len(cells) < width for cells in head):
        return 2, 1
    columns = {at: [cells[at] for cells in head] for at in range(1, width)}
    worded = {at: cells for at, cells in columns.items() if 2 * sum(map(_has_words, cells)) > len(cells)}
    varied = [at for at, cells in worded.items() if 2 * len(set(cells)) > len(cells)]
    return (width, min(varied or worded)) if worded else (2, 1)


def _has_words(cell: str) -> bool:
    """A code such as D123, en or 2020-01-31 has none."""
    return bool(_WORDS.search(cell))


def _looks_like_header(first: Row, *others: Row) -> bool:
    """Whether the first row has several cells, and is the only one with no digit in its id."""
    has_digit = [bool(re.search(r"\d", cells[0])) for _, cells in (first, *others)]
    return len(trimmed([*first[1]])) > 1 and has_digit == [False] + [True] * len(others)


def _from_json(path: Path, lines: Iterable[Line]) -> _Numbered:
    for number, line in lines:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise bad(path, number, 'this is not a JSON object; give one a line, like {"_id": "1", "text": "..."}')
        id, text = (None if key is None else record[key] for key in find_keys(record, _NAMES))
        if type(id) not in (str, int) or not isinstance(text, str):
            raise bad(path, number, f'a query needs the strings "_id" and "text", which {line.strip():.80} lacks')
        yield number, Query(str(id), text, record)
