"""The retriever component."""

import asyncio
from typing import Any

from haystack import Document, component, default_from_dict, default_to_dict
from haystack.document_stores.types import FilterPolicy, apply_filter_policy

from ... import InvalidArgument
from ...frontend.helpers import whole_number
from ..stores import search
from .store import DiskBM25DocumentStore


@component
class DiskBM25Retriever:
    """Finds a `DiskBM25DocumentStore`'s best documents for a query.

    Args:
        document_store: The store to search.
        filters: Haystack's filters, applied before the best are chosen.
        top_k: How many documents to return, at most.
        scale_score: Bring the scores between 0 and 1.
        filter_policy: Whether the filters of a run replace these, or are merged with them by Haystack's rules.
        search_kwargs: Other options of `Index.search`, such as `typos` and `group_by`.

    Raises:
        InvalidArgument: An argument or a search option is wrong.
    """

    def __init__(
        self,
        document_store: DiskBM25DocumentStore,
        filters: dict[str, Any] | None = None,
        top_k: int = 10,
        scale_score: bool = False,
        filter_policy: FilterPolicy | str = "replace",
        search_kwargs: dict[str, Any] | None = None,
    ) -> None:
        if not isinstance(document_store, DiskBM25DocumentStore):
            raise InvalidArgument(f"document_store must be a DiskBM25DocumentStore, not {document_store!r:.80}")
        self.document_store, self.filters, self.scale_score = document_store, filters, scale_score
        self.top_k = whole_number("top_k", top_k, 1)
        self.filter_policy = FilterPolicy.from_str(filter_policy) if isinstance(filter_policy, str) else filter_policy
        self.search_kwargs = dict(search_kwargs or {})
        search(document_store.index, "", 1, {}, self.search_kwargs)  # A wrong option fails here, and not in a run.

    def to_dict(self) -> dict[str, Any]:
        """Serialise the retriever and its store, for a pipeline that is saved."""
        return default_to_dict(
            self,
            document_store=self.document_store,
            filters=self.filters,
            top_k=self.top_k,
            scale_score=self.scale_score,
            filter_policy=self.filter_policy.value,
            search_kwargs=self.search_kwargs,
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "DiskBM25Retriever":
        """Make the retriever that `to_dict` described as `data`."""
        return default_from_dict(cls, data)

    @component.output_types(documents=list[Document])
    def run(
        self,
        query: str,
        filters: dict[str, Any] | None = None,
        top_k: int | None = None,
        scale_score: bool | None = None,
        search_kwargs: dict[str, Any] | None = None,
    ) -> dict[str, list[Document]]:
        """Search the store.

        Args:
            query: The text to search for.
            filters: They replace or join the retriever's own, as its `filter_policy` says.
            top_k: It replaces the retriever's own.
            scale_score: It replaces the retriever's own.
            search_kwargs: Each replaces the retriever's option of the same name.

        Returns:
            The best documents, in order, under "documents".
        """
        documents = self.document_store.bm25_retrieval(
            query,
            apply_filter_policy(self.filter_policy, self.filters, filters),
            self.top_k if top_k is None else top_k,
            self.scale_score if scale_score is None else scale_score,
            {**self.search_kwargs, **(search_kwargs or {})},
        )
        return {"documents": documents}

    @component.output_types(documents=list[Document])
    async def run_async(
        self,
        query: str,
        filters: dict[str, Any] | None = None,
        top_k: int | None = None,
        scale_score: bool | None = None,
        search_kwargs: dict[str, Any] | None = None,
    ) -> dict[str, list[Document]]:
        """Await `run` on a thread, with the same `query`, `filters`, `top_k`, `scale_score` and `search_kwargs`."""
        return await asyncio.to_thread(self.run, query, filters, top_k, scale_score, search_kwargs)
