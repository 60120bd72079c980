"""api.txt lists what programs may rely on, so that no change to it is an accident.

`python -m tests.test_api > tests/api.txt` writes it anew. Each api-VERSION.txt is that file as a release had it, and
is never edited: a line may be added or extended, and never removed.
"""

from pathlib import Path

import pytest

from . import surface
from .extras import why_skipped

# Each with the tests that need the same extra.
PARTS = {
    "diskbm25": "",
    "diskbm25.citations": "tests/citations",
    "diskbm25.cluster": "tests/cluster",
    "diskbm25.compat": "",
    "diskbm25.evaluation": "",
    "diskbm25.integrations.haystack": "tests/integrations/test_haystack.py",
    "diskbm25.integrations.langchain": "tests/integrations/test_langchain.py",
    "diskbm25.integrations.llama_index": "tests/integrations/test_llama_index.py",
    "diskbm25.integrations.pyterrier": "tests/integrations/test_pyterrier.py",
    "diskbm25.query": "",
    "diskbm25.sources": "",
    "cli": "",
    "http": "tests/server",
}
RELEASES = ["0.1.0", "0.2.0"]


def found(part):
    return {"cli": surface.of_command, "http": surface.of_server}.get(part, lambda: surface.of_module(part))()


def listed(name="api.txt"):
    return Path(__file__).with_name(name).read_text().splitlines()


@pytest.mark.parametrize("part", PARTS)
def test_the_public_names_are_those_listed(part):
    if reason := why_skipped(PARTS[part]):
        pytest.skip(reason)
    assert list(found(part)) == [line for line in listed() if line.startswith(f"{part} ")]


@pytest.mark.parametrize("release", RELEASES)
def test_the_list_covers_that_of_each_release(release):
    released = listed(f"api-{release}.txt")
    assert {line.split()[0] for line in released} <= {line.split()[0] for line in listed()} == set(PARTS)
    assert surface.broken(released, listed()) == []


@pytest.mark.parametrize(
    ("was", "extended", "breaks"),
    [
        ("m name", ["m name(a)"], ["m other"]),
        ("m f(a, b=1)", ["m f(a=0, b=1)", "m f(a, b=1, c=2, *, d=3, **e)"], ["m f", "m f(a)", "m f(a, b=2)"]),
        ("m f(a, b=1)", [], ["m f(a, b)", "m f(x, b=1)", "m f(a, c=2, b=1)", "m f(a, *, b=1)", "m f(a, b=1, *, c)"]),
        ("m f(*, a=1, b=2)", ["m f(b=2, *, c=3, a=1)"], ["m f(*, a=1, **rest)"]),
        ("m f(*a, **b)", ["m f(*a, c=1, **b)"], ["m f(*a)", "m f(**b)", "m f(c=1, *a, **b)"]),
        ("m T: a, b", ["m T: a, b, c"], ["m T: a", "m T: a, bc", "m T: b, a", "m T"]),
        ("diskbm25 Hit: a, b", [], ["diskbm25 Hit: a, b, c"]),
        ("m f ** {a; c}", ["m f ** {a; b; c}"], ["m f ** {a}", "m f ** {a; cd}"]),
    ],
)
def test_a_line_may_only_be_extended(was, extended, breaks):
    assert [line for line in extended + breaks if surface.broken([was], [line])] == breaks


if __name__ == "__main__":
    print(*(line for part in PARTS for line in found(part)), sep="\n")
