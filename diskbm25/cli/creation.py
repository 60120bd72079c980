"""The index that `diskbm25 index` writes to: one that agrees with the flags, or a new one."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .. import Index, IndexExists, IndexNotFound, NotAnIndex, SettingsMismatch
from ..frontend.helpers import reindex_command
from ..frontend.provisional import provisional_index
from ..frontend.settings import require_analysis
from .settings import describe

_SETTINGS = "fields", "language", "filters", "store", "k1", "b", "identifiers"


@contextmanager
def open_or_create(
    path: str,
    wanted: dict[str, Any],
    choose_fields: Callable[[], list[str] | dict[str, int]],
    as_typed: dict[str, Any],
    usual_filters: dict[str, Any],
) -> Iterator[tuple[Index, bool]]:
    """The index, and whether it is new. A new one is removed again if the body raises.

    `as_typed` holds the verb's flags, from which an error makes the command that would settle a conflict.
    `usual_filters` are those that the inputs propose, as a folder or a library of papers does.
    """
    with ExitStack() as exits:
        try:
            index, new = Index.open(path), False
        except (IndexNotFound, NotAnIndex):  # An empty folder will do, and `create` refuses any other.
            settings = wanted if "fields" in wanted else {**wanted, "fields": choose_fields()}
            settings = with_filters(settings, usual_filters)
            try:
                index, new = exits.enter_context(provisional_index(path, **settings)), True
            except IndexExists:
                index, new = Index.open(path), False
        if not new:
            exits.enter_context(index)
            # The flags that created the index must agree with it, though it was given the usual filters too.
            if "filters" in wanted and usual_filters.keys() <= index.settings.filters.keys():
                wanted, as_typed = with_filters(wanted, usual_filters), with_filters(as_typed, usual_filters)
            _require_agreement(index, wanted, as_typed)
        yield index, new
    index.close()


def with_filters(settings: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    """Adds the filters that the inputs propose to those that were given, unless that was `--filters none`."""
    if settings.get("filters") == {}:
        return settings
    return {**settings, "filters": {key: kind.__name__ for key, kind in usual.items()} | settings.get("filters", {})}


def _require_agreement(index: Index, wanted: dict[str, Any], as_typed: dict[str, Any]) -> None:
    require_analysis(index)
    names = [name for name, value in wanted.items() if not _has_setting(index, name, value)]
    if not names:
        return
    flag = f"--{'no-' * (wanted[names[0]] is False)}{names[0].replace('_', '-')}"
    remedy = "index into a new folder"
    if index.settings.store and "store" not in names:
        # A reindex reads stored strings as a newly typed filter's values, so it must know how those are written.
        repeated = [*names, "decimal", "date_format"] if "filters" in names else names
        changes = {name: as_typed[name] for name in repeated if name in as_typed}
        remedy = f"first run: {reindex_command(index.path, **changes)}"
    raise SettingsMismatch(
        f"{flag} conflicts with {index.path}, which has {names[0].replace('_', ' ')}: "
        f"{describe(index.settings)[names[0]]}; leave the flag out, or {remedy}"
    )


def _has_setting(index: Index, name: str, value: object) -> bool:
    """The library does the comparing, since it knows which spellings are the same setting."""
    if name == "positions":  # The library lets these differ, so that older programs can open older indexes.
        return index.settings.positions == value
    current = {name: getattr(index.settings, name) for name in _SETTINGS}
    try:
        Index.create(index.path, **{**current, name: value}, exist_ok=True).close()
    except SettingsMismatch:
        return False
    return True
