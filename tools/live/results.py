"""A row's findings, kept between runs and printed."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tools.table import figure, markdown


class Result(NamedTuple):
    measure: str
    found: str
    target: str = ""
    met: bool | None = None


def compared(measure: str, cost: float, baseline: float, unit: str, most: float | None = None) -> Result:
    """One cost as a multiple of another, which meets the target up to `most`."""
    ratio = cost / baseline
    found = f"{figure(cost)} / {figure(baseline)} {unit} = {ratio:.2f}x"
    return Result(measure, found) if most is None else Result(measure, found, f"at most {most:g}x", ratio <= most)


def load(path: Path) -> dict[str, list[Result]]:
    saved = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {row: [Result(*result) for result in results] for row, results in saved.items()}


def save(path: Path, row: str, results: list[Result]) -> None:
    """Replace one row's results and keep the others."""
    path.write_text(json.dumps(load(path) | {row: results}, indent=1), encoding="utf-8")


def table(results: Iterable[Result]) -> str:
    verdicts = {None: "", True: "met", False: "**missed**"}
    rows = [[result.measure, result.found, result.target, verdicts[result.met]] for result in results]
    return markdown(["Measure", "Found", "Target", "Verdict"], rows)
