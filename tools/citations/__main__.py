"""Prints the table of every citation matching method on the test split.

Vectors, models and each row's results are kept in the work folder, and only what is missing is made. So `--only`
measures one row, and `--again` forgets what was kept of it. Run it with OMP_NUM_THREADS=1.
"""

import json
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from diskbm25.citations import Labelled, Matcher, evaluate, prepare
from diskbm25.citations.averaging import WEIGHTINGS
from diskbm25.citations.folder import Folder
from diskbm25.citations.labels import split
from diskbm25.citations.markers import parse
from diskbm25.citations.measuring import bootstrap
from diskbm25.citations.training import choose_default, train_model

from ..table import figure, markdown
from ..workspace import cached, make_parser, note
from .collection import SEED, bare_folder, library, paragraphs, pool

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
    ("lexical", None, {"method": "lexical"}),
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
    ("hybrid", None, {"method": "hybrid"}),
    ("the default", None, {"method": "default"}),
    ("the default after train", "bi-encoder", {"method": "default"}),
]
_PARAGRAPHS_TO_TIME = 50
_SHARES = "candidate_recall", "marker_accuracy", "in_order_accuracy"
_HEADER = "Method", "MAP@3", "Against BM25", "Recall", "Markers", "In order", "ms", "Pool MAP@3"


class Bench:
    def __init__(self, work: Path, again: bool = False) -> None:
        self._work, self._again, self._index = work, again, library(work)
        self._folder = Folder(self._index, work)
        self._learning, self._tuning = split(paragraphs("train"), SEED)

    def result(self, name: str, model: str | None, arguments: dict[str, Any], cut: bool) -> Any:
        def measure() -> dict[str, Any]:
            return evaluate(self._matcher(model, arguments, cut), _test(arguments))._asdict()

        return self._kept("pool" if cut else "library", name, measure)

    def milliseconds(self, name: str, model: str | None, arguments: dict[str, Any]) -> Any:
        """Of CPU time. It is taken after the results, so that every row finds its candidates' vectors in the cache."""

        def measure() -> float:
            matcher, texts = self._matcher(model, arguments, cut=False), [each.text for each in _test(arguments)]
            matcher.match("[1] [2]")
            started = time.process_time()
            list(matcher.match_many(texts[:_PARAGRAPHS_TO_TIME]))
            return 1000 * (time.process_time() - started) / _PARAGRAPHS_TO_TIME

        return self._kept("times", name, measure)

    def _kept(self, kind: str, name: str, measure: Callable[[], Any]) -> Any:
        path = self._work / "results" / kind / f"{name}.json"
        return json.loads(cached(path, lambda new: new.write_text(json.dumps(measure())), self._again).read_text())

    def _matcher(self, model: str | None, arguments: dict[str, Any], cut: bool) -> Matcher:
        """A row's folder has only what the row needs, so that no row depends on those measured before it."""
        index, folder = pool(self._work) if cut else self._index, bare_folder(self._work, "row")
        if arguments["method"] in ("classic", *WEIGHTINGS):
            prepare(self._index, folder=self._work)
            shutil.copytree(self._folder.vectors, folder / "vectors")
        models = self._trained(model) if model else {}
        if model and arguments["method"] == "default":
            if not self._folder.default.exists():
                (folder / "models").symlink_to(self._folder.models)
                note(str(choose_default(self._index, Folder(self._index, folder), self._tuning, [*models], False)))
                (folder / "default").rename(self._folder.default)
            (folder / "default").symlink_to(self._folder.default)
        return Matcher(index, models=models, folder=folder, **arguments)

    def _trained(self, model: str) -> dict[str, Path]:
        (kind, settings), path = _MODELS[model], self._folder.models / model
        if not path.exists():
            if kind == "infersent":  # It starts from the word vectors.
                prepare(self._index, folder=self._work)
            train_model(self._index, self._folder, self._learning, kind, path, {**settings, "seed": SEED}, True)
        return {kind if kind == "infersent" else f"trained-{kind}": path}


def _test(arguments: dict[str, Any]) -> list[Labelled]:
    if arguments.get("recall") == _SHALLOW:
        return [paragraph._replace(text=parse(paragraph.text).text) for paragraph in paragraphs("test")]
    return paragraphs("test")


def cells(full: dict[str, Any], cut: dict[str, Any], baseline: dict[str, Any], milliseconds: float) -> list[str]:
    gains = np.array(full["outcomes"])[:, 0] - np.array(baseline["outcomes"])[:, 0]
    return [
        "{:.3f} ({:.3f}, {:.3f})".format(full["map3"], *full["interval"]),
        "{:+.3f} ({:+.3f}, {:+.3f})".format(gains.mean(), *bootstrap(list(gains))) if gains.any() else "",
        *("" if full[name] is None else f"{full[name]:.3f}" for name in _SHARES),
        figure(milliseconds),
        "{:.3f} ({:.3f}, {:.3f})".format(cut["map3"], *cut["interval"]),
    ]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--only", action="append", choices=[row[0] for row in _ROWS], help="a row; may be repeated")
    parser.add_argument("--again", action="store_true", help="measure the rows anew")
    given = parser.parse_args()
    baseline = Bench(given.work / "citations").result(*_ROWS[0], cut=False)
    bench = Bench(given.work / "citations", given.again)
    rows = [
        [
            row[0],
            *cells(bench.result(*row, cut=False), bench.result(*row, cut=True), baseline, bench.milliseconds(*row)),
        ]
        for row in _ROWS
        if not given.only or row[0] in given.only
    ]
    print(markdown(_HEADER, rows))


if __name__ == "__main__":
    main()
