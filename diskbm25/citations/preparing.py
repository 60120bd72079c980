"""Makes what needs no labels."""

from tqdm import tqdm

from .. import Index, InvalidArgument
from .averaging import Averager
from .folder import Folder, PathLike, replacing
from .papers import paper_texts, require_stored
from .vectors import Prepared, Vectors
from .words import read_words, train_words

_DIMENSIONS = 100
_MOST_DIMENSIONS = 2048


def prepare(
    index: Index,
    *,
    word_vectors: PathLike | None = None,
    dimensions: int | None = None,
    seed: int | None = None,
    rebuild: bool = False,
    folder: PathLike | None = None,
    progress: bool = False,
) -> Prepared:
    """Make word vectors and the papers' vectors, or bring those that exist up to date.

    Giving `word_vectors`, `dimensions` or `seed` starts again, as `rebuild` does.

    Args:
        index: The library, which must store its documents.
        word_vectors: A file of word vectors. Without one, they are trained on the papers.
        dimensions: The size of the vectors that are trained.
        seed: It fixes that training's random choices.
        rebuild: Start again, even if there are vectors.
        folder: Where the library's vectors and models are kept, if not in the usual place.
        progress: Whether to show progress bars.

    Returns:
        The counts of the papers' vectors.

    Raises:
        InvalidArgument: An argument is wrong, or the index does not store its documents.
    """
    require_stored(index)
    if dimensions is not None and word_vectors is not None:
        raise InvalidArgument("a file of word vectors has its own dimensions; give one or the other")
    if dimensions is not None and dimensions not in range(2, _MOST_DIMENSIONS + 1):
        raise InvalidArgument(f"dimensions must be from 2 to {_MOST_DIMENSIONS}, not {dimensions!r:.80}")
    if seed is not None:
        require_seed(seed)
    kept = Folder(index, folder)
    path = kept.vectors
    with index.snapshot() as snapshot:
        if path.exists() and not rebuild and (word_vectors, dimensions, seed) == (None, None, None):
            return Vectors(path).follow(snapshot, progress)
        kept.mark()
        with replacing(path) as new:
            if word_vectors is None:
                words = train_words(snapshot, dimensions or _DIMENSIONS, seed, progress)
            else:
                words = read_words(snapshot, word_vectors)
            papers = tqdm(paper_texts(snapshot), "SIF", len(snapshot), unit=" papers", disable=not progress)
            averager = Averager.fit(words, snapshot, (snapshot.analyze(text) for _, text in papers))
            return Vectors.create(new, averager).follow(snapshot, progress)


def require_seed(seed: int) -> None:
    if not isinstance(seed, int) or seed not in range(2**32):
        raise InvalidArgument(f"a seed is a whole number from 0 to {2**32 - 1}, not {seed!r:.80}")
