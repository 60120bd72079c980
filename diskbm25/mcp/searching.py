"""The tools `search` and `facets`."""

from collections.abc import Mapping
from typing import Any

from .. import Highlight, Hit, InvalidArgument, Snapshot
from ..query import Counting, Narrowing, Reading, Request
from ..shards import Sharded
from ..sources import line_of
from . import limits
from .arguments import POSITIONAL, request_of
from .replies import PLACE, Reply, cut, fitting, other_values, place_of, searched_texts, shortened

Searchable = Snapshot | Sharded
_LIST_ROOM = limits.REPLY - 2 * limits.MESSAGE  # The rest is for the notes.


def search(reader: Searchable, arguments: Mapping[str, Any], notes: list[str]) -> Reply:
    if not arguments.get("query", "").strip() and not arguments.get("all"):
        raise InvalidArgument('give the words to look for as "query", or "all": true to list every document')
    query, request = _question(reader, arguments, notes)
    offset = arguments["offset"]
    ranked = reader.search(query, arguments["k"], offset=offset, documents=False, **request.options())
    total = reader.count(query, **request.options(Counting))
    hits = list(fitting((_shown(reader, hit, query, request) for hit in ranked), _LIST_ROOM))
    if query and (nearest := _respelt(reader, query, request)):
        notes.append(f"Some of the words are in no document. The nearest known ones give: {cut(nearest, limits.VALUE)}")
    if not total:
        notes.append("Nothing matches. Try other words, or fewer conditions.")
    more = {"next_offset": offset + len(hits)} if offset + len(hits) < total else {}
    return {"total": total, "hits": hits, **more}


def facets(reader: Searchable, arguments: Mapping[str, Any], notes: list[str]) -> Reply:
    query, request = _question(reader, arguments, notes)
    keys = {**dict.fromkeys(arguments["keys"]), **arguments["ranges"]}
    options, listed = request.options(Narrowing), {}
    for key, counts in reader.facets(query, keys, limit=arguments["limit"], **options).items():
        rows = [{"value" if keys[key] is None else "from": shortened(each), "count": n} for each, n in counts.items()]
        name = cut(key, limits.VALUE)
        listed[name] = kept = list(fitting(rows, _LIST_ROOM // len(keys) - len(name)))
        if len(kept) < len(rows):
            notes.append(f"Only {len(kept)} values of {name:.40} fit in this reply. Ask for fewer keys at a time.")
    return {"total": reader.count(query, **options), "facets": listed}


def _question(reader: Searchable, arguments: Mapping[str, Any], notes: list[str]) -> tuple[str | None, Request]:
    """The query, which is None for every document, and those of the options that this index can answer."""
    query = arguments.get("query", "")
    if query.strip() and arguments.get("all"):
        raise InvalidArgument('"all" takes every document, so leave out it or "query"; "match": "all" needs every word')
    ignored = [] if reader.settings.positions else [name for name in POSITIONAL if arguments.get(name)]
    if ignored:
        notes.append(f"Ignored {', '.join(ignored)}: this index has no positions. `diskbm25 reindex` can add them.")
    request = request_of({name: value for name, value in arguments.items() if name not in ignored})
    return query if query.strip() else None, request


def _respelt(reader: Searchable, query: str, request: Request) -> str | None:
    """Suggests a spelling, unless the query has a prefix, a field or a filter, which need not be a known word."""
    is_whole_words = not request.prefix and not (request.syntax and any(mark in query for mark in "*:"))
    return reader.suggest(query) if reader.settings.positions and is_whole_words else None


def _shown(reader: Searchable, hit: Hit, query: str | None, request: Request) -> Reply:
    document = reader.get(hit.id) or {}  # A shard may have lost it since the search.
    shown: Reply = {"id": hit.id, "score": round(hit.score, 3)} if query else {"id": hit.id}
    texts, field = searched_texts(reader.settings, document), None
    if best := _best_field(reader, texts, query or "", request):
        field, found = best
        match = found.snippet_start + (found.snippet_spans[0][0] if found.snippet_spans else 0)
        shown |= place_of(document, line_of(document, match) if field == "text" else None)
        before, after = "…" * (found.snippet_start > 0), "…" * (found.snippet_end < len(texts[field]))
        shown["snippet"] = before + " ".join(found.snippet.split()) + after
        if len(texts[field]) > limits.PART:
            shown |= {"field": field, "start": found.snippet_start}
    values = other_values(document, {field, *shown.keys() & PLACE}, limits.HIT_VALUES)
    return shown | {"values": values} if values else shown


def _best_field(
    reader: Searchable, texts: dict[str, str], query: str, request: Request
) -> tuple[str, Highlight] | None:
    """The first field that matches, or else the first. A title is passed over, since it is among a hit's values."""
    first = None
    for name, text in texts.items():
        if request.fields is None or request.fields.get(name):
            source = text[: limits.SNIPPET_SOURCE]
            found = reader.highlight(source, query, width=limits.SNIPPET, **request.options(Reading))
            if found.spans and name != "title":
                return name, found
            first = first or (name, found)
    return first
