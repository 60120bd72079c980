"""Cuts a query's text into brackets, operators and operands. Whatever is none of these is plain text."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from .. import limits
from ..analysis import Kind
from ..analysis.tokens import has_position
from ..analysis.words import first_class
from ..schema.filters import HasFilter
from ..schema.schema import Schema
from .clauses import Boost, Field, Filter, Fuzzy, Not, Part, Phrase, Prefix, Required
from .conditions import OPERATORS, condition
from .terms import clamp_weight

_QUOTES = '"“”„«»＂'  # Phones and word processors put the others in place of the first.
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)"
_START = re.compile(r"\S")
_QUOTE = re.compile(f"[{_QUOTES}]")
_HEAD = re.compile(
    r"(?P<sign>(?:\+|-(?!\.?\d[\d.,]*(?![\w.,])))(?=[^-+\s)]))?"  # The dash of -5 or --help is no sign.
    rf"(?:(?P<name>[^\s():{_QUOTES}]+):(?!//)(?=[^\s:)])(?P<operator>{'|'.join(OPERATORS)})?)?"
)
# A straight quote within a word is an inch mark, except in Chinese and Japanese, where no space would come before it.
_WORD_END = re.compile(r'[\s()“„«]|(?<=[\u3000-\u9fff\uff0c])"|\Z')
_WEIGHT = re.compile(rf"(?:\^(?P<weight>{_NUMBER}))?")
_AFTER_QUOTE = re.compile(rf"(?:(?P<star>\*)|~(?P<slop>[0-9]*))?{_WEIGHT.pattern}")
_AFTER_WORD = re.compile(rf"(?:(?P<star>\*)|~(?P<edits>[0-9]?))?{_WEIGHT.pattern}\Z")
_STRAY_SYNTAX = re.compile(rf"[*~^{_QUOTES}]|(?<!:):(?!:)")
_JOINT = re.compile(r"[^\W_][\W_]+[^\W_]")


class Piece(NamedTuple):
    """A stretch of the query. `kind` is a bracket, AND, OR, NOT, "text", or "clause" if it has a `clause`."""

    kind: str
    start: int
    end: int
    clause: Part = ""
    sign: str | None = None  # This and the field stand before an opening bracket.
    field: str | None = None
    weight: str | None = None  # This follows a closing bracket.


def modified(clause: Part, sign: str | None, field: str | None, weight: str | None) -> Part:
    """Applies a sign, a field and a weight. Filters and exclusions only narrow, so they take no weight and no plus."""
    if field is not None and not isinstance(clause, Filter):
        clause = Not(Field(field, *clause._arguments)) if isinstance(clause, Not) else Field(field, clause)
    if not isinstance(clause, Not | Filter):
        if weight is not None:
            clause = Boost(clause, clamp_weight(float(weight)))
        if sign == "+":
            return Required(clause)
    return Not(clause) if sign == "-" else clause


def is_unspaced(text: str) -> bool:
    """Whether any of the text is in a script that is written without spaces."""
    return not text.isascii() and any(first_class(ord(character)) == "u" for character in text)


class Scanner:
    """Cuts one query into pieces. It reads each character a bounded number of times."""

    def __init__(self, text: str, schema: Schema, has_filter: HasFilter) -> None:
        self._text, self._schema, self._has_filter = text, schema, has_filter

    def pieces(self) -> Iterator[Piece]:
        at = 0
        while start := _START.search(self._text, at):
            piece = self._piece(start.start())
            at = piece.end
            yield piece

    def _piece(self, start: int) -> Piece:
        text = self._text
        if text[start] == ")":
            after = _matched(_WEIGHT, text, start + 1)
            return Piece(")", start, after.end(), weight=after["weight"])
        head = _matched(_HEAD, text, start)
        sign, name, at = head["sign"], head["name"], head.end()
        field = name if name in self._schema.settings.fields and not head["operator"] else None
        if text.startswith("(", at):
            return Piece("(", start, at + 1, sign=sign, field=field) if name == field else Piece("text", start, at)
        value, after, is_quoted = self._value(at)
        end = after.end()
        clause: Part
        if name == field:
            clause = self._quoted(value, after) if is_quoted else self._word(value, after)
        else:
            clause = self._filter(head, value if is_quoted else value + after[0].partition("^")[0], is_quoted)
        if isinstance(clause, str) and not (sign or field or (clause and after["weight"])):
            return Piece(text[start:end] if text[start:end] in ("AND", "OR", "NOT") else "text", start, end)
        if not clause:
            plain = text[at if field else start + bool(sign) : end]
            return Piece("clause", start, end, modified(plain, sign, field, None))
        return Piece("clause", start, end, modified(clause, sign, field, after["weight"]))

    def _value(self, at: int) -> tuple[str, re.Match[str], bool]:
        """The word or quotation that starts here, the marks that follow it, and whether it is quoted."""
        text = self._text
        if _QUOTE.match(text, at) and (closing := _QUOTE.search(text, at + 1)):
            return text[at + 1 : closing.start()], _matched(_AFTER_QUOTE, text, closing.end()), True
        is_missing = text[at : at + 1].strip() in ("", ")")
        end = at if is_missing else _found(_WORD_END, text, at + 1, len(text)).start()
        after = _found(_AFTER_WORD, text, at, end)
        return text[at : after.start()], after, False

    # Each of these gives an empty string for what it cannot read, which is then plain text.

    def _filter(self, head: re.Match[str], value: str, is_quoted: bool) -> Part:
        if not (value or is_quoted):
            return ""
        where = condition(self._schema, self._has_filter, head["name"], head["operator"] or "", value, is_quoted)
        return "" if where is None else Filter(where)

    @staticmethod
    def _quoted(words: str, after: re.Match[str]) -> Part:
        if not words.strip():
            return ""
        return (
            Prefix(words) if after["star"] else Phrase(words, int(min(float(after["slop"] or 0), limits.PHRASE_SLOP)))
        )

    def _word(self, word: str, after: re.Match[str]) -> Part:
        if not word.isalnum() and ((_STRAY_SYNTAX.search(word) and "://" not in word) or not _has_letters(word, after)):
            return ""
        if after["star"]:
            return Prefix(word)
        if after["edits"] is not None:
            return Fuzzy(word, min(int(after["edits"]), limits.FUZZY_EDITS) if after["edits"] else None)
        return Phrase(word) if self._is_joined(word) else word

    def _is_joined(self, word: str) -> bool:
        """Whether punctuation joins several words here, as in `AB-12`, which is then a phrase.

        The analyzer decides, since `U.S.A.`, `Ph.D` and `don't` are each one word to it.
        """
        if not (self._schema.settings.positions and _JOINT.search(word)) or is_unspaced(word):
            return False
        tokens = list(islice(self._schema.analyzer.tokens(word), limits.PHRASE_WORDS + 1))
        words = list(filter(has_position, tokens))
        if len(words) < 2 or len(tokens) > limits.PHRASE_WORDS:
            return False
        return not (tokens[0].kind is Kind.WHOLE and tokens[0].end >= words[-1].end)


def _has_letters(word: str, after: re.Match[str]) -> bool:
    """Whether there is something for the marks after a word to apply to. An emoji can only take a weight."""
    return any(map(str.isalnum, word)) if after["star"] or after["edits"] is not None else bool(word)


def _matched(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str]:
    match = pattern.match(text, at)
    assert match is not None, "the pattern matches the empty string"
    return match


def _found(pattern: re.Pattern[str], text: str, start: int, end: int) -> re.Match[str]:
    match = pattern.search(text, start, end)
    assert match is not None, "the pattern matches at the end"
    return match
