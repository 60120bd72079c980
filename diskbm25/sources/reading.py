"""One pass over several inputs: records with their ids and places, and a look ahead that uses none of them up."""

import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from copy import copy
from typing import Any, NamedTuple

from ..errors import InvalidArgument
from ..nesting import values_at
from ..textfiles.streams import BadInput, BadLine, Progress, is_file
from .fields import FIXED_FIELDS, text_names
from .folders.ledger import Skipped
from .folders.pool import Pool
from .folders.tree import Entry, Folder
from .folders.worker import Outcome, refused
from .inputs import Input, classify
from .libraries.papers import LibraryState
from .opening import open_records
from .options import Options, Record, Target
from .readers import pages

OnError = Callable[[BadInput], object]
OnSkip = Callable[[Skipped], object]

# Fields are chosen from this many records, or from as many as fill this many bytes of memory.
_SAMPLE_RECORDS, _SAMPLE_BYTES = 1000, 16 << 20


class _Held(NamedTuple):
    """A record or an error that was read ahead, with the place that the reading had then reached."""

    found: Record | BadInput
    input: Input
    line: int
    numbered: int


class Reading:
    """Gives each record an "id", and knows where the last one came from."""

    def __init__(
        self,
        inputs: Sequence[Any],
        options: Options,
        on_error: OnError | None,
        on_skip: OnSkip | None,
        progress: Progress | None,
    ) -> None:
        found = [each for given in inputs for each in classify(given, options)]
        self.inputs = [each for each in found if isinstance(each, Input)]
        self.folders = list({each.given: each for each in found if isinstance(each, Folder)}.values())
        self.folder_names = Counter(folder.name for folder in self.folders)
        if twice := [name for name, count in self.folder_names.items() if count > 1]:
            raise InvalidArgument(f"two folders are named {twice[0]!r}; give one through a link with another name")
        self.options, self.on_error, self.on_skip, self.progress = options, on_error, on_skip, progress
        self.pool = Pool()
        self.target = Target.UNKNOWN
        self.bytes_read = 0
        self.numbered = 0  # This is the last number that the option `number` gave.
        self.rejected = 0  # These records were found bad in the reading, and so took no number.
        self.skipped = 0  # These went to `on_error`, whether the reading or the index found them bad.
        self._input, self._line = Input("", "text"), 0
        self.last: Record = {}  # This is the record last drawn from a file or a table.
        self._text_keys: set[str] = set()  # A table's reader adds the columns whose type is text.
        self._begun: Iterator[Record] | None = None  # A look ahead leaves this, which starts with the records it took.

    def records(self) -> Iterator[Record]:
        """Gives the records of files and tables."""
        begun, self._begun = self._begun, None
        return begun or self._records()

    def pages(self) -> Iterator[Record]:
        """Yields the documents of folders."""
        with closing(self.pool):
            for folder in self.folders:
                if folder.doubt:
                    raise folder.doubt
                walk = folder.walk(
                    folder.name, self.options, lambda name, why: self.pass_over(name, refused(name, why))
                )
                for (name, _), outcome in self.outcomes(folder, list(walk), self.options):
                    is_skipped = outcome.reason is not None and self.pass_over(name, outcome)
                    # With no callback, and no index to keep a record, nothing else would tell that the file is lost.
                    if is_skipped and outcome.documents is None and self.on_skip is None:
                        warnings.warn(f"skipped {name}: {outcome.reason}", stacklevel=2)
                    yield from outcome.documents or ()

    def outcomes(self, folder: Folder, entries: Sequence[Entry], options: Options) -> Iterator[tuple[Entry, Outcome]]:
        for entry, outcome in self.pool.read(folder, entries, options, lambda: self.advance(0)):
            self._input, self._line = Input(entry.name, "text"), 1
            self.advance(entry.status.st_size)
            yield entry, outcome

    def pass_over(self, name: str, outcome: Outcome) -> bool:
        """Reports a file that is not read, and returns whether that was as a skipped file and not as bad input."""
        if outcome.error is not None and (self.on_error is not None or self.on_skip is None):
            self.fail(BadInput(outcome.error))
            return False
        if self.on_skip is not None:
            self.on_skip(Skipped(name, outcome.reason or ""))
        return True

    def fixed_fields(self) -> dict[str, int]:
        return {name: weight for input in self.inputs for name, weight in FIXED_FIELDS.get(input.format, {}).items()}

    def text_fields(self) -> list[str]:
        fixed = self.fixed_fields()
        sample = [] if fixed and all(input.format in FIXED_FIELDS for input in self.inputs) else self._sample()
        records = [
            each.found for each in sample if isinstance(each.found, dict) and each.input.format not in FIXED_FIELDS
        ]
        names = [name for name in text_names(records, self.options, self._text_keys) if name != self.options.id]
        keys = list(dict.fromkeys([*fixed, *(pages.FIELDS if self.folders else ()), *names]))
        if not keys and not sample:
            raise BadInput("the input has no records; give --fields to create an empty index")
        if not keys:
            place = sample[0].input.place(sample[0].line)
            raise BadInput(f"{place}: the first records have no text to search; name the fields with --fields")
        # A lone * is for all that is not searched, so it rules out no field.
        return [key for key in keys if key in fixed or self.options.filter_key(key) in (None, "*")] or keys

    def _sample(self) -> list[_Held]:
        """Reads the first records. Files are read again afterwards, so that the chosen fields govern all of them."""
        if self._begun is None and all(is_file(input.source) for input in self.inputs):
            trial = copy(self)
            trial.progress, trial.on_error = None, self.on_error and (lambda error: None)
            if sample := trial._read_ahead(trial._records())[0]:
                return sample
        rest = self.records()
        sample, end = self._read_ahead(rest)
        self._begun = self._replay(sample, end, rest)
        return sample

    def _read_ahead(self, records: Iterator[Record]) -> tuple[list[_Held], BadInput | None]:
        """Takes the first records, with the bad ones among them, which are reported when the replay reaches them.

        The second result is the error that ended the reading early, if one did.
        """
        sample: list[_Held] = []
        on_error, size = self.on_error, 0

        def hold(found: Record | BadInput) -> None:
            sample.append(_Held(found, self._input, self._line, self.numbered))
            if len(sample) > _SAMPLE_RECORDS:  # A long run of bad records is reported at once, and not held.
                self.on_error = on_error

        try:
            for record in records:
                if not sample:
                    self.on_error = on_error and hold
                hold(record)
                size += _memory(record)
                if len(sample) >= _SAMPLE_RECORDS or size > _SAMPLE_BYTES:
                    break
        except BadInput as error:
            if not sample:
                raise
            return sample, error
        finally:
            self.on_error = on_error
            self.skipped -= sum(isinstance(held.found, BadInput) for held in sample)  # The replay counts them.
        return sample, None

    def _replay(self, sample: list[_Held], end: BadInput | None, rest: Iterator[Record]) -> Iterator[Record]:
        for found, self._input, self._line, self.numbered in sample:
            if isinstance(found, BadInput):
                self.fail(found)
            else:
                self.last = found
                yield found
        if end is not None:
            raise end
        yield from rest

    def blame(self, cause: object) -> BadInput:
        return BadInput(f"{self._input.place(self._line)}: {cause}")

    def fail(self, error: BadInput) -> None:
        """Raises the error, or counts it and gives it to `on_error`."""
        if self.on_error is None:
            raise error from None
        self.skipped += 1
        self.on_error(error)

    def advance(self, size: int) -> None:
        self.bytes_read += size
        if self.progress is not None:
            self.progress(size)

    def _records(self) -> Iterator[Record]:
        options, self.numbered = self.options, 0
        has_own_ids = options.id is None and not options.number
        library = LibraryState()
        for input in self.inputs:
            self._input = input
            try:
                opened = open_records(input, options, self.target, self._reject, self.advance, self._text_keys, library)
                with opened as records:
                    for self._line, record in records:
                        self.last = record
                        if (has_own_ids and record.get("id") is not None) or self._identify(record):
                            yield record
            except BadLine as bad:
                self._line = bad.number
                raise self.blame(bad.cause + input.advice) from None

    def _reject(self, line: int, cause: str) -> None:
        self._line, self.rejected = line, self.rejected + 1
        self.fail(self.blame(cause + self._input.advice))

    def _identify(self, record: Record) -> bool:
        """Sets the record's "id", or else rejects the record and returns False."""
        options = self.options
        if options.number:
            self.numbered += 1
            id: Any = f"{options.number_prefix}{self.numbered}"
        elif (id := _id_at(record, "_id" if options.id is None else options.id)) is None:
            wanted = " or ".join(map(repr, options.id_keys))
            cause = f"the record has no {wanted}" if record.keys().isdisjoint(options.id_keys) else "the id is empty"
            advice = "name the id's key with --id, or number the records with --number"
            self._reject(self._line, f"{cause}; {advice}. Its keys are {list(record)!r:.200}")
            return False
        displaced = record.get("id")
        if displaced is not None and displaced != id and record.setdefault("original_id", displaced) != displaced:
            self._reject(self._line, "the record's own 'id' would move to 'original_id', which is taken; rename one")
            return False
        record["id"] = id
        return True


def _memory(record: Record) -> int:
    """Counts the bytes that a record holds. A file's size would not tell, since it may be compressed."""
    size, pending = 0, list[Any]([record])
    while pending:
        size += sys.getsizeof(value := pending.pop())
        pending += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return size


def _id_at(record: Record, name: str) -> Any:
    """A dotted name that leads to several values gives a list, which the index refuses as an id."""
    if name in record:
        return record[name]
    try:
        values = values_at(record, name)
    except InvalidArgument:  # The record is nested past the limit, so it has no id that can be reached.
        return None
    return values[0] if len(values) == 1 else values or None
