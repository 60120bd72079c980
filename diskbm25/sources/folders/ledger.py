"""What an index's records say of folders and their files."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...reader import Reader
from ..readers.pages import passage_id

FOLDER, FILE, SKIPPED = "diskbm25.folder:", "diskbm25.file:", "diskbm25.skipped:"

State = dict[str, Any]  # This is a file's record, whose keys are specified in docs/format.md.


class Skipped(NamedTuple):
    """A file or sub-folder that was passed over.

    Attributes:
        path: Its name in the index, which starts with the folder's own.
        reason: Why, in words for a person.
    """

    path: str
    reason: str


def skipped_files(reader: Reader) -> Iterator[Skipped]:
    """List what the latest runs over the index's folders passed over. No file is opened.

    Args:
        reader: An index, or a snapshot of one.

    Returns:
        A `Skipped` for each file that is damaged, locked, past a limit or in want of an extra, and for each link and
        unreadable sub-folder. Files that are not documents at all, such as images, are not listed.
    """
    return (Skipped(name.removeprefix(SKIPPED), reason) for name, reason in reader.records(SKIPPED))


def states_under(reader: Reader, top: str) -> dict[str, State]:
    """Gives the records of the files at or under the name `top`, by their names."""
    states = {name.removeprefix(FILE): state for name, state in reader.records(f"{FILE}{top}/")}
    if state := reader.record(FILE + top):
        states[top] = state
    return states


def summary_of(name: str, ids: Iterable[str]) -> State:
    """Describes a file's ids by whether its bare name is one, and by the highest number after that name."""
    suffixes = [id[len(name) + 1 :] for id in ids]
    return {"whole": "" in suffixes, "passages": max(map(int, filter(None, suffixes)), default=None)}


def ids_of(name: str, state: State | None) -> list[str]:
    """Lists the ids that `summary_of` described. A bare name stands in the place of the number 1."""
    if state is None:
        return []
    whole = [name] if state["whole"] else []
    return whole + [passage_id(name, number + 1) for number in range(len(whole), state["passages"] or 0)]
