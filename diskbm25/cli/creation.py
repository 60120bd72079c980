"""The index that `diskbm25 index` writes to: one that agrees with the flags, or a new one."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .. import Index, IndexExists, IndexNotFound, NotAnIndex, Settings, SettingsMismatch
from ..frontend.provisional import provisional_index

_SETTINGS = "fields", "language", "filters", "store", "k1", "b", "stop_words"


@contextmanager
def open_or_create(
    path: str, wanted: dict[str, Any], choose_fields: Callable[[], list[str]]
) -> Iterator[tuple[Index, bool]]:
    """The index, and whether it is new. A new one is removed again if the body raises."""
    with ExitStack() as exits:
        try:
            index, new = Index.open(path), False
        except (IndexNotFound, NotAnIndex):  # an empty folder will do, and `create` refuses any other
            settings = wanted if "fields" in wanted else {**wanted, "fields": choose_fields()}
            try:
                index, new = exits.enter_context(provisional_index(path, **settings)), True
            except IndexExists:
                index, new = Index.open(path), False
        if not new:
            _require_agreement(exits.enter_context(index), wanted)
        yield index, new
    index.close()


def _require_agreement(index: Index, wanted: dict[str, Any]) -> None:
    """The library does the comparing, since it knows which spellings are the same setting."""
    current = {name: getattr(index.settings, name) for name in _SETTINGS}
    for name, value in wanted.items():
        try:
            Index.create(index.path, **{**current, name: value}, exist_ok=True).close()
        except SettingsMismatch:
            flag = "--no-store" if name == "store" else f"--{name.replace('_', '-')}"
            raise SettingsMismatch(
                f"{flag} conflicts with {index.path}, which was created with {name.replace('_', ' ')}: "
                f"{spell_settings(index.settings)[name]}; leave the flag out, or index into a new folder"
            ) from None


def spell_settings(settings: Settings) -> dict[str, str]:
    """Much as the flags spell them."""
    return {
        "fields": ",".join(key if weight == 1 else f"{key}:{weight}" for key, weight in settings.fields.items()),
        "language": settings.language,
        "filters": ",".join(f"{key}:{kind.__name__}" for key, kind in settings.filters.items()) or "none",
        "store": "yes" if settings.store else "no",
        "k1": str(settings.k1),
        "b": str(settings.b),
        "stop_words": f"{len(settings.stop_words)} words",
    }
