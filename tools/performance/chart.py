"""Draw each ratio as a bar from 1x."""

from collections.abc import Iterable
from pathlib import Path

from tools.performance.results import Result

AHEAD, BEHIND = "#2a78b5", "#d9822b"


def draw(results: Iterable[Result], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    compared = [(result, result.ratio) for result in results if result.ratio and not result.own]
    if not compared:
        return
    figure = Figure(figsize=(10, 1.2 + 0.27 * len(compared)), layout="constrained")
    axes = figure.subplots()
    for row, (_, ratio) in enumerate(compared):
        axes.barh(row, ratio - 1, left=1, height=0.65, color=AHEAD if ratio >= 1 else BEHIND)
        beside = (max(ratio, 1), row)
        axes.annotate(f"{ratio:.2f}x", beside, xytext=(6, 0), textcoords="offset points", va="center")
    ratios = [ratio for _, ratio in compared]
    axes.axvline(1, color="gray", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.set_xlim(min(0.5, *ratios) / 1.15, max(2.5, *ratios) * 1.6)
    axes.set_ylim(len(compared) - 0.4, -0.6)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_yticks(range(len(compared)), [f"{r.measure} (against {r.baseline})" for r, _ in compared])
    axes.set_xlabel("Their cost over ours: right of 1x, diskbm25 is ahead")
    axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    # With fixed ids and no date, the same figures give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "diskbm25", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
