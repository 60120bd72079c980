"""Prints the table of every citation matching method on the test split.

Vectors, models and each row's results are kept in the work folder, and only what is missing is made.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from diskbm25 import Index
from diskbm25.citations import Evaluation, Matcher, evaluate, prepare
from diskbm25.citations.folder import Folder
from diskbm25.citations.labels import split
from diskbm25.citations.markers import parse
from diskbm25.citations.measuring import bootstrap
from diskbm25.citations.training import choose_default, train_model

from ..table import figure, markdown
from ..workspace import cached, make_parser, note, public_data
from .collection import SEED, library, paragraphs

_SHALLOW = {"bm25": 5}  # for pair classifiers, which are so slow on a CPU that they are not given the markers either
_MODELS = {
    "infersent": ("infersent", {"encoder": "bilstm"}),
    "infersent-light": ("infersent", {"encoder": "cnn"}),
    "bi-encoder": ("bi-encoder", {}),
    "pair-classifier": ("pair-classifier", {}),
}
# Each row's name, the model that it needs trained, and the matcher's arguments.
_ROWS: list[tuple[str, str | None, dict[str, Any]]] = [
    ("bm25", None, {"method": "bm25"}),
    ("idf", None, {"method": "idf"}),
    ("sif", None, {"method": "sif"}),
    ("bm25-vectors", None, {"method": "bm25-vectors"}),
    ("classic", None, {"method": "classic"}),
    ("classic, with plain BM25", None, {"method": "classic", "recall": {"sif": 3, "bm25": 3}}),
    ("classic, with InferSent", "infersent", {"method": "classic", "rerank": "infersent"}),
    ("infersent, BiLSTM", "infersent", {"method": "infersent"}),
    ("infersent, CNN", "infersent-light", {"method": "infersent"}),
    ("bi-encoder", None, {"method": "bi-encoder"}),
    ("trained-bi-encoder", "bi-encoder", {"method": "trained-bi-encoder"}),
    ("pair-classifier", None, {"method": "pair-classifier", "recall": _SHALLOW}),
    ("trained-pair-classifier", "pair-classifier", {"method": "trained-pair-classifier", "recall": _SHALLOW}),
    ("hybrid, the default", None, {"method": "hybrid"}),
    ("the default after train", "bi-encoder", {"method": "default"}),
]
_PARAGRAPHS_TO_TIME = 50
_SHARES = "candidate_recall", "marker_accuracy", "in_order_accuracy"
_HEADER = "Method", "MAP@3", "Against BM25", "Recall", "Markers", "In order", "ms", "Pool MAP@3"


class Bench:
    def __init__(self, work: Path) -> None:
        self._work, self._index = work, library(work)
        self._folder = Folder(self._index, work)
        self._learning, self._tuning = split(paragraphs("train"), SEED)
        prepare(self._index, folder=work)

    def result(self, name: str, model: str | None, arguments: dict[str, Any], cut: bool) -> dict[str, Any]:
        def measure(path: Path) -> None:
            path.write_text(json.dumps(self._evaluate(model, arguments, cut)._asdict()))

        path = self._work / "results" / ("pool" if cut else "library") / f"{name}.json"
        return json.loads(cached(path, measure).read_text())

    def milliseconds(self, model: str | None, arguments: dict[str, Any]) -> float:
        """Timed apart from the results, so that every row finds its candidates' vectors in the cache."""
        return self._evaluate(model, arguments, cut=False, most=_PARAGRAPHS_TO_TIME).milliseconds

    def _evaluate(self, model: str | None, arguments: dict[str, Any], cut: bool, most: int | None = None) -> Evaluation:
        models = self._trained(model) if model else {}
        if arguments["method"] == "default" and not self._folder.default.exists():
            note(str(choose_default(self._index, self._folder, self._tuning, ["trained-bi-encoder"], False)))
        index, folder = self._pool() if cut else (self._index, self._work)
        test = paragraphs("test")[:most]
        if arguments.get("recall") == _SHALLOW:
            test = [paragraph._replace(text=parse(paragraph.text).text) for paragraph in test]
        return evaluate(Matcher(index, models=models, folder=folder, **arguments), test)

    def _trained(self, model: str) -> dict[str, Path]:
        (kind, settings), path = _MODELS[model], self._folder.models / model
        if not path.exists():
            train_model(self._index, self._folder, self._learning, kind, path, {**settings, "seed": SEED}, True)
        return {kind if kind == "infersent" else f"trained-{kind}": path}

    def _pool(self) -> tuple[Index, Path]:
        """The library with all but the much-cited papers deleted, which shares its word vectors and models."""

        def cut(folder: Path) -> None:
            folder.mkdir()
            self._index.backup(folder / "library.idx")
            with Index.open(folder / "library.idx") as index:
                index.delete(set(index) - set(public_data("citations/cited-pool.txt").read_text().split()))
                index.optimize()
            shutil.copytree(self._folder.vectors, folder / "vectors")
            for shared in self._folder.cache, self._folder.default:
                (folder / shared.name).symlink_to(shared)
            self._folder.cache.mkdir(exist_ok=True)

        folder = cached(self._work / "pool", cut)
        return Index.open(folder / "library.idx"), folder


def cells(full: dict[str, Any], pool: dict[str, Any], baseline: dict[str, Any], milliseconds: float) -> list[str]:
    gains = np.array(full["outcomes"])[:, 0] - np.array(baseline["outcomes"])[:, 0]
    return [
        "{:.3f} ({:.3f}, {:.3f})".format(full["map3"], *full["interval"]),
        "{:+.3f} ({:+.3f}, {:+.3f})".format(gains.mean(), *bootstrap(list(gains))) if gains.any() else "",
        *("" if full[name] is None else f"{full[name]:.3f}" for name in _SHARES),
        figure(milliseconds),
        "{:.3f} ({:.3f}, {:.3f})".format(pool["map3"], *pool["interval"]),
    ]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--only", action="append", choices=[row[0] for row in _ROWS], help="a row; may be repeated")
    given = parser.parse_args()
    bench = Bench(given.work / "citations")
    baseline = bench.result(*_ROWS[0], cut=False)
    rows = [
        [
            row[0],
            *cells(bench.result(*row, cut=False), bench.result(*row, cut=True), baseline, bench.milliseconds(*row[1:])),
        ]
        for row in _ROWS
        if not given.only or row[0] in given.only
    ]
    print(markdown(_HEADER, rows))


if __name__ == "__main__":
    main()
