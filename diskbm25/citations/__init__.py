"""From a paragraph to the papers that it cites. docs/citations.md describes it."""

from .drafts import Candidate, Draft, Marker, read_draft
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
    "Candidate",
    "Draft",
    "Evaluation",
    "Labelled",
    "Marker",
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
    "read_draft",
    "read_labelled",
    "read_paragraphs",
    "train",
]
