"""The part of an index that one tenant may read and change."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .. import Index, InvalidArgument, InvalidDocument, Reader
from ..frontend.helpers import value_at

Filter = Mapping[str, Any]


class Scope:
    """An index behind a filter that its callers cannot lift. With no filter, it is the whole index."""

    def __init__(self, index: Index, filter: Filter | None) -> None:
        self._index, self._filter = index, filter

    def check(self) -> None:
        if self._filter is not None and not self._filter:
            raise InvalidArgument("an empty scope would let every document in; give a filter, or leave scope out")
        self._index.count(None, ids=[], where=self._filter)  # The index refuses a filter that it cannot test.

    def narrowed(self, where: Filter | None) -> Filter | None:
        if self._filter is None or where is None:
            return where if self._filter is None else self._filter
        return {"$and": [self._filter, where]}

    def get(self, ids: Iterable[str]) -> list[dict[str, Any]]:
        """The stored documents that exist and are in scope, in the order given."""
        with self._index.snapshot() as snapshot:
            return [stored for id in ids if (stored := snapshot.get(id)) is not None and self._holds(snapshot, id)]

    def stamped(self, metadata: Mapping[str, Any]) -> dict[str, Any]:
        """The metadata, with the scope's value for each key that it lacks."""
        rules = self._index.settings.rules
        lacking = {key: value for key, value in self._values().items() if value_at(metadata, key, rules) is None}
        return {**metadata, **lacking}

    def admit(self, document: Mapping[str, Any]) -> None:
        """Refuses a document that has other values than the scope's, even if it has the scope's too."""
        for key, value in self._values().items():
            found = value_at(document, key, self._index.settings.rules)
            # Python holds True and 1 to be equal, and filters do not.
            if found not in (value, [value]) or _is_truth(found) != _is_truth(value):
                raise InvalidDocument(
                    f"document {document['id']!r:.80}: its {key} is {found!r:.80}, but the scope's is {value!r:.80}"
                )

    def require_own(self, ids: Sequence[str]) -> None:
        """Refuses ids that others have. Call it while a writer is open, so that none is taken before the commit."""
        if self._filter is None:
            return
        for hit in self._index.search(None, 1, ids=ids, where={"$not": self._filter}, documents=False):
            raise InvalidDocument(
                f"document {hit.id!r:.80}: a document outside the scope has this id; give it another or, "
                "if ids are made from the content, put the scope's values in its metadata"
            )

    def delete(self, ids: Iterable[str] | None, where: Filter | None) -> int:
        """As `Index.delete`, but it passes over whatever is out of scope."""
        with self._index.writer() as writer:
            if self._filter is not None and where is not None:
                # This deletes nothing, but raises for an empty filter, which the scope's conditions would hide.
                writer.delete(ids, where={"$and": [where, {"$not": where}]})
                where = self.narrowed(where)
            elif self._filter is not None and ids is not None and not isinstance(ids, Mapping):
                # No other commit can land while the writer is open, so these stay in scope.
                ids = self._index.search(None, len(self._index), ids=ids, where=self._filter, documents=False).ids
            return writer.delete(ids, where=where)

    def _holds(self, reader: Reader, id: str) -> bool:
        return self._filter is None or reader.count(None, ids=[id], where=self._filter) > 0

    def _values(self) -> Filter:
        """What a new document must have. Only a scope of plain values says that."""
        values = self._filter or {}
        if any(key.startswith("$") or isinstance(value, Mapping) for key, value in values.items()):
            raise InvalidArgument('to add documents, a scope needs plain values, as in {"tenant": "a"}, not operators')
        return values


def _is_truth(value: object) -> bool:
    return isinstance(value[0] if isinstance(value, list) else value, bool)
