# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Searches of a bag of terms in which matching comes before scoring: intersections, and unions that prune nothing."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from ..codec.blocks cimport count_stamped, put_stamps, rank_of
from ..codec.postings cimport END, Cursor, load_documents, next_block, park, resume, skip_to
from .admission cimport Admission
from .query cimport Query, Scope, keep, threshold_of
from .window cimport (
    BOTH, REQUIRED, SCORED, STAMPS, Term, Window, drop_below, list_postings, probe, sort_candidates,
)


cdef int intersect(Window* window, Term** terms, Admission admission, Query query, Scope* scope) except -1 nogil:
    """Finds the documents that have all the `terms`, which come rarest first. Each block of the first is a window."""
    cdef Term* lead = terms[0]
    cdef double needed, others = 0
    cdef uint32_t j
    for j in range(1, query.term_count):
        others += terms[j].bound
    while lead.cursor.base != END and terms[1].cursor.base != END:
        window.start, window.end = lead.cursor.base, lead.cursor.block.last + 1
        needed = threshold_of(query) - others
        if needed > 0:
            list_postings(window, lead, needed)
        else:
            list_block(window, &lead.cursor)
        require_others(window, terms, query, needed)
        if needed <= 0 and window.count and not query.counting:  # The lead has been spared scoring until now.
            probe(window, lead, SCORED)
        admission.collect(query, scope, window)
        skip_to(&lead.cursor, window.end)
    return 0


cdef int list_block(Window* window, Cursor* cursor) except -1 nogil:
    load_documents(cursor)
    window.count = cursor.count
    memcpy(window.documents, cursor.documents, 4 * cursor.count)
    memset(window.scores, 0, 8 * cursor.count)
    return 0


cdef int require_others(Window* window, Term** terms, Query query, double needed) except -1 nogil:
    """Drops the candidates that lack one of the other terms.

    If `needed` is positive, the candidates hold the lead's score, and those that fall behind are dropped too.
    """
    cdef bint prunes = needed > 0
    cdef uint32_t j
    for j in range(1, query.term_count):
        if window.count == 0:
            break
        probe(window, terms[j], REQUIRED if query.counting else BOTH)
        needed += terms[j].bound
        if prunes:
            drop_below(window, needed)
    return 0


cdef int unite(
    Window* window, Term** terms, uint32_t count, Admission admission, Query query, Scope* scope
) except -1 nogil:
    """Gives the query every document of the window that has a term. Only those that its collector wants are scored."""
    cdef uint32_t j
    window.count = 0
    restamp(window)
    for j in range(count):
        skip_to(&terms[j].cursor, window.start)
        park(&terms[j].cursor, &terms[j].start)
        list_unseen(window, &terms[j].cursor)
    admission.screen(query, window)
    if not query.counting:
        window.count = query.collector.sift(scope, window.documents, window.scores, window.count)
        score_candidates(window, terms, count)
    return keep(query, scope, window.documents, window.scores, window.count)


cdef int list_unseen(Window* window, Cursor* cursor) except -1 nogil:
    """Adds a list's documents to the candidates, unless an earlier list has. No branch depends on a document."""
    cdef uint8_t* stamps = window.stamps
    cdef uint8_t stamp = window.stamp
    cdef size_t i, count, document, start = window.start, kept = window.count
    while count := next_batch(window, cursor):
        documents = &cursor.documents[cursor.at - count]
        for i in range(count):
            document = documents[i]
            window.documents[kept] = document
            kept += stamps[document - start] != stamp
            stamps[document - start] = stamp
    window.count = kept
    return 0


cdef int count_union(Window* window, Term** terms, uint32_t count, Query query) except -1 nogil:
    """Corrects the query's count, which is of all its postings, by those whose document a rarer term has too.

    The commonest term is thus read only in windows where another has postings, and it stamps nothing.
    """
    cdef uint32_t j, start
    window.start = 0
    while (start := first_among(terms, count - 1, window.start)) != END:
        window.start, window.end = start, start + STAMPS
        restamp(window)
        for j in range(count):
            query.matches -= count_seen(window, &terms[j].cursor, j > 0, j + 1 < count)
        window.start = window.end
    return 0


cdef uint32_t first_among(Term** terms, uint32_t count, uint32_t start) noexcept nogil:
    """A document, from `start` on, before which these terms have no posting left."""
    cdef uint32_t j, first = END
    for j in range(count):
        first = min(first, terms[j].cursor.base)
    return max(first, start)


cdef int count_seen(Window* window, Cursor* cursor, bint tests, bint marks) except -1 nogil:
    """Counts a list's documents in the window that are stamped, if it `tests`, and stamps them, if it `marks`."""
    cdef size_t count, seen = 0
    skip_to(cursor, window.start)
    while count := next_batch(window, cursor):
        documents = &cursor.documents[cursor.at - count]
        if tests:
            seen += count_stamped(documents, count, window.start, window.stamp, window.stamps)
        if marks:
            put_stamps(documents, count, window.start, window.stamp, window.stamps)
    return seen


cdef inline int next_batch(Window* window, Cursor* cursor) except -1 nogil:
    """Moves past the list's next postings in the window, within one block. Returns how many; 0 at the end."""
    cdef uint32_t first
    while cursor.base < window.end:
        if cursor.at < cursor.count:
            load_documents(cursor)
            first = cursor.at
            if cursor.documents[first] < window.start:
                first = rank_of(cursor.documents, cursor.count, window.start)
            cursor.at = cursor.count
            if cursor.block.last >= window.end:
                cursor.at = rank_of(cursor.documents, cursor.count, window.end)
            if first < cursor.at:
                return cursor.at - first
        if cursor.block.last >= window.end:
            break
        next_block(cursor)
    return 0


cdef inline void restamp(Window* window) noexcept nogil:
    """Takes a fresh stamp, which unmarks every document. The array needs clearing only when the byte wraps."""
    window.stamp += 1
    if window.stamp == 0:
        memset(window.stamps, 0, STAMPS)
        window.stamp = 1


cdef int score_candidates(Window* window, Term** terms, uint32_t count) except -1 nogil:
    cdef uint32_t j
    if window.count == 0:
        return 0
    memset(window.scores, 0, 8 * window.count)
    sort_candidates(window)
    for j in range(count):
        if terms[j].cursor.base != terms[j].start.base:
            resume(&terms[j].cursor, &window.segment.lists, &terms[j].start)
        probe(window, terms[j], SCORED)
    return 0
