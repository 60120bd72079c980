"""A new process that imports the library, opens the prose index and answers one query: its whole life.

diskbm25 analyses the query itself, as a user's script would have it do; the peers are handed the tokens. All run in
a bare environment, since what `.pth` files import as Python starts would be added to both sides of each ratio.
"""

import compileall
import sysconfig
import tempfile
import venv
from functools import partial
from pathlib import Path

from tools.corpus import Corpus
from tools.engines import Bm25s, Ours, Tantivy
from tools.performance.process import python
from tools.performance.results import Report, Result
from tools.timing import best_seconds
from tools.tokens import tokenize

QUERY = "how does the kernel allocate memory"
ROUNDS = 10

OURS = """
import sys, diskbm25
print(*diskbm25.Index.open(sys.argv[1], readonly=True).search(sys.argv[2], documents=False).ids)
"""
TANTIVY = """
import sys, tantivy
index = tantivy.Index.open(sys.argv[1])
searcher = index.searcher()
hits = searcher.search(index.parse_query(sys.argv[2], ["text"]), 10, count=False).hits
print(*(searcher.doc(address)["_id"][0] for _, address in hits))
"""
# bm25s imports these if they are installed, and one query gains nothing from them.
BM25S = """
import sys
sys.modules.update(numba=None, scipy=None, tqdm=None)
import bm25s
index = bm25s.BM25.load(sys.argv[1], mmap=True, backend="numpy", csc_backend="numpy")
print(*index.retrieve([sys.argv[2].split()], k=10, show_progress=False).documents[0])
"""


def bare_python(folder: Path, package: Path) -> Path:
    """Make an environment that has `package` and this one's packages, but no `.pth` file. Returns its Python."""
    venv.create(folder, symlinks=True)
    [site] = folder.glob("lib/*/site-packages")
    installed = {each.name: each for each in Path(sysconfig.get_path("platlib")).iterdir() if each.suffix != ".pth"}
    for name, target in {**installed, package.name: package}.items():
        (site / name).symlink_to(target)
    return folder / "bin" / "python"


def measure(work: Path) -> Report:
    import diskbm25

    package = Path(diskbm25.__file__).parent
    compileall.compile_dir(package, quiet=1)  # as pip has done for the peers
    corpus, tokens = Corpus(work), " ".join(tokenize(QUERY))
    programs = [(Ours, OURS, QUERY), (Tantivy, TANTIVY, tokens), (Bm25s, BM25S, tokens)]
    with tempfile.TemporaryDirectory() as folder:
        run = partial(python, "-I", "-c", executable=bare_python(Path(folder), package))
        calls = {
            engine.name: partial(run, program, engine.index_path(corpus), query) for engine, program, query in programs
        }
        for name, call in calls.items():
            if len(ids := call().split()) != 10:
                raise RuntimeError(f"{name} printed {ids}, not ten ids")
        best = {name: seconds * 1e3 for name, seconds in best_seconds(calls, ROUNDS).items()}
    return Report(
        [
            Result("New process: import, open, one query", "ms", best[Ours.name], peer, best[peer])
            for peer in (Bm25s.name, Tantivy.name)
        ]
    )
