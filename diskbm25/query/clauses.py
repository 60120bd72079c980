"""The clauses that a query is made of. Each is a frozen value, and text may stand wherever a clause can."""

from collections.abc import Mapping
from typing import Any

from .. import limits
from ..analysis import Tokens
from ..arguments import whole_number
from ..errors import InvalidArgument
from ..values import brief


class Clause:
    """The base of all clauses. A hit's score is the sum over the leaves that it has, other than those under `Not`.

    Make one of its subclasses, each of which names its own `arguments`. Text may stand wherever a clause can.
    """

    __slots__ = ("_arguments",)

    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Clause) and type(other) is type(self) and other._arguments == self._arguments

    def __hash__(self) -> int:
        return hash(repr(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._arguments))})"


Part = Clause | str | Tokens


class Phrase(Clause):
    """Matches words in order, by stem and with stop words, within one value of one field.

    It scores as one term, whose idf is the sum of its words'.

    Args:
        text: The words.
        slop: How many other words may come between them in all.

    Raises:
        InvalidArgument: `text` is not text, or `slop` is over `limits.PHRASE_SLOP`.
    """

    __slots__ = ()

    def __init__(self, text: str | Tokens, slop: int = 0) -> None:
        if whole_number("slop", slop) > limits.PHRASE_SLOP:
            raise InvalidArgument(f"a phrase's slop is at most {limits.PHRASE_SLOP:,}; use And for words further apart")
        super().__init__(_text("Phrase", text), int(slop))


class Prefix(Clause):
    """Matches the words that, as they are written, start with `text`.

    A completion weighs half as much as the word itself. Of several words, as in `AB-12`, the last is completed and the
    others must come just before it.
    """

    __slots__ = ()

    def __init__(self, text: str | Tokens) -> None:
        super().__init__(_text("Prefix", text))


class Fuzzy(Clause):
    """Matches a word, and the words that are spelt nearly like it. Each edit halves the weight.

    Args:
        word: The word.
        edits: The most edits, of which a swap of two neighbouring letters is one. The default is 1 from 4 letters and 2
            from 9, or 0 for a word with a digit.

    Raises:
        InvalidArgument: `word` is not text, or `edits` is over `limits.FUZZY_EDITS`.
    """

    __slots__ = ()

    def __init__(self, word: str | Tokens, edits: int | None = None) -> None:
        if edits is not None and whole_number("edits", edits) > limits.FUZZY_EDITS:
            raise InvalidArgument(f"edits must be at most {limits.FUZZY_EDITS}, not {edits}")
        super().__init__(_text("Fuzzy", word), edits if edits is None else int(edits))


class AnyOf(Clause):
    """Matches any of its `alternatives`, of which the best in a document scores. Text of several words is a phrase."""

    __slots__ = ()

    def __init__(self, *alternatives: str | Tokens | Phrase) -> None:
        super().__init__(*(each if isinstance(each, Phrase) else _text("AnyOf", each) for each in alternatives))


class Field(Clause):
    """Matches a `clause` in the one field that has this `name`.

    Frequencies come from that field, while idf and length are those of the whole document.
    """

    __slots__ = ()

    def __init__(self, name: str, clause: Part) -> None:
        if not isinstance(name, str):
            raise InvalidArgument(f"a field's name is a string, not {brief(name)}")
        super().__init__(name, _part("Field", clause))


class And(Clause):
    """Matches the documents that match all of its `clauses`."""

    __slots__ = ()

    def __init__(self, *clauses: Part) -> None:
        super().__init__(*(_part("And", clause) for clause in clauses))


class Or(Clause):
    """Matches the documents that match any of its `clauses`, or at the top of a query as many as `match=` asks."""

    __slots__ = ()

    def __init__(self, *clauses: Part) -> None:
        super().__init__(*(_part("Or", clause) for clause in clauses))


class Not(Clause):
    """Matches the documents that do not match its `clause`, and adds nothing to their scores."""

    __slots__ = ()

    def __init__(self, clause: Part) -> None:
        super().__init__(_part("Not", clause))


# Only the syntax makes the clauses below.


class Juxtaposed(Clause):
    """Clauses side by side. Each is optional unless it is `Required`, a `Not` or a `Filter`, and each word of a text
    among them is a clause of its own."""

    __slots__ = ()


class Required(Clause):
    """One clause that a match of the `Juxtaposed` around it must have."""

    __slots__ = ()


class Boost(Clause):
    """A clause, and a number that multiplies its leaves' scores."""

    __slots__ = ()


class Filter(Clause):
    """A `where=` filter as a clause, which scores nothing."""

    __slots__ = ()

    def __init__(self, where: Mapping[str, Any]) -> None:
        super().__init__(where)


def _text(owner: str, text: object) -> str | Tokens:
    if isinstance(text, str):
        return str.__str__(text)
    if isinstance(text, Tokens) and all(isinstance(term, str) for term in text):
        return Tokens(text)
    raise InvalidArgument(f"{owner} takes text, not {brief(text)}; give several as separate arguments")


def _part(owner: str, part: object) -> Part:
    return part if isinstance(part, Clause) else _text(owner, part)
