"""The docs name exactly the verbs and flags that there are."""

import re

import click
import pytest

from diskbm25.cli import verbs

from .conftest import DOCS

PAGE = (DOCS / "cli.md").read_text(encoding="utf-8")
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in sorted(DOCS.glob("*.md")))
SECTIONS = dict(re.findall(r"^### ([a-z][a-z -]*)\n(.*?)(?=^#+ |\Z)", MANUAL, re.MULTILINE | re.DOTALL))
GROUP_ROWS = re.findall(r"^\| (paging|wording|narrowing|ranking|ordering) \| (.*?) \| ", PAGE, re.MULTILINE)

[(FEEDBACK_VERBS, FEEDBACK_FLAGS)] = re.findall(r"^(.*) take the feedback flags:((?:.+\n)+)", PAGE, re.MULTILINE)


def leaves(group, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from leaves(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


EVERY = dict(leaves(verbs))
# These are one index's verbs, under `shards`.
TWINS = {name for name, verb in verbs.commands.items() if verb.params and verb.params[0].name == "opened"}
VERBS = {name: verb for name, verb in EVERY.items() if name not in {f"shards {twin}" for twin in TWINS}}


def flags_in(text):
    return set(re.findall(r"`(--?[a-z][a-z0-9-]*)", text))


def test_each_verb_has_a_section():
    assert SECTIONS.keys() == VERBS.keys()


def test_the_verbs_that_work_on_shards_are_listed():
    [listed] = re.findall(r"### The verbs that read\n(.*?) all work under", MANUAL, re.DOTALL)
    assert set(re.findall(r"`(\w+)`", listed)) == TWINS
    assert {f"shards {name}" for name in TWINS} <= EVERY.keys()


@pytest.mark.parametrize("name", VERBS)
def test_each_section_has_the_verbs_flags_and_an_example(name):
    section = SECTIONS[name]
    prose = re.sub(r"(?s)```.*?```", "", section)
    shared = [flags_in(flags) for group, flags in GROUP_ROWS if group in prose]
    shared += [flags_in(FEEDBACK_FLAGS)] if f"`{name}`" in FEEDBACK_VERBS else []
    options = [parameter for parameter in VERBS[name].params if isinstance(parameter, click.Option)]
    flags = {flag for option in options for flag in option.opts + option.secondary_opts}
    assert flags_in(prose).union([] if name == "mcp" else ["--json"], *shared) == flags
    assert all(option.help for option in options)
    prompt = r"(\$ .*)?" if name == "cite train" else r"\$ .*"  # it downloads a model, so its example is not run
    assert re.search(rf"^{prompt}diskbm25 {name} ", section, re.MULTILINE)
