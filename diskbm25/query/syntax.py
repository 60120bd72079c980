"""Reads the query syntax into clauses. Whatever does not parse is text, so only the limits can refuse a query."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from .. import limits
from ..errors import InvalidArgument
from ..schema.filters import HasFilter
from ..schema.schema import Schema
from .clauses import And, Boost, Clause, Field, Filter, Juxtaposed, Not, Or, Part, Phrase, Required
from .scanning import Piece, Scanner, is_unspaced, modified

_OPERANDS = "text", "clause"


def parse(text: str, schema: Schema, has_filter: HasFilter) -> Clause:
    """Reads a query's text into clauses.

    `has_filter` tells whether a live document has a key that only a pattern such as `meta.*` covers.
    """
    parser = _Parser(text, schema)
    levels: list[list[Piece]] = [[]]  # Each but the first starts with its opening bracket.
    for piece in _balanced(Scanner(text, schema, has_filter).pieces()):
        if piece.kind == "(":
            levels.append([])
            if len(levels) > limits.QUERY_DEPTH:
                raise InvalidArgument(f"the query is nested over {limits.QUERY_DEPTH} deep; flatten it")
        elif piece.kind == ")":
            opening, *inside = levels.pop()
            group = modified(_group(parser.parts(inside)), opening.sign, opening.field, piece.weight)
            piece = Piece("clause", opening.start, piece.end, group)
        levels[-1].append(piece)
    parts = parser.parts(levels[0])
    if text[-1:].isspace():  # This tells `prefix=True` that the last word is finished.
        parts.append(f"{parts.pop()} " if parts and isinstance(parts[-1], str) else " ")
    return Juxtaposed(*parts)


def _balanced(scanned: Iterable[Piece]) -> list[Piece]:
    """Lists the pieces, within the limits on their number. A bracket that has no partner becomes text."""
    pieces: list[Piece] = []
    unclosed: list[int] = []
    clauses = 0
    for piece in scanned:
        if piece.kind == "(":
            unclosed.append(len(pieces))
        elif piece.kind == ")" and unclosed:
            unclosed.pop()
        elif piece.kind == ")":
            piece = piece._replace(kind="text")
        pieces.append(piece)
        clauses += piece.kind in ("clause", ")")
        if len(pieces) > limits.QUERY_WORDS:
            raise InvalidArgument(f"the query has over {limits.QUERY_WORDS:,} words and brackets; shorten it")
        if clauses > limits.QUERY_CLAUSES:
            raise InvalidArgument(f"the query has over {limits.QUERY_CLAUSES:,} clauses and terms; shorten it")
    for number in unclosed:
        pieces[number] = pieces[number]._replace(kind="text")
    return pieces


class _Parser:
    """Applies the operators to pieces that have no brackets left among them."""

    def __init__(self, text: str, schema: Schema) -> None:
        self._text = text
        self._has_characters = schema.settings.positions and schema.settings.analyzer is None

    def parts(self, pieces: list[Piece]) -> list[Part]:
        """Plain words side by side stay one text, in which a synonym of several words can be found."""
        if any(piece.kind not in _OPERANDS for piece in pieces):
            pieces = list(self._joined(list(self._joined(self._negated(pieces), "AND")), "OR"))
        parts: list[Part] = []
        for kind, group in groupby(pieces, lambda piece: piece.kind):
            run = list(group)
            if kind == "text":
                parts.append(self._text[run[0].start : run[-1].end])
            else:
                parts += [
                    self._whole(each.clause) if isinstance(each.clause, Required) else each.clause for each in run
                ]
        return parts

    def _negated(self, pieces: list[Piece]) -> list[Piece]:
        """Applies each NOT, and makes text of every operator that lacks an operand."""
        found: list[Piece] = []
        for piece in reversed(pieces):
            if piece.kind not in _OPERANDS and not (found and found[-1].kind in _OPERANDS):
                piece = piece._replace(kind="text")
            elif piece.kind == "NOT":
                operand = found.pop()
                piece = Piece("clause", piece.start, operand.end, _negation(self._operand(operand)))
            found.append(piece)
        if found and found[-1].kind not in _OPERANDS:
            found[-1] = found[-1]._replace(kind="text")
        return found[::-1]

    def _joined(self, pieces: list[Piece], operator: str) -> Iterator[Piece]:
        first = 0
        while first < len(pieces):
            last = first
            while last + 1 < len(pieces) and pieces[last + 1].kind == operator:
                last += 2
            if last == first:
                yield pieces[first]
            else:
                operands = list(map(self._operand, pieces[first : last + 1 : 2]))
                joined = Or(*operands) if operator == "OR" else And(*map(self._whole, operands))
                yield Piece("clause", pieces[first].start, pieces[last].end, _narrowing(joined))
            first = last + 1

    def _operand(self, piece: Piece) -> Part:
        return self._text[piece.start : piece.end] if piece.kind == "text" else piece.clause

    def _whole(self, part: Part) -> Part:
        """Makes a phrase of a required word in Chinese or Japanese, which as text would match any of its characters."""
        match part:
            case str() if self._has_characters and part.isalnum() and is_unspaced(part):
                return Phrase(part) if len(part) <= limits.PHRASE_WORDS else part
            case Required():
                return Required(self._whole(*part._arguments))
            case Field():
                return Field(part._arguments[0], self._whole(part._arguments[1]))
            case Boost():
                return Boost(self._whole(part._arguments[0]), part._arguments[1])
        return part


def _group(parts: list[Part]) -> Part:
    if len(parts) == 1 and not isinstance(parts[0], Required):
        return Juxtaposed(*parts) if isinstance(parts[0], str) and not parts[0].isalnum() else parts[0]
    return _narrowing(Juxtaposed(*parts))


def _negation(part: Part) -> Part:
    """Negates a part. Three negations equal one, so a long run of them does not nest deeply."""
    if isinstance(part, Not) and isinstance(part._arguments[0], Not):
        return part._arguments[0]
    return Not(part)


def _narrowing(branch: Clause) -> Clause:
    """A branch of nothing but filters and exclusions must narrow as they do, so it takes the form of one."""
    parts = branch._arguments
    if not parts or not all(isinstance(part, Not | Filter) for part in parts):
        return branch
    wheres = [part._arguments[0] for part in parts if isinstance(part, Filter)]
    if len(wheres) == len(parts) and not any("$or" in where or "$and" in where for where in wheres):
        return Filter({"$or" if isinstance(branch, Or) else "$and": wheres})
    return Not(Not(branch))
