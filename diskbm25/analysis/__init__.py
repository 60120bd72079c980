"""From text to terms."""

from .analyzer import Analyzer, AnalyzerFunction, Match, Text, Tokens, TokenWeights

__all__ = ["Analyzer", "AnalyzerFunction", "Match", "Text", "TokenWeights", "Tokens"]
