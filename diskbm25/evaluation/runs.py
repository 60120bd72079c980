"""Running many queries, and writing their hits as a TREC run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any
from urllib.parse import quote

from .. import Hits, InvalidArgument, Reader
from ..query import Request
from ..testsets.queries import Query
from .inputs import Queries, as_id, as_queries, require_reader

_HITS_PER_BATCH = 1 << 18
_QUERIES_PER_BATCH = 512
# White space would shift a run's columns, and the rest would act on a terminal or not encode.
_UNSAFE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def batches(queries: Iterable[Query], k: int) -> Iterator[list[Query]]:
    """Groups the queries into batches that are small enough for their hits to take little memory."""
    rest, size = iter(queries), max(1, min(_QUERIES_PER_BATCH, _HITS_PER_BATCH // max(k, 1)))
    while batch := list(islice(rest, size)):
        yield batch


def search_queries(reader: Reader, queries: Queries, k: int = 10, **options: Any) -> Iterator[tuple[Query, Hits]]:
    """Search for any number of queries, a batch at a time.

    Args:
        reader: An open index or shards, or a snapshot if all hits must come from one commit.
        queries: What `read_queries` gives, pairs of an id and a text, or a mapping from ids to texts.
        k: The most hits for each.
        **options: Those of `Reader.search_many`.

    Yields:
        Each query with its hits, in order.

    Raises:
        InvalidArgument: An argument is wrong, or a query is, which it names.
    """
    require_reader(reader)
    options = reusable(options)
    reader.search_many([], k, **options)  # A wrong option fails here, and is not blamed on a query.
    for batch in batches(as_queries(queries), k):
        try:
            answers = reader.search_many([query.text for query in batch], k, **options)
        except InvalidArgument:
            answers = [_search_naming(reader, query, k, options) for query in batch]
        yield from zip(batch, answers, strict=True)


def reusable(options: dict[str, Any]) -> dict[str, Any]:
    """`search_many`'s options, with those that a `Request` carries in its form, which no search uses up."""
    carried = {name: value for name, value in options.items() if name in Request._fields}
    return options | Request.of(carried).options()


def _search_naming(reader: Reader, query: Query, k: int, options: dict[str, Any]) -> Hits:
    try:
        return reader.search_many([query.text], k, **options)[0]
    except InvalidArgument as error:
        raise InvalidArgument(f"query {query.id!r:.80}: {error}") from None


def trec_ids(ids: Sequence[str]) -> Sequence[str]:
    """Percent-encodes the ids' white space and control characters. Other ids, URLs too, stay as judgments have them."""
    if not _UNSAFE.search("".join(ids)):
        return ids
    spelt: dict[str, str] = {}
    for id in ids:
        word = _UNSAFE.sub(lambda found: quote(found[0], errors="surrogatepass"), id)
        if spelt.setdefault(word, id) != id:
            raise InvalidArgument(f"TREC's formats spell {spelt[word]!r:.80} and {id!r:.80} alike; rename one")
    return list(spelt)


def trec_lines(query_id: str, hits: Hits, tag: str = "diskbm25", first_rank: int = 1) -> str:
    """Write one query's part of a TREC run. White space in an id is percent-encoded.

    Args:
        query_id: The query's id.
        hits: What its search returned.
        tag: The run's name.
        first_rank: The rank of the first hit.

    Returns:
        A line of `query Q0 document rank score tag` for each hit.

    Raises:
        InvalidArgument: An argument is wrong, or two ids would be spelt alike.
    """
    if not (hasattr(hits, "ids") and hasattr(hits, "scores")):
        raise InvalidArgument(f"give the Hits that a search returned, not {hits!r:.80}")
    [query], [tag] = trec_ids([as_id(query_id)]), trec_ids([tag or "diskbm25"])
    ranked = enumerate(zip(trec_ids(hits.ids), hits.scores, strict=True), first_rank)
    return "".join([f"{query} Q0 {id} {rank} {score!r} {tag}\n" for rank, (id, score) in ranked])
