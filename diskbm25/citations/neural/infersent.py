"""InferSent (Conneau et al. 2017), with only |u - v| and u * v as features, and a 2-way softmax.

Without u and v themselves the classifier is symmetric, and less able to learn which papers are cited often.
Its folder holds `infersent.json` (the encoder's name and the words) and `model.safetensors`.
"""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ... import InvalidArgument
from ..embedding.pairs import Floats, Pairs
from ..folder import PathLike
from .batches import by_length
from .devices import best_device
from .encoders import ENCODERS
from .folders import quietly_loading, saving
from .training import Example, Progress, citations, fit, seeded, shuffled_batches, usable
from .vocabulary import PADDING, Vocabulary, WordVectors, from_texts, from_vectors

_CONFIG, _WEIGHTS = "infersent.json", "model.safetensors"
_SENTENCE_DIMENSIONS = 256
_EXAMPLES_A_STEP = 32


class _Network(nn.Module):
    def __init__(self, word_vectors: torch.Tensor, encoder: str) -> None:
        super().__init__()
        self.word_vectors: torch.Tensor
        self.register_buffer("word_vectors", word_vectors)  # frozen, so words unseen in training stay comparable
        self.encoder = ENCODERS[encoder](word_vectors.shape[1], _SENTENCE_DIMENSIONS)
        self.classifier = nn.Linear(2 * _SENTENCE_DIMENSIONS, 2)

    def encode(self, texts: Sequence[list[int]]) -> torch.Tensor:
        return by_length(self._encode_batch, texts, 32, len)

    def classify(self, u: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        """Logits of "not cited" and "cited", along the last axis; `u` and `v` broadcast."""
        logits: torch.Tensor = self.classifier(torch.cat([(u - v).abs(), u * v], dim=-1))
        return logits

    def _encode_batch(self, texts: list[list[int]]) -> torch.Tensor:
        device = self.word_vectors.device
        numbers = pad_sequence([torch.tensor(text) for text in texts], batch_first=True, padding_value=PADDING)
        lengths = torch.tensor([len(text) for text in texts], device=device)
        vectors = self.encoder(self.word_vectors[numbers.to(device)], lengths)
        # A maximum grows with a text's length, so a sentence and an abstract are brought to one scale.
        return functional.layer_norm(vectors, [_SENTENCE_DIMENSIONS])


class InferSent:
    """A model that `train_infersent` made; get one from `InferSent.load`."""

    def __init__(self, vocabulary: Vocabulary, network: _Network) -> None:
        self._vocabulary, self._network = vocabulary, network

    @classmethod
    def load(cls, folder: PathLike) -> "InferSent":
        with quietly_loading(Path(folder), advice="Train InferSent first, and give the folder that training made"):
            config = json.loads(Path(folder, _CONFIG).read_bytes())
            weights = load_file(Path(folder, _WEIGHTS))
            network = _Network(weights["word_vectors"], config["encoder"])
            network.load_state_dict(weights)
            return cls(Vocabulary(config["words"]), network.to(best_device()).eval())

    def score(self, texts: Sequence[str], candidates: Sequence[Sequence[str]]) -> list[Floats]:
        """The log-odds that each text cites each of its candidates."""
        with torch.inference_mode():
            return Pairs(texts, candidates).score_apart(self._encode, self._encode, self._log_odds)

    def _encode(self, texts: Sequence[str]) -> Floats:
        return self._network.encode([self._vocabulary.numbers(text) for text in texts]).cpu().numpy()

    def _log_odds(self, u: Floats, v: Floats) -> Floats:
        device = self._network.word_vectors.device
        logits = self._network.classify(torch.from_numpy(u).to(device), torch.from_numpy(v).to(device))
        return (logits[:, 1] - logits[:, 0]).cpu().numpy()


def train_infersent(
    examples: Iterable[Example],
    folder: PathLike,
    word_vectors: WordVectors | None = None,
    encoder: str = "bilstm",
    seed: int = 0,
    progress: Progress | None = None,
    *,
    epochs: int = 2,
    max_steps: int = 5000,
    learning_rate: float = 2e-3,
) -> None:
    """`encoder` is "bilstm" or the lighter "cnn". Without `word_vectors`, the examples' words get random ones.

    Each text meets all the papers of its batch. Recalled negatives alone often share more words with it than the
    cited paper does, so from them a new encoder never learns that likeness counts.
    """
    if encoder not in ENCODERS:
        raise InvalidArgument(f"there is no encoder {encoder!r}; choose from {', '.join(ENCODERS)}")
    examples = usable(examples)
    cited = citations(examples)

    def loss(batch: list[Example]) -> torch.Tensor:
        papers = list(dict.fromkeys(paper for e in batch for paper in (e.positive, rng.choice(e.negatives))))
        u = network.encode([numbers(example.text) for example in batch])
        v = network.encode([numbers(paper) for paper in papers])
        labels = torch.tensor([int((e.text, paper) in cited) for e in batch for paper in papers], device=u.device)
        logits = network.classify(u[:, None], v).flatten(end_dim=1)
        return functional.cross_entropy(logits, labels, weight=1 / labels.bincount())  # the classes weigh alike

    with saving(folder, seed=seed, examples=len(examples)) as unfinished, seeded(seed) as rng:
        batches = shuffled_batches(examples, _EXAMPLES_A_STEP, epochs, max_steps, rng)
        texts = dict.fromkeys(text for e in examples for text in (e.text, e.positive, *e.negatives))
        vocabulary, table = from_texts(texts) if word_vectors is None else from_vectors(word_vectors)
        numbers = cache(vocabulary.numbers)
        network = _Network(table, encoder).to(best_device())
        fit(network, batches, loss, learning_rate, progress)
        (unfinished / _WEIGHTS).write_bytes(save(network.cpu().state_dict()))
        (unfinished / _CONFIG).write_text(json.dumps({"encoder": encoder, "words": vocabulary.words}), encoding="utf-8")
