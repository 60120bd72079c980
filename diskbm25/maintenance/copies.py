"""Compact copies: beside the index as a backup, or in its place to give space back."""

import os
from collections.abc import Callable
from functools import partial

from .. import system
from ..kernel.base.guards import Guard
from ..storage import files, keys, registry
from ..storage.environment import Environment, Pin
from .pages import check_pages, check_readable_pages


def backup(environment: Environment, destination: str) -> None:
    """It needs no free list, so it rescues an index whose free list is damaged."""
    with registry.sharing(environment), environment.pinned() as pin:
        files.create(destination, _live_values(environment, pin, check_readable_pages))


def compact(environment: Environment, timeout: float | None) -> int:
    """Returns the bytes given back.

    It replaces the only copy, so it refuses a free list that disagrees with the tree: the tree may be the wrong one.
    """
    data, unfinished = (os.path.join(environment.path, name) for name in (files.DATA, files.UNFINISHED))
    with registry.sharing(environment), environment.locked(timeout), files.translated(environment.path):
        with environment.alone():  # refuse before the long part, and again after it
            status, before = os.stat(data), environment.file_bytes()
        with Guard(partial(files.discard, unfinished)):
            with environment.pinned() as pin:
                files.write_unfinished(environment.path, _live_values(environment, pin, check_pages))
            system.copy_permissions(status, unfinished)
            after = os.path.getsize(unfinished)
            environment.install()
        return max(0, before - after)


def _live_values(environment: Environment, pin: Pin, check: Callable[[Environment, Pin], None]) -> files.Values:
    """One commit's, verified. LMDB's own copy would take damage along, and a writer's unpublished pages."""
    check(environment, pin)
    with pin.reading() as view:
        published = view.manifest.segment_ids
    for key, value in environment.values(pin):
        if not key.startswith(keys.SEGMENTS) or keys.segment_of(key) in published:
            yield key, value
