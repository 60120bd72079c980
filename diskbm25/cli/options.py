"""Arguments and flags that several verbs share, and how their values are spelt."""

import csv
import json
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from .. import VARIANTS
from ..query import Reading

Terms = tuple[tuple[str, float], ...]
_Verb = TypeVar("_Verb", bound=Callable[..., Any])


class Parsed(click.ParamType):  # type: ignore[type-arg]  # Older clicks cannot be subscripted.
    """A value read by a function, which raises ValueError to say what is wrong."""

    def __init__(self, name: str, read: Callable[[str], object]) -> None:
        self.name, self._read = name, read

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._read(value)
        except (ValueError, csv.Error) as error:
            self.fail(str(error), param, ctx)


def items(text: str) -> list[str]:
    """Splits a flag's value at its commas. An item that has a comma goes in double quotes."""
    return [item for item in next(csv.reader([text], skipinitialspace=True)) if item]


def _fields(text: str) -> dict[str, int]:
    """Reads an index's `--fields`, whose weights are whole numbers."""
    fields = {}
    for item in items(text):
        name, colon, weight = map(str.strip, item.rpartition(":"))
        if colon and weight.isdecimal():
            fields[name] = int(weight)
        elif colon and not weight[:1].isalpha():  # A letter after the colon, as in dc:title, is part of a name.
            raise ValueError(f"the weight in {item!r} must be a whole number, as in title:2,text")
        else:
            fields[item.strip()] = 1
    return fields


def _field_weights(text: str) -> dict[str, float]:
    """Reads a search's `--fields`, whose weights, unlike an index's, may be fractions."""
    weights = {}
    for item in items(text):
        name, colon, weight = map(str.strip, item.rpartition(":"))
        if not colon or weight[:1].isalpha():
            name, weight = item.strip(), "1"
        try:
            weights[name] = float(weight)
        except ValueError:
            raise ValueError(f"the weight in {item!r} must be a number, as in title:2.5,text") from None
    return weights


def _synonyms(_context: click.Context, _parameter: click.Parameter, path: str | None) -> dict[str, list[str]] | None:
    if path is None:
        return None
    from ..frontend.synonyms import read_synonyms

    return read_synonyms(path)


def _sort_keys(_context: click.Context, _parameter: click.Parameter, lists: tuple[list[str], ...]) -> tuple[str, ...]:
    return tuple(key.strip() for keys in lists for key in keys)


def _filters(text: str) -> dict[str, str]:
    filters = {}
    for item in [] if text.strip().lower() == "none" else items(text):
        key, colon, kind = map(str.strip, item.rpartition(":"))
        if not colon:
            raise ValueError(f"{item!r} needs a type, as in year:int,tags:str")
        filters[key] = kind.lower()
    return filters


def _where(text: str) -> dict[str, Any]:
    try:
        where = json.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply; flatten it") from None
    except ValueError:
        where = None
    if not isinstance(where, dict):
        raise ValueError(f"""{text:.80} is not a JSON object; write one in single quotes: '{{"year": 2020}}'""")
    return where


def _match(text: str) -> str | int:
    return int(text) if text.isdecimal() else text.lower()


def _weighted(text: str) -> tuple[str, float]:
    words, _, weight = text.rpartition(":")
    try:
        if words:
            return words, float(weight)
    except ValueError:
        pass
    raise ValueError(f"{text!r} must be a word and its weight, as in oak:2.5")


FIELDS = Parsed("key[:weight],...", _fields)
FILTERS = Parsed("key:type,...", _filters)


def together(*decorators: Callable[[Any], Any]) -> Callable[[_Verb], _Verb]:
    """Makes one decorator of several flags, which --help lists in this order."""

    def decorate(verb: _Verb) -> _Verb:
        for decorator in reversed(decorators):
            verb = decorator(verb)
        return verb

    return decorate


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """Drops the flags that were left out, so that the library's defaults are the only ones."""
    return {name: value for name, value in flags.items() if value is not None and value != ()}


def wording(flags: dict[str, Any]) -> dict[str, Any]:
    """Those of the given flags that change what a query's text stands for."""
    return {name: value for name, value in flags.items() if name in Reading.__annotations__}


def make_query(words: Sequence[str], terms: Sequence[tuple[str, float]], flags: dict[str, Any]) -> dict[str, float]:
    """Joins the query's words, which weigh 1, with each weighted --term."""
    query = {" ".join(words): 1.0}
    for text, weight in terms:
        query[text] = query.get(text, 0) + weight
    if flags.get("prefix") and words:  # --prefix completes the last text, so the words go after any --term.
        query[" ".join(words)] = query.pop(" ".join(words))
    return query


def query_or_all(
    words: Sequence[str], terms: Terms, everything: bool, flags: dict[str, Any]
) -> dict[str, float] | None:
    if everything and (words or terms):
        raise click.UsageError("--all stands for every document; leave out it or the query")
    if not (everything or words or terms):
        raise click.UsageError("Missing argument 'QUERY'. For every document, give --all.")
    return None if everything else make_query(words, terms, flags)


def complete_folders(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    return [CompletionItem(typed, type="dir")]


index_argument = click.argument("path", metavar="INDEX", shell_complete=complete_folders)
query_argument = click.argument("words", metavar="QUERY...", nargs=-1)
text_argument = click.argument("text", metavar="TEXT...", nargs=-1, required=True)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
memory_flag = click.option(
    "--memory-mb", type=float, default=256, help="Memory for postings not yet written (default 256)."
)
timeout_flag = click.option(
    "--timeout", type=float, default=30, metavar="SECONDS", help="How long to wait for another writer (default 30)."
)
folder_flags = together(
    click.option("--encoding", metavar="NAME", help="Such as cp1252 (default: utf-8, or detected in a folder)."),
    click.option("--include", metavar="GLOB", multiple=True, help="Only these files of a folder, such as '*.md'."),
    click.option("--exclude", metavar="GLOB", multiple=True, help="Leave these files or folders out."),
    click.option(
        "--gitignore/--no-gitignore", default=None, help="Leave out what .gitignore files name (default: no)."
    ),
    click.option("--passages", type=click.IntRange(0), metavar="WORDS", help="Split documents into passages."),
)
where_flag = click.option(
    "--where", type=Parsed("json", _where), help="""Only documents that pass a filter: '{"year": {"$gte": 2018}}'."""
)
term_flag = click.option(
    "--term", "terms", type=Parsed("word:weight", _weighted), multiple=True, help="Add a weighted word to the query."
)
all_flag = click.option("--all", "everything", is_flag=True, help="Every document, in place of a query.")
group_flag = click.option("--group-by", metavar="KEY", help="Keep only the first hit of each value of this filter.")
ordering_flags = together(
    click.option(
        "--sort",
        type=Parsed("[-]key,...", items),
        multiple=True,
        callback=_sort_keys,
        help="Order by these filters, and not by score; -year descends.",
    ),
    group_flag,
)
fields_flag = click.option(
    "--fields", type=Parsed("key[:weight],...", _field_weights), help="Search only these fields."
)
page_flags = together(
    click.option("-k", type=int, default=10, metavar="N", help="How many hits (default 10)."),
    click.option("--offset", type=int, default=0, metavar="N", help="Pass over this many hits first."),
    click.option("--width", type=click.IntRange(1), default=200, metavar="N", help="A snippet's length (default 200)."),
)
feedback_flags = together(
    click.option("--feedback", is_flag=True, default=None, help="Add the likeliest terms of the best hits (RM3)."),
    click.option("--feedback-documents", type=int, metavar="N", help="How many hits feedback reads (default 10)."),
    click.option("--feedback-terms", type=int, metavar="N", help="How many terms feedback adds (default 10)."),
    click.option("--feedback-weight", type=float, help="Their part of the query's weight, 0 to 1 (default 0.5)."),
)
_formula_flags = together(
    click.option("--variant", type=click.Choice(VARIANTS, case_sensitive=False), help="The formula (default bm25)."),
    click.option("--delta", type=float, help="The lower bound of bm25l and bm25+ (default 0.5)."),
)
variant_flags = together(_formula_flags, feedback_flags)  # The ways to rank that `eval` has beside its grid.
ranking_flags = together(
    _formula_flags,
    click.option("--k1", type=float, help="Term frequency saturation (default: the index's)."),
    click.option("--b", type=float, help="Length normalisation (default: the index's)."),
)
wording_flags = together(
    click.option(
        "--syntax", is_flag=True, default=None, help='Read "a phrase", +word, -word, pre*, field:word and more.'
    ),
    click.option("--typos", is_flag=True, default=None, help="Correct the words that no document has."),
    click.option("--prefix", is_flag=True, default=None, help="Complete the last word."),
    fields_flag,
    click.option(
        "--synonyms",
        type=click.Path(exists=True, dir_okay=False),
        callback=_synonyms,
        help="A file of synonyms, in Solr's format.",
    ),
)
narrowing_flags = together(
    where_flag,
    click.option("--ids", type=Parsed("id,...", items), help="Only these documents."),
    click.option("--match", type=Parsed("any|all|n", _match), help="How many query terms a hit needs (default any)."),
    click.option("--exclude", metavar="WORDS", multiple=True, help="Leave out documents with any of these words."),
)
