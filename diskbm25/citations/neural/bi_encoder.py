"""BERT as a bi-encoder: a text and a paper are encoded apart, and compared by cosine."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from torch.nn import functional

from ..embedding.cosines import Cosines
from ..embedding.pairs import Floats
from ..embedding.prompts import Prompts, choose_prompts
from ..folder import PathLike
from .batches import by_length
from .devices import attention, best_device, mixed_precision
from .folders import quietly_loading, saving
from .training import Example, Progress, citations, fit, prepare_for_tuning, seeded, shuffled_batches, usable

_TEXTS_A_GROUP = 4
_GROUPS_A_STEP = 16
_COSINE_SCALE = 20  # the inverse of the softmax's temperature, as in the usual base models' own training


class BiEncoder(Cosines):
    """`model` is a hub name or a folder."""

    def __init__(self, model: PathLike, cache: PathLike | None = None) -> None:
        self._network, prompts = _load(model, training=False)
        super().__init__(prompts, cache)

    def _encode(self, prompt: str, texts: Sequence[str]) -> Floats:
        with torch.inference_mode():
            return _unit_vectors(self._network, prompt, texts).cpu().numpy()

    def _identity(self) -> str:
        network = self._network
        vocabulary = sorted(network.tokenizer.get_vocab().items())
        pooling = [module.get_config_dict() for module in list(network)[1:] if hasattr(module, "get_config_dict")]
        digest = hashlib.sha256(repr((network.max_seq_length, vocabulary, pooling)).encode())
        for weights in network.state_dict().values():
            digest.update(weights.cpu().float().contiguous().numpy().data)
        return digest.hexdigest()[:32]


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
        texts = _unit_vectors(network, prompts.query, [example.text for example in batch])
        cosines = texts @ _unit_vectors(network, prompts.document, papers).T
        # A text may cite several of the batch's papers, and none of them counts against another.
        also_cited = [[paper != e.positive and (e.text, paper) in cited for paper in papers] for e in batch]
        logits = (_COSINE_SCALE * cosines).masked_fill(torch.tensor(also_cited, device=cosines.device), -torch.inf)
        answers = torch.tensor([papers.index(example.positive) for example in batch], device=cosines.device)
        return functional.cross_entropy(logits, answers)

    with saving(folder, base=str(base), seed=seed, examples=len(examples)) as unfinished, seeded(seed) as rng:
        batches = shuffled_batches(_grouped_by_paper(examples, rng), _GROUPS_A_STEP, epochs, max_steps, rng)
        network, prompts = _load(base, training=True)
        network.prompts.update(prompts._asdict())  # The saved model no longer has the name that may have implied them.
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


def _load(model: PathLike, *, training: bool) -> tuple[Any, Prompts]:
    with quietly_loading(model) as name:
        network = SentenceTransformer(name, device=str(best_device()), model_kwargs=attention(training=training))
    return network.eval(), choose_prompts(name, network.prompts, network.default_prompt_name)


def _unit_vectors(network: Any, prompt: str, texts: Sequence[str]) -> torch.Tensor:
    extra = {}
    if prompt:  # Some models' pooling leaves out the prompt's tokens.
        ids = network.tokenizer(prompt)["input_ids"]
        extra["prompt_length"] = len(ids) - (ids[-1] in network.tokenizer.all_special_ids)

    def run(batch: list[str]) -> torch.Tensor:
        tokens = network.tokenizer(
            batch, padding=True, truncation=True, max_length=network.max_seq_length, return_tensors="pt"
        )
        with mixed_precision(network.device):
            vectors = network({**tokens.to(network.device), **extra})["sentence_embedding"]
        return functional.normalize(vectors.float())

    return by_length(run, [prompt + text for text in texts], 8 if network.device.type == "cpu" else 64, len)
