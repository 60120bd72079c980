"""Search results."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple, overload

from ..kernel.ranking.query import unpack_ids, unpack_scores
from ..schema.ids import decode, encode_id
from ..values import for_json

Documents = list[dict[str, Any]]


class Hit(NamedTuple):
    """One result of a search.

    Attributes:
        id: The document's id.
        score: Its score.
        document: The stored document, or None if documents are not stored or were not asked for.
    """

    id: str
    score: float
    document: dict[str, Any] | None


class Hits(Sequence[Hit]):
    """A sequence of `Hit`, best first. It owns its data, so it stays good after the index is closed."""

    __slots__ = ("_documents", "_ids", "_scores")

    def __init__(self, ids: bytes, scores: bytes, documents: Documents | None) -> None:
        """Not public: use `Hits.of`."""
        self._ids: bytes | list[str] = ids
        self._scores = scores
        self._documents = documents

    @classmethod
    def of(cls, hits: Sequence[Hit]) -> "Hits":
        """Make a `Hits` of the given `hits`, in the order given."""
        from array import array

        documents: list[Any] = [hit.document for hit in hits]
        ids = b"".join(encode_id(hit.id) + b"\0" for hit in hits)
        return cls(ids, array("d", [hit.score for hit in hits]).tobytes(), documents)

    @property
    def ids(self) -> list[str]:
        """The hits' ids, in order."""
        ids = self._ids
        return unpack_ids(ids, decode) if isinstance(ids, bytes) else ids.copy()

    @property
    def scores(self) -> list[float]:
        """The hits' scores, in order."""
        return unpack_scores(self._scores)

    def to_list(self) -> list[dict[str, Any]]:
        """Return each hit as `{"id", "score", "document"}`, ready for `json.dumps`. A date, say, becomes text."""
        return [{"id": id, "score": score, "document": for_json(document)} for id, score, document in self]

    def _id_list(self) -> list[str]:
        ids = self._ids
        if isinstance(ids, bytes):
            ids = self._ids = unpack_ids(ids, decode)
        return ids

    def __len__(self) -> int:
        return len(self._scores) // 8

    @overload
    def __getitem__(self, at: int) -> Hit: ...
    @overload
    def __getitem__(self, at: slice) -> "Hits": ...
    def __getitem__(self, at: int | slice) -> "Hit | Hits":
        if isinstance(at, slice):
            return Hits.of([self[rank] for rank in range(len(self))[at]])
        id, score = self._id_list()[at], memoryview(self._scores).cast("d")[at]
        return Hit(id, score, self._documents[at] if self._documents else None)

    def __iter__(self) -> Iterator[Hit]:
        fields = zip(self._id_list(), self.scores, self._documents or repeat(None), strict=False)
        return map(tuple.__new__, repeat(Hit), fields)  # This skips a call in Python.

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Hits | list | tuple) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return Hits, (self._ids, self._scores, self._documents)

    def __repr__(self) -> str:
        shown = [f"{hit.id!r}: {hit.score:.4f}" for hit in self[:5]]
        return f"Hits({', '.join(shown)}{f', and {len(self) - 5} more' if len(self) > 5 else ''})"
