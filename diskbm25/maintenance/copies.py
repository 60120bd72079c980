"""Compact copies: beside the index as a backup, or in its place to give space back."""

import os

from ..storage import files, registry
from ..storage.batch import Batch
from ..storage.environment import Environment


def backup(environment: Environment, destination: str) -> None:
    with files.translated(destination), files.creating(destination) as file:
        environment.copy(file)


def compact(environment: Environment, timeout: float | None) -> int:
    """Returns the bytes given back."""
    data, unfinished = (os.path.join(environment.path, name) for name in (files.DATA, files.UNFINISHED))
    with registry.sharing(environment), environment.locked(timeout), files.translated(environment.path):
        with environment.alone():  # refuse before the long part, and again after it
            before = os.stat(data)
        with environment as view:
            published = {info.id for info in view.manifest.segments}
        Batch(environment).sweep(published)
        try:
            environment.copy(unfinished)
            os.chmod(unfinished, before.st_mode)
            if os.geteuid() == 0:  # or its owner could no longer write it
                os.chown(unfinished, before.st_uid, before.st_gid)
            environment.replace_file()
        finally:
            files.discard(unfinished)
        return max(0, before.st_size - os.path.getsize(data))
