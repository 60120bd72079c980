"""Makes what needs labels: a model, and then the blend that becomes the default."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from .. import Index, InvalidArgument, Reader
from .averaging import WEIGHTINGS, Averager
from .folder import Folder, PathLike
from .labels import Labelled, examples, require_labelled, split
from .papers import require_stored
from .preparing import require_seed
from .recipes import TRAINED, UNTRAINED, save_default
from .signals import PRETRAINED, Signals
from .tuning import Tuned, gather, tune

MODELS = *TRAINED.values(), "blend"
_FEWEST_TO_TUNE = 30  # paragraphs
_MOST_TO_TUNE = 1000


def train(
    index: Index,
    labelled: Sequence[Labelled],
    model: str = "bi-encoder",
    *,
    base: PathLike | None = None,
    encoder: str | None = None,
    seed: int = 0,
    folder: PathLike | None = None,
    progress: bool = False,
) -> Tuned:
    """Train a model on most of the paragraphs. On the rest, weigh all that is trained, and choose the default method.

    Args:
        index: The library, which must store its documents.
        labelled: Paragraphs with the papers that they cite, as `read_labelled` gives them.
        model: The kind of model. "blend" trains none, and only weighs and chooses.
        base: The hub name or folder of the model to start from, for the kinds that are pretrained.
        encoder: The kind of encoder, for "infersent".
        seed: It fixes the split of the paragraphs, and the training's random choices.
        folder: Where the library's vectors and models are kept, if not in the usual place.
        progress: Whether to show progress bars.

    Returns:
        The new default, and how it measured.

    Raises:
        InvalidArgument: An argument is wrong, or the library has none of the cited papers.
        MissingExtra: The model needs a package that is not installed.
    """
    if model not in MODELS:
        raise InvalidArgument(f"there is no model {model!r:.80}; choose from {', '.join(MODELS)}")
    if base is not None and model not in PRETRAINED:
        raise InvalidArgument(f"only {' and '.join(PRETRAINED)} start from a base model; leave it out")
    if encoder is not None and model != "infersent":
        raise InvalidArgument("only infersent has a choice of encoder; leave it out")
    require_stored(index)
    require_seed(seed)
    labelled = require_labelled(labelled)
    kept = Folder(index, folder)
    with index.snapshot() as snapshot:
        known = [each._replace(papers=tuple(id for id in each.papers if id in snapshot)) for each in labelled]
        if not (known := [each for each in known if each.papers]):
            raise InvalidArgument(f"{index.path} has none of the cited papers; check how its ids are spelt")
        kept.mark()
        learning, tuning = split(known, seed)
        if len(tuning) < _FEWEST_TO_TUNE:
            learning, tuning = known, []
        if model != "blend":
            settings = {"encoder": encoder} if encoder else {"base": base} if base else {}
            train_model(snapshot, kept, learning, model, kept.models / model, {**settings, "seed": seed}, progress)
        trained = [name for name, kind in TRAINED.items() if (kept.models / kind).exists()]
        return choose_default(snapshot, kept, tuning, trained, progress)


def train_model(
    index: Reader,
    folder: Folder,
    labelled: Sequence[Labelled],
    model: str,
    destination: Path,
    settings: Mapping[str, Any],
    progress: bool,
) -> None:
    if not (found := list(examples(index, labelled))):
        raise InvalidArgument(
            "there is nothing to train on: a paragraph's negatives are the papers that others cite and that share "
            "a word with it, and none has any; give more labelled paragraphs"
        )
    from . import neural  # PyTorch takes seconds to import

    given = [neural.Example(*example) for example in found]
    with tqdm(desc=f"Training {model}", unit=" steps", disable=not progress) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        if model == "infersent":
            words = Averager.load(folder.vectors).words if folder.vectors.exists() else None
            vectors = None if words is None else dict(zip(*words, strict=True))
            neural.train_infersent(given, destination, vectors, progress=advance, **settings)
        elif model == "bi-encoder":
            neural.train_bi_encoder(given, destination, progress=advance, **settings)
        else:
            neural.train_pair_classifier(given, destination, progress=advance, **settings)


def choose_default(
    index: Reader, folder: Folder, tuning: Sequence[Labelled], trained: Sequence[str], progress: bool
) -> Tuned:
    tuned = Tuned(UNTRAINED, 0, None, None)
    if tuning:
        names = [*tuned.recipe.rerank, *(WEIGHTINGS if folder.vectors.exists() else ()), *trained]
        spread = tuning[:: -(-len(tuning) // _MOST_TO_TUNE)]
        tuned = tune(names, gather(index, Signals(folder, {}, progress), names, spread, progress))
    save_default(folder, tuned.recipe)
    return tuned
