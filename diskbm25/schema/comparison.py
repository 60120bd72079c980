"""Whether two indexes' settings agree. Creating, merging and sharding all ask here."""

from collections.abc import Collection

from .settings import Settings, to_record


def differences(ours: Settings, theirs: Settings, ignoring: Collection[str] = ()) -> str:
    """Names each setting that differs, with both values. It is empty if none does."""
    left, right = to_record(ours), to_record(theirs)
    differing = [name for name in left if left[name] != right[name] and name not in ignoring]
    return ", ".join(f"{name} ({left[name]!r:.80} against {right[name]!r:.80})" for name in differing)
