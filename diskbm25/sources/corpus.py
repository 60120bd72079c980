"""Several inputs as one stream of documents."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from ..textfiles.streams import BadInput, Progress
from .fields import LIBRARY_FILTERS
from .options import LIBRARIES, Record, Target, make_options
from .readers import pages
from .reading import OnError, OnSkip, Reading


def read(
    *inputs: Any,
    on_error: OnError | None = None,
    on_skip: OnSkip | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> "Corpus":
    """Stream the documents in files, folders and tables.

    Args:
        *inputs: Paths of files and folders, "-" for standard input, and pandas or Arrow tables.
        on_error: It is called with each bad record's `BadInput`, and the record is then passed over.
        on_skip: It is called with a `Skipped` for each file of a folder that is passed over. No such file then raises.
        progress: It is called with each further number of bytes read, and with 0 while a slow file is awaited.
        **options: `id` names the key of the ids, or `number` counts records from 1, after `number_prefix`. `format`
            and `encoding` say how files are written. `fields`, `filters`, `columns`, `missing`, `decimal` and
            `date_format` say how tables are read, and `include`, `exclude`, `gitignore` and `passages` how
            folders are.

    Returns:
        A `Corpus` of documents that each have an "id". Iterate over it, or give it to `load`.

    Raises:
        InvalidArgument: An option's value is wrong, or two folders have one name.
        BadInput: An input is of a kind that is not read. Iterating raises it for a bad record, without `on_error`.
    """
    return Corpus(Reading(inputs, make_options(options), on_error, on_skip, progress))


class Corpus:
    """Made by `read`. Iterate over it, or give it to `load`."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading

    def __iter__(self) -> Iterator[Record]:
        reading = self._reading
        return chain(reading.records(), reading.pages()) if reading.folders else reading.records()

    def text_fields(self) -> list[str]:
        """Propose the fields to search. No record is used up.

        Returns:
            The names under which the first 1,000 records have text, other than ids and filters. Nested ones are dotted.
            A library of papers and a test collection have fields of their own.

        Raises:
            BadInput: There are no records, or they have no text.
        """
        return self._reading.text_fields()

    def weighted_fields(self) -> dict[str, int]:
        """Propose the fields to search, with their weights. No record is used up.

        Returns:
            Each name that `text_fields` gives, with the weight 1, or 2 for the title in a library of papers.

        Raises:
            BadInput: There are no records, or they have no text.
        """
        fixed = self._reading.fixed_fields()
        return {name: fixed.get(name, 1) for name in self.text_fields()}

    def filters(self) -> dict[str, Any]:
        """Propose the filters of a new index.

        Returns:
            Those for the keys that a folder's documents have, or for the authors, year and venue if every input is a
            library of papers. There are none if any input holds other records.
        """
        inputs, folders = self._reading.inputs, self._reading.folders
        if not inputs:
            return dict(pages.FILTERS)
        return dict(LIBRARY_FILTERS) if all(input.format in LIBRARIES for input in inputs) and not folders else {}

    def for_new_index(self) -> "Corpus":
        """Name a Parquet file's columns in lower case, as a CSV's are, and as `load` does for a new index.

        Returns:
            This corpus.
        """
        self._reading.target = Target.NEW
        return self

    def blame(self, cause: object) -> BadInput:
        """Make, without raising it, a `BadInput` that places `cause` at the record last drawn."""
        return self._reading.blame(cause)
