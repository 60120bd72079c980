"""From text to terms."""

from .analyzer import Analyzer, AnalyzerFunction, Text, Tokens, TokenWeights

__all__ = ["Analyzer", "AnalyzerFunction", "Text", "TokenWeights", "Tokens"]
