from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..codec.blocks cimport Formula
from ..codec.postings cimport Cursor, Parked, Survey, unpack_damping
from ..segments.segment cimport SegmentView

cdef enum:
    WINDOW = 16384  # documents, at most
    WINDOW_ROOM = WINDOW + 32
    STAMPS = 2 * WINDOW  # Counting needs nothing else of a window, so it takes a larger one.
    MARK_WORDS = 256  # These have a bit for each document of a window.

# What a probe does to the candidates.
cdef enum Need:
    SCORED = 1  # Those that have the term gain its score.
    REQUIRED = 2  # The others are dropped.
    BOTH = 3

# One query term in one segment.
cdef struct Term:
    Cursor cursor
    Parked start  # where the cursor was at the window's start
    Formula formula
    double ceiling  # the weight, a little raised to cover rounding
    double scale  # a stored damping times this is at most the query's
    double priority
    Survey survey  # of the window
    double bound  # on its score in the window or, before the first window, in the whole segment

# A range of documents. Between windows, `sums` and `marks` are all zero.
cdef struct Window:
    double sums[WINDOW_ROOM]  # These come first, so that they start on a cache line.
    SegmentView* segment
    uint32_t start, end
    uint32_t touched_count
    uint32_t touched[WINDOW_ROOM]
    uint64_t marks[MARK_WORDS]
    uint8_t stamp  # A document has been listed in this window if it has this stamp.
    uint8_t stamps[STAMPS]

    uint32_t count  # of candidates
    uint32_t documents[WINDOW_ROOM]
    double scores[WINDOW_ROOM]
    uint32_t found_places[WINDOW_ROOM]
    uint32_t found_frequencies[WINDOW_ROOM]


cdef int list_postings(Window* window, Term* term, double needed) except -1 nogil
cdef int accumulate(Window* window, Term* term, double needed, bint sparse) except -1 nogil
cdef uint32_t estimate_reaching(Window* window, double cutoff) noexcept nogil
cdef void harvest(Window* window, double cutoff, bint sparse, bint ordered) noexcept nogil
cdef void drop_below(Window* window, double cutoff) noexcept nogil
cdef void sort_candidates(Window* window) noexcept nogil
cdef int probe(Window* window, Term* term, Need need) except -1 nogil


cdef inline double bound_at(Term* term, uint32_t damping) noexcept nogil:
    """The most that a posting can score if its stored damping is at least this."""
    return term.ceiling / (1 + term.scale * unpack_damping(damping))
