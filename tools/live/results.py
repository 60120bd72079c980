"""A row's findings, kept between runs and printed."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tools.table import figure, markdown


class Result(NamedTuple):
    measure: str
    found: str


def compared(measure: str, cost: float, baseline: float, unit: str) -> Result:
    """One cost as a multiple of another."""
    return Result(measure, f"{figure(cost)} / {figure(baseline)} {unit} = {cost / baseline:.2f}x")


def load(path: Path) -> dict[str, list[Result]]:
    saved = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {row: [Result(*result) for result in results] for row, results in saved.items()}


def save(path: Path, row: str, results: list[Result]) -> None:
    """Replace one row's results and keep the others."""
    path.write_text(json.dumps(load(path) | {row: results}, indent=1), encoding="utf-8")


def table(results: Iterable[Result]) -> str:
    return markdown(["Measure", "Found"], results)
