"""Several inputs as one stream of documents."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ..errors import InvalidArgument
from ..textfiles.streams import BadInput, BadLine, Progress
from .folders.tree import Folder
from .inputs import Input, classify, open_records
from .options import Options, Record, make_options
from .readers import pages

OnError = Callable[[BadInput], object]


def read(*inputs: Any, on_error: OnError | None = None, progress: Progress | None = None, **options: Any) -> "Corpus":
    """The documents in files, folders and pandas or Arrow tables, streamed, each with an "id".

    A bad record raises `BadInput`, or with `on_error` is reported to it and passed over. docs/inputs.md describes the
    options: id, number, number_prefix, format, encoding, fields, filters, columns, missing, decimal, date_format,
    include, exclude and passages.
    """
    return Corpus(Reading(inputs, make_options(options), on_error, progress))


class Corpus:
    """Made by `read`. Iterate over it, or give it to `load`."""

    def __init__(self, reading: "Reading") -> None:
        self._reading = reading

    def __iter__(self) -> Iterator[Record]:
        reading = self._reading
        return chain(reading.records(), reading.pages()) if reading.folders else reading.records()

    def text_fields(self) -> list[str]:
        """The keys of the first record's text, other than ids and filters. That record is not used up."""
        return self._reading.text_fields()

    def blame(self, cause: object) -> BadInput:
        """An error that places `cause` at the record last drawn."""
        return self._reading.blame(cause)


class Reading:
    """Gives each record an "id", and knows where the last one came from."""

    def __init__(
        self, inputs: Sequence[Any], options: Options, on_error: OnError | None, progress: Progress | None
    ) -> None:
        found = [each for given in inputs for each in classify(given, options)]
        self.inputs = [each for each in found if isinstance(each, Input)]
        self.folders = list({each.given: each for each in found if isinstance(each, Folder)}.values())
        if twice := [name for name, count in Counter(folder.name for folder in self.folders).items() if count > 1]:
            raise InvalidArgument(f"two folders are named {twice[0]!r}; give one through a link with another name")
        self.options, self.on_error, self.progress = options, on_error, progress
        self.bytes_read = self.skipped = self.numbered = self.rejected = 0
        self._input, self._line = Input("", "text"), 0
        self._text_keys: set[str] = set()
        self._begun: Iterator[Record] | None = None

    def records(self) -> Iterator[Record]:
        """Those of files and tables."""
        begun, self._begun = self._begun, None
        return begun or self._records()

    def pages(self) -> Iterator[Record]:
        """The documents of folders."""
        for folder in self.folders:
            if folder.doubt:
                raise folder.doubt
            for name, status in folder.walk(folder.name, self.options, self.unreadable):
                try:
                    yield from self.page(folder, name, self.options) or ()
                except BadInput as bad:
                    self.fail(bad)
                self.advance(status.st_size)

    def page(self, folder: Folder, name: str, options: Options) -> list[Record] | None:
        self._input, self._line = Input(name, "text"), 1
        try:
            return pages.read_page(folder.path_of(name), name, options)
        except BadLine as bad:
            self._line = bad.number
            raise self.blame(bad.cause) from None
        except FileNotFoundError:  # it has just gone
            return []
        except OSError as error:
            raise _unreadable(name, error) from None

    def text_fields(self) -> list[str]:
        rest = self.records()
        first = list(islice(rest, 1))
        self._begun = chain(first, rest)
        keys = list(pages.FIELDS) if self.folders else []
        if first:
            ids = "id", "_id", self.options.id, (self.options.id or self.options.number) and "original_id"
            texts = [key for key, value in first[0].items() if key in self._text_keys or _is_text(value)]
            keys += [key for key in texts if key not in ids and key not in keys]
        if not keys and not first:
            raise BadInput("the input has no records; give --fields to create an empty index")
        if not keys:
            raise self.blame("the first record has no text to search; name the fields with --fields")
        return [key for key in keys if key not in self.options.filters] or keys

    def blame(self, cause: object) -> BadInput:
        return BadInput(f"{self._input.place(self._line)}: {cause}")

    def fail(self, error: BadInput) -> None:
        if self.on_error is None:
            raise error from None
        self.skipped += 1
        self.on_error(error)

    def unreadable(self, name: str, error: OSError) -> None:
        self.fail(_unreadable(name, error))

    def advance(self, size: int) -> None:
        self.bytes_read += size
        if self.progress is not None:
            self.progress(size)

    def _records(self) -> Iterator[Record]:
        options, self.numbered = self.options, 0
        has_own_ids = options.id is None and not options.number
        for input in self.inputs:
            self._input = input
            try:
                with open_records(input, options, self._reject, self.advance, self._text_keys) as records:
                    for self._line, record in records:
                        if (has_own_ids and record.get("id") is not None) or self._identify(record):
                            yield record
            except BadLine as bad:
                self._line = bad.number
                raise self.blame(bad.cause) from None

    def _reject(self, line: int, cause: str) -> None:
        self._line, self.rejected = line, self.rejected + 1
        self.fail(self.blame(cause))

    def _identify(self, record: Record) -> bool:
        options = self.options
        if options.number:
            self.numbered += 1
            id: Any = f"{options.number_prefix}{self.numbered}"
        elif (id := record.get("_id" if options.id is None else options.id)) is None:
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


def _unreadable(name: str, error: OSError) -> BadInput:
    return BadInput(f"cannot read {name}: {error.strerror}; leave it out with --exclude")


def _is_text(value: object) -> bool:
    parts = value if isinstance(value, list) and value else [value]
    return all(isinstance(part, str) for part in parts)
