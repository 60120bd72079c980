"""All that the command line prints goes through here, so that users' text stays text."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

import click

from ..frontend.helpers import for_json

# C0, DEL and C1; line and paragraph separators; bidi embeddings, overrides and isolates; lone surrogates.
_HARMFUL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """Spells each control character as its escape, so that it cannot act on a terminal."""
    return _HARMFUL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str) -> None:
    click.echo(harmless(text))


def note(text: str) -> None:
    """Prints to standard error, for the person and not for the next program in the pipe."""
    click.echo(harmless(text), err=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spell_value(value: object) -> str:
    """A string or a date as it stands, a list's items between commas, no value as nothing, and the rest as in JSON."""
    value = for_json(value)
    if isinstance(value, list):
        return ",".join(map(spell_value, value))
    return "" if value is None else value if isinstance(value, str) else json_text(value)


def on_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def say_table(rows: Sequence[Sequence[object]]) -> None:
    """Prints rows, aligned on a terminal and separated by tabs in a pipe."""
    table = [[f"{cell:.4f}" if isinstance(cell, float) else harmless(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip() if on_terminal() else "\t".join(row))


def say_json(value: object, indent: int | None = None) -> None:
    """Prints strict JSON in UTF-8, whatever the locale."""
    click.echo(json_text(for_json(value), indent).encode())


def say_json_list(facts: Mapping[str, object], name: str, items: Iterable[object]) -> None:
    """What `say_json` prints for the facts and then a list under `name`, holding only one item at a time."""
    click.echo(json_text(for_json({**facts, name: []})).removesuffix("]}").encode(), nl=False)
    for position, item in enumerate(items):
        click.echo(f"{', ' if position else ''}{json_text(for_json(item))}".encode(), nl=False)
    click.echo(b"]}")


def json_text(value: object, indent: int | None = None) -> str:
    """Writes a value that has been through `for_json` as JSON, with each control character escaped."""
    lines = json.dumps(value, ensure_ascii=False, indent=indent).split("\n")
    return "\n".join(_HARMFUL.sub(lambda found: f"\\u{ord(found[0]):04x}", line) for line in lines)


def report(as_json: bool, facts: Mapping[str, object], sentence: str) -> None:
    if as_json:
        say_json(facts)
    else:
        say(sentence)
