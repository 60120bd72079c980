"""The process in which diskbm25 or tantivy searches. It answers `open` and `fetch` as LucenePeer.java does."""

import gc
import json
import sys
import time
from pathlib import Path

from tools.engines.texts import our_fetch, tantivy_fetch


def main() -> None:
    opener = {"diskbm25": our_fetch, "tantivy": tantivy_fetch}[sys.argv[1]]
    for method, argument in map(json.loads, sys.stdin):
        if method == "open":
            fetch, answer = opener(Path(argument)), None
            gc.collect()  # This unmaps the index that was open, so that its pages can be evicted.
        else:
            start = time.perf_counter()
            hits = fetch(argument)
            answer = time.perf_counter() - start, [hit_id for hit_id, _, _ in hits]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
