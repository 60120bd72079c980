"""A filter's column sketch (Hentschel, Kester and Idreos, 2018): one byte a document, which sorts as its value does.

The byte is a code for a range of values. Rows take a cache miss each, and most questions about a match are settled by
its code alone. All inline, so there is no module to import.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..base.buffers cimport Buffer, Slice, corrupt, edges_passed, take
from ..base.streams cimport Pages, page, page_number, view

cdef enum:
    SKETCHED_KEYS = 64  # Only so many of an index's filters have sketches.
    NO_VALUE = 0
    RANGES = 254  # at most, with the codes from 1 on
    SEVERAL = 255  # The document has more than one value.
    LONGEST_EDGE = 127  # bytes

cdef struct Sketch:
    Pages* stream  # NULL if there is none
    uint32_t ranges
    Slice edges[RANGES]  # Each is the lower edge of a range.
    bint is_exact[RANGES]  # The edge is the range's only value.
    Buffer spill


cdef inline int open_sketch(Sketch* sketch, Pages* stream, uint32_t documents) except -1 nogil:
    """Reads the ranges, which follow the codes. The sketch must be zeroed or used before; its owner frees `spill`."""
    cdef Slice rest
    cdef uint8_t head
    sketch.stream, sketch.ranges = stream, 0
    if stream == NULL:
        return 0
    if not documents <= stream.size <= documents + RANGES * (1 + LONGEST_EDGE):
        corrupt("a sketch is of an impossible size")
    rest = Slice(view(stream, documents, stream.size - documents, &sketch.spill), stream.size - documents)
    while rest.size and sketch.ranges < RANGES:
        head = take(&rest, 1)[0]
        sketch.edges[sketch.ranges], sketch.is_exact[sketch.ranges] = Slice(take(&rest, head >> 1), head >> 1), head & 1
        sketch.ranges += 1
    return 0


cdef inline uint8_t code_of(Sketch* sketch, Slice value) noexcept nogil:
    return edges_passed(sketch.edges, sketch.ranges, value)


cdef inline int gather_codes(Sketch* sketch, const uint32_t* documents, size_t count, uint8_t* codes) except -1 nogil:
    """Reads these documents' codes. Any order will do, but it is quickest if neighbours share a page."""
    cdef const uint8_t* data = NULL
    cdef uint64_t start = 0, size = 0
    cdef size_t i
    for i in range(count):
        if documents[i] - start >= size:
            size = sketch.stream.page_size
            start = page_number(sketch.stream, documents[i])
            data, start = page(sketch.stream, start), start * size
        codes[i] = data[documents[i] - start]
    return 0
