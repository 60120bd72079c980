"""Batches for a network."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

T = TypeVar("T")


def by_length(
    run: Callable[[list[T]], torch.Tensor], items: Sequence[T], size: int, length: Callable[[T], int]
) -> torch.Tensor:
    """Calls `run` on batches of `size` items, and gives its rows in the items' order. There must be at least one item.

    Items of like length share a batch, so that little of it is padding.
    """
    order = sorted(range(len(items)), key=lambda at: -length(items[at]))
    rows = torch.cat([run([items[at] for at in order[start : start + size]]) for start in range(0, len(order), size)])
    return rows[torch.tensor(order).argsort()]
