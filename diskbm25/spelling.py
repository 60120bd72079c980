"""Settings as the command line's flags spell them, for its reports and for errors that give a command to run."""

from collections.abc import Iterable, Mapping
from typing import Any

from .system import shell_command


def spell_items(items: Iterable[str]) -> str:
    """Joins items with commas. One that has a comma or a double quote goes in double quotes."""
    return ",".join('"{}"'.format(item.replace('"', '""')) if {",", '"'} & set(item) else item for item in items)


def spell_fields(fields: Mapping[str, int]) -> str:
    """Gives the value of --fields. A name with a colon keeps its weight, or its end could be taken for one."""
    return spell_items(
        name if weight == 1 and ":" not in name else f"{name}:{weight}" for name, weight in fields.items()
    )


def spell_filters(filters: Mapping[str, Any]) -> str:
    """Gives the value of --filters, from types or their names."""
    return spell_items(f"{key}:{kind if isinstance(kind, str) else kind.__name__}" for key, kind in filters.items())


def reindex_command(path: str, **settings: Any) -> str:
    """Gives the `diskbm25 reindex` command, quoted for a shell, for settings as `Index.reindex` takes them.

    Any setting but `fields` and `filters` is written as its text, or as a bare flag if it is true or false.
    """
    words = ["diskbm25", "reindex", path]
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            spell = spell_fields if name == "fields" else spell_filters if name == "filters" else str
            words += [f"--{flag}", spell(value)]
    return shell_command(words)


def without_path(message: str, path: str) -> str:
    """Puts INDEX for the path in a message's `reindex` command, for a reader who should not learn where files are."""
    return message.replace(reindex_command(path), reindex_command("INDEX"))
