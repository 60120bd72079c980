"""BERT as a pair classifier, or cross-encoder: it reads a text and a paper together."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch.nn import functional
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ..embedding.pairs import Floats, Pairs
from ..folder import PathLike
from .batches import by_length
from .devices import attention, best_device, mixed_precision
from .folders import quietly_loading, saving
from .training import Example, Progress, citations, fit, prepare_for_tuning, seeded, shuffled_batches, usable

_MAX_TOKENS = 256  # a sentence, a title and most of an abstract
_EXAMPLES_A_STEP = 8


class PairClassifier:
    """`model` is a hub name or a folder. It has one output, or two of which the second means "relevant"."""

    def __init__(self, model: PathLike) -> None:
        self._network = _Network(model, _MAX_TOKENS, training=False)

    def score(self, texts: Sequence[str], candidates: Sequence[Sequence[str]]) -> list[Floats]:
        """The log-odds that each text cites each of its candidates."""
        with torch.inference_mode():
            return Pairs(texts, candidates).score_together(lambda pairs: self._network.log_odds(pairs).cpu().numpy())


def train_pair_classifier(
    examples: Iterable[Example],
    folder: PathLike,
    base: PathLike = "cross-encoder/ms-marco-MiniLM-L6-v2",
    seed: int = 0,
    progress: Progress | None = None,
    *,
    epochs: int = 1,
    max_steps: int = 120,
    max_tokens: int = 128,
    learning_rate: float = 5e-5,
) -> None:
    """Fine-tunes `base`, a pair classifier or a bare BERT, to tell cited papers from others.

    Each text is paired with its paper, with one of its own negatives, and with a random text's paper. Its negatives
    were recalled for being like it, so without the third the model would forget that likeness counts.
    """
    examples = usable(examples)
    cited = citations(examples)

    def loss(batch: list[Example]) -> torch.Tensor:
        pairs = [
            (example.text, paper)
            for example in batch
            for paper in (example.positive, rng.choice(example.negatives), rng.choice(examples).positive)
        ]
        log_odds = network.log_odds(pairs)
        labels = torch.tensor([pair in cited for pair in pairs]).to(log_odds)
        return functional.binary_cross_entropy_with_logits(log_odds, labels)

    with saving(folder, base=str(base), seed=seed, examples=len(examples)) as unfinished, seeded(seed) as rng:
        batches = shuffled_batches(examples, _EXAMPLES_A_STEP, epochs, max_steps, rng)
        network = _Network(base, max_tokens, training=True)
        prepare_for_tuning(network.transformer)
        fit(network.transformer, batches, loss, learning_rate, progress)
        network.transformer.save_pretrained(unfinished)
        network.tokenizer.save_pretrained(unfinished)


class _Network:
    def __init__(self, model: PathLike, max_tokens: int, *, training: bool) -> None:
        with quietly_loading(model) as name:
            transformer, report = AutoModelForSequenceClassification.from_pretrained(
                name, output_loading_info=True, **attention(training=training)
            )
            if report["missing_keys"] and not training:
                raise ValueError("it was not trained to classify pairs, so its scores would be random")
            if transformer.config.num_labels > 2:
                raise ValueError(f"it has {transformer.config.num_labels} classes, where relevance has two")
            self.tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.tokenizer.model_max_length = min(self.tokenizer.model_max_length, max_tokens)
        self.transformer: Any = transformer.to(best_device()).eval()

    def log_odds(self, pairs: Sequence[tuple[str, str]]) -> torch.Tensor:
        size = 8 if self.transformer.device.type == "cpu" else 64
        return by_length(self._run, pairs, size, lambda pair: len(pair[0]) + len(pair[1]))

    def _run(self, pairs: list[tuple[str, str]]) -> torch.Tensor:
        texts, papers = map(list, zip(*pairs, strict=True))
        tokens = self.tokenizer(texts, papers, padding=True, truncation=True, return_tensors="pt")
        with mixed_precision(self.transformer.device):
            logits: torch.Tensor = self.transformer(**tokens.to(self.transformer.device)).logits.float()
        return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
