"""Reaching a cluster, and calling its workers.

These calls are not Dask tasks. A task may be moved to another worker, or wait for ever for one that has gone;
a call is about one worker's disk, so it runs there or fails.
"""

# mypy: allow-untyped-calls, no-warn-return-any

import asyncio
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import distributed
from distributed.protocol.pickle import dumps

from .. import Error
from ..frontend.helpers import whole_number
from ..shards import ShardLost

Client = Any  # a `distributed.Client`, whose methods have no annotations
Answer = TypeVar("Answer")
Call = Callable[[str], Answer]  # given the address of the worker that runs it


class ClusterError(Error):
    """The cluster cannot be reached, or cannot finish a build."""


@contextmanager
def connect(scheduler: str | None = None, *, workers: int | None = None) -> Iterator[Client]:
    """Connect to a Dask cluster for the length of a `with` block.

    Args:
        scheduler: Its address. Without one, worker processes are started on this machine, and stopped with the block.
        workers: How many to start. By default Dask chooses, from the number of cores.

    Yields:
        A `distributed.Client`.

    Raises:
        ClusterError: The scheduler cannot be reached.
    """
    with ExitStack() as stack:
        cluster = scheduler if scheduler is not None else stack.enter_context(_local_cluster(workers))
        try:
            client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot reach a Dask scheduler at {cluster}: {error}; check its address") from None
        yield client


def _local_cluster(workers: int | None) -> Any:
    return distributed.LocalCluster(
        n_workers=None if workers is None else whole_number("workers", workers, 1),
        threads_per_worker=1,
        memory_limit=0,  # Dask would count the pages of a mapped index as the worker's own, and kill it
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # Its health routes would insist on port 8787.
        silence_logs=logging.CRITICAL,  # Whatever goes wrong is raised, so the logs would only repeat it.
    )


def call_all(client: Client, call: Call[Answer]) -> dict[str, Answer]:
    """The answers of the workers that gave one, by address. What the call raises on any is raised here."""
    replies = client.run(_serve, dumps(call), on_error="return")
    return {address: _opened(reply) for address, reply in sorted(replies.items()) if not isinstance(reply, Exception)}


def call_one(client: Client, address: str, call: Call[Answer]) -> Answer:
    reply = None
    if client.nthreads([address]):  # The scheduler would keep trying to connect to a worker that has gone.
        reply = client.run(_serve, dumps(call), workers=[address], on_error="return")[address]
    if reply is None or isinstance(reply, Exception):
        raise _gone(address)
    return _opened(reply)


def call_peer(address: str, call: Call[Answer]) -> Answer:
    """Calls another worker straight from a task, so that a build's documents do not pass through the scheduler."""
    worker = distributed.get_worker()

    async def send() -> Any:
        if not await worker.scheduler.ncores(workers=[address]):
            raise _gone(address)
        return await worker.rpc(address).run(function=dumps(_serve), args=dumps((dumps(call),)), kwargs=dumps({}))

    try:
        reply = asyncio.run_coroutine_threadsafe(send(), worker.loop.asyncio_loop).result()  # type: ignore[attr-defined]
    except OSError:
        raise _gone(address) from None
    return _opened(reply["result"])


async def _serve(call: bytes, dask_worker: Any) -> bytes:
    """Runs a call on a worker, on a thread so that its event loop goes on.

    An error is sent as a reply, so that the client can tell it from a lost worker.
    """

    def reply() -> bytes:
        try:
            return dumps(pickle.loads(call)(dask_worker.address))
        except Exception as error:
            return dumps(error)

    return await asyncio.to_thread(reply)


def _opened(reply: bytes) -> Any:
    answer = pickle.loads(reply)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _gone(address: str) -> ShardLost:
    return ShardLost(f"the worker at {address} has gone, and its files with it; bring it back, or build again")
