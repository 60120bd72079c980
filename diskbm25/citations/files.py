"""Files of paragraphs and of the papers that they cite, the WSDM Cup 2020's among them."""

import os
from collections.abc import Iterator

from .. import InvalidArgument
from ..testsets.judgments import Judgments, read_judgments
from ..testsets.pairing import Pairing
from ..testsets.queries import Query, read_queries
from ..textfiles.layout import find_keys
from ..textfiles.listings import bad, read_lines, read_table
from .folder import PathLike
from .labels import Labelled, label
from .markers import parse

_DESCRIPTION = ("descriptionid",), ("descriptiontext",)
_PAPER = (("paperid",),)


def read_paragraphs(path: PathLike, *, encoding: str | None = None) -> Iterator[Query]:
    """Stream a file's paragraphs.

    Args:
        path: Any file of queries, or a table with the columns description_id and description_text.
        encoding: The file's encoding, if it is not UTF-8.

    Yields:
        A `Query` for each distinct id.

    Raises:
        BadInput: The file cannot be read.
        InvalidArgument: An id has two texts, or a paragraph is past a limit.
    """
    texts: dict[str, int] = {}
    for query in _rows(path, encoding):
        if query.id not in texts:
            try:
                parse(query.text)
            except InvalidArgument as error:
                raise InvalidArgument(f"{path}, paragraph {query.id!r:.80}: {error}") from None
            yield query
        if texts.setdefault(query.id, hash(query.text)) != hash(query.text):
            raise InvalidArgument(f"{path} has two texts for the description {query.id!r:.80}; give each its own id")


def read_labelled(path: PathLike, qrels: PathLike | None = None, *, encoding: str | None = None) -> list[Labelled]:
    """Read paragraphs with the papers that they cite.

    Args:
        path: A file of paragraphs, as for `read_paragraphs`.
        qrels: A file of judgments. Without one, the paragraphs' own paper_id column says what is cited.
        encoding: The files' encoding, if it is not UTF-8.

    Returns:
        The paragraphs that cite a paper.

    Raises:
        BadInput: A file cannot be read.
        InvalidArgument: No paragraph has a cited paper, or the two files' ids do not fit.
    """
    judgments = _own_judgments(path, encoding) if qrels is None else read_judgments(qrels, encoding=encoding)
    pairing = Pairing(judgments)
    if labelled := label(filter(pairing.is_judged, read_paragraphs(path, encoding=encoding)), judgments):
        pairing.require_fit()
        return labelled
    if qrels is None:
        raise InvalidArgument(f"{path} has no paper_id column to say what is cited; give judgments with --qrels")
    raise InvalidArgument(f"{qrels} gives no paragraph of {path} a relevant paper; check how their ids are spelt")


def _own_judgments(path: PathLike, encoding: str | None) -> Judgments:
    judgments: Judgments = {}
    for query in _rows(path, encoding):
        [key] = find_keys(query.record, _PAPER)
        if key is not None and query.record[key] not in (None, ""):
            judgments.setdefault(query.id, {})[str(query.record[key])] = 1
    return judgments


def _rows(path: PathLike, encoding: str | None) -> Iterator[Query]:
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        raise InvalidArgument(f"paragraphs are read more than once, so {path} will not do; save them to a file")
    descriptions = read_table(path, *read_lines(path, encoding), _DESCRIPTION)
    if descriptions is None:
        yield from read_queries(path, encoding=encoding)
        return
    for number, (id, text), record in descriptions:
        if not id:
            raise bad(path, number, "the description has an empty id; give it one")
        yield Query(id, "" if text == "NO_CONTENT" else text, record)
