"""Have schemathesis make requests from a writable server's own description, and check the replies against it.

Needs schemathesis. Exits with 1 at any 5xx, any reply that the description does not allow, or any logged error.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from diskbm25 import Index
from tools.serving.server import serving

SAMPLE = Path(__file__).parents[2] / "docs" / "sample.jsonl"
CHECKS = "not_a_server_error", "status_code_conformance", "content_type_conformance", "response_schema_conformance"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=100, help="of each operation (default 100)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "index")
        with Index.create(path, fields={"title": 2, "text": 1}, filters={"year": int, "tags": str}) as index:
            index.add(map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines()))
        Path(scratch, "known.toml").write_text('[parameters]\nid = "bm25"\n')
        with serving(path, "--writable") as server:
            flags = f"--checks={','.join(CHECKS)}", f"--max-examples={options.examples}", f"--seed={options.seed}"
            run = "run", f"{server.url}openapi.json", *flags
            # Generated ids name no document, so the routes that take one are first tried with one that does.
            known = "--config-file=known.toml", *run, "--include-path-regex=/(similar|explain|document)$"
            statuses = [subprocess.call(["schemathesis", *arguments], cwd=scratch) for arguments in (known, run)]
    sys.exit(any(statuses))


if __name__ == "__main__":
    main()
