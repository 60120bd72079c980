"""Every error that diskbm25 raises. Each message says what is wrong and what to do."""


class Error(Exception):
    """The base of all of diskbm25's errors."""


class InvalidArgument(Error, ValueError):
    """A setting, query, filter or parameter that cannot be used."""


class InvalidDocument(Error, ValueError):
    """A document that cannot be indexed or stored."""


class DocumentNotFound(Error, LookupError):
    """No live document has this id."""


class IndexNotFound(Error, FileNotFoundError):
    """There is no index at the path."""


class IndexExists(Error, FileExistsError):
    """A new index cannot be made at the path, because something is there already."""


class NotAnIndex(Error):
    """The path holds something other than an index."""


class UnsupportedFormat(Error):
    """The index was written by a newer release."""


class SettingsMismatch(Error, ValueError):
    """The index was created with other settings."""


class CorruptIndex(Error):
    """The index's bytes are not those that were written.

    Args:
        damage: What was found to be wrong. The message adds what to do.
    """

    def __init__(self, damage: str) -> None:
        super().__init__(damage)

    def __str__(self) -> str:
        return f"the index is damaged: {self.args[0]}. Restore it from a backup, or rebuild it"


class StorageError(Error, OSError):
    """The system refused a read or a write, as on a full disk."""


class ReadOnly(Error):
    """A write through a read-only handle, or to read-only files."""


class Closed(Error, ValueError):
    """The index, snapshot or writer has been closed."""


class Busy(Error, TimeoutError):
    """Another writer held the index for longer than the timeout, or another process is in the way."""


class SnapshotExpired(Error):
    """The snapshot's commit can no longer be read."""


class MissingExtra(Error, ImportError):
    """An optional dependency is not installed."""


class StemmerChanged(UserWarning):
    """The installed stemmer is not the one that the index was built with."""


class MixedRules(UserWarning):
    """Indexes that analyse text by different rules are being used as one, so results may be inexact."""
