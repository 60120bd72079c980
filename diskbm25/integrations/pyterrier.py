"""PyTerrier's transformers for a diskbm25 index. They need no Java. docs/pyterrier.md is their manual."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from .. import DocumentNotFound, Hits, Index, InvalidArgument, Reader, TokenWeights
from ..frontend.helpers import Path, needs, value_at, whole_number
from ..query import Request
from .stores import at_one_commit

with needs("pyterrier"):
    import pandas as pd
    import pyterrier as pt

__all__ = ["DiskBM25Indexer", "DiskBM25Retriever"]

_DEPTH = 1000  # This is PyTerrier's usual number of results.


class DiskBM25Retriever(pt.Transformer):
    """Retrieves for a frame of queries, and re-ranks a frame that has a `docno` column already.

    A query is the text in `query` or, if that column is there, the weighted terms in `query_toks`.

    Args:
        index: An open index or snapshot, or the path of an index.
        num_results: The most results of a query. By default it retrieves 1,000, and re-ranks all that it is given.
        metadata: The keys of the stored documents to add as columns, such as "text".
        threads: How many queries to retrieve for at once.
        options: Those of `Index.search`, such as `k1`, `b` and `where`. `pt.GridSearch` can set each of them.

    Raises:
        InvalidArgument: An argument is wrong.
    """

    def __init__(
        self,
        index: Reader | Path,
        *,
        num_results: int | None = None,
        metadata: str | Sequence[str] = (),
        threads: int = 1,
        **options: Any,
    ) -> None:
        self.index = Index.open(index, readonly=True) if isinstance(index, str | os.PathLike) else index
        if not isinstance(self.index, Reader):
            raise InvalidArgument(f"give an open index or the path of one, not {index!r:.80}")
        self.num_results = None if num_results is None else whole_number("num_results", num_results, 0)
        self.metadata, self.threads = _stored_keys(self.index, metadata), whole_number("threads", threads, 1)
        self.options = _checked(options)

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        """Retrieve or re-rank.

        Args:
            inp: A frame of queries, or of results if it has a `docno` column.

        Returns:
            The results, best first, with the input's columns, `docno`, `score`, and `rank` from 0.

        Raises:
            DocumentNotFound: The index lacks a `docno`.
            InvalidArgument: A query is wrong.
        """
        with pt.validate.any(inp, context=self) as accepted:
            accepted.query_frame(["query"])
            accepted.query_frame(["query_toks"])
            accepted.result_frame(["query"])
            accepted.result_frame(["query_toks"])
        rank = self._rerank if "docno" in inp.columns else self._retrieve

        def answer(reader: Reader) -> pd.DataFrame:
            return _with_stored(reader, rank(reader, inp), self.metadata)

        return at_one_commit(self.index, answer) if isinstance(self.index, Index) else answer(self.index)

    def _retrieve(self, reader: Reader, topics: pd.DataFrame) -> pd.DataFrame:
        depth = _DEPTH if self.num_results is None else self.num_results
        found: list[Hits] = reader.search_many(
            _queries(topics), depth, threads=self.threads, documents=False, **self.options
        )
        results = topics.iloc[[row for row, hits in enumerate(found) for _ in range(len(hits))]]
        return results.reset_index(drop=True).assign(
            docno=pd.Series([id for hits in found for id in hits.ids], dtype=str),
            score=pd.Series([score for hits in found for score in hits.scores], dtype="float64"),
            rank=pd.Series([rank for hits in found for rank in range(len(hits))], dtype="int64"),
        )

    def _rerank(self, reader: Reader, candidates: pd.DataFrame) -> pd.DataFrame:
        """Equal scores keep the order that they came in."""
        rows: list[int] = []
        scores: list[float] = []
        ranks: list[int] = []
        for places in candidates.groupby("qid", sort=False, dropna=False).indices.values():
            [query], ids = _queries(candidates.iloc[places[:1]]), candidates["docno"].iloc[places].tolist()
            try:
                scored = reader.score(query, ids, **self.options)
            except TypeError as error:
                raise InvalidArgument(f"re-ranking takes only the options that change a score: {error}") from None
            best = sorted(zip(places, scored, strict=True), key=lambda pair: -pair[1])[: self.num_results]
            rows += [place for place, _ in best]
            scores += [score for _, score in best]
            ranks += range(len(best))
        results = candidates.iloc[rows].reset_index(drop=True)
        return results.assign(score=pd.Series(scores, dtype="float64"), rank=pd.Series(ranks, dtype="int64"))

    def text_loader(self, fields: str | Sequence[str] = "*", *, verbose: bool = False) -> pt.Transformer:
        """Return a transformer that adds stored values as columns. `pt.text.get_text` calls this.

        Args:
            fields: The stored keys, or "*" for the searched ones.
            verbose: It has no effect.
        """
        return _TextLoader(self.index, list(self.index.settings.fields) if fields == "*" else fields)

    def fuse_rank_cutoff(self, k: int) -> "DiskBM25Retriever | None":
        """Lets `compile` turn `retriever % k` into a search for only `k` results."""
        if self.num_results is None and k > _DEPTH:
            return None  # Retrieval would go deeper than before, and yet re-ranking needs the cutoff.
        depth = k if self.num_results is None else min(k, self.num_results)
        return type(self)(self.index, num_results=depth, metadata=self.metadata, threads=self.threads, **self.options)

    def get_parameter(self, name: str) -> Any:
        """Return the value of the argument or search option with this `name`."""
        return getattr(Request.of(self.options), name) if name in Request._fields else super().get_parameter(name)

    def set_parameter(self, name: str, value: Any) -> None:
        """Give the argument or search option with this `name` a new `value`."""
        if name in Request._fields:
            self.options = _checked({**self.options, name: value})
        else:
            super().set_parameter(name, value)

    def __hash__(self) -> int:
        """PyTerrier hashes the repr, which would change while `pt.GridSearch` has this as a dictionary's key."""
        return id(self)

    def __repr__(self) -> str:
        """`pt.Experiment` names a system by this, so it shows what sets one apart."""
        given = {"num_results": self.num_results, "metadata": self.metadata or None, **self.options}
        shown = [f"{name}={value!r}" for name, value in given.items() if value is not None]
        return f"{type(self).__name__}({', '.join([repr(os.path.basename(self.index.path)), *shown])})"


class _TextLoader(pt.Transformer):
    def __init__(self, index: Reader, fields: str | Sequence[str]) -> None:
        self.index, self.fields = index, _stored_keys(index, fields)

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.columns(inp, includes=["docno"], context=self)
        return _with_stored(self.index, inp, self.fields)

    def __repr__(self) -> str:
        return f"DiskBM25TextLoader({self.fields!r})"


class DiskBM25Indexer(pt.Indexer):
    """Builds an index from records that have a `docno`, or adds them to the one that is there.

    Args:
        path: The index's folder.
        settings: Those of `Index.create`, such as `fields` and `language`. An index that exists must have the same.
    """

    def __init__(self, path: Path, **settings: Any) -> None:
        self.path, self.settings = path, settings

    def index_inputs(self) -> list[list[str]]:
        """The columns that `index` reads."""
        fields = self.settings.get("fields", "text")
        return [["docno", *([fields] if isinstance(fields, str) else fields)]]

    def index(self, iter: Iterable[Mapping[str, Any]] | pd.DataFrame) -> Index:  # type: ignore[override]
        """Add records in one commit, replacing those with the same `docno`, and return the open index.

        Args:
            iter: Mappings or a frame, each record with a `docno` and the index's fields.

        Raises:
            InvalidArgument: A record has no `docno`. The other errors are those of `Index.create` and `Index.add`.
        """
        index = Index.create(self.path, **{"exist_ok": True, **self.settings})
        try:
            index.add(_documents(iter.to_dict("records") if isinstance(iter, pd.DataFrame) else iter))
        except BaseException:
            index.close()
            raise
        return index

    def __repr__(self) -> str:
        return f"{type(self).__name__}({os.fspath(self.path)!r})"


def _documents(records: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping) or "docno" not in record:
            raise InvalidArgument(f"record {number:,} is not a mapping with a 'docno': {record!r:.80}")
        yield {**{key: value for key, value in record.items() if key != "docno"}, "id": record["docno"]}


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """Checks a search's options, and gives them in a form that any number of searches can use."""
    if options.get("sort"):
        raise InvalidArgument("PyTerrier orders results by score, so sort would be lost; leave it out")
    return Request.of(options).options()


def _queries(frame: pd.DataFrame) -> list[Any]:
    column = "query_toks" if "query_toks" in frame.columns else "query"
    kind, wanted = (Mapping, "a mapping from terms to weights") if column == "query_toks" else (str, "text")
    for qid, query in zip(frame["qid"], frame[column], strict=True):
        if not isinstance(query, kind):
            raise InvalidArgument(f"the {column} of qid {qid!r:.80} must be {wanted}, not {query!r:.80}")
    return [query if isinstance(query, str) else TokenWeights(query) for query in frame[column]]


def _stored_keys(reader: Reader, keys: str | Sequence[str]) -> list[str]:
    """Terrier's users list `docno` among the metadata, and it is always there."""
    wanted = [key for key in ([keys] if isinstance(keys, str) else keys) if key != "docno"]
    if wanted and not reader.settings.store:
        raise InvalidArgument(f"{reader.path} does not store its documents, so it cannot give {wanted[0]!r:.80}")
    if taken := {"qid", "query", "score", "rank"}.intersection(wanted):
        raise InvalidArgument(f"the stored key {min(taken)!r} would replace PyTerrier's own column; leave it out")
    return wanted


def _with_stored(reader: Reader, results: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """A document that lacks a key has None there."""
    if not keys:
        return results
    values = {}
    for id in set(results["docno"]):
        if (document := reader.get(id)) is None:
            raise DocumentNotFound(f"no document has the id {id!r:.80}")
        values[id] = [value_at(document, key, reader.settings.rules) for key in keys]
    ids = results["docno"].tolist()
    return results.assign(**{key: [values[id][place] for id in ids] for place, key in enumerate(keys)})
