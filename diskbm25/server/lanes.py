"""The threads that do the work, so that the event loop never waits for the index."""

from concurrent.futures import Executor, ThreadPoolExecutor

# A search within both of these is quick. The others wait for one another, and so cannot take every thread.
_QUICK_BYTES = 1024
_QUICK_DEPTH = 100


class Lanes:
    def __init__(self) -> None:
        # With two threads, one that waits for a cold disk does not stop the rest. More only contend for the GIL.
        self._quick = ThreadPoolExecutor(2, "diskbm25-quick")
        self.slow = ThreadPoolExecutor(2, "diskbm25-slow")
        self.writing = ThreadPoolExecutor(1, "diskbm25-write")  # an index has one writer at a time
        self.citing = ThreadPoolExecutor(1, "diskbm25-cite")  # A model may take minutes to download.

    def reading(self, request_bytes: int, depth: float) -> Executor:
        return self._quick if request_bytes <= _QUICK_BYTES and depth <= _QUICK_DEPTH else self.slow

    def close(self) -> None:
        """Waits for the work that has begun."""
        for lane in self._quick, self.slow, self.writing, self.citing:
            lane.shutdown(cancel_futures=True)
