"""The document store."""

import asyncio
import math
import os
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from haystack import Document, default_from_dict, default_to_dict
from haystack.document_stores.errors import DuplicateDocumentError
from haystack.document_stores.types import DuplicatePolicy
from haystack.errors import FilterError
from haystack.utils import deserialize_callable, serialize_callable

from ... import InvalidDocument
from ...frontend.helpers import Path
from ..screening import Screen, Stored
from ..stores import at_one_commit, open_store, search
from .documents import FILTERS, to_document, to_stored
from .filters import Filters, screen

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_SCALE = 8  # Haystack's own stores divide a score by this before they squash it.
_TYPE_NAMES = {bool: "boolean", int: "int", float: "float"}


def _on_thread(method: Callable[_Arguments, _Result]) -> Callable[_Arguments, Coroutine[Any, Any, _Result]]:
    """The method's asynchronous twin. Any call may wait for the disk, so it leaves the event loop."""

    @wraps(method)
    async def twin(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return await asyncio.to_thread(method, *args, **kwargs)

    return twin


class DiskBM25DocumentStore:
    """A Haystack document store on disk. Each change is one commit.

    A method whose name ends in `_async` runs its namesake on a thread. Any that takes filters raises Haystack's
    `FilterError` for wrong ones.

    Args:
        path: The index's folder. The index is created if need be.
        **settings: Those of `Index.create`, such as `language`, or `fields={"content": 1, "meta.title": 3}`. With none,
            an index that exists keeps its own.

    Attributes:
        index: The open `Index`.

    Raises:
        SettingsMismatch: The index exists with other settings.
    """

    def __init__(self, path: Path, **settings: Any) -> None:
        self.index = open_store(path, "content", FILTERS, settings)
        self._path, self._settings = os.fspath(path), settings

    def close(self) -> None:
        """Close the index."""
        self.index.close()

    def to_dict(self) -> dict[str, Any]:
        """Serialise the path and the settings, as they were given. The documents stay where they are."""
        settings: dict[str, Any] = {
            name: list(value) if isinstance(value, tuple | set | frozenset) else value
            for name, value in self._settings.items()
        }
        if settings.get("analyzer"):
            settings["analyzer"] = serialize_callable(settings["analyzer"])
        return default_to_dict(self, path=self._path, **settings)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "DiskBM25DocumentStore":
        """Open the store that `to_dict` described as `data`."""
        given = dict(data.get("init_parameters", {}))
        if given.get("analyzer"):
            given["analyzer"] = deserialize_callable(given["analyzer"])
        return default_from_dict(cls, {**data, "init_parameters": given})

    # Changing

    def write_documents(self, documents: Iterable[Document], policy: DuplicatePolicy = DuplicatePolicy.NONE) -> int:
        """Write documents in one commit. After an error, none was written.

        Args:
            documents: Haystack's documents.
            policy: What to do with one that has the id of a stored document, or of an earlier one in this call. `NONE`
                stands for `FAIL`.

        Returns:
            How many were written.

        Raises:
            InvalidDocument: A document cannot be stored.
            DuplicateDocumentError: An id is taken, and the policy is to fail.
        """
        if not isinstance(documents, Iterable):
            raise InvalidDocument(f"write_documents takes a list of Documents, not {documents!r:.80}")
        stored = map(to_stored, documents)
        policy = DuplicatePolicy(policy)
        with self.index.writer() as writer:
            return writer.add(stored if policy is DuplicatePolicy.OVERWRITE else self._new(stored, policy))

    def _new(self, documents: Iterable[Stored], policy: DuplicatePolicy) -> Iterator[Stored]:
        """The caller holds the writer's lock, so no other process can add an id after it has been looked for."""
        seen = set()
        for stored in documents:
            if stored["id"] not in seen and stored["id"] not in self.index:
                seen.add(stored["id"])
                yield stored
            elif policy is not DuplicatePolicy.SKIP:
                raise DuplicateDocumentError(
                    f"the id {stored['id']!r} is taken, so nothing was written; use DuplicatePolicy.OVERWRITE or SKIP"
                )

    def delete_documents(self, document_ids: Iterable[str]) -> None:
        """Delete the documents with these `document_ids`. Ids that no document has are passed over."""
        self.index.delete(document_ids)

    def delete_all_documents(self) -> None:
        """Delete every document. The index and its settings stay."""
        with self.index.writer() as writer:
            writer.delete(where={"id": {"$exists": True}})

    def delete_by_filter(self, filters: Filters) -> int:
        """Delete the documents that pass the `filters`, and return how many. Empty filters raise `FilterError`."""
        with self.index.writer() as writer:
            return writer.delete(self._chosen(filters))

    def update_by_filter(self, filters: Filters, meta: Mapping[str, Any]) -> int:
        """Set the keys of `meta` in the metadata of the documents that pass the `filters`, and return how many did."""
        with self.index.writer() as writer:
            old = (self.index.get(id) or {} for id in self._chosen(filters))
            return writer.add(to_stored(to_document(each, meta={**each["meta"], **meta})) for each in old)

    def _chosen(self, filters: Filters) -> list[str]:
        if not filters:
            raise FilterError("an empty filter would change every document; give one, or use delete_all_documents")
        return self._read(filters, lambda found: list(found.ids()))

    # Reading

    def bm25_retrieval(
        self,
        query: str,
        filters: Filters | None = None,
        top_k: int = 10,
        scale_score: bool = False,
        search_kwargs: Mapping[str, Any] | None = None,
    ) -> list[Document]:
        """Search the documents.

        Args:
            query: The text to search for.
            filters: Haystack's filters, applied before the best are chosen.
            top_k: The most documents to return.
            scale_score: Bring the scores between 0 and 1.
            search_kwargs: Other options of `Index.search`.

        Returns:
            The best documents, each with its `score`.
        """
        hits = self._read(filters, lambda found: search(found.reader, query, top_k, found.where(), search_kwargs or {}))
        return [
            to_document(document or {}, score=1 / (1 + math.exp(-score / _SCALE)) if scale_score else score)
            for _, score, document in hits
        ]

    def filter_documents(self, filters: Filters | None = None) -> list[Document]:
        """Return the documents that pass the `filters`, in the order of writing."""
        return self._read(filters, lambda found: list(map(to_document, found.documents())))

    def count_documents(self) -> int:
        """Return how many documents there are."""
        return len(self.index)

    def count_documents_by_filter(self, filters: Filters) -> int:
        """Return how many documents pass the `filters`."""
        return self._read(filters, Screen.count)

    def _read(self, filters: Filters | None, work: Callable[[Screen], _Result]) -> _Result:
        return at_one_commit(self.index, lambda reader: work(screen(reader, filters)))

    # Describing the metadata. These read every document that passes the filters.

    def get_metadata_fields_info(self) -> dict[str, dict[str, str]]:
        """Return each metadata key's type in the last document that has it: boolean, int, float or keyword."""

        def types(found: Screen) -> dict[str, dict[str, str]]:
            items = (item for stored in found.documents() for item in stored["meta"].items() if item[1] is not None)
            return {key: {"type": _TYPE_NAMES.get(type(value), "keyword")} for key, value in items}

        return self._read(None, types)

    def get_metadata_field_min_max(self, metadata_field: str) -> dict[str, Any]:
        """Return the "min" and "max" of the numbers under `metadata_field` or, if it has none, of its strings."""
        values = self._distinct(metadata_field, None)
        chosen = [each for each in values if isinstance(each, int | float) and each == each]
        chosen = chosen or [each for each in values if isinstance(each, str)]  # type: ignore[misc]
        return {"min": min(chosen, default=None), "max": max(chosen, default=None)}

    def get_metadata_field_unique_values(
        self,
        metadata_field: str,
        search_term: str | None = None,
        from_: int = 0,
        size: int = 10,
        filters: Filters | None = None,
    ) -> tuple[list[Any], int]:
        """List a metadata key's distinct values, sorted as text.

        Args:
            metadata_field: The key.
            search_term: Only the values that contain this, in any case.
            from_: How many values to pass over first.
            size: The most values to return.
            filters: Only the values of the documents that pass these.

        Returns:
            The page of values, and how many there are in all.
        """
        wanted = (search_term or "").lower()
        values = sorted(
            (each for each in self._distinct(metadata_field, filters) if wanted in str(each).lower()), key=str
        )
        return values[from_ : from_ + size], len(values)

    def count_unique_metadata_by_filter(self, filters: Filters, metadata_fields: Iterable[str]) -> dict[str, int]:
        """Count the distinct values of each of the `metadata_fields` in the documents that pass the `filters`."""
        return {field.removeprefix("meta."): len(self._distinct(field, filters)) for field in metadata_fields}

    def _distinct(self, field: str, filters: Filters | None) -> list[Any]:
        def values(found: Screen) -> list[Any]:
            given = (stored["meta"].get(field.removeprefix("meta.")) for stored in found.documents())
            return list({repr(value): value for value in given if value is not None}.values())

        return self._read(filters, values)

    write_documents_async = _on_thread(write_documents)
    delete_documents_async = _on_thread(delete_documents)
    delete_all_documents_async = _on_thread(delete_all_documents)
    delete_by_filter_async = _on_thread(delete_by_filter)
    update_by_filter_async = _on_thread(update_by_filter)
    bm25_retrieval_async = _on_thread(bm25_retrieval)
    filter_documents_async = _on_thread(filter_documents)
    count_documents_async = _on_thread(count_documents)
    count_documents_by_filter_async = _on_thread(count_documents_by_filter)
    get_metadata_fields_info_async = _on_thread(get_metadata_fields_info)
    get_metadata_field_min_max_async = _on_thread(get_metadata_field_min_max)
    get_metadata_field_unique_values_async = _on_thread(get_metadata_field_unique_values)
    count_unique_metadata_by_filter_async = _on_thread(count_unique_metadata_by_filter)
