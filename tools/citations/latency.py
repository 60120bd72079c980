"""Times `diskbm25 cite draft` from the command to its answer, with the papers' vectors cached and without.

The model is downloaded, and its file read, before anything is timed.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from diskbm25.citations.markers import parse

from ..table import figure, markdown
from ..workspace import make_parser
from .collection import library, paragraphs

_WARM_RUNS = 5


def draft(path: Path, markers: int) -> Path:
    """Test sentences with one marker each, from all over the split, so that they share few candidates."""
    single = [each.text for each in paragraphs("test") if len(parse(each.text).contexts) == 1]
    plain = [text for text in single if text.count("[") == 1 and "[1]" in text and not re.search(r"[`$\\]", text)]
    path.write_text("\n\n".join(text.replace("[1]", "[?]") for text in plain[:: len(plain) // markers][:markers]))
    return path


def seconds(index: str, file: Path, folder: Path, markers: int) -> float:
    command = [sys.executable, "-m", "diskbm25", "cite", "draft", index, str(file), "--folder", str(folder), "--json"]
    started = time.perf_counter()
    answer = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    elapsed = time.perf_counter() - started
    assert len(json.loads(answer)["markers"]) == markers
    return elapsed


def main() -> None:
    work = make_parser(__doc__).parse_args().work / "citations"
    rows = []
    with library(work) as index, tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        seconds(index.path, draft(scratch / "first.txt", 1), scratch / "first", 1)
        for markers in 1, 20:
            run = index.path, draft(scratch / f"{markers}.txt", markers), scratch / str(markers), markers
            cold = seconds(*run)
            rows.append(
                [str(markers), figure(cold), figure(statistics.median(seconds(*run) for _ in range(_WARM_RUNS)))]
            )
    print(markdown(("Markers", "No vectors cached, s", "Vectors cached, s"), rows))


if __name__ == "__main__":
    main()
