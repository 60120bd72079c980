"""A process that only searches loads only what a search needs, so that it starts quickly."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import diskbm25

SEARCH = "import sys, diskbm25; print(*diskbm25.Index.open(sys.argv[1]).search('Running foxes').ids)"
COMMAND = "import sys, diskbm25.cli; diskbm25.cli.main(['search', sys.argv[1], 'Running foxes'])"
LIST_AT_EXIT = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"

# A name stands for a module and all that are inside it.
NEVER_OURS = """
    analysis.endings analysis.stop_words evaluation indexing maintenance shards sources storage.batch testsets textfiles
    kernel.collecting kernel.writing.encoder kernel.writing.inverter kernel.writing.merger
    query.building query.rewriting query.syntax query.tree search.explain search.facets search.similar search.trees
    schema.cells schema.columns schema.comparison schema.keys schema.undeclared schema.untyped schema.where
"""
NEVER_OTHERS = "decimal hashlib heapq msgspec numpy pathlib pickle random shlex shutil tempfile tqdm"
if sys.version_info >= (3, 11):  # Before that, zstandard loads it by way of `platform`.
    NEVER_OTHERS += " subprocess"
ONLY_FOR_THE_COMMAND = "click dataclasses diskbm25.frontend diskbm25.search.highlight inspect json uuid"
if sys.version_info < (3, 14):  # From then on, a NamedTuple loads it to read its annotations.
    ONLY_FOR_THE_COMMAND += " ast"
NEVER = [*(f"diskbm25.{name}" for name in NEVER_OURS.split()), *NEVER_OTHERS.split()]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    with diskbm25.Index.create(tmp_path_factory.mktemp("startup") / "index", filters={"year": int}) as index:
        index.add([{"id": "found", "text": "the fox runs", "year": 1999}, {"id": "other", "text": "a dog sleeps"}])
        return index.path


def run(program, *arguments):
    """Without `site`, so that nothing is loaded by a `.pth` file."""
    folders = os.pathsep.join([str(Path(diskbm25.__file__).parents[1]), *sys.path])
    command = [sys.executable, "-S", "-c", program, *arguments]
    return subprocess.run(
        command, env={**os.environ, "PYTHONPATH": folders}, capture_output=True, text=True, check=True
    )


def loaded_by(program, path):
    done = run(f"{LIST_AT_EXIT}\n{program}", path)
    assert "found" in done.stdout.split()
    assert "diskbm25.index" in done.stderr.split()
    return done.stderr.split()


def among(modules, names):
    return [module for module in modules if any(f"{module}.".startswith(f"{name}.") for name in names)]


def test_a_search_loads_nothing_that_it_does_not_use(path):
    assert among(loaded_by(SEARCH, path), [*NEVER, *ONLY_FOR_THE_COMMAND.split()]) == []


def test_the_search_command_loads_no_other_verb(path):
    modules = loaded_by(COMMAND, path)
    assert among(modules, NEVER) == []
    verbs = {module.rpartition(".")[2] for module in modules if module.startswith("diskbm25.cli.commands.")}
    assert verbs <= {"completion", "search"}


def test_importing_compiles_no_annotation():
    """A process's first `compile` builds every class of Python's syntax tree, which takes as long as ten modules do.

    `typing` calls it for a quoted type, and for the fields of a `NamedTuple` where annotations are postponed.
    """
    spy = "import typing; typing.compile = lambda source, *rest: print(source) or compile(source, *rest)"
    assert run(f"{spy}; import diskbm25").stdout == ""
