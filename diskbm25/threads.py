"""Work on other threads. `concurrent.futures` takes its locks in Python code, where Ctrl-C can leave one held."""

from _thread import allocate_lock, start_new_thread
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Task:
    """One call, on a thread of its own if one can be had. A task that nobody waits for holds nothing up."""

    def __init__(self, work: Callable[..., object], *arguments: Any) -> None:
        self._failure: BaseException | None = None
        self._running = allocate_lock()
        self._running.acquire()
        try:
            start_new_thread(self._run, (work, arguments))
        except RuntimeError:  # The system has no thread to spare, or Python is shutting down, as in an `atexit` hook.
            self._run(work, arguments)

    def wait(self) -> None:
        """Raises what the call raised. It is for one use."""
        self._running.acquire()
        if self._failure is not None:
            raise self._failure

    def _run(self, work: Callable[..., object], arguments: tuple[Any, ...]) -> None:
        try:
            work(*arguments)
        except BaseException as failure:
            self._failure = failure
        finally:
            self._running.release()


def map_in_threads(work: Callable[[_Item], _Result], items: Sequence[_Item], threads: int) -> list[_Result]:
    """The results in order. This thread is one of the `threads`, and a failure on any leaves the rest undone."""
    results: list[Any] = [None] * len(items)
    waiting = list(enumerate(items))[::-1]

    def drain() -> None:
        try:
            while True:
                try:
                    place, item = waiting.pop()
                except IndexError:
                    return
                results[place] = work(item)
        finally:
            waiting.clear()

    helpers = [Task(drain) for _ in range(min(threads, len(items)) - 1)]
    drain()
    for helper in helpers:
        helper.wait()
    return results
