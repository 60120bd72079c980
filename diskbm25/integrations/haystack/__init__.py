"""A Haystack document store that lives on disk, and its BM25 retriever. docs/haystack.md is their manual."""

from ...frontend.helpers import needs

with needs("haystack"):
    from .retriever import DiskBM25Retriever
    from .store import DiskBM25DocumentStore

__all__ = ["DiskBM25DocumentStore", "DiskBM25Retriever"]
