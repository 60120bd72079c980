"""What many tests need: small sizes, and documents to fill an index with."""

import tempfile
from contextlib import contextmanager
from unittest import mock

from hypothesis import strategies as st

from diskbm25 import Index, Tokens, tuning

VOCABULARY = [f"w{rank}" for rank in range(60)]
_ZIPF = [1 / (rank + 1) for rank in range(len(VOCABULARY))]

# Sizes at which a few dozen documents cross every boundary.
small_sizes = st.fixed_dictionaries(
    {
        "block_postings": st.sampled_from([1, 2, 5, 8, 17, 128]),
        "page_bytes": st.sampled_from([16, 48, 256, 16320]),
        "window_documents": st.sampled_from([1, 3, 16, 100, 16320]),
        "sketched_documents": st.sampled_from([1, 1, 1024]),
        "merge_ratio": st.sampled_from([2, 4, 1000]),
        "recent_deletes": st.sampled_from([1, 4, 1024]),
    }
)


def tuned(**sizes):
    """A context in which `diskbm25.tuning` has these values."""
    return mock.patch.multiple(tuning, **sizes)


@contextmanager
def scratch_index(**settings):
    """For property tests, which cannot use a fixture once an example. It is checked at the end."""
    with tempfile.TemporaryDirectory() as folder, Index.create(folder, **settings) as index:
        yield index
        index.check()


def random_terms(rng, most):
    return Tokens(rng.choices(VOCABULARY, _ZIPF, k=rng.randint(0, most)))


def numbered(texts, first=0):
    return [{"id": number, "text": text} for number, text in enumerate(texts, first)]
