"""Whether two indexes' settings agree. Creating, merging and sharding all ask here."""

from collections.abc import Collection

from .settings import Settings, has_own_stop_words, to_record

# These follow from the release, and the packages, that an index was made with, and not from its maker's choices.
_ANALYSIS = "rules", "unicode", "stemmer", "stop_words"
_BY_RELEASE = (*_ANALYSIS, "own_stop_words", "positions")


def conflicts(ours: Settings, theirs: Settings) -> dict[str, str]:
    """The settings in which two indexes differ by more than their release, each with both of its values."""
    differing = _differences(ours, theirs)
    chosen = "stop_words" in differing and (has_own_stop_words(ours) or has_own_stop_words(theirs))
    return {
        name: both for name, both in differing.items() if name not in _BY_RELEASE or (chosen and name == "stop_words")
    }


def analysis_differences(ours: Settings, theirs: Settings) -> dict[str, str]:
    """What may make two indexes that do not conflict analyse one text differently."""
    return _differences(ours, theirs, _ANALYSIS) if ours.analyzer is None else {}


def remedy(ours: Settings, theirs: Settings) -> str:
    """How to make two indexes that conflict agree. Reindexing needs stored documents, and cannot change `store`."""
    if ours.store and theirs.store:
        return "reindex one with the other's settings"
    return "build one again from the original files, with the other's settings"


def listed(differing: dict[str, str]) -> str:
    return ", ".join(f"{name} ({both})" for name, both in differing.items())


def _differences(ours: Settings, theirs: Settings, names: Collection[str] = Settings._fields) -> dict[str, str]:
    left, right = to_record(ours), to_record(theirs)
    return {name: f"{left[name]!r:.80} against {right[name]!r:.80}" for name in names if left[name] != right[name]}
