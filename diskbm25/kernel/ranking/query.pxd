cimport cython
from libc.math cimport log
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer, Slice
from ..codec.lexicon cimport Entry, TermCursor
from ..codec.postings cimport Cursor
from ..segments.predicate cimport Predicate
from ..segments.segment cimport SegmentView
from .topk cimport TopK, offer, score_of
from .tree cimport Tree

cdef extern from *:
    # The relative slack by which thresholds are lowered and bounds are raised, to cover rounding.
    const double MARGIN "2e-6"

# The constants of a BM25 variant, in the order of `scoring.Formula`, which explains them.
cdef struct Variant:
    double above, less, below, gain, saturation, b, floor

# One segment's share of a query.
cdef struct Scope:
    void* owner  # the Segment
    SegmentView* segment
    uint32_t first  # its first document's number in the whole index
    Entry* entries  # the terms, then the excluded terms
    const uint32_t* within  # ascending; the only documents to consider, if the query is confined
    uint32_t within_count


cdef class Collector:
    cdef bint is_exhaustive  # No score is too low for it.

    cdef int sift(self, Scope* scope, uint32_t* documents, double* scores, uint32_t count) except -1 nogil
    cdef int collect(self, TopK* top, Scope* scope, uint32_t* documents, double* scores, uint32_t count) except -1 nogil
    cdef int finish(self, TopK* top) except -1 nogil


@cython.final
cdef class Query:
    cdef tuple segments
    cdef Scope* scopes
    cdef uint32_t scope_count, term_count, excluded_count
    cdef list encoded
    cdef Slice* terms  # then the excluded terms
    cdef uint64_t* live  # each term's document frequency
    cdef double* weights
    cdef bint counted  # The caller supplied `live`, so the segments are not counted.
    cdef Variant variant
    cdef double documents, a, b
    cdef public double constant  # The variant adds this to every score.
    cdef Buffer memory

    cdef Tree tree  # A query with both this and terms is one phrase, which the terms weigh.
    cdef Predicate where
    # A match has at least so many of the terms.
    cdef uint32_t least_terms
    # Only the documents in `within` can match.
    cdef bint confined
    cdef list within

    cdef bint counting  # No match is then kept as a hit, so scores do not matter.
    cdef readonly Collector collector  # Without one, matches are only counted, or the best by score are kept.
    cdef TopK top
    cdef size_t offset
    cdef readonly uint64_t matches
    cdef Buffer ids
    cdef public bint expects_documents  # The caller will read the hits' stored documents.

    cdef int look_up(self, TermCursor* term, Cursor* cursor) except -1 nogil
    cdef int expect_lists(self) except -1 nogil
    cdef void weigh(self) noexcept nogil
    cdef bint weigh_phrase(self) noexcept nogil
    cdef int read_ids(self, Buffer* spill) except -1 nogil


cdef inline double idf(Variant* v, double documents, double n) noexcept nogil:
    return log(max(1, (documents + v.above - v.less * n) / (n + v.below))) if n else 0


cdef inline double threshold_of(Query query) noexcept nogil:
    """The score below which a document can be pruned.

    A float score is within a relative 5e-7 of its formula. MARGIN is more, so rounding never prunes a hit or a tie.
    """
    return score_of(query.top.least) * (1 - MARGIN)


cdef inline bint needs_all_terms(Query query) noexcept nogil:
    return 1 < query.least_terms == query.term_count


cdef inline int keep(Query query, Scope* scope, uint32_t* documents, double* scores, uint32_t count) except -1 nogil:
    """Gives admitted matches to the collector, the top k or the count. A collector may overwrite the arrays."""
    if query.collector is not None:
        return query.collector.collect(&query.top, scope, documents, scores, count)
    if not query.counting:
        return offer(&query.top, scope.first, documents, scores, count)
    query.matches += count
    return 0
