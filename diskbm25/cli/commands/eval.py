"""`diskbm25 eval` measures how well a file of queries is answered, and compares two runs or settings."""

import shlex
from collections.abc import Iterable
from itertools import islice
from typing import Any, cast

import click

from ... import Reader, Settings
from ...evaluation import (
    MEASURES,
    TESTS,
    Evaluation,
    Figures,
    GridPoint,
    Judgments,
    Query,
    compare,
    evaluate,
    measure_queries,
    measure_run,
    plot_grid,
    read_judgments,
    read_queries,
    read_run,
    require_plottable,
)
from .. import options
from ..figures import show_comparison, show_figures, show_grid
from ..output import note
from ..places import Opener, Searchable, optional_reader_argument
from ..runs import FILE, query_file_flags

_NUMBERS = options.Parsed("x,...", lambda text: [float(number) for number in text.split(",")])
_SAMPLED_JUDGMENTS = 1000
_Flags = dict[str, Any]

_setting_flags = options.together(
    click.option("--k1", type=_NUMBERS, multiple=True, help="One value or several (default: the index's)."),
    click.option("--b", type=_NUMBERS, multiple=True, help="One value or several (default: the index's)."),
    options.variant_flags,
    query_file_flags,
    options.wording_flags,
    options.narrowing_flags,
    options.group_flag,
)


@click.command(add_help_option=False)
@_setting_flags
def _setting(**flags: Any) -> None:
    """The flags that --versus takes. It is parsed, and never run."""


def _versus(_context: click.Context, _parameter: click.Parameter, text: str | None) -> _Flags | None:
    if text is None:
        return None
    try:
        changes = options.given(_setting.make_context("--versus", shlex.split(text)).params)
    except (click.UsageError, ValueError) as error:
        cause = error.format_message() if isinstance(error, click.UsageError) else str(error)
        raise click.BadParameter(
            f"{cause.rstrip('.')}. Give search flags in quotes, as in '--k1 0.9 --b 0.4'"
        ) from None
    if not changes or "encoding" in changes:
        raise click.BadParameter("give flags that change the search, as in '--k1 0.9 --b 0.4'")
    return changes


@click.command("eval")
@optional_reader_argument
@click.option("--queries", type=FILE, help="JSON Lines, TSV, TREC's topics, SMART's records, or one query a line.")
@click.option("--qrels", type=FILE, required=True, help="The judgments, in BEIR's format, TREC's or SMART's.")
@click.option("--run", "runs", type=FILE, multiple=True, help="A TREC run to measure, or to compare.")
@click.option("--versus", metavar="FLAGS", callback=_versus, help="Compare with the search that has these flags too.")
@click.option("--test", type=click.Choice(TESTS, case_sensitive=False), help="A comparison's paired test (default t).")
@click.option("--per-query", is_flag=True, help="Print each query's figures too.")
@click.option(
    "--measure",
    "measures",
    metavar="NAME",
    multiple=True,
    help=f"As ir-measures names it; may be repeated (default {', '.join(MEASURES)}).",
)
@click.option("-k", type=int, metavar="N", help="How many hits of each query to measure (default 1000).")
@click.option("--ignore-identical-ids", is_flag=True, help="Leave out a hit that has its query's id, as BEIR does.")
@click.option("--plot", type=click.Path(dir_okay=False), help="Draw the first measure's grid: .png, .svg or .pdf.")
@_setting_flags
@options.json_flag
def eval_queries(
    opened: Opener | None,
    queries: str | None,
    qrels: str,
    runs: tuple[str, ...],
    versus: _Flags | None,
    test: str | None,
    per_query: bool,
    plot: str | None,
    encoding: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Measure ranking quality against judgments, or compare two runs or settings.

    \b
      diskbm25 eval INDEX --queries FILE --qrels FILE --k1 0.9,1.2,1.5
      diskbm25 eval INDEX --queries FILE --qrels FILE --versus '--b 0.4'
      diskbm25 eval --run old.run --run new.run --qrels FILE
    """
    flags = options.given(flags)
    measuring = {name: flags.pop(name) for name in ("measures", "k", "ignore_identical_ids") if name in flags}
    # Each setting is the flags of one search of the index. A comparison's two sides are runs, or settings.
    settings = [] if opened is None else [flags] if versus is None else [flags, flags | versus]
    _check_usage(opened, queries, len(runs) + len(settings), flags | (versus or {}), test)
    if [qrels, queries, *runs].count("-") > 1:
        raise click.UsageError("only one of the files can be standard input")
    is_grid = not (runs or versus or per_query)
    settings = [_with_grid(each) if is_grid else _with_one_point(each) for each in settings]
    if plot is not None:
        if not is_grid:
            raise click.UsageError("--plot draws a grid, so it does not go with --run, --versus or --per-query")
        require_plottable(plot)

    judgments = read_judgments(qrels, encoding=encoding)
    fields = [each.pop("query_field", None) for each in settings] or [None]
    if queries == "-" and fields[0] != fields[-1]:
        raise click.UsageError("two choices of --query-field read the queries twice; save them to a file")
    asked = _queries_by_field(queries, encoding, fields, is_read_once=not (runs or versus))
    sides = [measure_run(read_run(run, encoding=encoding), judgments, queries=asked[0], **measuring) for run in runs]
    grid: Evaluation | None = None
    if opened is not None:
        with opened() as searchable:
            reader, streams = cast(Reader, searchable), cast(list[Iterable[Query]], asked)
            if is_grid:
                grid = evaluate(reader, streams[0], judgments, **measuring, **settings[0])
            else:
                for stream, setting in zip(streams, settings, strict=True):
                    sides.append(measure_queries(reader, stream, judgments, **measuring, **setting))
                if len(sides) == 1:
                    grid = _as_grid(sides[0], reader.settings, settings[0])
            _warn_if_ids_are_unknown(searchable, judgments)
    if missing := (grid or sides[0]).missing:
        note(f"Warning: {queries} lacks {missing:,} of the judged queries; they are left out")

    if len(sides) == 2:
        names = [*runs, *(["the index"] if versus is None else ["as given", "with --versus"])][:2]
        show_comparison(names, sides, compare(*sides, test=test or "t"), test or "t", per_query, as_json)
    elif sides:
        show_figures(sides[0], grid, per_query, as_json)
    elif grid is not None:
        show_grid(grid, as_json)
        if plot is not None:
            plot_grid(grid, plot)


def _check_usage(opened: Opener | None, queries: str | None, sides: int, flags: _Flags, test: str | None) -> None:
    if not sides:
        raise click.UsageError("Missing argument 'INDEX'. To measure a TREC run, give --run.")
    if opened is not None and queries is None:
        raise click.UsageError("Missing option '--queries'.")
    if opened is None and flags:
        raise click.UsageError("a run has been searched already, so --versus and the flags of a search need INDEX")
    if sides > 2:
        raise click.UsageError("a comparison has two sides: two of --run, --run and INDEX, or INDEX and --versus")
    if test is not None and sides == 1:
        raise click.UsageError("--test needs something to compare with; give --versus or --run")


def _with_grid(flags: _Flags) -> _Flags:
    """Joins the lists of a repeated --k1, or --b, into one."""
    return flags | {name: [value for each in flags[name] for value in each] for name in flags.keys() & {"k1", "b"}}


def _with_one_point(flags: _Flags) -> _Flags:
    grid = {name: values for name, values in _with_grid(flags).items() if name in ("k1", "b")}
    if any(len(values) > 1 for values in grid.values()):
        raise click.UsageError("--run, --versus and --per-query take one --k1 and one --b, and not a grid")
    return flags | {name: values[0] for name, values in grid.items()}


def _queries_by_field(
    path: str | None, encoding: str | None, fields: list[list[str] | None], *, is_read_once: bool
) -> list[Iterable[Query] | None]:
    """The queries of each setting. Those that two sides share are kept, since a pipe can be read only once."""
    if path is None:
        return [None]
    streams = [read_queries(path, encoding=encoding, field=field) for field in fields]
    if is_read_once:
        return [*streams]
    if fields[0] != fields[-1]:
        return [list(stream) for stream in streams]
    return [list(streams[0])] * len(fields)


def _as_grid(figures: Figures, defaults: Settings, flags: _Flags) -> Evaluation:
    """One setting's figures as a grid of one point, so that --per-query only adds to the usual JSON."""
    point = GridPoint(flags.get("k1", defaults.k1), flags.get("b", defaults.b), figures.measures)
    return Evaluation(len(figures.per_query), figures.without_hits, figures.missing, [point])


def _warn_if_ids_are_unknown(reader: Searchable, judgments: Judgments) -> None:
    sample = list(islice((id for grades in judgments.values() for id in grades), _SAMPLED_JUDGMENTS))
    if not any(id in reader for id in sample):
        note(f"Warning: the index lacks the judged documents, such as {sample[0]!r:.80}; check how its ids are spelt")
