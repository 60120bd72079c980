"""Runs each page's examples, in order, in one namespace and one temporary folder.

`python` blocks are executed, and `pycon` blocks are doctests. In `console` blocks each `$ command` is run by bash; the
output shown must match, but for white space and `...`, and the command must succeed unless that shows an `Error:`.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import textwrap
import types
from pathlib import Path

import pytest

from .extras import why_skipped
from .systems import WINDOWS
from .test_api import PARTS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^( *)```(python|pycon|console)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
DIFF = re.compile(r"^```diff\n--- (.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LENIENCY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_python(code, page, line, namespace):
    exec(compile("\n" * line + code, page, "exec"), namespace)


def run_pycon(code, page, line, namespace):
    examples = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), line)
    examples.globs = namespace  # and not a copy of it
    report = []
    result = doctest.DocTestRunner(verbose=False, optionflags=LENIENCY).run(
        examples, out=report.append, clear_globs=False
    )
    assert result.attempted, f"{page.name}:{line} has no >>> example"
    assert not result.failed, "".join(report)


def run_console(code, page, line, namespace):
    if WINDOWS:
        pytest.skip("Windows has no bash")
    commands = COMMAND.findall(code)
    assert commands, f"{page.name}:{line} has no $ command"
    for command, shown in commands:
        script = f'diskbm25() {{ "$0" -m diskbm25 "$@"; }}\n{command}'
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script, sys.executable],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
        )
        problem = f"{page.name}:{line}: $ {command}\n{done.stdout}"
        assert (done.returncode != 0) == ("Error:" in shown), problem
        as_piped = re.sub(r"(?m)^( *\d+)\. ", r"\1 ", shown)  # pages show hits as a terminal does
        matches = doctest.OutputChecker().check_output
        assert not shown.strip() or any(matches(want, done.stdout, LENIENCY) for want in (shown, as_piped)), problem


RUNNERS = {"python": run_python, "pycon": run_pycon, "console": run_console}


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    """As a script would be run, in a folder that has the sample."""
    (tmp_path / "docs").mkdir()
    for name in "sample.jsonl", "papers.bib", "references.bib", "draft.tex":
        shutil.copy(ROOT / "docs" / name, tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setitem(sys.modules, "__main__", script := types.ModuleType("__main__"))

    def run(page):
        text = page.read_text(encoding="utf-8")
        for block in BLOCK.finditer(text):
            RUNNERS[block[2]](textwrap.dedent(block[3]), page, text.count("\n", 0, block.start(3)), vars(script))

    yield run
    vars(script).clear()  # which closes the indexes that the page left open


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=os.path.basename
)
def test_examples_run(run_page, page):
    if reason := why_skipped(f"docs/{page.name}"):
        pytest.skip(reason)
    run_page(page)


@pytest.mark.parametrize(
    "block",
    [
        "python\nassert 1 == 2",
        "pycon\n>>> 1\n2",
        *("console\n$ echo 1\n2", "console\n$ false", "console\n$ false | cat", "console\necho 1"),
    ],
)
def test_a_wrong_example_fails(run_page, tmp_path, block):
    (page := tmp_path / "page.md").write_text(f"```{block}\n```\n")
    with pytest.raises(AssertionError):
        run_page(page)


@pytest.mark.parametrize("page", PAGES, ids=os.path.basename)
def test_no_example_escapes_by_the_way_it_is_fenced(page):
    rest = BLOCK.sub("", page.read_text(encoding="utf-8"))
    rest = re.sub(r"(?ms)^( *)```(sh|text|json|toml|diff)\n.*?^\1```$", "", rest)  # these are shown, and not run
    assert re.findall(r"(?m)^ *(?:```|~~~).*", rest) == []


@pytest.mark.parametrize("page", PAGES, ids=os.path.basename)
def test_links_lead_to_files(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\|.*?\]\(docs/(.*?)\)", PAGES[0].read_text(encoding="utf-8"))
    assert sorted(listed) == sorted(page.name for page in PAGES[1:])


def test_the_reference_has_every_public_module():
    pages = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs" / "api").glob("*.md"))
    assert set(re.findall(r"(?m)^::: (.*)", pages)) == PARTS.keys() - {"cli", "http"}


def test_the_steps_for_contributors_fit_the_code():
    """The lines that a step keeps or removes must stand exactly once in the file that it names."""
    steps = DIFF.findall((ROOT / "docs" / "contributing.md").read_text(encoding="utf-8"))
    assert steps
    for path, diff in steps:
        for hunk in diff.split("@@\n"):
            before = "\n".join(line[1:] for line in hunk.splitlines() if not line.startswith("+"))
            assert (ROOT / path).read_text(encoding="utf-8").count(before) == 1, f"{path}: {before}"
