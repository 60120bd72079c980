"""A LangChain retriever, and a document index, that live on disk."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from copy import deepcopy
from itertools import zip_longest
from typing import Annotated, Any, TypeVar

from .. import Index, IndexExists, IndexNotFound, InvalidArgument, InvalidDocument, NotAnIndex, Settings
from ..frontend.helpers import needs
from ..frontend.provisional import provisional_index
from .metadata import flatten, hide_long_strings, id_text, infer_filters, unflatten
from .scope import Scope

with needs("langchain"):
    from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
    from langchain_core.documents import Document
    from langchain_core.indexing import DeleteResponse, DocumentIndex, UpsertResponse
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import RunnableSerializable, run_in_executor
    from langchain_core.runnables.utils import AnyConfigurableField
    from pydantic import AfterValidator, ConfigDict, Field
    from typing_extensions import Self

__all__ = ["DiskBM25DocumentIndex", "DiskBM25Retriever"]

_Item = TypeVar("_Item")
_Metadatas = Iterable[Mapping[str, Any]]
_Ids = Iterable[str | None]
_FIXED_SCOPE = "scope is fixed when the retriever is made; narrow it with filter, or make another retriever"


class _Retriever(BaseRetriever):
    """All that the two public classes share. They differ in what `delete` returns."""

    model_config = ConfigDict(extra="forbid")  # A misspelt `filter` would otherwise be taken for no filter.

    index: Index
    k: int = 4
    filter: dict[str, Any] | None = None
    # No call can replace this filter. It is copied, so that the caller may use its dict again for another tenant.
    scope: Annotated[dict[str, Any] | None, AfterValidator(deepcopy)] = Field(default=None, frozen=True)
    search_kwargs: dict[str, Any] = Field(default_factory=dict)
    content_key: str = "text"
    score_key: str | None = None

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        settings = self.index.settings
        if not settings.store:
            raise InvalidArgument(f"{self.index.path} has no documents to return; rebuild it with store=True")
        if self.content_key not in settings.fields:
            raise InvalidArgument(
                f"{self.index.path} has no field {self.content_key!r}; "
                f"set content_key to one of {', '.join(settings.fields)}"
            )
        if "scope" in self.search_kwargs:
            raise InvalidArgument("scope is not a search option; give it to the retriever itself, as scope=")
        if self.scope is not None:
            self._scope.check()

    @property
    def _scope(self) -> Scope:
        return Scope(self.index, self.scope)

    def configurable_fields(self, **fields: AnyConfigurableField) -> RunnableSerializable[str, list[Document]]:
        """Let a call's config set these `fields`, as LangChain's method does.

        Raises:
            InvalidArgument: `scope` is among them, since a call could then lift it.
        """
        if "scope" in fields:
            raise InvalidArgument(_FIXED_SCOPE)
        return super().configurable_fields(**fields)

    @classmethod
    def from_documents(
        cls, documents: Iterable[Document], *, path: str | os.PathLike[str], ids: _Ids | None = None, **options: Any
    ) -> Self:
        """Add documents to an index, creating it if need be, and return a retriever over it.

        Args:
            documents: LangChain's documents.
            path: The index's folder. After any error, it is as it was.
            ids: One for each document, in place of its own.
            **options: The retriever's fields, and the settings of `Index.create`.

        Raises:
            InvalidDocument: A document is bad.
            SettingsMismatch: The index exists with other settings.
        """
        own = {name: options.pop(name) for name in cls.model_fields.keys() & options.keys()}
        content_key = own.get("content_key", "text")
        if options.get("filters") is None:
            try:
                with Index.open(path, analyzer=options.get("analyzer")) as existing:
                    options["filters"] = existing.settings.filters
            except (IndexNotFound, NotAnIndex):  # An empty folder will do, and `create` refuses any other.
                documents = list(map(_checked, documents))
                typed = infer_filters((document.metadata for document in documents), content_key)
                options["filters"] = {**typed, "*": "any"}
        settings = {"fields": [content_key], "exist_ok": True, **options}
        with ExitStack() as undoing:
            try:
                index = undoing.enter_context(provisional_index(path, **{**settings, "exist_ok": False}))
            except IndexExists:
                index = Index.create(path, **settings)
                undoing.push(lambda failure, *_: index.close() if failure else None)
            retriever = cls(index=index, **own)
            retriever.add_documents(documents, ids=ids)
        return retriever

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        metadatas: _Metadatas | None = None,
        ids: _Ids | None = None,
        *,
        path: str | os.PathLike[str],
        **options: Any,
    ) -> Self:
        """As `from_documents`, for `texts` and their `metadatas`. `ids`, `path` and `options` are the same."""
        return cls.from_documents(_documents(texts, metadatas), path=path, ids=ids, **options)

    # Changing

    def add_documents(self, documents: Iterable[Document], *, ids: _Ids | None = None) -> list[str]:
        """Add documents in one commit, replacing those with the same ids.

        Args:
            documents: LangChain's documents.
            ids: One for each document, in place of its own.

        Returns:
            The documents' ids, in order.

        Raises:
            InvalidDocument: A document is bad, or its metadata or id is outside the scope. None was added.
        """
        scope, added = self._scope, []

        def flattened(settings: Settings) -> Iterator[dict[str, Any]]:
            for document, given in _paired(map(_checked, documents), ids, "ids"):
                id, metadata = document.id if given is None else given, scope.stamped(document.metadata)
                flat = hide_long_strings(
                    flatten(id, document.page_content, metadata, self.content_key, settings.filters), settings
                )
                scope.admit(flat)
                yield flat
                added.append(id_text(flat))  # By now the index has refused an id that cannot be spelt.

        with self.index.writer() as writer:
            writer.add(flattened(self.index.settings))
            scope.require_own(added)
        return added

    def add_texts(
        self, texts: Iterable[str], metadatas: _Metadatas | None = None, ids: _Ids | None = None
    ) -> list[str]:
        """As `add_documents`, for `texts` with their `metadatas` and `ids`."""
        return self.add_documents(_documents(texts, metadatas), ids=ids)

    # Reading

    def get_by_ids(self, ids: Iterable[str]) -> list[Document]:
        """Return the documents with these `ids` that exist and are in scope, in the order given."""
        return [self._document(stored) for stored in self._scope.get([ids] if isinstance(ids, str) else ids)]

    def search_with_scores(self, query: str, **options: Any) -> list[tuple[Document, float]]:
        """Search within the scope.

        Args:
            query: The text to search for.
            **options: `k`, `filter` and the options of `Index.search`. Each replaces the retriever's own.

        Returns:
            The best documents, each with its BM25 score.

        Raises:
            InvalidArgument: The query or an option is wrong.
        """
        options = {"k": self.k, "where": self.filter, **_search_options(self.search_kwargs), **_search_options(options)}
        hits = self.index.search(query, **{**options, "where": self._scope.narrowed(options["where"])})
        return [(self._document(hit.document or {}), hit.score) for hit in hits]

    def _document(self, stored: Mapping[str, Any]) -> Document:
        text, metadata = unflatten(stored, self.content_key, self.index.settings.rules)
        return Document(id=id_text(stored), page_content=text, metadata=metadata)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)  # LangChain passes on this option of its own.
        scored = self.search_with_scores(query, **options)
        if self.score_key is not None:
            for document, score in scored:
                document.metadata[self.score_key] = score
        return [document for document, _ in scored]

    # The same on a thread, since any of them may wait for the disk

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        manager = run_manager.get_sync()
        return await run_in_executor(None, self._get_relevant_documents, query, run_manager=manager, **options)

    async def asearch_with_scores(self, query: str, **options: Any) -> list[tuple[Document, float]]:
        """Await `search_with_scores` of this `query` and these `options`, on a thread."""
        return await run_in_executor(None, self.search_with_scores, query, **options)

    async def aget_by_ids(self, ids: Iterable[str]) -> list[Document]:
        """Await `get_by_ids` of these `ids`, on a thread."""
        return await run_in_executor(None, self.get_by_ids, ids)

    async def aadd_documents(self, documents: Iterable[Document], *, ids: _Ids | None = None) -> list[str]:
        """Await `add_documents` of these `documents` and `ids`, on a thread."""
        return await run_in_executor(None, self.add_documents, documents, ids=ids)

    async def aadd_texts(
        self, texts: Iterable[str], metadatas: _Metadatas | None = None, ids: _Ids | None = None
    ) -> list[str]:
        """Await `add_texts` of these `texts`, `metadatas` and `ids`, on a thread."""
        return await run_in_executor(None, self.add_texts, texts, metadatas, ids)


class DiskBM25Retriever(_Retriever):
    """A LangChain retriever that searches an `Index`, and changes it.

    Make one with `from_documents` or `from_texts`, or give these `fields` as keywords.

    Attributes:
        index: An open index that stores its documents.
        k: The most documents to return (4).
        filter: A filter, as `where=` takes it, for the calls that give none.
        scope: A filter that every read and write keeps within, and that no call can replace.
        search_kwargs: Other options of `Index.search`.
        content_key: The index's field that is the `page_content` ("text").
        score_key: The metadata key under which to give each document's score, if any.

    Raises:
        InvalidArgument: The index does not store its documents, or lacks that field.
    """

    def delete(self, ids: Iterable[str] | None = None, *, filter: Mapping[str, Any] | None = None) -> int:
        """Delete by `ids` or by `filter`, within the scope and in one commit.

        Returns:
            How many documents were deleted.

        Raises:
            InvalidArgument: Both or neither are given, or the filter is wrong.
        """
        return self._scope.delete(ids, filter)

    async def adelete(self, ids: Iterable[str] | None = None, *, filter: Mapping[str, Any] | None = None) -> int:
        """Await `delete` by `ids` or by `filter`, on a thread."""
        return await run_in_executor(None, self.delete, ids, filter=filter)


class DiskBM25DocumentIndex(_Retriever, DocumentIndex):
    """The retriever as a `DocumentIndex`, which LangChain's `index()` keeps in step with a source.

    Its `fields` are those of `DiskBM25Retriever`. Its methods take no `**kwargs`, since an option that was ignored
    could pass for one that was obeyed.
    """

    def upsert(self, items: Sequence[Document], /) -> UpsertResponse:  # type: ignore[override]
        """Add the `items` as `add_documents` does, and return their ids under "succeeded".

        A bad document raises. It is never listed under "failed", which `index()` would take for a success.
        """
        return {"succeeded": self.add_documents(items), "failed": []}

    def delete(  # type: ignore[override]
        self, ids: Iterable[str] | None = None, *, filter: Mapping[str, Any] | None = None
    ) -> DeleteResponse:
        """Delete by `ids` or by `filter`, within the scope and in one commit.

        Returns:
            How many documents were deleted, under "num_deleted".

        Raises:
            InvalidArgument: Both or neither are given, or the filter is wrong.
        """
        return {"num_deleted": self._scope.delete(ids, filter), "num_failed": 0}

    def get(self, ids: Sequence[str], /) -> list[Document]:  # type: ignore[override]
        """Return what `get_by_ids` gives for these `ids`."""
        return self.get_by_ids(ids)


def _search_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options as `Index.search` names them: LangChain's `filter` is its `where`."""
    if "scope" in given:
        raise InvalidArgument(_FIXED_SCOPE)
    if "filter" in given and "where" in given:
        raise InvalidArgument("filter and where are two names for one option; give only one")
    if not given.get("documents", True):
        raise InvalidArgument("a retriever always returns documents; for ids alone, use retriever.index.search")
    return {"where" if name == "filter" else name: value for name, value in given.items()}


def _checked(document: object) -> Document:
    if not isinstance(document, Document):
        raise InvalidDocument(f"{document!r:.80} is not a LangChain Document; for strings, use from_texts or add_texts")
    return document


def _documents(texts: Iterable[str], metadatas: _Metadatas | None) -> Iterator[Document]:
    if isinstance(texts, str):
        raise InvalidArgument("texts is a list of strings; put this one in a list")
    return (Document(text, metadata=metadata or {}) for text, metadata in _paired(texts, metadatas, "metadatas"))


def _paired(items: Iterable[_Item], others: Iterable[Any] | None, name: str) -> Iterator[tuple[_Item, Any]]:
    """Each item with its partner, or with None if there are no others."""
    if isinstance(others, str | Mapping):
        raise InvalidArgument(f"{name} is a list, with one item for each document")
    missing: Any = object()
    for item, other in zip_longest(items, () if others is None else others, fillvalue=missing):
        if others is not None and (item is missing or other is missing):
            raise InvalidArgument(f"there are {'more' if item is missing else 'fewer'} {name} than documents")
        yield item, None if others is None else other
