"""From text to terms."""

from .analyzer import Analyzer, AnalyzerFunction, Match, Text, Tokens, TokenWeights
from .fields import field_texts
from .tokens import Kind, Token

__all__ = ["Analyzer", "AnalyzerFunction", "Kind", "Match", "Text", "Token", "TokenWeights", "Tokens", "field_texts"]
