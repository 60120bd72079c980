# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Cuts a query, or a text to highlight, as the tokenizer cuts documents."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from ..base.buffers cimport SLACK, Buffer, Slice, grow_zeroed
from ..base.strings cimport Strings

cdef enum:
    SIFTED = 128  # The sieve takes so many runs at a time.
    LONGEST_KEY = 64  # A run of more bytes is not kept in the sieve.
    SHORT_KEY = 16

# A run's code is one of these, or else a hash of its only term.
cdef enum:
    UNKNOWN, SEVERAL_TERMS, NO_TERM, FIRST_HASH
    CODES = 1024

cdef struct Run:
    Py_ssize_t start, end


@cython.final
cdef class Runs:
    """Remembers the terms that `analyze` gave for runs of at most `longest` characters.

    It keeps about `capacity` strings, counting both runs and terms. The terms of a longer run are never kept.
    With `signs`, `C++` and `U.S.A` are one run each.
    """

    cdef object analyze
    cdef dict known, places  # a run's terms; and, once it has matched, where they are in it
    cdef Py_ssize_t capacity, longest, held
    cdef bint signs
    cdef Sieve sieve

    def __cinit__(self, analyze, Py_ssize_t capacity, Py_ssize_t longest, bint signs=False):
        self.analyze, self.known, self.capacity, self.longest = analyze, {}, capacity, longest
        self.places, self.signs, self.sieve = {}, signs, Sieve(capacity // 2, longest, signs)

    def cut(self, text):
        """The start and text of each run."""
        cdef Py_ssize_t end = 0
        cdef str plain = str.__str__(text)
        while run := next_run(plain, &end, self.signs):
            yield end - len(run), run

    def terms(self, text):
        cdef Py_ssize_t end = 0
        cdef list found = []
        cdef str plain = str.__str__(text)  # it may be of a subclass, as NumPy's are
        while run := next_run(plain, &end, self.signs):
            for term in self.terms_of(run):
                found.append(term)
        return found

    def stream(self, text):
        """What `terms` gives, one term at a time."""
        cdef Py_ssize_t end = 0
        cdef str plain = str.__str__(text)
        while run := next_run(plain, &end, self.signs):
            for term in self.terms_of(run):
                yield term

    def matches(self, text, frozenset wanted not None, locate, bint whole_words):
        """The start, end and term of each wanted term in the text.

        `locate(run, wanted)` gives those within one run. It is asked about long runs, and about others that have a
        wanted term. With `whole_words`, a run of ASCII letters and digits is one word, and needs no asking.
        """
        cdef Py_ssize_t at = 0, start, end
        cdef str plain = str.__str__(text)
        while at < len(plain):
            for start, end, known in self.sieve.sift(plain, &at, wanted):
                if known is None and end - start <= self.longest:
                    known = self.terms_of(plain[start:end])
                    self.sieve.learn(plain, Run(start, end), known)
                if known is None:
                    places = locate(plain[start:end], wanted)
                elif not has_any(known, wanted):
                    continue
                elif whole_words and is_plain(plain, Run(start, end)):
                    yield start, end, (<tuple>known)[0]
                    continue
                else:
                    places = self.places_of(plain[start:end], known, locate)
                for low, high, term in places:
                    if term in wanted:
                        yield start + low, start + high, term

    cdef object terms_of(self, str run):
        if len(run) > self.longest:
            return self.analyze(run)
        terms = self.known.get(run)
        if terms is None:
            terms = tuple(self.analyze(run))
            self.make_room(1 + len(terms))
            self.known[run] = terms
        return terms

    cdef tuple places_of(self, str run, tuple terms, locate):
        places = self.places.get(run)
        if places is None:
            places = tuple(locate(run, frozenset(terms)))
            self.make_room(1 + 2 * len(places))
            self.places[run] = places
        return places

    cdef int make_room(self, Py_ssize_t strings) except -1:
        if self.held >= self.capacity:
            self.known, self.places, self.held = {}, {}, 0
        self.held += strings
        return 0


@cython.final
cdef class Sieve:
    """Passes over the runs that are known to have no wanted term, and makes no Python object for them.

    It keeps the terms of about `capacity` runs, and a code for each that is quicker to test. Python code, which might
    switch threads, never runs between a run's numbering and the use of its number.
    """

    cdef Strings keys
    cdef Buffer codes  # a uint16 a key
    cdef list terms  # a tuple or None a key
    cdef Py_ssize_t capacity, longest
    cdef bint signs
    cdef uint8_t in_run[256]  # by character; all the higher ones are as the last

    def __cinit__(self, Py_ssize_t capacity, Py_ssize_t longest, bint signs):
        self.keys, self.capacity, self.longest, self.signs = Strings(), capacity, longest, signs
        for character in range(256):
            self.in_run[character] = in_run(character, signs)

    def __dealloc__(self):
        free(self.codes.data)

    cdef list sift(self, str text, Py_ssize_t* end, frozenset wanted):
        """Of the next runs, those that may have a wanted term: their start, their end, and their terms if known."""
        cdef Run runs[SIFTED]
        cdef uint32_t numbers[SIFTED]
        cdef uint8_t passes[CODES]
        cdef size_t i, count = self.find_runs(text, end, runs), kept = 0
        memset(passes, False, CODES)
        passes[<int>UNKNOWN] = passes[<int>SEVERAL_TERMS] = True
        for term in wanted:
            passes[code_of(term)] = True
        self.number(text, runs, count, numbers)
        for i in range(count):
            runs[kept], numbers[kept] = runs[i], numbers[i]
            kept += passes[(<uint16_t*>self.codes.data)[numbers[i]]]
        cdef list terms = self.terms  # Starting afresh makes a new list, so this one goes on fitting the numbers.
        return [(runs[i].start, runs[i].end, terms[numbers[i]]) for i in range(kept)]

    cdef size_t find_runs(self, str text, Py_ssize_t* end, Run* runs) noexcept:
        """As `find_run`, for up to SIFTED runs at once. Returns how many it found.

        It reads the NUL that ends every Python string, which closes the last run. Only a dot takes a branch.
        """
        cdef int kind = PyUnicode_KIND(text)
        cdef void* data = PyUnicode_DATA(text)
        cdef Py_ssize_t* edges = <Py_ssize_t*>runs
        cdef Py_ssize_t at = end[0], size = PyUnicode_GET_LENGTH(text), count = 0
        cdef uint32_t character, inside, was_inside = False
        while at <= size and count < 2 * SIFTED:
            character = PyUnicode_READ(kind, data, at)
            inside = self.in_run[min(character, 255u)]
            if character == c"." and was_inside and self.signs:
                inside = is_inner_dot(kind, data, at, size)
            edges[count] = at
            count += inside ^ was_inside
            at, was_inside = at + 1, inside
        end[0] = at
        return count // 2

    cdef int learn(self, str text, Run run, tuple terms) except -1:
        cdef uint16_t code = SEVERAL_TERMS if len(terms) > 1 else code_of(terms[0]) if terms else NO_TERM
        cdef uint32_t number
        self.number(text, &run, 1, &number)
        if number:
            (<uint16_t*>self.codes.data)[number] = code
            self.terms[number] = terms if len(terms) <= 1 else None  # The others could take any amount of memory.
        return 0

    cdef int number(self, str text, Run* runs, size_t count, uint32_t* numbers) except -1:
        """Gives each run its place in `codes`. Those too long to keep all have the empty key, whose place is 0."""
        cdef uint8_t spelled[SIFTED * (LONGEST_KEY + 1) + SLACK]
        cdef Slice keys[SIFTED]
        cdef uint8_t* key = spelled
        cdef Py_ssize_t size, kind = PyUnicode_KIND(text), is_wide = kind > 1
        cdef size_t i
        if not 0 < self.keys.count <= self.capacity:
            self.terms = []
            self.keys.clear()
            self.codes.size = 0
            self.keys.intern(Slice(key, 0))
        for i in range(count):
            size = (runs[i].end - runs[i].start) * kind
            if size > LONGEST_KEY or runs[i].end - runs[i].start > self.longest:
                keys[i] = Slice(key, 0)
                continue
            key[0] = kind  # A wide text's keys start with this, and no run does, so the widths never mix.
            source = <uint8_t*>PyUnicode_DATA(text) + runs[i].start * kind
            if size <= SHORT_KEY <= len(text) - runs[i].start:  # A fixed size is copied without a call.
                memcpy(key + is_wide, source, SHORT_KEY)
            else:
                memcpy(key + is_wide, source, size)
            keys[i] = Slice(key, size + is_wide)
            key += size + is_wide
        self.keys.intern_all(keys, count, numbers)
        while len(self.terms) < self.keys.count:
            self.terms.append(None)
        return grow_zeroed(&self.codes, 2 * self.keys.count)


cdef inline uint16_t code_of(term) except? 0:
    return FIRST_HASH + <size_t>hash(term) % (CODES - FIRST_HASH)


cdef bint has_any(tuple terms, frozenset wanted) except -1:
    for term in terms:
        if term in wanted:
            return True
    return False


cdef bint is_plain(str text, Run run) noexcept:
    """Whether the run has only ASCII letters and digits."""
    cdef Py_ssize_t at
    cdef uint32_t point
    for at in range(run.start, run.end):
        point = PyUnicode_READ(PyUnicode_KIND(text), PyUnicode_DATA(text), at)
        if (point | 32) - 97u >= 26 and point - 48u >= 10:
            return False
    return True


cdef str next_run(str text, Py_ssize_t* end, bint signs):
    """The first run from `end` on, or "" if there is none. It moves `end` past the run."""
    cdef Run run
    find_run(text, end, signs, &run)
    return text[run.start : run.end]


cdef inline bint find_run(str text, Py_ssize_t* end, bint signs, Run* run) noexcept:
    """Finds the first run from `end` on, moves `end` past it, and returns whether there was one."""
    cdef int kind = PyUnicode_KIND(text)
    cdef void* data = PyUnicode_DATA(text)
    cdef Py_ssize_t start = end[0], size = PyUnicode_GET_LENGTH(text), at
    while start < size and not in_run(PyUnicode_READ(kind, data, start), signs):
        start += 1
    at = start
    while at < size and (in_run(PyUnicode_READ(kind, data, at), signs) or signs and is_inner_dot(kind, data, at, size)):
        at += 1
    run[0], end[0] = Run(start, at), at
    return at > start


cdef inline bint is_inner_dot(int kind, void* data, Py_ssize_t at, Py_ssize_t size) noexcept:
    """Whether this character, which follows one of a run, is a dot between two letters."""
    if PyUnicode_READ(kind, data, at) != "." or at + 1 == size:
        return False
    return may_be_letter(PyUnicode_READ(kind, data, at - 1)) and may_be_letter(PyUnicode_READ(kind, data, at + 1))


def count_unspaced(text):
    """How many characters may be of a script that is written without spaces, and so give two terms each."""
    cdef str plain = str.__str__(text)
    cdef int kind = PyUnicode_KIND(plain)
    cdef const void* data = PyUnicode_DATA(plain)
    cdef Py_ssize_t at, count = 0
    cdef uint32_t point
    for at in range(len(plain) if kind > 1 else 0):
        point = PyUnicode_READ(kind, <void*>data, at)
        count += (0x0E00 <= point < 0x1800) | (point >= 0x2F00)
    return count
