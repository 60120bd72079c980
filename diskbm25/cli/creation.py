"""The index that `diskbm25 index` writes to: one that agrees with the flags, or a new one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .. import Busy, Error, Index, IndexExists, IndexNotFound, NotAnIndex, Settings, SettingsMismatch

_SETTINGS = "fields", "language", "filters", "store", "k1", "b", "stop_words"


@contextmanager
def open_or_create(
    path: str, wanted: dict[str, Any], choose_fields: Callable[[], list[str]]
) -> Iterator[tuple[Index, bool]]:
    """The index, and whether it is new. A new one is removed again if the body raises."""
    folder = Path(os.path.realpath(path))
    new_folders = [level for level in (folder, *folder.parents) if not os.path.exists(level)]
    try:
        index, new = Index.open(path), False
    except (IndexNotFound, NotAnIndex):  # an empty folder will do, and `create` refuses any other
        settings = wanted if "fields" in wanted else {**wanted, "fields": choose_fields()}
        try:
            index, new = Index.create(path, **settings), True
        except IndexExists:
            index, new = Index.open(path), False
    with index:
        if not new:
            _require_agreement(index, wanted)
        own_files = list(folder.iterdir())
        try:
            yield index, new
        except BaseException:
            if new and _is_unused(index):
                with suppress(OSError):
                    for file in own_files:
                        file.unlink()
                    for level in new_folders:
                        level.rmdir()
            raise


def _is_unused(index: Index) -> bool:
    """Another process may have found the new index meanwhile, and then it must stay."""
    if index.commit > 0:
        return False
    try:
        index.compact(timeout=0)  # which is refused while the index is open anywhere else
    except Busy:
        return False
    except Error:  # the disk is full, say
        pass
    return index.commit == 0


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
