# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Reads one leaf of a tree over one window: which candidates have it, and what it adds to their sums.

A document whose bound shows that it cannot reach the threshold may be left out, since it is dropped in any case.
That is what keeps most positions from ever being read.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport free

from ..base.buffers cimport append, grow_zeroed
from ..codec.blocks cimport BLOCK_ROOM, Formula, packed_at, rank_of
from ..codec.positions cimport free_positions, place_bits, read_positions
from ..codec.postings cimport (
    END, Survey, frequency_in, load_block, load_documents, open_list, park, resume, skip_to, survey,
)
from ..segments.segment cimport field_length, length_at, score_postings
from .bitmaps cimport fill, has, insert, next_in
from .pools cimport Bucket, Pooled, add_pool, add_to_pool, bucket_of, clear_pools, pooled_at
from .query cimport MARGIN
from .tree cimport Alternative, alternatives_of, leaves_of

cdef enum:
    FEWEST_POOLED = 4  # A leaf gets a pool only if it has at least so many alternatives.
    POOL_BYTES = 4 << 20  # Lists that come after the pools have grown past this are read as long ones are.

cdef double RAISED = 1 + MARGIN
cdef uint32_t PAST_ALL = END  # It ends each list of positions, so no scan needs another test.


@cython.final
cdef class LeafReader:
    """Holds a tree's cursors on one segment. `open` it, and in each window survey every leaf before reading any."""

    def __dealloc__(self):
        cdef size_t i
        for i in range(self.cursors.size // sizeof(WordCursor)):
            free((<WordCursor*>self.cursors.data)[i].cursor.spill.data)
            free_positions(&(<WordCursor*>self.cursors.data)[i].positions)
        free(self.cursors.data)
        free(self.words.data)
        free(self.order.data)
        free(self.sources.data)
        free(self.unpooled.data)
        free(self.pools.memory.data)

    cdef size_t memory(self) noexcept nogil:
        cdef size_t i, size = self.words.capacity + self.cursors.capacity + self.pools.memory.capacity
        for i in range(self.cursors.size // sizeof(WordCursor)):
            size += (<WordCursor*>self.cursors.data)[i].positions.found.capacity
        return size + self.sources.capacity + self.unpooled.capacity

    cdef int open(self, SegmentView* segment, Entry* entries) except -1 nogil:
        """Opens the lists of the tree's words, given each one's entry in a segment."""
        cdef uint32_t i
        self.segment, self.score = segment, 0
        self.sources.size = self.unpooled.size = 0
        clear_pools(&self.pools, segment.documents)
        grow_zeroed(&self.words, self.tree.word_count * sizeof(Word))
        grow_zeroed(&self.cursors, (self.tree.longest_phrase + 1) * sizeof(WordCursor))
        for i in range(self.tree.leaf_count):
            open_leaf(self, leaves_of(self.tree) + i, entries)
        return 0

    cdef int survey_leaf(self, Leaf* leaf, Estimate* estimate) except -1 nogil:
        """Estimates a leaf's postings in the window and bounds its score there, by skips and its pool's buckets alone.
        """
        cdef Source* source = source_of(self, leaf)
        cdef Alternative* alternative
        cdef Word* words
        cdef uint32_t i, j, postings
        cdef float share
        select_leaf(self, leaf)
        estimate[0] = survey_pool(self, source.pool) if source.pool else Estimate(0, 0)
        for i in range(source.first, source.first + source.count):
            alternative = (<Alternative**>self.unpooled.data)[i]
            words, postings, share = <Word*>self.words.data + alternative.first_word, END, 1
            for j in range(alternative.words):
                postings = min(postings, survey_word(self, &words[j]))
                if postings == 0:
                    words[0].in_window = 0
                    break
                if limits_starts(alternative, j):
                    share = min(share, words[j].share)
            if postings:
                estimate.postings += postings
                estimate.bound = max(estimate.bound, RAISED * alternative.weight * share)
        return 0

    cdef int read(self, Leaf* leaf, Bitmap* candidates, Bitmap* found, double needed, double gained) except -1 nogil:
        """Marks the candidates that have a surveyed leaf, and adds its best alternative to their sums.

        A document needs a sum of `needed` after this leaf, and no sum is above `gained` before it.
        """
        cdef Source* source = source_of(self, leaf)
        cdef Alternative* alternative
        cdef Word* words
        cdef uint32_t i, place
        select_leaf(self, leaf)
        fill(found, 0)
        self.candidates, self.found = candidates, found
        self.needed = needed if is_scoring(self) else 0
        self.needed_in_block = self.needed - gained
        if source.pool:
            read_pool(self, source.pool)
        for i in range(source.first, source.first + source.count):
            alternative = (<Alternative**>self.unpooled.data)[i]
            words = <Word*>self.words.data + alternative.first_word
            if not words[0].in_window:
                continue
            if not is_plain(self, alternative):
                read_phrase(self, words, alternative)
            elif is_scoring(self):
                read_term(self, words, alternative.weight)
            else:
                mark_term(self, words)
        place = next_in(found, 0) if is_scoring(self) else WINDOW
        while place < WINDOW:
            self.sums[place] += self.best[place]
            self.best[place] = 0
            place = next_in(found, place + 1)
        return 0

    cdef WordCursor* start_phrase(self, Alternative* alternative) except NULL nogil:
        """Sets a cursor on each word of an alternative of the selected leaf, and returns the rarest word's."""
        cdef Word* words = <Word*>self.words.data + alternative.first_word
        cdef WordCursor* cursors = <WordCursor*>self.cursors.data
        cdef uint32_t j, lead = rarest_first(self, words, alternative.words)[0]
        for j in range(alternative.words):
            cursors[j].word, cursors[j].positions.base = &words[j], END
            resume(&cursors[j].cursor, &self.segment.lists, &words[j].parked)
        self.ceiling = RAISED * alternative.weight if limits_starts(alternative, lead) else INFINITY
        return &cursors[lead]

    cdef bint has_phrase(self, Alternative* alternative, uint32_t posting, double needed) except -1 nogil:
        """Whether a document of the leading word's block has the phrase, with a `score` that may reach `needed`.

        Each word that is found lowers the bound on the phrase's frequency, and positions are read last.
        """
        cdef WordCursor* cursors = <WordCursor*>self.cursors.data
        cdef uint32_t* order = <uint32_t*>self.order.data
        cdef Cursor* lead = &cursors[order[0]].cursor
        cdef uint32_t j, most = END, document = lead.documents[posting]
        cdef uint32_t stored = packed_at(lead.packed_frequencies, lead.block.frequency_bits, posting) + 1
        cdef float norm = self.a + self.b * length_of(self, document) if needed > 0 else 0
        lead.at = posting
        for j in range(alternative.words):
            if j and not (stored := frequency_in(&cursors[order[j]].cursor, document)):
                return False
            if stored < most and limits_starts(alternative, order[j]):
                most = stored
                if RAISED * alternative.weight * self.gain * most < needed * (self.gain * most + norm):
                    return False
        if alternative.words == 1 and self.is_uniform:
            self.frequency = self.gain * most
        else:
            self.frequency = count_starts(self, alternative)
        if self.frequency and is_scoring(self):
            norm = self.a + self.b * length_of(self, document)
            self.score = alternative.weight * (self.frequency / (self.frequency + norm))
        return self.frequency > 0


cdef inline bint is_scoring(LeafReader self) noexcept nogil:
    return self.leaf.scores and not self.counting


cdef inline bint is_plain(LeafReader self, Alternative* alternative) noexcept nogil:
    """Whether it is a term that scores by its stored frequencies, and so can be read a block at a time."""
    return alternative.words == 1 and self.is_uniform and not (self.tree.reweighs or self.tree.explains)


cdef inline Source* source_of(LeafReader self, Leaf* leaf) noexcept nogil:
    return <Source*>self.sources.data + (leaf - leaves_of(self.tree))


cdef inline double field_weight(LeafReader self, uint32_t field) noexcept nogil:
    return (<double*>self.tree.weights.data)[field] if self.leaf.field in (-1, <int>field) else 0


cdef inline bint limits_starts(Alternative* alternative, uint32_t word) noexcept nogil:
    """Whether a phrase starts no more often than this word occurs. With slop, several starts can share a later word."""
    return word == 0 or alternative.slop == 0


cdef void select_leaf(LeafReader self, Leaf* leaf) noexcept nogil:
    """Makes this the leaf being read, and works out the scale under which the stored bounds hold for it.

    Under the search's field weights, a frequency is at most `gain` times the stored one, and a length is at least
    `shrink` times. So the true damping is at least `scale` times the stored one.
    """
    cdef double* indexed = <double*>self.tree.indexed_weights.data
    cdef double shrink = 1e300, least = 1e300
    cdef uint32_t field
    self.leaf, self.gain = leaf, 0
    for field in range(self.tree.weights.size // sizeof(double)):
        self.gain = max(self.gain, field_weight(self, field) / indexed[field])
        least = min(least, field_weight(self, field) / indexed[field])
        shrink = min(shrink, (<double*>self.tree.weights.data)[field] / indexed[field])
    self.is_uniform = least == self.gain
    self.scale = min(self.a / self.segment.a, shrink * self.b / self.segment.b) / self.gain if self.gain else 0


cdef int open_leaf(LeafReader self, Leaf* leaf, Entry* entries) except -1 nogil:
    cdef Alternative* alternative = alternatives_of(self.tree, leaf)
    cdef Source source = Source(0, self.unpooled.size // sizeof(Alternative*), 0)
    cdef Entry* entry
    cdef bint may_pool
    select_leaf(self, leaf)
    for _ in range(leaf.alternatives if self.gain else 0):
        entry = &entries[alternative.first_word]
        may_pool = leaf.alternatives >= FEWEST_POOLED and self.pools.memory.size < POOL_BYTES
        if may_pool and is_plain(self, alternative) and 0 < entry.count <= self.segment.lists.block:
            source.pool = source.pool or add_pool(&self.pools)
            pool_list(self, source.pool, entry, alternative.weight)
        elif open_words(self, <Word*>self.words.data + alternative.first_word, entry, alternative.words):
            append(&self.unpooled, &alternative, sizeof(Alternative*))
            source.count += 1
        alternative += 1
    return append(&self.sources, &source, sizeof(Source))


cdef bint open_words(LeafReader self, Word* words, Entry* entries, uint32_t count) except -1 nogil:
    """Opens the list of each word of an alternative, and returns whether the segment has them all."""
    cdef Cursor* cursor = &(<WordCursor*>self.cursors.data).cursor
    cdef Entry* entry
    cdef uint32_t j
    for j in range(count):
        entry = &entries[j]
        if entry.count == 0:
            return False
        open_list(cursor, &self.segment.lists, entry)
        park(cursor, &words[j].parked)
        words[j].extent = Extent(entry.positions, entry.positions + entry.positions_size, entry.skip)
        words[j].count, words[j].next = entry.count, entry.first
    return True


cdef int pool_list(LeafReader self, uint32_t pool, Entry* entry, float weight) except -1 nogil:
    cdef Cursor* cursor = &(<WordCursor*>self.cursors.data).cursor
    cdef float scores[BLOCK_ROOM]
    cdef uint32_t i
    open_list(cursor, &self.segment.lists, entry)
    if is_scoring(self):
        load_block(cursor)
        score_postings(
            self.segment, cursor.documents, cursor.frequencies, cursor.count, Formula(weight, self.a, self.b), scores
        )
    else:
        load_documents(cursor)
        for i in range(cursor.count):
            scores[i] = weight
    return add_to_pool(&self.pools, pool, cursor.documents, scores, cursor.count)


cdef Estimate survey_pool(LeafReader self, uint32_t pool) noexcept nogil:
    cdef Bucket* bucket = bucket_of(&self.pools, pool, self.start)
    cdef Estimate estimate = Estimate(0, 0)
    while bucket <= bucket_of(&self.pools, pool, self.end - 1):
        estimate = Estimate(estimate.postings + bucket.count, max(estimate.bound, RAISED * bucket.best))
        bucket += 1
    return estimate


cdef void read_pool(LeafReader self, uint32_t pool) noexcept nogil:
    cdef Bucket* bucket = bucket_of(&self.pools, pool, self.start)
    cdef Pooled* posting
    while bucket <= bucket_of(&self.pools, pool, self.end - 1):
        posting = pooled_at(&self.pools, bucket.last) if RAISED * bucket.best >= self.needed_in_block else NULL
        while posting:
            if self.start <= posting.document < self.end and has(self.candidates, posting.document - self.start):
                if is_scoring(self):
                    note_score(self, posting.document - self.start, posting.score)
                else:
                    insert(self.found, posting.document - self.start)
            posting = pooled_at(&self.pools, posting.next)
        bucket += 1


cdef inline void note_score(LeafReader self, uint32_t place, float score) noexcept nogil:
    """Keeps a document's best score for the leaf. Most fall short of what is needed, and then cost nothing more."""
    if RAISED * score >= self.needed_in_block:
        insert(self.found, place)
        self.best[place] = max(self.best[place], score)


cdef inline int64_t survey_word(LeafReader self, Word* word) except -1 nogil:
    cdef Cursor* cursor = &(<WordCursor*>self.cursors.data).cursor
    cdef Survey found
    word.in_window = 0
    if word.next < self.end:
        resume(cursor, &self.segment.lists, &word.parked)
        survey(cursor, self.start, self.end, &found)
        park(cursor, &word.parked)
        word.next, word.in_window = max(word.next, cursor.base), found.postings
        if found.postings:
            word.share = share_at(self, found.damping)
    return word.in_window


cdef inline void park_word(LeafReader self, Word* word, Cursor* cursor) noexcept nogil:
    """Saves a cursor's place and its next document, so that a sparse list costs nothing in the windows before that."""
    park(cursor, &word.parked)
    word.next = cursor.base
    if cursor.has_documents and cursor.block.last >= self.end:
        word.next = cursor.documents[rank_of(cursor.documents, cursor.count, self.end)]


cdef int64_t next_stretch(
    LeafReader self, Cursor* cursor, uint32_t* after, double weight, uint32_t* first
) except -1 nogil:
    """Moves to the next block with postings from the first candidate at or past `after` to the window's end.

    Returns the place in the block at which they end, or 0 if there is none. Blocks whose bound is too low are passed.
    """
    cdef uint32_t candidate, end
    while after[0] < self.end:
        candidate = self.start + next_in(self.candidates, after[0] - self.start)
        if candidate >= self.end:
            break
        skip_to(cursor, candidate)
        if cursor.base >= self.end:
            break
        after[0] = cursor.block.last + 1
        if weight * share_at(self, cursor.block.damping) >= self.needed_in_block:
            load_documents(cursor)
            first[0] = rank_of(cursor.documents, cursor.count, candidate) if candidate > cursor.base else 0
            end = rank_of(cursor.documents, cursor.count, self.end) if after[0] > self.end else cursor.count
            if first[0] < end:
                return end
    return 0


cdef int64_t next_candidates(
    LeafReader self, Cursor* cursor, uint32_t* after, double weight, uint32_t* postings
) except -1 nogil:
    """Moves to the next stretch that has candidates, and lists them by their places in its block."""
    cdef uint32_t i, first, end, count = 0
    while count == 0 and (end := next_stretch(self, cursor, after, weight, &first)):
        for i in range(first, end):
            postings[count] = i
            count += has(self.candidates, cursor.documents[i] - self.start)
    return count


cdef int mark_term(LeafReader self, Word* word) except -1 nogil:
    """Marks the documents of a term that does not score. Marking those that are no candidates too is quicker, and
    harmless.
    """
    cdef Cursor* cursor = &(<WordCursor*>self.cursors.data).cursor
    cdef Bitmap* found = self.found
    cdef uint32_t i, first, end, start = self.start, after = max(self.start, word.next)
    resume(cursor, &self.segment.lists, &word.parked)
    while end := next_stretch(self, cursor, &after, 0, &first):
        for i in range(first, end):
            insert(found, cursor.documents[i] - start)
    park_word(self, word, cursor)
    return 0


cdef int read_term(LeafReader self, Word* word, float weight) except -1 nogil:
    """Scores a term in the candidates by its stored frequencies, a block at a time."""
    cdef Cursor* cursor = &(<WordCursor*>self.cursors.data).cursor
    cdef uint32_t[BLOCK_ROOM] postings, documents, frequencies
    cdef float scores[BLOCK_ROOM]
    cdef uint32_t i, count, after = max(self.start, word.next)
    resume(cursor, &self.segment.lists, &word.parked)
    while count := next_candidates(self, cursor, &after, RAISED * weight, postings):
        for i in range(count):
            documents[i] = cursor.documents[postings[i]]
            frequencies[i] = packed_at(cursor.packed_frequencies, cursor.block.frequency_bits, postings[i]) + 1
        score_postings(self.segment, documents, frequencies, count, Formula(weight, self.a, self.b), scores)
        for i in range(count):
            note_score(self, documents[i] - self.start, scores[i])
    park_word(self, word, cursor)
    return 0


cdef int read_phrase(LeafReader self, Word* words, Alternative* alternative) except -1 nogil:
    """Reads a phrase, or a term whose frequencies depend on its fields, a document of the rarest word at a time."""
    cdef uint32_t postings[BLOCK_ROOM]
    cdef uint32_t i, j, count, place
    cdef WordCursor* lead = self.start_phrase(alternative)
    cdef uint32_t after = max(self.start, lead.word.next)
    while count := next_candidates(self, &lead.cursor, &after, self.ceiling, postings):
        for i in range(count):
            place = lead.cursor.documents[postings[i]] - self.start
            if self.has_phrase(alternative, postings[i], self.needed - self.sums[place]):
                insert(self.found, place)
                if is_scoring(self):
                    note_phrase(self, alternative, place)
    for j in range(alternative.words):
        park_word(self, &words[j], &(<WordCursor*>self.cursors.data)[j].cursor)
    return 0


cdef uint32_t* rarest_first(LeafReader self, Word* words, uint32_t count) except NULL nogil:
    cdef uint32_t j, at
    grow_zeroed(&self.order, 4 * count)
    cdef uint32_t* order = <uint32_t*>self.order.data
    for j in range(count):
        at = j
        while at and words[order[at - 1]].count > words[j].count:
            order[at] = order[at - 1]
            at -= 1
        order[at] = j
    return order


cdef inline void note_phrase(LeafReader self, Alternative* alternative, uint32_t place) noexcept nogil:
    self.best[place] = max(self.best[place], self.score)
    if self.tree.explains and self.score > self.leaf.best_score:
        self.leaf.best = alternative - alternatives_of(self.tree, self.leaf)
        self.leaf.best_score, self.leaf.best_frequency = self.score, self.frequency


cdef inline float length_of(LeafReader self, uint32_t document) except -1 nogil:
    """A document's length under the search's field weights."""
    cdef double length = 0
    cdef uint32_t field
    if not self.tree.reweighs:
        return length_at(self.segment, document)
    if self.segment.lists.fields == 1:
        return length_at(self.segment, document) * self.gain
    for field in range(self.segment.lists.fields):
        length += (<double*>self.tree.weights.data)[field] * field_length(self.segment, document, field)
    return length


cdef double count_starts(LeafReader self, Alternative* alternative) except -1 nogil:
    """The places where the phrase starts in the document under the cursors, each counted by its field's weight.

    From each start, every word is taken as early as it can come. A later start never takes one earlier, so each
    word's positions are passed once.
    """
    cdef WordCursor* cursors = <WordCursor*>self.cursors.data
    cdef WordCursor* current
    cdef uint32_t i, j, start, last, shift = place_bits(self.segment.lists.field_bits)
    cdef uint32_t* positions
    cdef double frequency = 0
    for j in range(alternative.words):
        read_positions(&cursors[j].positions, &cursors[j].cursor, &cursors[j].word.extent, cursors[j].cursor.at)
        append(&cursors[j].positions.found, &PAST_ALL, 4)
        cursors[j].at = 0
    for i in range(cursors[0].positions.found.size // 4 - 1):
        start = last = (<uint32_t*>cursors[0].positions.found.data)[i]
        for j in range(1, alternative.words):
            current, positions = &cursors[j], <uint32_t*>cursors[j].positions.found.data
            while positions[current.at] <= last:
                current.at += 1
            last = positions[current.at]
            if last - start > j + alternative.slop:
                break
        else:
            frequency += field_weight(self, start >> shift)
    return frequency
