"""Several files as one stream of documents."""

from collections.abc import Iterator, Sequence

from .jsonlines import BadLine, Record, read_json_lines
from .streams import BadInput, Progress, display_name, open_stream


class Corpus:
    """Gives each record an "id", and knows where the last one came from."""

    def __init__(self, paths: Sequence[str], id_key: str | None = None, progress: Progress = lambda size: None) -> None:
        self._paths, self._id_key, self._progress = paths, id_key, progress
        self._path, self._line = "", 0

    def __iter__(self) -> Iterator[Record]:
        id_key = self._id_key
        for path in self._paths:
            self._path = path
            with open_stream(path, self._progress) as stream:
                try:
                    for self._line, record in read_json_lines(stream):
                        if id_key is not None or record.get("id") is None:
                            self._identify(record, "_id" if id_key is None else id_key)
                        yield record
                except BadLine as bad:
                    self._line = bad.number
                    raise self.blame(bad.cause) from None

    def blame(self, cause: object) -> BadInput:
        """An error that places `cause` at the record last drawn."""
        return BadInput(f"{display_name(self._path)}, line {self._line}: {cause}")

    def text_keys(self, record: Record) -> list[str]:
        """The keys, other than ids, whose values are strings or lists of them."""
        ids = "id", "_id", self._id_key, self._id_key and "original_id"
        return [key for key, value in record.items() if key not in ids and _is_text(value)]

    def _identify(self, record: Record, key: str) -> None:
        id = record.get(key)
        if id is None:
            wanted = "'id' or '_id'" if self._id_key is None else repr(key)
            raise self.blame(
                f"the record has no {wanted}; name the id's key with --id. Its keys are {list(record)!r:.200}"
            )
        displaced = record.get("id")
        if displaced is not None and displaced != id and record.setdefault("original_id", displaced) != displaced:
            raise self.blame("--id would move the record's own 'id' to 'original_id', which is taken; rename one")
        record["id"] = id


def _is_text(value: object) -> bool:
    parts = value if isinstance(value, list) and value else [value]
    return all(isinstance(part, str) for part in parts)
