"""The OpenAPI description, made from the operations and their types."""

from collections.abc import Sequence
from types import UnionType
from typing import Any, get_args

import msgspec

from .. import __version__
from .messages import Failure
from .operations import Operation
from .wire import JSON_PARAMETERS

_REFERENCE = "#/components/schemas/{name}"
_FAILURES = {
    "400": "The request cannot be used; the message says why.",
    "401": "The token is missing or wrong.",
    "403": "A foreign Host, another site's page, or a write to a server that is not writable.",
    "404": "No document has this id.",
    "413": "The body is too long.",
    "415": "A write that is not sent as application/json.",
    "503": "Another writer is in the way; try again.",
}


def describe(operations: Sequence[Operation], needs_token: bool) -> dict[str, Any]:
    components: dict[str, Any] = {}

    def content(kind: Any) -> dict[str, Any]:
        kinds = get_args(kind) if isinstance(kind, UnionType) else [kind]  # msgspec would want a union to be tagged
        schemas, named = msgspec.json.schema_components(kinds, ref_template=_REFERENCE)
        components.update(named)
        return _as_json({"anyOf": schemas} if schemas[1:] else schemas[0])

    failures = {status: {"description": text, **content(Failure)} for status, text in _FAILURES.items()}
    paths: dict[str, dict[str, Any]] = {}
    for operation in operations:
        methods, name = paths.setdefault(operation.path, {}), operation.run.__name__
        is_twin = any(other["operationId"] == name for other in methods.values())
        entry = methods[operation.method.lower()] = {
            "operationId": f"{name}_by_{operation.method.lower()}" if is_twin else name,
            "summary": operation.run.__doc__,
            "responses": {"200": {"description": "Done.", **content(operation.reply_type)}, **failures},
        }
        if operation.method == "GET":
            entry["parameters"] = _parameters(operation.request_type)
        else:
            entry["requestBody"] = {"required": True, **content(operation.request_type)}
    return {
        "openapi": "3.1.0",
        "info": {"title": "diskbm25", "version": __version__},
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}] if needs_token else [],
    }


def _as_json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def _parameters(kind: type) -> list[dict[str, Any]]:
    fields = msgspec.json.schema(kind)["$defs"][kind.__name__]
    return [
        {
            "name": name,
            "in": "query",
            "required": name in fields["required"],
            **(_as_json(schema) if name in JSON_PARAMETERS else {"schema": schema}),
        }
        for name, schema in fields["properties"].items()
    ]
