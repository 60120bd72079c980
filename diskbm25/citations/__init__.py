"""From a paragraph to the papers that it cites. docs/citations.md describes it."""

from .files import read_labelled, read_paragraphs
from .labels import Labelled
from .matcher import Match, Matcher, Paper, available_methods
from .measuring import Evaluation, evaluate
from .preparing import prepare
from .training import train

__all__ = [
    "Evaluation",
    "Labelled",
    "Match",
    "Matcher",
    "Paper",
    "available_methods",
    "evaluate",
    "prepare",
    "read_labelled",
    "read_paragraphs",
    "train",
]
