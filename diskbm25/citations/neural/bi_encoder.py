"""BERT as a bi-encoder: a text and a paper are encoded apart, and compared by cosine."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch.nn import functional

from ..folder import PathLike
from .cache import VectorCache
from .devices import attention, best_device, mixed_precision
from .folders import loading, saving
from .pairs import Floats, Pairs, by_length
from .training import Example, Progress, citations, fit, prepare_for_tuning, seeded, shuffled_batches, usable

_TEXTS_A_GROUP = 4
_GROUPS_A_STEP = 16
_COSINE_SCALE = 20  # the inverse of the softmax's temperature, as in the usual base models' own training


class BiEncoder:
    """`model` is a hub name or a folder. Papers' vectors are kept in the folder `cache`, which models may share."""

    def __init__(self, model: PathLike, cache: PathLike | None = None) -> None:
        self._network = _load(model, training=False)
        self._cache = None if cache is None else VectorCache(cache, _identity(self._network))

    def score(self, texts: Sequence[str], candidates: Sequence[Sequence[str]]) -> list[Floats]:
        """The cosine of each text with each of its candidates."""
        return Pairs(texts, candidates).score_apart(self._encode, self._recall_or_encode, _dot_rows)

    def _encode(self, texts: Sequence[str]) -> Floats:
        with torch.inference_mode():
            return _unit_vectors(self._network, texts).cpu().numpy()

    def _recall_or_encode(self, papers: Sequence[str]) -> Floats:
        if self._cache is None:
            return self._encode(papers)
        vectors = self._cache.get(papers)
        if missing := [paper for paper in papers if paper not in vectors]:
            made = dict(zip(missing, self._encode(missing), strict=True))
            self._cache.put(made)
            vectors |= made
        return np.stack([vectors[paper] for paper in papers])


def train_bi_encoder(
    examples: Iterable[Example],
    folder: PathLike,
    base: PathLike = "sentence-transformers/all-MiniLM-L6-v2",
    seed: int = 0,
    progress: Progress | None = None,
    *,
    epochs: int = 1,
    max_steps: int = 1000,
    max_tokens: int = 128,
    learning_rate: float = 1e-4,
) -> None:
    """Fine-tunes `base` to pick each text's paper from all the papers of its batch (Henderson et al. 2017)."""
    examples = usable(examples)
    cited = citations(examples)

    def loss(groups: list[list[Example]]) -> torch.Tensor:
        batch = [example for group in groups for example in group]
        negatives = [rng.choice(group[0].negatives) for group in groups]
        papers = list(dict.fromkeys([example.positive for example in batch] + negatives))
        cosines = _unit_vectors(network, [example.text for example in batch]) @ _unit_vectors(network, papers).T
        # A text may cite several of the batch's papers, and none of them counts against another.
        also_cited = [[paper != e.positive and (e.text, paper) in cited for paper in papers] for e in batch]
        logits = (_COSINE_SCALE * cosines).masked_fill(torch.tensor(also_cited, device=cosines.device), -torch.inf)
        answers = torch.tensor([papers.index(example.positive) for example in batch], device=cosines.device)
        return functional.cross_entropy(logits, answers)

    with saving(folder, base=str(base), seed=seed, examples=len(examples)) as unfinished, seeded(seed) as rng:
        batches = shuffled_batches(_grouped_by_paper(examples, rng), _GROUPS_A_STEP, epochs, max_steps, rng)
        network = _load(base, training=True)
        network.max_seq_length = min(network.max_seq_length, max_tokens)
        prepare_for_tuning(network)
        fit(network, batches, loss, learning_rate, progress)
        network.save(str(unfinished), create_model_card=False)


def _grouped_by_paper(examples: Sequence[Example], rng: random.Random) -> list[list[Example]]:
    """A paper is several times as long as a citing text, so texts that cite the same one share its encoding."""
    citing = defaultdict(list)
    for example in rng.sample(examples, len(examples)):
        citing[example.positive].append(example)
    return [same[at : at + _TEXTS_A_GROUP] for same in citing.values() for at in range(0, len(same), _TEXTS_A_GROUP)]


def _load(model: PathLike, *, training: bool) -> Any:
    with loading(model) as name:
        return SentenceTransformer(name, device=str(best_device()), model_kwargs=attention(training=training)).eval()


def _unit_vectors(network: Any, texts: Sequence[str]) -> torch.Tensor:
    def run(batch: list[str]) -> torch.Tensor:
        tokens = network.tokenizer(
            batch, padding=True, truncation=True, max_length=network.max_seq_length, return_tensors="pt"
        )
        with mixed_precision(network.device):
            vectors = network(dict(tokens.to(network.device)))["sentence_embedding"]
        return functional.normalize(vectors.float())

    return by_length(run, texts, 8 if network.device.type == "cpu" else 64, len)


def _identity(network: Any) -> str:
    """A digest of what decides a vector. A name would not do: folders are retrained, and hub models revised."""
    vocabulary = sorted(network.tokenizer.get_vocab().items())
    pooling = [module.get_config_dict() for module in list(network)[1:] if hasattr(module, "get_config_dict")]
    digest = hashlib.sha256(repr((network.max_seq_length, vocabulary, pooling)).encode())
    for weights in network.state_dict().values():
        digest.update(weights.cpu().float().contiguous().numpy().data)
    return digest.hexdigest()[:32]


def _dot_rows(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", left, right)
    return products
