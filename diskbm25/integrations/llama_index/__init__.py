"""A LlamaIndex retriever that lives on disk. docs/llama-index.md is its manual."""

from ...frontend.helpers import needs

with needs("llama-index"):
    from .retriever import DiskBM25Retriever

__all__ = ["DiskBM25Retriever"]
