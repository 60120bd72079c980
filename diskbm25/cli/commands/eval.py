"""`diskbm25 eval` measures how well a file of queries is answered."""

from itertools import islice
from typing import Any, cast

import click

from ... import Reader
from ...evaluation import (
    MEASURES,
    Evaluation,
    Judgments,
    evaluate,
    plot_grid,
    read_judgments,
    read_queries,
    require_plottable,
)
from .. import options
from ..output import counted, note, say_json, say_table
from ..places import Opener, Searchable, reader_argument
from ..runs import FILE, reading_flags

_NUMBERS = options.Parsed("x,...", lambda text: [float(number) for number in text.split(",")])
_SAMPLED_JUDGMENTS = 1000


@click.command("eval")
@reader_argument
@click.option("--queries", type=FILE, required=True, help="JSON Lines, TSV, or one query a line.")
@click.option("--qrels", type=FILE, required=True, help="The judgments, in BEIR's format or TREC's.")
@click.option(
    "--measure",
    "measures",
    metavar="NAME",
    multiple=True,
    help=f"As ir-measures names it; may be repeated (default {', '.join(MEASURES)}).",
)
@click.option("-k", type=int, metavar="N", help="How many hits of each query to measure (default 1000).")
@click.option("--k1", type=_NUMBERS, multiple=True, help="One value or several (default: the index's).")
@click.option("--b", type=_NUMBERS, multiple=True, help="One value or several (default: the index's).")
@options.variant_flags
@click.option("--ignore-identical-ids", is_flag=True, help="Leave out a hit that has its query's id, as BEIR does.")
@click.option("--plot", type=click.Path(dir_okay=False), help="Draw the first measure's grid: .png, .svg or .pdf.")
@reading_flags
@options.wording_flags
@options.narrowing_flags
@options.group_flag
@options.json_flag
def eval_queries(
    opened: Opener, queries: str, qrels: str, plot: str | None, encoding: str | None, as_json: bool, **flags: Any
) -> None:
    """Measure ranking quality against judgments.

    Several values of --k1 and --b, as in --k1 0.9,1.2,1.5, give a grid.
    """
    if plot is not None:
        require_plottable(plot)
    for name in "k1", "b":
        flags[name] = [value for values in flags[name] for value in values] or None
    with opened() as reader:
        judgments = read_judgments(qrels, encoding=encoding)
        found = evaluate(
            cast(Reader, reader), read_queries(queries, encoding=encoding), judgments, **options.given(flags)
        )
        _warn_of_strangers(reader, judgments)
    if found.missing:
        note(f"Warning: {queries} lacks {found.missing:,} of the judged queries; they are left out")
    if as_json:
        say_json({**found._asdict(), "grid": [point._asdict() for point in found.grid], "best": found.best._asdict()})
    else:
        _show(found)
    if plot is not None:
        plot_grid(found, plot)


def _warn_of_strangers(reader: Searchable, judgments: Judgments) -> None:
    sample = list(islice((id for grades in judgments.values() for id in grades), _SAMPLED_JUDGMENTS))
    if not any(id in reader for id in sample):
        note(f"Warning: the index lacks the judged documents, such as {sample[0]!r:.80}; check how its ids are spelt")


def _show(found: Evaluation) -> None:
    note(f"Judged queries: {found.queries:,}, of which {found.without_hits:,} had no hits.")
    best = found.best
    if len(found.grid) == 1:
        say_table(list(best.measures.items()))
        return
    rows = [(f"{point.k1:g}", f"{point.b:g}", *point.measures.values()) for point in found.grid]
    say_table([("k1", "b", *best.measures), *rows])
    note(f"Best {next(iter(best.measures))} of {counted(len(rows), 'setting')}: --k1 {best.k1:g} --b {best.b:g}")
