"""Index a few thousand real files of mixed kinds, from Debian's packages; needs dpkg-deb and apt-get (updated).

Prints the files of each kind, those skipped and why, the rate, and the time of a second run that finds no change.
"""

import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from diskbm25 import Index
from diskbm25.sources import skipped_files
from tools.table import figure, markdown
from tools.workspace import cached, files_of, make_parser, remove

PACKAGES = [
    *("debian-reference-en", "debian-reference-de", "debian-reference-ja", "debian-policy", "debian-history"),
    *("developers-reference", "maint-guide", "r-doc-pdf", "octave-doc", "gnuplot-doc", "asymptote-doc", "git-doc"),
    *("python3.11-doc", "postgresql-doc-15", "texlive-latex-recommended-doc", "python-nbsphinx-doc"),
    *("python-statsmodels-doc", "live-manual-epub", "live-manual-odf", "live-manual-pdf", "python-odf-doc"),
    *("r-cran-readxl", "r-cran-openxlsx", "r-cran-officer", "libspreadsheet-parseexcel-perl", "libreoffice-common"),
]
PER_SUFFIX = 300  # Without this limit on each package's files, nine in ten would be HTML or its source.
KINDS_SHOWN = 20


def gather(folder: Path) -> None:
    """Unpack each package into a sub-folder, with its links removed and its gzipped files as they were written."""
    folder.mkdir()
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        subprocess.run(["apt-get", "download", "-qq", *PACKAGES], cwd=scratch, check=True)
        for package in Path(scratch).glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", package, folder / package.name.partition("_")[0]], check=True)
    for path in list(folder.rglob("*")):
        if path.is_symlink():
            path.unlink()
    for path in list(folder.rglob("*.gz")):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
        path.unlink()
    seen: Counter[tuple[str, str]] = Counter()
    for path in sorted(files_of(folder)):
        seen[group := (path.relative_to(folder).parts[0], path.suffix)] += 1
        if seen[group] > PER_SUFFIX:
            path.unlink()


def run_index(index: Path, folder: Path) -> tuple[float, dict[str, Any]]:
    """The command's seconds, with its start-up, and what it says that it did."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "diskbm25", "index", index, folder, "--json"], capture_output=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr.decode())
    return seconds, json.loads(done.stdout)


def kinds_table(documents: Counter[str], sizes: dict[str, int]) -> str:
    """The kinds with the most bytes, from each file's count of documents and its size."""
    kinds = defaultdict(list)
    for name in documents:
        kinds[Path(name).suffix.lower() or "none"].append(name)
    ranked = sorted(kinds.items(), key=lambda kind: -sum(sizes[name] for name in kind[1]))
    others = [name for _, names in ranked[KINDS_SHOWN:] for name in names]
    rows = [
        (kind, f"{len(names):,}", figure(sum(map(sizes.get, names)) / 1e6), f"{sum(map(documents.get, names)):,}")
        for kind, names in [*ranked[:KINDS_SHOWN], ("others", others), ("all", list(documents))]
    ]
    return markdown(["Kind", "Files", "MB", "Documents"], rows)


def skipped_table(index: Index) -> str:
    groups = defaultdict(list)
    for name, reason in skipped_files(index):
        groups[reason, Path(name).suffix].append(Path(name).name)
    rows = [(*group, str(len(names)), names[0]) for group, names in sorted(groups.items())]
    return markdown(["Skipped because", "Kind", "Files", "Such as"], rows)


def main() -> None:
    work = make_parser(__doc__).parse_args().work
    folder, path = cached(work / "folder", gather), work / "folder.idx"
    remove(path)
    first, _ = run_index(path, folder)
    second, again = run_index(path, folder)
    if again["added"] or again.get("files_read"):
        sys.exit(f"The second run found changes: {again}")
    sizes = {str(file.relative_to(work)): file.stat().st_size for file in files_of(folder)}
    with Index.open(path) as index:
        index.check()
        documents = Counter(document["path"] for document in index.documents())
        print(kinds_table(documents, sizes), skipped_table(index), sep="\n\n")
    read, megabytes = len(documents), sum(sizes[name] for name in documents) / 1e6
    print(f"\nOf {len(sizes):,} files, {read:,} were read. The others are listed above, or are binary or hidden.")
    print(f"First run: {figure(first)} s, {figure(read / first)} files/s, {figure(megabytes / first)} MB/s.")
    print(f"Second run, with no change: {figure(second)} s, {second / first:.1%} of the first.")


if __name__ == "__main__":
    main()
