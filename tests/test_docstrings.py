"""`help()` on a public name is enough to call it."""

import inspect
import re
from importlib import import_module

import pytest

import diskbm25

from . import surface
from .extras import why_skipped
from .test_api import PARTS


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name not in ("self", "cls")]


def unmentioned(docstring, names):
    """A name counts where it starts an entry or stands in backticks, and not as a word of a sentence."""
    return [name for name in names if not re.search(rf"^ +\**{name}:|`\**{name}`", docstring, re.MULTILINE)]


def described(name, value):
    """Yields the name, docstring and parameters of a function, or of a class and each of its public members."""
    if inspect.isroutine(value):
        yield name, inspect.getdoc(value), parameters(value)
    elif isinstance(value, property):
        yield name, inspect.getdoc(value), []
    elif inspect.isclass(value) and value.__module__.startswith("diskbm25"):
        members = surface.members(value)
        arguments = parameters(value.__init__) if "__init__" in members else getattr(value, "_fields", [])
        is_generated = (value.__doc__ or "").startswith(f"{value.__name__}(")  # A named tuple lists its fields so.
        yield name, None if is_generated else value.__doc__, arguments
        for member in set(members) - {"__init__"}:
            yield from described(f"{name}.{member}", getattr(value, member))


def faults(name, value):
    for member, docstring, names in described(name, value):
        if not docstring:
            yield f"{member} has no docstring"
        elif missing := unmentioned(docstring, names):
            yield f"{member} does not mention {', '.join(missing)}"


@pytest.mark.parametrize("name", [part for part in PARTS if part.startswith("diskbm25")])
def test_each_public_name_has_a_docstring_that_mentions_its_parameters(name):
    if reason := why_skipped(PARTS[name]):
        pytest.skip(reason)
    module = import_module(name)
    assert module.__doc__
    assert [fault for public in module.__all__ for fault in faults(public, getattr(module, public))] == []


def test_help_lists_the_names_that_are_imported_on_first_use():
    assert set(diskbm25.__all__) <= set(dir(diskbm25))


def test_a_missing_docstring_or_parameter_is_noticed():
    def bare():
        pass

    def partial(query, k, width, **options):
        """Searches for a query, with `k` hits.

        Args:
            **options: Those of a search.
        """

    assert list(faults("bare", bare)) == ["bare has no docstring"]
    assert list(faults("partial", partial)) == ["partial does not mention query, width"]
