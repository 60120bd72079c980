"""How `eval` prints a grid, one side's figures, or a comparison of two sides."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..evaluation import Comparison, Evaluation, Figures
from .output import counted, note, say_json, say_table

_LEAST_P_SHOWN = 0.0001


def show_grid(found: Evaluation, as_json: bool) -> None:
    if as_json:
        say_json(_grid_facts(found))
        return
    _note_counts(found.queries, found.without_hits)
    best = found.best
    if len(found.grid) == 1:
        say_table(list(best.measures.items()))
        return
    rows = [(f"{point.k1:g}", f"{point.b:g}", *point.measures.values()) for point in found.grid]
    say_table([("k1", "b", *best.measures), *rows])
    note(f"Best {next(iter(best.measures))} of {counted(len(rows), 'setting')}: --k1 {best.k1:g} --b {best.b:g}")


def show_figures(figures: Figures, grid: Evaluation | None, per_query: bool, as_json: bool) -> None:
    """Prints one side's figures. An index's JSON has its `grid` too, as it does without --per-query."""
    if as_json:
        say_json({**(_grid_facts(grid) if grid else {}), **_facts(figures, per_query)})
        return
    _note_counts(len(figures.per_query), figures.without_hits)
    if per_query:
        rows = [(id, *values.values()) for id, values in figures.per_query.items()]
        say_table([("query", *figures.measures), *rows, ("all", *figures.measures.values())])
    else:
        say_table(list(figures.measures.items()))


def show_comparison(
    names: Sequence[str],
    sides: Sequence[Figures],
    comparisons: Mapping[str, Comparison],
    test: str,
    per_query: bool,
    as_json: bool,
) -> None:
    """Prints how two sides differ. They must have the same queries."""
    first, second = sides
    if as_json:
        facts = {"first": _facts(first, per_query), "second": _facts(second, per_query), "test": test}
        say_json({**facts, "comparison": {name: each._asdict() for name, each in comparisons.items()}})
        return
    note(f"Judged queries: {len(first.per_query):,}. The p-values are two-sided, by the paired {test} test.")
    for place, name, side in zip(("First", "Second"), names, sides, strict=True):
        note(f"{place}: {name}, where {side.without_hits:,} had no hits.")
    rows: list[Sequence[object]] = [
        ("measure", "first", "second", "difference", "95% interval", "p", "better", "worse")
    ]
    for name, each in comparisons.items():
        interval = "{:+.4f} to {:+.4f}".format(*each.interval)
        p = each.p if each.p >= _LEAST_P_SHOWN else f"<{_LEAST_P_SHOWN}"
        rows.append((name, each.first, each.second, f"{each.difference:+.4f}", interval, p, each.better, each.worse))
    say_table(rows)
    if per_query:
        rows = [("query", "measure", "first", "second", "difference")]
        for id, values in first.per_query.items():
            other = second.per_query[id]
            rows += [(id, name, value, other[name], f"{other[name] - value:+.4f}") for name, value in values.items()]
        say_table([("",)])
        say_table(rows)


def _note_counts(queries: int, without_hits: int) -> None:
    note(f"Judged queries: {queries:,}, of which {without_hits:,} had no hits.")


def _grid_facts(found: Evaluation) -> dict[str, Any]:
    return {**found._asdict(), "grid": [point._asdict() for point in found.grid], "best": found.best._asdict()}


def _facts(figures: Figures, per_query: bool) -> dict[str, Any]:
    facts = {"queries": len(figures.per_query), **figures._asdict()}
    return {name: value for name, value in facts.items() if per_query or name != "per_query"}
