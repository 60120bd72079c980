"""The retriever."""

import asyncio
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.callbacks import CallbackManager
from llama_index.core.constants import DEFAULT_SIMILARITY_TOP_K
from llama_index.core.indices.base import BaseIndex
from llama_index.core.schema import BaseNode, IndexNode, NodeWithScore, QueryBundle
from llama_index.core.storage.docstore.types import BaseDocumentStore
from llama_index.core.vector_stores.types import MetadataFilters
from typing_extensions import Self

from ... import Hits, Index, InvalidArgument, InvalidDocument, Reader, SettingsMismatch
from ...frontend.helpers import Path, whole_number
from ..screening import Where
from ..stores import at_one_commit, checked, open_store, search
from .analysis import TOKEN_PATTERN, analysis_settings
from .filters import screen
from .nodes import FILTERS, to_node, to_stored

_FOLDER = "diskbm25"  # The index has a folder of its own, so a `StorageContext` can persist beside it.
_RECORD = "llama_index.retriever"


class DiskBM25Retriever(BaseRetriever):
    """Stands in for LlamaIndex's `BM25Retriever`, whose arguments come first. Its nodes can also be changed.

    `callback_manager`, `objects`, `object_map` and `verbose` are those of LlamaIndex's `BaseRetriever`.

    Args:
        nodes: The nodes to add, replacing those with the same ids.
        stemmer: It is refused unless it is the language's own.
        language: A Snowball language or its code, for both the stemmer and the stop words. English by default.
        existing_bm25: Another retriever's `index`, to share it.
        similarity_top_k: The most nodes to return.
        skip_stemming: Leave words as they are written.
        token_pattern: It is refused unless it is the default.
        filters: Metadata filters, applied before the best nodes are chosen.
        persist_dir: Where the index is, or is created. Without it, the index is temporary until `persist` copies it.
        search_kwargs: Other options of `Index.search`, such as `typos` and `group_by`.
        **settings: Others of `Index.create`. With none and no language, an index that exists keeps its own.

    Raises:
        InvalidDocument: A node cannot be stored. None of them is added.
        SettingsMismatch: The index in `persist_dir` has other settings.
    """

    def __init__(
        self,
        nodes: Iterable[BaseNode] | None = None,
        stemmer: Any = None,
        language: str | None = None,
        existing_bm25: Index | None = None,
        similarity_top_k: int = DEFAULT_SIMILARITY_TOP_K,
        callback_manager: CallbackManager | None = None,
        objects: list[IndexNode] | None = None,
        object_map: dict[str, Any] | None = None,
        verbose: bool = False,
        skip_stemming: bool = False,
        token_pattern: str = TOKEN_PATTERN,
        filters: MetadataFilters | None = None,
        *,
        persist_dir: Path | None = None,
        search_kwargs: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(callback_manager=callback_manager, object_map=object_map, objects=objects, verbose=verbose)
        self.similarity_top_k = whole_number("similarity_top_k", similarity_top_k, 1)
        self.filters, self.search_kwargs = filters, dict(search_kwargs or {})
        self._last_filter: tuple[tuple[int, str], Where] | None = None
        settings = {**analysis_settings(language, stemmer, skip_stemming, token_pattern), **settings}
        self._analyzer = settings.get("analyzer")
        if existing_bm25 is not None:
            if not isinstance(existing_bm25, Index) or settings or persist_dir is not None:
                raise InvalidArgument("existing_bm25 takes another retriever's index, with no settings or persist_dir")
            self.index = checked(existing_bm25, FILTERS)
        elif persist_dir is not None:
            self.index = open_store(os.path.join(persist_dir, _FOLDER), "text", FILTERS, settings)
        else:
            self.index = _temporary_index(settings)
        self._retrieve(QueryBundle(""))  # A wrong option fails here, before any node is added.
        if nodes is not None:
            self.insert_nodes(nodes)

    @classmethod
    def from_defaults(
        cls,
        index: BaseIndex[Any] | None = None,
        nodes: Iterable[BaseNode] | None = None,
        docstore: BaseDocumentStore | None = None,
        stemmer: Any = None,
        language: str | None = None,
        similarity_top_k: int = DEFAULT_SIMILARITY_TOP_K,
        verbose: bool = False,
        skip_stemming: bool = False,
        token_pattern: str = TOKEN_PATTERN,
        filters: MetadataFilters | None = None,
        **options: Any,
    ) -> Self:
        """Make a retriever of the nodes of exactly one of `index`, `nodes` and `docstore`.

        `stemmer`, `language`, `similarity_top_k`, `verbose`, `skip_stemming`, `token_pattern`, `filters` and the other
        `options` are the constructor's.

        Raises:
            InvalidArgument: Not exactly one source is given, or the docstore has no nodes.
        """
        if sum(source is not None for source in (index, nodes, docstore)) != 1:
            raise InvalidArgument("give exactly one of index, nodes and docstore")
        if index is not None:
            docstore = index.docstore
        if docstore is not None and not (nodes := docstore.docs.values()):
            raise InvalidArgument("the docstore has no nodes, as when a vector store keeps the text; give nodes=")
        return cls(
            nodes,
            stemmer,
            language,
            similarity_top_k=similarity_top_k,
            verbose=verbose,
            skip_stemming=skip_stemming,
            token_pattern=token_pattern,
            filters=filters,
            **options,
        )

    # Keeping

    def persist(self, path: Path, encoding: str = "utf-8") -> None:
        """Save the nodes and the retriever's options, in place of those that were saved there before.

        Args:
            path: A folder, which a `StorageContext` may use too.
            encoding: It has no effect.

        Raises:
            SettingsMismatch: The index that was saved there has other settings.
        """
        folder = os.path.realpath(os.path.join(path, _FOLDER))
        is_replaced = os.path.exists(folder) and folder != self.index.path
        if not os.path.exists(folder):
            self.index.backup(folder)
        with checked(Index.open(folder, analyzer=self._analyzer), FILTERS) as saved, saved.writer() as writer:
            if is_replaced:
                if saved.settings != self.index.settings:
                    raise SettingsMismatch(f"{folder} holds an index with other settings; remove it, or choose another")
                writer.delete(where={"id": {"$exists": True}})
                writer.add(self.index.documents())
            options = {
                "similarity_top_k": self.similarity_top_k,
                "verbose": self._verbose,
                "filters": self.filters and self.filters.model_dump(mode="json"),
                "search_kwargs": self.search_kwargs,
            }
            writer.set_record(_RECORD, options)

    @classmethod
    def from_persist_dir(cls, path: Path, encoding: str = "utf-8", **options: Any) -> Self:
        """Open a saved retriever in place, so that later changes are made in its folder.

        Args:
            path: The folder that `persist` or `persist_dir` was given.
            encoding: It has no effect.
            **options: The constructor's. They replace those that were saved.

        Raises:
            IndexNotFound: No retriever was saved there.
        """
        with Index.open(os.path.join(path, _FOLDER), readonly=True) as index:
            saved = index.record(_RECORD) or {}
        if saved.get("filters"):
            saved["filters"] = MetadataFilters.model_validate(saved["filters"])
        return cls(persist_dir=path, **{**saved, **options})

    # Changing. Each call is one commit.

    def insert_nodes(self, nodes: Iterable[BaseNode]) -> None:
        """Add the `nodes` in one commit, replacing those with the same ids. After `InvalidDocument`, none was added."""
        if isinstance(nodes, BaseNode):
            raise InvalidDocument("nodes is a list; put this one in a list")
        self.index.add(map(to_stored, nodes))

    def delete_nodes(self, node_ids: Iterable[str]) -> int:
        """Delete the nodes with these `node_ids` in one commit, and return how many there were."""
        return self.index.delete(node_ids)

    def delete_ref_doc(self, ref_doc_id: str) -> int:
        """Delete the nodes that came from the document `ref_doc_id` in one commit, and return how many there were."""
        if not isinstance(ref_doc_id, str):
            raise InvalidArgument(f"ref_doc_id is one document's id, not {ref_doc_id!r:.80}")
        return self.index.delete(where={"ref_doc_id": ref_doc_id})

    # Reading

    def get_nodes(self, node_ids: Iterable[str]) -> list[BaseNode]:
        """Return the nodes with these `node_ids` that exist, in the order given, whatever the retriever's filters."""
        ids = [node_ids] if isinstance(node_ids, str) else list(node_ids)
        return at_one_commit(self.index, lambda reader: [to_node(stored) for stored in map(reader.get, ids) if stored])

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        def best(reader: Reader) -> Hits:
            where = self._where(reader)
            return search(reader, query_bundle.query_str, self.similarity_top_k, where, self.search_kwargs)

        hits = at_one_commit(self.index, best)
        return [NodeWithScore(node=to_node(hit.document or {}), score=hit.score) for hit in hits]

    def _where(self, reader: Reader) -> Where:
        """A filter may have to read nodes, so its answer is kept until the filter or the index changes."""
        key, last = (reader.commit, repr(self.filters)), self._last_filter
        if last is None or last[0] != key:
            last = self._last_filter = key, screen(reader, self.filters).where()
        return last[1]

    # The same on a thread, since any of them may wait for the disk

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)

    async def aget_nodes(self, node_ids: Iterable[str]) -> list[BaseNode]:
        """Await `get_nodes` of these `node_ids`, on a thread."""
        return await asyncio.to_thread(self.get_nodes, node_ids)

    async def ainsert_nodes(self, nodes: Iterable[BaseNode]) -> None:
        """Await `insert_nodes` of these `nodes`, on a thread."""
        await asyncio.to_thread(self.insert_nodes, nodes)

    async def adelete_nodes(self, node_ids: Iterable[str]) -> int:
        """Await `delete_nodes` of these `node_ids`, on a thread."""
        return await asyncio.to_thread(self.delete_nodes, node_ids)

    async def adelete_ref_doc(self, ref_doc_id: str) -> int:
        """Await `delete_ref_doc` of this `ref_doc_id`, on a thread."""
        return await asyncio.to_thread(self.delete_ref_doc, ref_doc_id)


def _temporary_index(settings: Mapping[str, Any]) -> Index:
    """Its folder lasts as long as the handle, which other retrievers may come to share."""
    folder = tempfile.mkdtemp(prefix="diskbm25-")
    try:
        index = open_store(folder, "text", FILTERS, settings)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(index, _remove, folder, os.getpid())
    return index


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked child that exits must leave its parent's index alone.
        shutil.rmtree(folder, ignore_errors=True)
