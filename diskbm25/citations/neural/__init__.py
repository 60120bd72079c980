"""Neural re-rankers, and their training.

Each has `score(texts, candidates)`, which gives for each text an array with one score a candidate; higher is better.
"""

from ...frontend.helpers import needs

with needs("citations"):
    from .bi_encoder import BiEncoder, train_bi_encoder
    from .infersent import InferSent, train_infersent
    from .pair_classifier import PairClassifier, train_pair_classifier
    from .training import Example

__all__ = [
    "BiEncoder",
    "Example",
    "InferSent",
    "PairClassifier",
    "train_bi_encoder",
    "train_infersent",
    "train_pair_classifier",
]
