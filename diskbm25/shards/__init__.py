"""Several indexes searched as one. A cluster builds on the protocol and the names that are listed here."""

from .disjoint import refuse_overlap
from .local import Shards
from .names import ShardLost, ShardName, shard_names, whole_build
from .protocol import Ask, Question, Sharded

__all__ = [
    "Ask",
    "Question",
    "ShardLost",
    "ShardName",
    "Sharded",
    "Shards",
    "refuse_overlap",
    "shard_names",
    "whole_build",
]
