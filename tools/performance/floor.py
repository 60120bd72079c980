"""The floor under any search: decoding every posting of the prose index, and nothing else."""

from pathlib import Path

from tools.corpus import Corpus
from tools.engines import Ours
from tools.engines.texts import our_index
from tools.performance.results import Report, Result
from tools.timing import best_seconds

PASSES = 20  # so that finding the lists is a small part


def measure(work: Path) -> Report:
    from diskbm25 import tuning
    from diskbm25.kernel.segments.verify import decode_all

    # With positions there are also lists of words as written, which `terms` leaves out of its counts.
    index = Ours(our_index(Corpus(work), store=False, positions=False)).index

    def decode() -> int:
        with index._reading() as view:
            return sum(decode_all(segment.kernel, PASSES) for segment in view.segments)

    # Shorter lists would time the lexicon, not the decoder.
    postings = PASSES * sum(count for _, count in index.terms() if count > tuning.block_postings)
    if (decoded := decode()) != postings:
        raise RuntimeError(f"Decoded {decoded:,} postings, but the corpus has {postings:,}")
    seconds = best_seconds({"decode": decode})["decode"]
    return Report([Result("Plain decoding of one posting, prose", "ns", seconds * 1e9 / postings)])
