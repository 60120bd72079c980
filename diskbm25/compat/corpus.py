"""Token lists in an index, found by their position in the corpus."""

from __future__ import annotations

import os
import shutil
import tempfile
from ast import literal_eval
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from multiprocessing.util import Finalize
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import Index, IndexExists, InvalidArgument, Tokens, system

Token = Hashable
_LITERAL = "\0"  # starts a term that spells its token as a Python literal
_MARK = "diskbm25.compat"
_MEMORY_MB = 4  # small segments, merged as they come: the point of the stand-in is to need little


class EmptyCorpus(InvalidArgument, ZeroDivisionError):
    """rank_bm25 divides by zero, and programs catch that."""


class TemporaryFolder:
    """Goes with its last reference or with the process that made it, a pool's worker included; not with a fork."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="diskbm25-"))
        self.opened: list[Index] = []  # These are closed first where an open file cannot be removed.
        self.remove = Finalize(self, _remove, (self.path, self.opened), exitpriority=0)


def _remove(folder: Path, opened: list[Index]) -> None:
    if not system.CAN_REPLACE_OPEN_FILES:
        for index in opened:
            index.close()
    shutil.rmtree(folder, ignore_errors=True)


class Corpus:
    """One is never changed once built. Its pickle holds the whole index, and loads as a temporary one."""

    def __init__(self, index: Index, folder: TemporaryFolder | None = None) -> None:
        self.index, self._folder = index, folder
        self.lengths: NDArray[np.int64] = np.asarray(index.lengths(), dtype=np.int64)

    @classmethod
    def build(cls, documents: Iterable[Iterable[Token]], path: str | os.PathLike[str] | None) -> Corpus:
        rest = iter(documents)
        first = list(islice(rest, 1))  # this also forks a tokenizer's pool before any lock is held
        if not first:
            raise EmptyCorpus("the corpus is empty; give at least one document")
        folder = None
        if path is None:
            folder = TemporaryFolder()
            path = folder.path
        # A build that failed may have left an empty index. These interfaces have no phrases, so need no positions.
        index = Index.create(path, language="none", positions=False, exist_ok=True)
        if folder is not None:
            folder.opened.append(index)
        with index.writer(memory_mb=_MEMORY_MB) as writer:
            if len(index):
                raise IndexExists(f"{index.path} already holds a corpus; give only path= to reopen it, or remove it")
            writer.add({"id": at, "text": _terms(tokens)} for at, tokens in enumerate(chain(first, rest)))
            writer.set_record(_MARK, True)
        system.return_freed_memory()  # What the writer has freed is several times what a model needs.
        return cls(index, folder)

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None) -> Corpus:
        if path is None:
            raise InvalidArgument("give a corpus, or the path= that one was indexed at")
        index = Index.open(path, readonly=True)
        if not index.record(_MARK):
            raise InvalidArgument(f"{index.path} holds no corpus from diskbm25.compat; open it with Index.open")
        return cls(index)

    def close(self) -> None:
        self.index.close()
        if self._folder is not None:
            self._folder.remove()

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory(prefix="diskbm25-") as copy:
            self.index.backup(Path(copy, "index"))
            return _from_files, ({file.name: file.read_bytes() for file in Path(copy, "index").iterdir()},)

    def document_frequency(self, token: Token) -> int:
        return self.index.document_frequency(_term(token))

    def document_frequencies(self) -> Iterator[tuple[Token, int]]:
        return ((_token(term), frequency) for term, frequency in self.index.terms())

    def postings(self, token: Token) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        positions, frequencies = self.index.postings(_term(token))
        return np.asarray(positions, dtype=np.intp), np.asarray(frequencies, dtype=np.float64)

    def token_counts(self, position: int) -> dict[Token, int]:
        return {_token(term): count for term, count in self.index.term_counts(position).items()}


def _from_files(files: dict[str, bytes]) -> Corpus:
    folder = TemporaryFolder()
    for name, content in files.items():
        (folder.path / name).write_bytes(content)
    folder.opened.append(Index.open(folder.path, readonly=True))
    return Corpus(folder.opened[0], folder)


def _terms(document: Iterable[Any]) -> Tokens:
    tokens = Tokens(document)
    with suppress(TypeError):
        if _LITERAL not in "".join(tokens):
            return tokens
    return Tokens(map(_term, tokens))


def _term(token: Token) -> str:
    if isinstance(token, str) and not token.startswith(_LITERAL):
        return token
    return _LITERAL + repr(_plain(token))


def _token(term: str) -> Token:
    return literal_eval(term[1:]) if term.startswith(_LITERAL) else term


def _plain(token: Any) -> Token:
    """Tokens that are equal, such as NumPy's integers and Python's, must be spelled alike."""
    if isinstance(token, tuple):
        return tuple(map(_plain, token))
    if isinstance(token, str):
        return str.__str__(token)
    if isinstance(token, bytes):
        return bytes(token)
    if isinstance(token, Integral):
        return int(token)
    raise InvalidArgument(f"a token is a string, an integer, bytes or a tuple of those, not {token!r:.80}")
