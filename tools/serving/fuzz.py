"""Have schemathesis make requests from a server's own description, and check the replies against it.

It does so for a writable index, and for shards in which any name is a filter, so that generated keys are not refused.
Needs schemathesis. Exits with 1 at any 5xx, any reply that the description does not allow, or any logged error.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from diskbm25 import Index
from tools.serving.server import serving

SAMPLE = Path(__file__).parents[2] / "docs" / "sample.jsonl"
CHECKS = "not_a_server_error", "status_code_conformance", "content_type_conformance", "response_schema_conformance"
# Generated ids and keys name nothing in the index, so each route is first tried with some that do.
KNOWN = """
[parameters]
id = "bm25"
keys = "tags,year"
"""


def commands(scratch: Path) -> list[list[str]]:
    """Makes the index and the shards, and gives the arguments that serve each."""
    documents = list(map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines()))
    typed: dict[str, Any] = {"year": int, "tags": str}
    for name, part in {"index": documents, "even": documents[::2], "odd": documents[1::2]}.items():
        filters = typed if name == "index" else {**typed, "*": "any"}
        with Index.create(scratch / name, fields={"title": 2, "text": 1}, filters=filters) as index:
            index.add(part)
    return [[f"{scratch / 'index'}", "--writable"], [f"{scratch / 'even'},{scratch / 'odd'}"]]


def passes(url: str, scratch: Path, configuration: str, *flags: str) -> bool:
    (scratch / "schemathesis.toml").write_text(configuration)
    command = ["schemathesis", "run", f"{url}openapi.json", f"--checks={','.join(CHECKS)}", *flags]
    return not subprocess.call(command, cwd=scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=100, help="of each operation (default 100)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--routes", default=".", help="a regular expression for their paths (default: all)")
    options = parser.parse_args()
    flags = f"--max-examples={options.examples}", f"--seed={options.seed}", f"--include-path-regex={options.routes}"
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for command in commands(Path(scratch)):
            with serving(*command) as server:
                results += [passes(server.url, Path(scratch), configuration, *flags) for configuration in (KNOWN, "")]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
