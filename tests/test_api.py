"""api.txt lists what programs may rely on, so that no change to it is an accident.

A line may be added or extended, and never removed. `python -m tests.test_api > tests/api.txt` writes it anew.
"""

import inspect
from importlib import import_module
from pathlib import Path

import pytest

from .extras import why_skipped

# Each with the tests that need the same extra.
MODULES = {
    "diskbm25": "",
    "diskbm25.citations": "tests/citations",
    "diskbm25.cluster": "tests/cluster",
    "diskbm25.compat": "",
    "diskbm25.evaluation": "",
    "diskbm25.integrations.langchain": "tests/integrations",
    "diskbm25.sources": "",
}
MADE_BY_US = {"Corpus", "Hits", "Index", "Reader", "Snapshot", "Writer"}  # so their constructors are not public


def spelt(name, value):
    if not inspect.isroutine(value):
        return name
    signature = inspect.signature(value)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return f"{name}{inspect.Signature([each for each in bare if each.name not in ('self', 'cls')])}"


def members(kind):
    """Its own and those of our private bases."""
    bases = [base for base in kind.__mro__ if base.__module__.startswith("diskbm25")]
    names = {name for base in bases if base is kind or base.__name__ != "Reader" for name in vars(base)}
    wanted = set() if kind.__name__ in MADE_BY_US else {"__init__"}
    return sorted(name for name in names if name in wanted or not name.startswith(("_", "model_")))


def surface(module_name):
    module = import_module(module_name)
    for name in sorted(module.__all__):
        value, prefix = getattr(module, name), f"{module_name} {name}"
        fields = getattr(value, "_fields", ())
        yield f"{prefix}: {', '.join(fields)}" if fields else spelt(prefix, value)
        if inspect.isclass(value):
            yield from (
                spelt(f"{prefix}.{each}", getattr(value, each)) for each in members(value) if each not in fields
            )


@pytest.mark.parametrize("module", MODULES)
def test_the_public_names_are_those_listed(module):
    if reason := why_skipped(MODULES[module]):
        pytest.skip(reason)
    listed = Path(__file__).with_name("api.txt").read_text().splitlines()
    assert list(surface(module)) == [line for line in listed if line.startswith(f"{module} ")]


if __name__ == "__main__":
    print(*(line for module in MODULES for line in surface(module)), sep="\n")
