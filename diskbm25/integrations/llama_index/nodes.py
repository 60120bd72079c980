"""LlamaIndex's nodes, as the index stores them."""

from llama_index.core.schema import BaseNode, MediaResource, MetadataMode
from llama_index.core.storage.docstore.utils import doc_to_json, json_to_doc
from pydantic_core import to_jsonable_python

from ... import InvalidDocument
from ..screening import KINDS, Stored, kind_of, label, named_values
from ..stores import COMMON_FILTERS

FILTERS = {**COMMON_FILTERS, "ref_doc_id": "any"}


def to_stored(node: BaseNode) -> Stored:
    """LlamaIndex filters on the metadata as JSON, so `meta` has that form, and `node` keeps the values as they are."""
    if not isinstance(node, BaseNode):
        raise InvalidDocument(
            f"{node!r:.80} is not a LlamaIndex node; give a list of nodes, such as TextNode(text=...)"
        )
    try:
        meta, whole = to_jsonable_python(node.metadata), doc_to_json(node)
    except ValueError as error:
        raise InvalidDocument(f"node {node.node_id!r:.80} cannot be stored: {error}; convert that value") from None
    for field, resource in node:
        if isinstance(resource, MediaResource):  # Its own dump leaves out the data, and keeps the URL as an object.
            whole["__data__"][field].update(data=resource.data, url=resource.url and str(resource.url))
    ids = {"id": node.node_id, "ref_doc_id": node.ref_doc_id}
    values = [*((name, id) for name, id in ids.items() if id is not None), *named_values("meta", meta)]
    return {
        **ids,
        "text": node.get_content(metadata_mode=MetadataMode.EMBED),
        "meta": meta,
        KINDS: [label(name, kind_of(value)) for name, value in values],
        "node": whole,
    }


def to_node(stored: Stored) -> BaseNode:
    return json_to_doc(stored["node"])
