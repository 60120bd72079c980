"""The YAML or TOML at the top of a Markdown file."""

import re
import sys
from datetime import date
from typing import Any, NamedTuple

import yaml

from ...schema.filters import written_date

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# Every passage repeats the keys, and YAML's aliases can make a few lines stand for gigabytes.
_SOURCE_CHARACTERS, _KEPT_CHARACTERS, _KEPT_VALUES, _DEEPEST = 1 << 16, 1 << 14, 1000, 8
_KEY_CHARACTERS = 100

_FENCED = re.compile(
    r"\s*(?:---[ \t]*\n(?P<yaml>(?:.*\n)*?)(?:---|\.\.\.)|\+\+\+[ \t]*\n(?P<toml>(?:.*\n)*?)\+\+\+)[ \t]*$",
    re.MULTILINE,
)
_TITLE_LINE = re.compile(r"^title *[:=](.*)", re.MULTILINE | re.IGNORECASE)
_SYNTAX = re.compile(r"\s*(?:- +)?(?:(?P<key>[\w-]+)(?::(?!\S)| *=) *)?(?:[>|][+-]?$)?")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?P<fraction>\.[0-9]{1,17})?")
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}


class FrontMatter(NamedTuple):
    title: str
    keys: dict[str, Any]
    lines: list[str]  # For each line that it takes in the file, this has the values on it, which are searched.


def read_front_matter(text: str) -> FrontMatter:
    """Reads a text's front matter. What is not a mapping gives no keys and takes no lines, so it stays in the text."""
    found = _FENCED.match(text, 0, _SOURCE_CHARACTERS)
    if not found:
        return FrontMatter("", {}, [])
    try:
        parsed = tomllib.loads(found["toml"]) if found["yaml"] is None else yaml.load(found["yaml"], _Loader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):  # The usual cause is a colon in a title that has no quotes.
        line = _TITLE_LINE.search(found[0])
        return FrontMatter(line[1].strip(" \"'") if line else "", {}, [])
    title = next((parsed.pop(key) for key in ("title", "Title") if key in parsed), "")
    if isinstance(title, list | dict) or (isinstance(title, _Unquoted) and title.value() is None):
        title = ""
    if isinstance(tags := parsed.get("tags"), str) and "," in tags:
        parsed["tags"] = [tag.strip() for tag in tags.split(",") if tag.strip()]
    pruner = _Pruner()
    keys = pruner.prune(parsed, 0)
    lines = [_values(line, pruner.names) for line in found[0].split("\n")]
    return FrontMatter(" ".join(_text(title).split()), keys, lines)


class _Unquoted(str):
    """A YAML scalar whose type is not yet chosen."""

    def value(self) -> Any:
        """Follows YAML 1.2 and not PyYAML, for which `no` is false, `12:30` is 750 and `010` is 8."""
        if number := _NUMBER.fullmatch(self):
            return float(self) if number["fraction"] else int(self)
        return _CONSTANTS.get(self.lower(), written_date(self) or str(self))


class _Loader(yaml.BaseLoader):
    """Makes only strings, lists and mappings, whatever tags the file has."""

    def construct_scalar(self, node: Any) -> str:
        return str(node.value) if node.style else _Unquoted(node.value)


class _Pruner:
    """Copies as much of what was parsed as is kept, in types that any index can store."""

    def __init__(self) -> None:
        self.names = {"title", "Title"}  # These are the keys seen so far. The title was taken out before pruning.
        self._characters, self._values = _KEPT_CHARACTERS, _KEPT_VALUES

    def prune(self, value: Any, depth: int) -> Any:
        if isinstance(value, dict):
            return {
                name: self.prune(item, depth + 1)
                for key, item in value.items()
                if (name := self._name(key)) and self._admits(item, depth, len(name))
            }
        if isinstance(value, list):
            return [self.prune(item, depth + 1) for item in value if self._admits(item, depth, 0)]
        if isinstance(value, _Unquoted):
            return value.value()
        is_storable = isinstance(value, float | date) or (isinstance(value, int) and abs(value) < 2**63)
        return value if is_storable else _text(value)

    def _name(self, key: str) -> str:
        if len(key) > _KEY_CHARACTERS:
            return ""
        self.names.add(key)
        return _text(key)

    def _admits(self, value: Any, depth: int, size: int) -> bool:
        size += len(value) if isinstance(value, str) else 0
        self._values -= 1
        if self._values < 0 or size > self._characters or depth >= _DEEPEST:
            return False
        self._characters -= size
        return True


def _text(value: object) -> str:
    """Joins the surrogates that YAML's escapes can spell, and writes an integer of any size."""
    text = hex(value) if isinstance(value, int) and abs(value) > 10**1000 else str(value)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _values(line: str, names: set[str]) -> str:
    """Leaves out a line's key, or a search for "title" or "tags" would find every note."""
    if line.strip() in ("---", "...", "+++"):
        return ""
    found = _SYNTAX.match(line)
    if found and (not found["key"] or found["key"] in names):
        return line[found.end() :].strip(" \"'[]")
    return line.strip()  # What looks like a key here is a word of a value that runs over several lines.
