"""A query once its text is analysed: leaves of alternatives, under branches that say which a match needs."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ..schema.filters import Where
from ..schema.ids import decode

Term = str | bytes  # Bytes are a stop word's key in the lexicon, which no term of the text can be.


def encode_term(term: Term) -> bytes:
    return term if isinstance(term, bytes) else term.encode("utf-8", "surrogatepass")


class Words(NamedTuple):
    """One term, or a phrase of several."""

    terms: tuple[Term, ...]
    slop: int = 0

    @property
    def needs_positions(self) -> bool:
        return len(self.terms) > 1 or isinstance(self.terms[0], bytes)

    def __str__(self) -> str:
        text = " ".join(term if isinstance(term, str) else term[1:].decode(errors="replace") for term in self.terms)
        return f'"{text}"{f"~{self.slop}" if self.slop else ""}' if self.needs_positions else text


class Expansion(NamedTuple):
    """Alternatives that are to be found among the index's words."""

    word: str
    completions: int | None = 0  # So many of the commonest completions are kept, or all if it is None.
    edits: int = 0
    is_fallback: bool = False  # The edits apply only to a word that the index lacks, and that nothing completes.
    lead: tuple[Term, ...] = ()  # These come just before each word that is found.


class Leaf(NamedTuple):
    """The unit of scoring: a set of alternatives, of which the best in a document scores."""

    alternatives: Mapping[Words, float]  # Each maps to its weight.
    typed: Words | None  # No alternative gets a higher idf than this.
    expansion: Expansion | None = None
    field: int = -1  # This is the field's place in the settings, or -1 for all fields.
    boost: float = 1
    found: Mapping[bytes, float] = MappingProxyType({})  # The expansion's encoded terms map to their weights.

    @property
    def lead(self) -> tuple[Term, ...]:
        return () if self.expansion is None else self.expansion.lead

    def spelled_out(self) -> "Leaf":
        """Gives this leaf with the found terms as ordinary alternatives. A search avoids making so many objects."""
        found = {Words((*self.lead, decode(term))): weight for term, weight in self.found.items()}
        return Leaf({**self.alternatives, **found}, self.typed, None, self.field, self.boost)


class Test(NamedTuple):
    """A filter as a node. It narrows the matches, and scores nothing."""

    where: Where


class Branch(NamedTuple):
    """Matches the documents that have every required node, no excluded one, and `least` of the optional ones."""

    required: tuple["Node", ...] = ()
    excluded: tuple["Node", ...] = ()
    optional: tuple["Node", ...] = ()
    least: int = 0
    extras: tuple["Node", ...] = ()  # They add to the score, and do not count towards `least`.


Node = Leaf | Test | Branch
NOTHING = Branch(least=1)


def branch(
    optional: Sequence[Node] = (),
    extras: Sequence[Node] = (),
    *,
    required: Sequence[Node] = (),
    excluded: Sequence[Node] = (),
    tests: Sequence[Node] = (),
    match: str | int = "any",
) -> Branch | None:
    """The branch that needs so many of the optional nodes, or None if it would be empty.

    `extras` can make a match only where any one term does, or where there is nothing else to count.
    `tests` are needed as the required nodes are, but only narrow: beside them, "any" still needs an optional one.
    """
    if match in ("any", 1) or not (optional or required):
        optional, extras = (*optional, *extras), ()
    if not (optional or required or excluded or tests):
        return None
    least = match if isinstance(match, int) else len(optional) if match == "all" else bool(optional and not required)
    return Branch((*required, *tests), tuple(excluded), tuple(optional), int(least), tuple(extras))


def leaves(node: Node, scores: bool = True) -> Iterator[tuple[Leaf, bool]]:
    """Each leaf in order, and whether it scores."""
    if isinstance(node, Leaf):
        yield node, scores
    elif isinstance(node, Branch):
        for child in (*node.required, *node.optional, *node.extras):
            yield from leaves(child, scores)
        for child in node.excluded:
            yield from leaves(child, False)
