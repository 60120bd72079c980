# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Finds the exact top k of a tree of clauses, a window of documents at a time.

A match scores the sum of the leaves that it has, whatever the tree's shape, so MaxScore applies to the leaves as it
does to terms. Candidates come from the essential leaves, or from leaves that the shape makes every match have if those
are fewer. The other leaves are read only for the candidates that are left, and the shape is tested last, on bitmaps.
"""

cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, qsort
from libc.string cimport memset

from ..base.buffers cimport Slice, grow_zeroed
from ..codec.rows cimport read_row
from ..segments.predicate cimport Predicate
from .admission cimport admits_all
from .bitmaps cimport fill, insert, intersect, next_in, remove, size_of, subtract, unite
from .phrase cimport search_phrase
from .query cimport keep, threshold_of
from .shortlist cimport most_shortlisted
from .topk cimport key_of
from .tree cimport FILTER, LEAF, Node, is_lone_phrase, leaves_of
from .window cimport WINDOW

cdef enum:
    FIRST_WINDOW = 1024  # Windows start small, so that there is soon a threshold.
    AT_ONCE = 64  # hits that are offered between two looks at the threshold
    EVERYTHING = 1 << 30  # the cost of a node that no leaves cover


@cython.final
cdef class Matcher:
    """The working memory for searching one tree at a time."""

    def __cinit__(self):
        self.reader, self.admission, self.shortlist = LeafReader(), Admission(), Shortlist()

    def __dealloc__(self):
        free(self.state_memory.data)
        free(self.order_memory.data)
        free(self.tallies.data)
        free(self.spill.data)

    cdef size_t memory(self) noexcept nogil:
        cdef size_t own = self.state_memory.capacity + self.tallies.capacity + self.spill.capacity
        return own + self.reader.memory() + self.shortlist.keys.capacity + self.admission.spill.capacity

    cdef int search(self, Query query, uint32_t window_size) except -1 nogil:
        cdef uint32_t i
        self.reader.tree = &query.tree.layout
        self.reader.a, self.reader.b, self.reader.counting = query.a, query.b, query.counting
        grow_zeroed(&self.state_memory, self.reader.tree.leaf_count * sizeof(LeafState))
        grow_zeroed(&self.order_memory, self.reader.tree.leaf_count * sizeof(LeafState*))
        self.states, self.order = <LeafState*>self.state_memory.data, <LeafState**>self.order_memory.data
        for i in range(self.reader.tree.leaf_count):
            self.states[i].leaf = leaves_of(self.reader.tree) + i
        for i in range(query.scope_count):
            search_segment(self, query, &query.scopes[i], window_size)
        return 0


cdef int search_segment(Matcher self, Query query, Scope* scope, uint32_t window_size) except -1 nogil:
    cdef const uint32_t* listed = scope.within
    cdef uint32_t start = 0, end, left = scope.within_count
    cdef bint confined = query.confined
    if not confined and query.where is not None:
        confined = self.shortlist.build(query.where, scope.segment, most_shortlisted(scope.segment))
        listed, left = self.shortlist.documents, self.shortlist.count if confined else 0
    if left or not confined:
        self.reader.open(scope.segment, scope.entries)
    if is_lone_phrase(self.reader.tree) and not confined:
        return search_phrase(self.reader, self.admission, query, scope) if self.reader.unpooled.size else 0
    while left or (not confined and start < scope.segment.documents):
        start = listed[0] if confined else start
        end = min(start + min(window_size, max(start, <uint32_t>FIRST_WINDOW)), scope.segment.documents)
        fill(&self.candidates, 0 if confined else end - start)
        while left and listed[0] < end:
            insert(&self.candidates, listed[0] - start)
            listed, left = listed + 1, left - 1
        self.reader.start, self.reader.end = start, end
        if survey_window(self, query, scope):
            read_leaves(self)
            evaluate(self, <Node*>self.reader.tree.nodes.data, &self.candidates, 0)
            collect(self, query, scope)
        start = end
    return 0


cdef bint survey_window(Matcher self, Query query, Scope* scope) except -1 nogil:
    """Chooses the leaves that make the candidates. Returns whether the window could hold a hit."""
    cdef Node* root = <Node*>self.reader.tree.nodes.data
    cdef LeafState* state
    cdef uint32_t i
    self.count, self.total_bound, self.threshold = 0, 0, threshold_of(query)
    for i in range(self.reader.tree.leaf_count):
        state = &self.states[i]
        state.drives = False
        self.reader.survey_leaf(state.leaf, &state.estimate)
        if not state.leaf.scores:
            state.estimate.bound = 0
        if state.estimate.postings:
            self.order[self.count] = state
            self.count += 1
            self.total_bound += state.estimate.bound
        elif state.leaf.is_required:
            return False
    if key_of(self.total_bound, scope.first + self.reader.start) < query.top.least:
        return False
    cdef uint64_t by_shape = cover(self, root, False)
    if self.threshold > 0 and essential(self, False) < by_shape:
        essential(self, True)
    elif by_shape < EVERYTHING:
        cover(self, root, True)
    return by_shape > 0


cdef uint64_t cover(Matcher self, Node* node, bint choosing) noexcept nogil:
    """Counts the postings of the cheapest leaves that between them have every match of a node.

    It gives EVERYTHING if no leaves do, and 0 if nothing can match. With `choosing`, those leaves make the candidates.
    """
    cdef Node* child = node + 1
    cdef Node* cheapest = NULL
    cdef uint64_t cost, best = EVERYTHING, optional = 0
    cdef uint32_t i, present = 0
    if node.kind == FILTER:
        return EVERYTHING
    if node.kind == LEAF:
        self.states[node.leaf].drives |= choosing
        return min(self.states[node.leaf].estimate.postings, <uint64_t>WINDOW)
    for i in range(node.required + node.excluded):
        cost = cover(self, child, False) if i < node.required else EVERYTHING
        if cost < best:
            cheapest, best = child, cost
        child += child.size
    cdef Node* first_optional = child
    while node.least and child < node + node.size:
        cost = cover(self, child, False)
        optional, present = optional + cost, present + (cost > 0)
        child += child.size
    if present < node.least:
        return 0
    if node.least and optional < best:
        while choosing and first_optional < child:
            cover(self, first_optional, True)
            first_optional += first_optional.size
        return optional
    return cover(self, cheapest, True) if choosing and cheapest != NULL else best


cdef uint64_t essential(Matcher self, bint choosing) noexcept nogil:
    """Counts the postings of the essential leaves. With `choosing`, they make the candidates.

    The other leaves' bounds sum to less than the threshold, so every hit has an essential leaf.
    """
    cdef double below = 0
    cdef uint64_t postings = 0
    cdef uint32_t i
    qsort(self.order, self.count, sizeof(LeafState*), by_bound_per_posting)
    for i in range(self.count):
        if below + self.order[i].estimate.bound < self.threshold:
            below += self.order[i].estimate.bound
        else:
            self.order[i].drives = choosing
            postings += min(self.order[i].estimate.postings, <uint64_t>WINDOW)
    return postings


cdef int read_leaves(Matcher self) except -1 nogil:
    """Reads the leaves in turn, dropping candidates that fall behind. Those that remain have their whole scores."""
    cdef Bitmap driven
    cdef LeafState* state
    cdef double gained = 0, remaining = 0
    cdef uint32_t i
    qsort(self.order, self.count, sizeof(LeafState*), by_reading_order)
    # These are summed from the end. Taking a large bound away from the total would round the small ones away.
    for i in range(self.count):
        state = self.order[self.count - 1 - i]
        state.later_bounds = remaining
        remaining += state.estimate.bound
    fill(&driven, 0)
    for i in range(self.count):
        state = self.order[i]
        remaining = state.later_bounds
        self.reader.read(state.leaf, &self.candidates, &state.found, self.threshold - remaining, gained)
        gained += state.estimate.bound
        if state.leaf.is_required:
            intersect(&self.candidates, &state.found)
        if state.drives:
            unite(&driven, &state.found)
            if i + 1 < self.count and self.order[i + 1].drives:
                continue
            intersect(&self.candidates, &driven)
        if self.threshold > remaining and state.leaf.scores:
            drop_below(self, self.threshold - remaining)
    return 0


cdef void drop_below(Matcher self, double cutoff) noexcept nogil:
    cdef uint32_t place = next_in(&self.candidates, 0)
    while place < WINDOW:
        if self.reader.sums[place] < cutoff:
            remove(&self.candidates, place)
        place = next_in(&self.candidates, place + 1)


cdef int evaluate(Matcher self, Node* node, Bitmap* documents, uint32_t depth) except -1 nogil:
    """Takes those that do not match the node out of `documents`."""
    cdef Node* child = node + 1
    cdef Bitmap own
    cdef uint32_t i
    if node.kind == FILTER:
        return apply_filter(self, <Predicate>node.predicate, documents)
    if node.kind == LEAF:
        if self.states[node.leaf].estimate.postings:
            intersect(documents, &self.states[node.leaf].found)
        else:
            fill(documents, 0)
        return 0
    for i in range(node.required + node.excluded):
        if i < node.required:
            evaluate(self, child, documents, depth)
        else:
            own = documents[0]
            evaluate(self, child, &own, depth)
            subtract(documents, &own)
        child += child.size
    return require_least(self, node, child, documents, depth) if node.least else 0


cdef int require_least(Matcher self, Node* node, Node* child, Bitmap* documents, uint32_t depth) except -1 nogil:
    """Keeps the documents that match enough of a node's optional children. Each level of counting has its tallies."""
    cdef Bitmap own, enough
    cdef uint16_t* tallies
    cdef uint32_t place
    cdef bint is_tallied = node.least > 1
    fill(&enough, 0)
    if is_tallied:
        grow_zeroed(&self.tallies, (depth + 1) * 2 * WINDOW)
        memset(self.tallies.data + depth * 2 * WINDOW, 0, 2 * WINDOW)
    while child < node + node.size:
        own = documents[0]
        subtract(&own, &enough)
        evaluate(self, child, &own, depth + is_tallied)
        place = next_in(&own, 0) if is_tallied else WINDOW
        while place < WINDOW:
            tallies = <uint16_t*>self.tallies.data + depth * WINDOW
            tallies[place] += 1
            if tallies[place] < node.least:
                remove(&own, place)
            place = next_in(&own, place + 1)
        unite(&enough, &own)
        child += child.size
    documents[0] = enough
    return 0


cdef int apply_filter(Matcher self, Predicate predicate, Bitmap* documents) except -1 nogil:
    cdef Slice row
    cdef uint32_t place = next_in(documents, 0)
    while place < WINDOW:
        read_row(&self.reader.segment.filters, self.reader.start + place, &row, &self.spill)
        if not predicate.accepts(row):
            remove(documents, place)
        place = next_in(documents, place + 1)
    return 0


cdef int collect(Matcher self, Query query, Scope* scope) except -1 nogil:
    """Offers the candidates that are admitted, and clears the sums."""
    cdef uint32_t documents[AT_ONCE]
    cdef double scores[AT_ONCE]
    cdef uint32_t count = 0, place = next_in(&self.candidates, 0)
    cdef bint is_open = admits_all(query, scope.segment)
    if query.counting and is_open and query.collector is None:
        query.matches += size_of(&self.candidates)
        return 0
    while place < WINDOW:
        documents[count], scores[count] = self.reader.start + place, self.reader.sums[place]
        if key_of(scores[count], scope.first + documents[count]) >= query.top.least:
            count += is_open or self.admission.admits(query, scope.segment, documents[count])
        place = next_in(&self.candidates, place + 1)
        if count == AT_ONCE or place == WINDOW:
            keep(query, scope, documents, scores, count)
            count = 0
    if not query.counting:
        clear_sums(self)
    return 0


cdef void clear_sums(Matcher self) noexcept nogil:
    cdef Bitmap touched
    cdef uint32_t i, place
    fill(&touched, 0)
    for i in range(self.count):
        unite(&touched, &self.order[i].found)
    place = next_in(&touched, 0)
    while place < WINDOW:
        self.reader.sums[place] = 0
        place = next_in(&touched, place + 1)


cdef int by_bound_per_posting(const void* first, const void* second) noexcept nogil:
    """Orders leaves by their bound per posting, least first: those save the most work by being non-essential."""
    cdef Estimate* left = &(<LeafState**>first)[0].estimate
    cdef Estimate* right = &(<LeafState**>second)[0].estimate
    return sign(left.bound * right.postings - right.bound * left.postings)


cdef int by_reading_order(const void* first, const void* second) noexcept nogil:
    """The leaves that make candidates come first, then the required ones, and in each class the most promising."""
    cdef LeafState* left = (<LeafState**>first)[0]
    cdef LeafState* right = (<LeafState**>second)[0]
    cdef int by_class = right.drives - left.drives or right.leaf.is_required - left.leaf.is_required
    return by_class or -by_bound_per_posting(first, second)


cdef inline int sign(double number) noexcept nogil:
    return (number > 0) - (number < 0)
