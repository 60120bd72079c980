"""A grid of k1 and b as a heat map."""

import os

from .. import InvalidArgument
from ..frontend.helpers import needs
from ..textfiles.listings import Path
from .measuring import Evaluation

_FORMATS = ".png", ".svg", ".pdf"


def require_plottable(path: Path) -> None:
    """Raise `InvalidArgument` if `plot_grid` would refuse this `path`. Call it before a long evaluation."""
    if not os.fspath(path).lower().endswith(_FORMATS) or not os.path.isdir(os.path.dirname(path) or "."):
        raise InvalidArgument(f"cannot plot to {path}; name a file in an existing folder, ending {', '.join(_FORMATS)}")


def plot_grid(evaluation: Evaluation, path: Path) -> None:
    """Draw a heat map of the first measure over k1 and b, with the best point outlined.

    Args:
        evaluation: What `evaluate` returned.
        path: A file in an existing folder, whose name ends in .png, .svg or .pdf.

    Raises:
        InvalidArgument: An argument is wrong.
        MissingExtra: The `eval` extra is not installed.
    """
    if not isinstance(evaluation, Evaluation):
        raise InvalidArgument(f"give the Evaluation that `evaluate` returned, not {evaluation!r:.80}")
    require_plottable(path)
    with needs("eval"):
        from matplotlib.figure import Figure
        from matplotlib.patches import Rectangle

    best = evaluation.best
    measure = next(iter(best.measures))
    values = {(point.k1, point.b): point.measures[measure] for point in evaluation.grid}
    k1s, bs = (sorted(set(axis)) for axis in zip(*values, strict=True))
    figure = Figure(figsize=(max(5, 2 + 0.8 * len(bs)), max(2.5, 1.5 + 0.5 * len(k1s))), layout="constrained")
    axes = figure.subplots()
    axes.imshow([[values[k1, b] for b in bs] for k1 in k1s], cmap="viridis", origin="lower", aspect="auto")
    least = min(values.values())
    for (k1, b), value in values.items():
        ink = "black" if value > least + 0.6 * (best.measures[measure] - least) else "white"
        axes.text(bs.index(b), k1s.index(k1), f"{value:.4f}", ha="center", va="center", color=ink, fontsize=9)
    corner = bs.index(best.b) - 0.5, k1s.index(best.k1) - 0.5
    axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor="crimson", linewidth=2, clip_on=False, zorder=3))
    axes.set_xticks(range(len(bs)), [f"{b:g}" for b in bs])
    axes.set_yticks(range(len(k1s)), [f"{k1:g}" for k1 in k1s])
    axes.set(xlabel="b", ylabel="k1")
    axes.set_title(f"{measure} over {evaluation.queries:,} queries\nbest at k1 = {best.k1:g}, b = {best.b:g}")
    figure.savefig(path, dpi=150)
