# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The batch steps that score one window: add a term's postings, list candidates, probe them.

A term's score is a float, and a document's is their sum in a double. A double has 29 bits more, so unless the
scores differ by a factor of about 2**29 that sum is exact, and the order in which terms are added cannot change a bit.
"""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from ..codec.blocks cimport BLOCK, BLOCK_ROOM, Block, Found, add_scores, loops, rank_of
from ..codec.postings cimport END, Cursor, load_block, load_documents, next_block, skip_to
from ..segments.segment cimport prefetch_lengths, score_postings

cdef enum:
    SAMPLE_STEP = 61  # This is prime, so that the sample is unlikely to follow a pattern in the documents.


cdef inline int score_batch(Window* window, Term* term, double needed, float* scores) except -1 nogil:
    """Score the term's next postings in the window, up to where the cursor then is. Returns how many; 0 at the end.

    A block whose bound is under `needed` is passed over. Its documents cannot reach the threshold
    even with it, so that their sums fall short does no harm.
    """
    cdef Cursor* cursor = &term.cursor
    cdef uint32_t first, count
    cdef bint fresh
    while cursor.base < window.end:
        if cursor.at < cursor.count and (needed <= 0 or bound_at(term, cursor.block.damping) >= needed):
            fresh = not cursor.has_frequencies
            load_block(cursor)
            first = cursor.at
            if cursor.documents[first] < window.start:
                first = rank_of(cursor.documents, cursor.count, window.start)
            cursor.at = cursor.count
            if cursor.block.last >= window.end:
                cursor.at = rank_of(cursor.documents, cursor.count, window.end)
                if fresh:  # A sparse list has too few postings in one window for their cache misses to overlap.
                    prefetch_lengths(window.segment, &cursor.documents[cursor.at], cursor.count - cursor.at)
            if count := cursor.at - min(first, cursor.at):
                score_postings(
                    window.segment, &cursor.documents[first], &cursor.frequencies[first], count, term.formula, scores
                )
                return count
        if cursor.block.last >= window.end:
            break
        next_block(cursor)
    return 0


cdef int list_postings(Window* window, Term* term, double needed) except -1 nogil:
    """Make candidates of one term's postings that score at least `needed`."""
    cdef float scores[BLOCK_ROOM]
    cdef size_t i, count, kept = 0
    cdef const uint32_t* documents
    while count := score_batch(window, term, needed, scores):
        documents = &term.cursor.documents[term.cursor.at - count]
        for i in range(count):
            window.documents[kept], window.scores[kept] = documents[i], scores[i]
            kept += scores[i] >= needed
    window.count = kept
    return 0


cdef int accumulate(Window* window, Term* term, double needed, bint sparse) except -1 nogil:
    """Add a term's postings to the sums. If they will be `sparse`, note which ones were touched."""
    cdef float scores[BLOCK_ROOM]
    cdef size_t count
    cdef const uint32_t* documents
    while count := score_batch(window, term, needed, scores):
        documents = &term.cursor.documents[term.cursor.at - count]
        add_scores(documents, scores, count, window.start, window.sums)
        if sparse:
            if window.touched_count + count <= WINDOW:
                memcpy(&window.touched[window.touched_count], documents, 4 * count)
            window.touched_count += count
    return 0


cdef uint32_t estimate_reaching(Window* window, double cutoff) noexcept nogil:
    """Estimates from a sample how many of the window's sums reach the cutoff."""
    cdef uint32_t i, reaching = 0
    for i in range((window.end - window.start) // SAMPLE_STEP):
        reaching += window.sums[i * SAMPLE_STEP] >= cutoff
    return reaching * SAMPLE_STEP


cdef void harvest(Window* window, double cutoff, bint sparse, bint ordered) noexcept nogil:
    """Make candidates of the documents whose sums reach a positive cutoff, and clear the sums."""
    cdef uint32_t i, document, kept = 0, start = window.start
    cdef double score
    if sparse and window.touched_count <= WINDOW:
        for i in range(window.touched_count):
            document = window.touched[i]
            score = window.sums[document - start]
            window.sums[document - start] = 0
            window.documents[kept] = document
            window.scores[kept] = score
            kept += score >= cutoff
        window.count = kept
        if ordered and kept > 1:
            sort_candidates(window)
    else:
        window.count = loops.harvest(window.sums, window.end - start, cutoff, start, window.documents, window.scores)
    window.touched_count = 0


cdef void sort_candidates(Window* window) noexcept nogil:
    """Sorts the candidates by document, through a bitmap. `sums` holds their scores meanwhile, and must be clear."""
    cdef size_t i, place, start = window.start
    for i in range(window.count):
        place = window.documents[i] - start
        window.sums[place] = window.scores[i]
        window.marks[place // 64] |= <uint64_t>1 << place % 64
    cdef size_t kept = loops.list_marks(window.marks, MARK_WORDS, window.documents)
    for i in range(kept):
        place = window.documents[i]
        window.documents[i], window.scores[i], window.sums[place] = start + place, window.sums[place], 0


cdef void drop_below(Window* window, double cutoff) noexcept nogil:
    cdef uint32_t i, kept = 0
    cdef double score
    for i in range(window.count):
        score = window.scores[i]
        window.documents[kept] = window.documents[i]
        window.scores[kept] = score
        kept += score >= cutoff
    window.count = kept


cdef int probe(Window* window, Term* term, Need need) except -1 nogil:
    """Look for a term in the candidates. They ascend, and only their blocks are decoded."""
    cdef Cursor* cursor = &term.cursor
    cdef Found found = Found(&window.found_places[0], &window.found_frequencies[0], 0)
    cdef uint32_t candidate = 0
    window.documents[window.count] = END
    while candidate < window.count:
        skip_to(cursor, window.documents[candidate])
        if cursor.base == END:
            break
        load_documents(cursor)
        candidate = loops.locate(
            Block(&cursor.documents[0], cursor.packed_frequencies, cursor.count, cursor.block.frequency_bits),
            window.documents, candidate, &found,
        )
    if need & SCORED:
        add_found(window, term, found)
    if need & REQUIRED:
        for candidate in range(found.count):
            window.documents[candidate] = window.documents[found.places[candidate]]
            window.scores[candidate] = window.scores[found.places[candidate]]
        window.count = found.count
    return 0


cdef int add_found(Window* window, Term* term, Found found) except -1 nogil:
    cdef uint32_t documents[BLOCK]
    cdef float scores[BLOCK_ROOM]
    cdef uint32_t i, count, done = 0
    while count := min(found.count - done, <uint32_t>BLOCK):
        for i in range(count):
            documents[i] = window.documents[found.places[done + i]]
        score_postings(window.segment, documents, found.frequencies + done, count, term.formula, scores)
        for i in range(count):
            window.scores[found.places[done + i]] += scores[i]
        done += count
    return 0
