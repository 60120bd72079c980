"""The verbs, each in the file of its name."""

from collections.abc import Iterator, Mapping
from importlib import import_module

import click

# These read one index or, under `shards`, several.
READING = (
    *("search", "similar", "count", "facets", "score", "explain"),
    *("complete", "suggest", "eval", "get", "analyze", "frequency"),
)
# They are in the order that --help shows.
_NAMES = (
    *("index", "delete", "reindex"),
    *READING,
    *("stats", "optimize", "check", "backup", "compact", "merge", "export"),
    *("shards", "serve", "mcp", "cite", "completion"),
)
# Any other verb's function has the verb's name.
_FUNCTIONS = {
    "eval": "eval_queries",
    "index": "index_inputs",
    "merge": "merge_indexes",
}


class _Verbs(Mapping[str, click.Command]):
    """A verb's file is imported when the verb is asked for, so that none waits for the others' imports."""

    def __getitem__(self, name: str) -> click.Command:
        if name not in _NAMES:
            raise KeyError(name)
        verb: click.Command = getattr(import_module(f".{name}", __name__), _FUNCTIONS.get(name, name))
        return verb

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


VERBS = _Verbs()
