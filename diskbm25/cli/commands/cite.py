"""`diskbm25 cite` matches citations, as docs/citations.md describes."""

from __future__ import annotations

import csv
import io
import os
from functools import partial
from itertools import tee
from typing import TYPE_CHECKING, Any

import click

from ... import Index, InvalidArgument
from ...frontend.helpers import for_json, value_at
from .. import options
from ..destinations import destination
from ..output import counted, json_text, note, report, say_json, say_table
from ..progress import shows_progress
from .cite_draft import cite_draft, warn_if_a_draft

if TYPE_CHECKING:  # Each verb imports what it needs, so that other verbs start without NumPy.
    from ...citations import Match, Matcher, Paper

_FILE = click.Path(exists=True, dir_okay=False)
_TITLE_CHARACTERS = 100


def _names_with_numbers(text: str, default: float) -> dict[str, float]:
    pairs = (item.partition(":") for item in text.lower().split(",") if item.strip())
    try:
        return {name.strip(): float(number or default) for name, _, number in pairs}
    except ValueError:
        raise ValueError(f"{text!r:.80} must be names with numbers, as in bm25:3,sif:3") from None


_folder_flag = click.option(
    "--folder", type=click.Path(file_okay=False), help="Where vectors and models are kept (default INDEX/citations)."
)
_encoding_flag = click.option("--encoding", metavar="NAME", help="That of the files that are read (default UTF-8).")
_labels_flags = options.together(
    click.option("--queries", type=_FILE, required=True, help="The paragraphs: JSON Lines, CSV or TSV."),
    click.option("--qrels", type=_FILE, help="The papers that they cite (default: their own paper_id column)."),
    _encoding_flag,
)
_recipe_flags = options.together(
    click.option(
        "--recall",
        type=options.Parsed("name:depth,...", partial(_names_with_numbers, default=50)),
        help="Where candidates come from, in place of the method's own: sif:3,bm25:3.",
    ),
    click.option(
        "--rerank",
        type=options.Parsed("name[:weight],...", partial(_names_with_numbers, default=1)),
        help="What ranks them, in place of the method's own: infersent, or bm25:1,sif:2.",
    ),
    click.option("--bi-encoder", metavar="MODEL", help="A hub name or a folder (default all-MiniLM-L6-v2)."),
    click.option("--pair-classifier", metavar="MODEL", help="A hub name or a folder (default ms-marco-MiniLM-L6-v2)."),
    _folder_flag,
)


@click.group()
def cite() -> None:
    """Find the papers that a paragraph cites."""


cite.add_command(cite_draft)


@cite.command("prepare")
@options.index_argument
@click.option("--word-vectors", type=_FILE, help="Read them from a Word2Vec or GloVe file, and train none.")
@click.option("--dimensions", type=int, metavar="N", help="Of the word vectors to train (default 100).")
@click.option("--seed", type=int, metavar="N", help="For training them (default 0).")
@click.option("--rebuild", is_flag=True, help="Start again, even if there are vectors.")
@_folder_flag
@options.json_flag
def prepare_vectors(path: str, as_json: bool, **flags: Any) -> None:
    """Make word vectors and the papers' vectors, or bring them up to date."""
    from ...citations import prepare

    with Index.open(path, readonly=True) as index:
        done = prepare(index, progress=shows_progress(), **flags)
    sentence = f"Prepared {counted(done.papers, 'paper')}: {done.embedded:,} embedded, {done.removed:,} removed."
    report(as_json, done._asdict(), sentence)


@cite.command("train")
@options.index_argument
@_labels_flags
@click.option("--model", metavar="NAME", help="bi-encoder (the default), pair-classifier, infersent or blend.")
@click.option("--base", metavar="MODEL", help="The hub name or folder of the BERT to start from.")
@click.option("--encoder", metavar="NAME", help="InferSent's: bilstm (the default) or the lighter cnn.")
@click.option("--seed", type=int, metavar="N", help="For the training, and the slice kept for tuning (default 0).")
@_folder_flag
@options.json_flag
def train_model(path: str, queries: str, qrels: str | None, encoding: str | None, as_json: bool, **flags: Any) -> None:
    """Train a model on labelled paragraphs, and put it in the default method if it helps."""
    from ...citations import available_methods, read_labelled, train

    with Index.open(path, readonly=True) as index:
        labelled = read_labelled(queries, qrels, encoding=encoding)
        tuned = train(index, labelled, progress=shows_progress(), **options.given(flags))
        methods = available_methods(index, folder=flags["folder"])
    weights = ",".join(f"{name}:{weight:g}" for name, weight in tuned.recipe.rerank.items())
    finding = "There are too few paragraphs to fit a blend on."
    if tuned.paragraphs:
        finding = (
            f"MAP@3 on {counted(tuned.paragraphs, 'held-out paragraph')}: "
            f"{tuned.hybrid_map3:.3f} for the untrained default, {tuned.blend_map3:.3f} for a learned blend."
        )
    model = flags["model"] or "bi-encoder"
    if method := next((name for name in (f"trained-{model}", model) if name in methods), None):
        finding = f"Trained a model for --method {method}. {finding}"
    report(as_json, {**tuned._asdict(), "recipe": tuned.recipe._asdict()}, f"{finding} The default is {weights}.")


@cite.command("match")
@options.index_argument
@click.argument("words", metavar="[PARAGRAPH]", nargs=-1)
@click.option("--queries", type=_FILE, help="Match each paragraph in this file, and write JSON Lines.")
@click.option("--output", type=click.Path(dir_okay=False), help="Write to this file; a .csv gets ids alone.")
@_encoding_flag
@click.option("-k", type=int, default=3, metavar="N", help="How many papers for the paragraph (default 3).")
@click.option("--method", default="default", metavar="NAME", help="Such as bm25, sif, classic, hybrid or infersent.")
@_recipe_flags
@options.json_flag
def match_paragraphs(
    path: str,
    words: tuple[str, ...],
    queries: str | None,
    output: str | None,
    encoding: str | None,
    k: int,
    as_json: bool,
    **flags: Any,
) -> None:
    """Print the papers that a paragraph cites, and which marker is which."""
    from tqdm import tqdm

    from ...citations import read_paragraphs

    if bool(words) == (queries is not None):
        raise click.UsageError("Give either a PARAGRAPH or --queries.")
    if queries is None and (output or encoding):
        raise click.UsageError("--output and --encoding go with --queries.")
    warn_if_a_draft(path, words)
    output = None if output == "-" else output
    with Index.open(path, readonly=True) as index:
        if queries is None:
            found = _matcher(index, **flags).match(" ".join(words), k)
            return say_json(_record(index, found)) if as_json else _show(index, found)
        if output and os.path.exists(output) and os.path.samefile(output, queries):
            raise InvalidArgument(f"{output} holds the paragraphs; write the matches to another file")
        total = sum(1 for _ in read_paragraphs(queries, encoding=encoding))  # This finds a bad row before any work.
        for_ids, for_texts = tee(read_paragraphs(queries, encoding=encoding))
        short = 0
        with destination(output) as file:
            matches = _matcher(index, **flags).match_many((query.text for query in for_texts), k)
            shown = tqdm(matches, "Matching", total, unit=" paragraphs", disable=not shows_progress())
            as_row = partial(_ids_row, k) if output and output.lower().endswith((".csv", ".csv.gz")) else _json_row
            for query, found in zip(for_ids, shown, strict=True):
                file.write(as_row(query.id, _record(index, found)).encode(errors="backslashreplace"))
                short += len(found.papers) < k
    if short:
        cause = "too few papers have any of their words"
        note(f"Warning: {counted(short, 'paragraph')} got fewer than {counted(k, 'paper')}, as {cause}")
    if output:
        report(as_json, {"paragraphs": total}, f"Matched {counted(total, 'paragraph')} into {output}.")


@cite.command("eval")
@options.index_argument
@_labels_flags
@click.option("--method", "methods", metavar="NAME", multiple=True, help="May be repeated (default: all at hand).")
@_recipe_flags
@options.json_flag
def eval_methods(
    path: str,
    queries: str,
    qrels: str | None,
    encoding: str | None,
    methods: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Measure each method's MAP@3, candidate recall, marker accuracy and time."""
    from ...citations import available_methods, evaluate, read_labelled

    found = {}
    with Index.open(path, readonly=True) as index:
        labelled = read_labelled(queries, qrels, encoding=encoding)
        if absent := {id for paragraph in labelled for id in paragraph.papers if id not in index}:
            note(f"Warning: the index lacks {counted(len(absent), 'cited paper')}, such as {min(absent)!r:.80}")
        usual = ["default"] if flags["recall"] or flags["rerank"] else available_methods(index, folder=flags["folder"])
        for method in methods or usual:
            measures = evaluate(_matcher(index, method, **flags), labelled, progress=shows_progress())._asdict()
            found[method] = {name: value for name, value in measures.items() if name != "outcomes"}
    if as_json:
        return say_json(found)
    shares = "map3", "candidate_recall", "marker_accuracy", "in_order_accuracy"
    rows = [
        (method, *("-" if each[name] is None else each[name] for name in shares), f"{each['milliseconds']:.1f}")
        for method, each in found.items()
    ]
    say_table([("method", "MAP@3", "recall", "markers", "in order", "ms"), *rows])


def _matcher(index: Index, method: str, bi_encoder: str | None, pair_classifier: str | None, **flags: Any) -> Matcher:
    from ...citations import Matcher

    models = options.given({"bi-encoder": bi_encoder, "pair-classifier": pair_classifier})
    matcher = Matcher(index, method.lower(), models=models, progress=shows_progress(), **flags)
    for name in sorted(models.keys() - matcher.recipe.rerank.keys()):
        note(f"Warning: --{name} is not used, as the method {method} ranks by {', '.join(matcher.recipe.rerank)}")
    return matcher


def _title(index: Index, paper: Paper) -> str:
    """The paper's title, or else the start of its first field that has text."""
    for key in "title", *index.settings.fields:
        if value := value_at(paper.document, key, index.settings.rules):
            text = " ".join((" ".join(map(str, value)) if isinstance(value, list) else str(value)).split())
            return text if key == "title" else text[:_TITLE_CHARACTERS]
    return ""


def _record(index: Index, found: Match) -> dict[str, Any]:
    def entry(paper: Paper | None) -> dict[str, Any] | None:
        return None if paper is None else {"id": paper.id, "score": paper.score, "title": _title(index, paper)}

    markers = {name: entry(paper) for name, paper in found.markers.items()}
    return {"papers": list(map(entry, found.papers)), "markers": markers}


def _show(index: Index, found: Match) -> None:
    if not found.papers:
        return note("No paper has any of the paragraph's words.")
    places = [(f"[{name}]", paper) for name, paper in found.markers.items()]
    places += [(str(rank), paper) for rank, paper in enumerate(found.papers, 1)]
    say_table([(at, paper.id, _title(index, paper)) if paper else (at, "-", "") for at, paper in places])


def _json_row(id: str, record: dict[str, Any]) -> str:
    return json_text(for_json({"id": id, **record})) + "\n"


def _ids_row(k: int, id: str, record: dict[str, Any]) -> str:
    cells = [id, *(paper["id"] for paper in record["papers"]), *[""] * (k - len(record["papers"]))]
    # A spreadsheet would take these for formulas.
    inert = [f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) else cell for cell in cells]
    csv.writer(row := io.StringIO(), lineterminator="\n").writerow(inert)
    return row.getvalue()
