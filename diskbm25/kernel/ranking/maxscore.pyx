# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Windowed block-max MaxScore: finds a query's exact top k, a range of documents at a time.

In each window, terms whose bounds sum to less than the threshold are non-essential: no document
reaches it with those alone. The essential terms' postings make the candidates, and the other terms
are only probed for those candidates that could still get in.
"""

cimport cython
from libc.float cimport DBL_MIN
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport calloc, free, qsort

from ..base.buffers cimport Buffer, extend, grow_zeroed
from ..codec.blocks cimport Formula
from ..codec.lexicon cimport RANKS, Entry, TermCursor, free_terms, rank_at, ranks_of
from ..codec.postings cimport END, Cursor, open_list, survey, unpack_damping
from ..segments.segment cimport SegmentView
from .admission cimport Admission, tests_terms
from .matcher cimport Matcher
from .query cimport MARGIN, Query, Scope, needs_all_terms, threshold_of
from .sets cimport count_union, intersect, unite
from .shortlist cimport Shortlist, most_shortlisted
from .topk cimport NOTHING, finish, key_of
from .window cimport (
    BOTH, SCORED, WINDOW, Need, Term, Window, accumulate, bound_at, drop_below, estimate_reaching, harvest,
    list_postings, probe,
)

cdef enum:
    CACHE_LINE = 64  # bytes
    PROBE_COST = 4  # Probing one candidate costs about as much as accumulating so many postings.
    SPARSE = 16  # With so many documents to a posting, listing the touched sums beats scanning them all.
    TEST_COST = 4  # Testing a filter on one document costs about as much as shortlisting so many.


@cython.final
cdef class Searcher:
    """The working memory of one search at a time. One that has raised must not be used again."""

    cdef void* window_memory
    cdef Window* window
    cdef uint32_t window_size
    cdef Admission admission
    cdef Shortlist shortlist
    cdef Matcher matcher  # for queries that are trees, made when first needed
    cdef TermCursor finder
    cdef Cursor counter
    cdef Buffer term_memory, order_memory, spill

    # Of the segment being searched:
    cdef Term** terms  # those that it has, least promising first or, to intersect or to count, rarest first
    cdef uint32_t term_count
    # Of the window:
    cdef Term** optional  # the non-essential terms
    cdef Term** essential
    cdef uint32_t optional_count, essential_count
    cdef double total_bound
    cdef double* bound_below  # the summed bounds of the first so many optional terms

    def __cinit__(self):
        self.admission, self.shortlist = Admission(), Shortlist()
        self.window_memory = calloc(1, sizeof(Window) + CACHE_LINE)
        if self.window_memory == NULL:
            raise MemoryError
        self.window = <Window*>((<size_t>self.window_memory // CACHE_LINE + 1) * CACHE_LINE)

    def __dealloc__(self):
        cdef size_t i
        for i in range(self.term_memory.size // sizeof(Term)):
            free((<Term*>self.term_memory.data)[i].cursor.spill.data)
        free(self.term_memory.data)
        free(self.order_memory.data)
        free(self.spill.data)
        free_terms(&self.finder)
        free(self.counter.spill.data)
        free(self.window_memory)

    @property
    def memory(self):
        """The bytes in those of its buffers that grow with a query, or with what a query meets."""
        return (
            self.term_memory.capacity + self.finder.term.capacity + self.finder.spill.capacity
            + self.admission.cursors.capacity + self.admission.spill.capacity
            + self.shortlist.keys.capacity + self.shortlist.start.capacity + self.shortlist.end.capacity
            + self.shortlist.term.term.capacity + self.shortlist.term.spill.capacity
            + (0 if self.matcher is None else self.matcher.memory())
        )

    def run(self, list queries not None, uint32_t window_size):
        """Answers each query in turn, without the GIL. Each is left holding its own results."""
        cdef size_t i, count = len(queries)
        cdef Buffer batch = Buffer(NULL, 0, 0)
        self.window_size = max(1, min(window_size, <uint32_t>WINDOW))
        try:
            for query in queries:
                (<void**>extend(&batch, sizeof(void*)))[0] = <void*><Query?>query
                if (<Query>query).tree is not None and self.matcher is None:
                    self.matcher = Matcher()
            with nogil:
                for i in range(count):
                    self.answer(<Query>(<void**>batch.data)[i])
        finally:
            free(batch.data)

    cdef int answer(self, Query query) except -1 nogil:
        if not (query.counting or query.top.k):
            return 0
        query.look_up(&self.finder, &self.counter)
        if query.tree is None:
            self.search_terms(query)
        elif query.term_count == 0 or query.weigh_phrase():
            self.matcher.search(query, self.window_size)
        if query.collector is not None:
            query.matches = query.collector.finish(&query.top)
        elif not query.counting:
            query.matches = finish(&query.top)
        return 0 if query.counting else query.read_ids(&self.spill)

    cdef int search_terms(self, Query query) except -1 nogil:
        if only_counts(query) and query.term_count == 1 and not query.counted:
            query.matches = query.live[0]
            return 0
        query.expect_lists()
        query.weigh()
        self.make_room(query)
        cdef double guess = self.starting_threshold(query)
        self.search(query, guess)
        # The guess counted on documents that were dead or filtered out.
        if guess > 0 and query.top.keys.size // 8 < query.top.k:
            self.search(query, 0)
        return 0

    cdef int make_room(self, Query query) except -1 nogil:
        cdef size_t count = query.term_count
        grow_zeroed(&self.term_memory, count * sizeof(Term))
        grow_zeroed(&self.order_memory, (4 * count + 1) * 8)
        self.terms = <Term**>self.order_memory.data
        self.optional = self.terms + count
        self.essential = self.optional + count
        self.bound_below = <double*>(self.essential + count)
        return 0

    cdef double starting_threshold(self, Query query) except -1 nogil:
        """Guesses a score that k hits reach on one term alone, by the ranks that its list stores.

        Where some documents are dead or filtered out, it aims at a deeper rank. A guess that is too high leaves fewer
        than k hits, and the caller then searches again from 0.
        """
        cdef double best = 0, scale, share, wanted
        cdef uint32_t i, j, place
        cdef SegmentView* segment
        cdef Entry* entry
        if query.counting or query.collector is not None or query.confined:
            return 0
        if query.least_terms > 1 or query.excluded_count:
            return 0
        for i in range(query.scope_count):
            segment = query.scopes[i].segment
            share = self.admission.share(query, segment)
            wanted = query.top.k if share == 1 and query.where is None else (query.top.k + 3) * (5 - 4 * share)
            place = 0
            while rank_at(place) < wanted and place < RANKS:
                place += 1
            scale = max(query.a / segment.a, query.b / segment.b)
            for j in range(query.term_count if share >= 0.5 else 0):
                entry = &query.scopes[i].entries[j]
                # A stored damping is rounded down. The next one up is above the true one, so the score is not too high.
                if place < ranks_of(entry.count):
                    best = max(best, query.weights[j] / (1 + scale * unpack_damping(entry.ranked[place] + 1)))
        return best * (1 - MARGIN) if best >= 2 * NOTHING else 0

    cdef int search(self, Query query, double threshold) except -1 nogil:
        cdef uint32_t i
        cdef Scope* scope
        query.top.keys.size = 0
        query.top.least = key_of(threshold, END)
        for i in range(query.scope_count):
            scope = &query.scopes[i]
            self.open_terms(query, scope)
            if self.term_count < max(query.least_terms, 1):
                continue
            self.window.segment = scope.segment
            if query.confined:
                self.search_among(query, scope, scope.within, scope.within_count)
            elif query.where is not None and self.shortlist.build(query.where, scope.segment, list_limit(query, scope)):
                self.search_among(query, scope, self.shortlist.documents, self.shortlist.count)
            elif needs_all_terms(query):
                intersect(self.window, self.terms, self.admission, query, scope)
            elif only_counts(query) and not scope.segment.dead:
                query.matches += postings_in(query, scope)
                count_union(self.window, self.terms, self.term_count, query)
            else:
                self.search_segment(query, scope)
        return 0

    cdef int open_terms(self, Query query, Scope* scope) except -1 nogil:
        cdef SegmentView* segment = scope.segment
        cdef Term* term = <Term*>self.term_memory.data
        cdef Entry* entry
        cdef uint32_t j
        cdef bint goes_by_count = needs_all_terms(query) or only_counts(query)
        self.term_count = 0
        for j in range(query.term_count):
            entry = &scope.entries[j]
            if entry.count:
                open_list(&term.cursor, &segment.lists, entry)
                term.formula = Formula(query.weights[j], query.a, query.b)
                term.ceiling = query.weights[j] * (1 + MARGIN)
                term.scale = min(query.a / segment.a, query.b / segment.b)
                term.bound = bound_at(term, entry.ranked[0])
                term.priority = entry.count if goes_by_count else term.bound / entry.count
                self.terms[self.term_count] = term
                self.term_count += 1
                term += 1
        qsort(self.terms, self.term_count, sizeof(Term*), by_priority)
        return self.admission.open(query, scope)

    cdef int search_segment(self, Query query, Scope* scope) except -1 nogil:
        cdef uint32_t start = 0
        cdef bint is_exhaustive = query.counting or (query.collector is not None and query.collector.is_exhaustive)
        while start < scope.segment.documents:
            self.window.start, self.window.end = start, min(start + self.window_size, scope.segment.documents)
            if is_exhaustive and not tests_terms(query):
                unite(self.window, self.terms, self.term_count, self.admission, query, scope)
            else:
                self.score_window(query)
                self.admission.collect(query, scope, self.window)
            start = self.window.end
        return 0

    cdef int search_among(self, Query query, Scope* scope, const uint32_t* documents, uint32_t count) except -1 nogil:
        """Scores only the given ascending documents. They are the candidates, so every term is merely probed."""
        cdef Window* window = self.window
        cdef uint32_t j, done = 0
        self.bound_below[0] = 0
        for j in range(self.term_count):
            self.optional[j] = self.terms[j]
            self.bound_below[j + 1] = self.bound_below[j] + self.terms[j].bound
        while done < count:
            # Batches are small, so that the threshold rises between them.
            window.count = min(count - done, self.window_size // 16 + 1)
            for j in range(window.count):
                window.documents[j], window.scores[j] = documents[done + j], 0
            done += window.count
            self.optional_count = self.term_count
            self.complete_scores(threshold_of(query), BOTH if needs_all_terms(query) else SCORED)
            drop_below(window, DBL_MIN)
            self.admission.collect(query, scope, self.window)
        return 0

    cdef int score_window(self, Query query) except -1 nogil:
        """Leave in the window, fully scored, every document that might reach the threshold."""
        cdef double threshold = threshold_of(query)
        self.window.count = 0
        self.partition(threshold, query.least_terms)
        if self.essential_count and self.total_bound >= threshold:
            self.list_candidates(threshold, tests_terms(query))
            self.complete_scores(threshold, SCORED)
        return 0

    cdef int partition(self, double threshold, uint32_t least_terms) except -1 nogil:
        """Divides the terms into optional and essential ones, by their bounds in the window.

        A document that needs m terms has one outside any m - 1 of them, so that many are optional whatever their
        bounds.
        """
        cdef uint32_t j, optional = 0
        cdef Term* term
        self.essential_count = 0
        self.total_bound = self.bound_below[0] = 0
        for j in range(self.term_count):
            term = self.terms[j]
            survey(&term.cursor, self.window.start, self.window.end, &term.survey)
            if term.survey.postings == 0:
                continue
            term.bound = bound_at(term, term.survey.damping)
            self.total_bound += term.bound
            if self.bound_below[optional] + term.bound < threshold or optional + 1 < least_terms:
                self.optional[optional] = term
                self.bound_below[optional + 1] = self.bound_below[optional] + term.bound
                optional += 1
            else:
                self.essential[self.essential_count] = term
                self.essential_count += 1
        self.optional_count = optional
        return 0

    cdef int list_candidates(self, double threshold, bint ordered) except -1 nogil:
        """Adds up the essential terms, and any optional ones that cost less to add than to probe, into candidates."""
        cdef Window* window = self.window
        cdef uint64_t postings = 0
        cdef uint32_t j
        cdef bint sparse
        if self.essential_count == 1:
            return list_postings(window, self.essential[0], self.cutoff(threshold))
        for j in range(self.essential_count):
            postings += self.essential[j].survey.postings
        sparse = postings * SPARSE < window.end - window.start
        for j in range(self.essential_count):
            accumulate(window, self.essential[j], threshold - (self.total_bound - self.essential[j].bound), sparse)
        while self.optional_count and not sparse and self.cheaper_to_accumulate(threshold):
            self.optional_count -= 1
            accumulate(window, self.optional[self.optional_count], 0, False)
        harvest(window, max(self.cutoff(threshold), DBL_MIN), sparse, ordered or self.optional_count)
        return 0

    cdef int complete_scores(self, double threshold, Need need) except -1 nogil:
        """Probe the optional terms, the most promising first, and drop the candidates that fall behind."""
        while self.optional_count and self.window.count:
            self.optional_count -= 1
            probe(self.window, self.optional[self.optional_count], need)
            drop_below(self.window, self.cutoff(threshold))
        return 0

    cdef double cutoff(self, double threshold) noexcept nogil:
        """The least score so far from which the remaining optional terms could reach the threshold."""
        return threshold - self.bound_below[self.optional_count]

    cdef bint cheaper_to_accumulate(self, double threshold) noexcept nogil:
        cdef uint32_t candidates = estimate_reaching(self.window, max(self.cutoff(threshold), DBL_MIN))
        return candidates * PROBE_COST > self.optional[self.optional_count - 1].survey.postings


cdef bint only_counts(Query query) noexcept nogil:
    """Whether all that is asked is how many live documents have any of the terms."""
    cdef bint is_narrowed = query.where is not None or query.confined or query.excluded_count or query.least_terms > 1
    return query.counting and query.collector is None and not is_narrowed


cdef uint64_t postings_in(Query query, Scope* scope) noexcept nogil:
    cdef uint64_t postings = 0
    cdef uint32_t j
    for j in range(query.term_count):
        postings += scope.entries[j].count
    return postings


cdef uint64_t list_limit(Query query, Scope* scope) noexcept nogil:
    """The longest shortlist that is worth its probes."""
    return min(TEST_COST * postings_in(query, scope), most_shortlisted(scope.segment))


cdef int by_priority(const void* first, const void* second) noexcept nogil:
    cdef double left = (<Term**>first)[0].priority, right = (<Term**>second)[0].priority
    return (left > right) - (left < right)
