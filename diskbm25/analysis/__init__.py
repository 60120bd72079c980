"""From text to terms."""

from .analyzer import Analyzer, AnalyzerFunction, Match, Text, Tokens, TokenWeights
from .fields import field_texts

__all__ = ["Analyzer", "AnalyzerFunction", "Match", "Text", "TokenWeights", "Tokens", "field_texts"]
