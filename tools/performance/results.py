"""What a row measures, how it is kept between runs, and how it is printed."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from tools.table import figure, markdown


@dataclass(frozen=True)
class Result:
    """A cost of ours (less is better) beside a baseline's from the same run."""

    measure: str
    unit: str
    ours: float
    baseline: str | None = None
    theirs: float | None = None
    own: bool = False
    """Whether the baseline is diskbm25 with less to do, so that the cost is better read as a multiple of it."""

    @property
    def ratio(self) -> float | None:
        """Their cost over ours: above 1, diskbm25 is ahead."""
        return None if self.theirs is None or not self.ours else self.theirs / self.ours


@dataclass(frozen=True)
class Report:
    results: list[Result]
    detail: str = ""
    """Markdown to print under the table."""


def load(path: Path) -> dict[str, Report]:
    saved = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {
        row: Report([Result(**result) for result in report["results"]], report["detail"])
        for row, report in saved.items()
    }


def save(path: Path, row: str, report: Report) -> None:
    """Replace one row's report and keep the others."""
    reports = load(path) | {row: report}
    path.write_text(json.dumps(reports, default=asdict, indent=1), encoding="utf-8")


def table(results: Iterable[Result]) -> str:
    rows = [
        [
            result.measure,
            f"{figure(result.ours)} {result.unit}",
            result.baseline or "",
            "" if result.theirs is None else f"{figure(result.theirs)} {result.unit}",
            _comparison(result),
        ]
        for result in results
    ]
    return markdown(["Measure", "diskbm25", "Against", "Theirs", "Theirs / ours"], rows)


def _comparison(result: Result) -> str:
    if result.ratio is None:
        return ""
    return f"1 / {1 / result.ratio:.2f}" if result.own else f"{result.ratio:.2f}x"
