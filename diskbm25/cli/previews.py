"""What a person is shown of each hit's document: a snippet, and the values that it was sorted or grouped by."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from .. import Reader
from ..frontend.helpers import value_at
from ..frontend.scattering import ask_each
from ..frontend.snippets import Snippet, highlighter, snippet
from .options import wording
from .output import spell_value
from .places import Searchable

_SPACES = re.compile(r"[ \t\r\n]+")  # Other control characters are shown as escapes.


class Preview(NamedTuple):
    snippet: Snippet
    values: dict[str, str]


_BLANK = Preview(Snippet("", []), {})


class Previewer(NamedTuple):
    """How to preview one search's hits. `flags` are its options, and its query is None if there is nothing to mark."""

    query: Mapping[str, float] | None
    width: int
    flags: dict[str, Any]

    def previews(self, reader: Searchable, ids: Sequence[str]) -> Iterable[Preview]:
        """Gives each hit's preview. A shard makes those of its own hits, and so analyses the query only once."""
        if not ids or not reader.settings.store:
            return [_BLANK] * len(ids)
        options = wording(self.flags) if self.query else {}
        if isinstance(reader, Reader):
            return self._each(reader, ids, options)
        if self.query and options:  # The statistics hold the corrections and completions of all the shards.
            options["statistics"] = reader.statistics(self.query, **options)
        found = ChainMap(*ask_each(reader, partial(self._held, ids=ids, options=options)))
        return (found.get(id, _BLANK) for id in ids)

    def _held(self, shard: Reader, ids: Sequence[str], options: dict[str, Any]) -> dict[str, Preview]:
        held = [id for id in ids if id in shard]
        return dict(zip(held, self._each(shard, held, options), strict=True)) if held else {}

    def _each(self, reader: Reader, ids: Sequence[str], options: dict[str, Any]) -> Iterator[Preview]:
        settings, mark = reader.settings, highlighter(reader, self.query or "", self.width, **options)
        weights = self.flags.get("fields", settings.fields)
        names = [name for name in settings.fields if weights.get(name)]
        keys = [key.removeprefix("-") for key in self.flags.get("sort", ())]
        keys += [self.flags["group_by"]] if "group_by" in self.flags else []
        for id in ids:
            document = reader.get(id) or {}
            values = {key: self._cut(spell_value(value_at(document, key, settings.rules))) for key in keys}
            yield Preview(snippet(settings, document, mark, names=names, spaces=_SPACES), values)

    def _cut(self, text: str) -> str:
        return text if len(text) <= self.width else text[: self.width] + "…"
