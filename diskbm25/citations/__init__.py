"""From a paragraph to the papers that it cites. docs/citations.md describes it."""

from .files import read_labelled, read_paragraphs
from .labels import Labelled
from .markers import Paragraph
from .matcher import Match, Matcher, Paper, Suggestion, available_methods
from .measuring import Evaluation, Outcome, evaluate
from .preparing import prepare
from .recipes import Recipe
from .training import train
from .tuning import Tuned
from .vectors import Prepared

__all__ = [
    "Evaluation",
    "Labelled",
    "Match",
    "Matcher",
    "Outcome",
    "Paper",
    "Paragraph",
    "Prepared",
    "Recipe",
    "Suggestion",
    "Tuned",
    "available_methods",
    "evaluate",
    "prepare",
    "read_labelled",
    "read_paragraphs",
    "train",
]
