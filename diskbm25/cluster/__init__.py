"""Shards built and searched on the disks of a Dask cluster's workers. docs/shards.md is the guide."""

from ..frontend.helpers import needs
from ..shards import ShardLost

with needs("dask"):
    from .building import build
    from .calls import ClusterError, connect
    from .disks import remove
    from .partitioning import shard_of
    from .searching import BuildReport, ClusterShards

__all__ = ["BuildReport", "ClusterError", "ClusterShards", "ShardLost", "build", "connect", "remove", "shard_of"]
