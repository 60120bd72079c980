"""Labelled examples, and the one loop that trains every model on them."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import torch

from ... import InvalidArgument
from ..embedding.pairs import encodable

T = TypeVar("T")
Progress = Callable[[int, int], object]  # told of the steps done, and of how many there are in all

_WARM_UP = 0.1  # the share of steps over which the learning rate rises; it then falls to zero


class Example(NamedTuple):
    """A citing text, the text of a paper that it cites, and those of recalled papers that it does not."""

    text: str
    positive: str
    negatives: Sequence[str]


def citations(examples: Iterable[Example]) -> set[tuple[str, str]]:
    return {(example.text, example.positive) for example in examples}


def usable(examples: Iterable[Example]) -> list[Example]:
    """The examples that have something to contrast. A paper that a text cites is never a negative for it."""
    given = [Example(encodable(e.text), encodable(e.positive), [*map(encodable, e.negatives)]) for e in examples]
    cited = citations(given)
    kept = [
        Example(text, positive, uncited)
        for text, positive, negatives in given
        if (uncited := [paper for paper in negatives if (text, paper) not in cited])
    ]
    if not kept:
        raise InvalidArgument("there is nothing to train on: an example needs a cited paper and an uncited one")
    return kept


@contextmanager
def seeded(seed: int) -> Iterator[random.Random]:
    """Seeds PyTorch, and gives back the caller's random state afterwards."""
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield random.Random(seed)


def shuffled_batches(items: Sequence[T], size: int, epochs: int, max_steps: int, rng: random.Random) -> list[list[T]]:
    if epochs < 1 or max_steps < 1:
        raise InvalidArgument(f"epochs and max_steps must be at least 1, not {epochs} and {max_steps}")
    batches: list[list[T]] = []
    for _ in range(min(epochs, max_steps)):
        order = rng.sample(items, len(items))
        batches += (order[start : start + size] for start in range(0, len(order), size))
    return batches[:max_steps]


def fit(
    network: torch.nn.Module,
    batches: Sequence[T],
    loss: Callable[[T], torch.Tensor],
    learning_rate: float,
    progress: Progress | None,
) -> None:
    """One step of AdamW a batch."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, learning_rate)
    steps = len(batches)
    for step, batch in enumerate(batches):
        rising, falling = (step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps)
        optimizer.param_groups[0]["lr"] = learning_rate * min(rising, falling, 1)
        torch.autograd.backward(loss(batch))
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if progress is not None:
            progress(step + 1, steps)


def prepare_for_tuning(transformer: torch.nn.Module) -> None:
    """Two savings that suit a short run: no dropout, whose masks are dear on a CPU, and frozen embeddings.

    The embeddings are half of a small BERT's weights, and a few thousand examples touch few of them.
    """
    transformer.eval()
    for module in transformer.modules():
        if isinstance(module, torch.nn.Embedding):
            module.requires_grad_(False)
