cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .bits cimport prefetch
from .buffers cimport Buffer, corrupt

cdef extern from "../base/bits.h" nogil:
    const uint8_t* page_at "load_acquire"(const uint8_t** slot)
    void set_page "store_release"(const uint8_t** slot, const uint8_t* page)

cdef struct Pages:
    uint64_t size
    uint32_t page_size
    const uint8_t** table  # NULL where a page has not been fetched
    uint8_t* asked  # for each page, whether the disk has been asked for it
    void* stream


@cython.final
cdef class Stream:
    cdef Pages pages
    cdef object fetch, read_ahead
    cdef list copies


@cython.final
cdef class Sink:
    cdef Buffer buffer
    cdef uint64_t emitted
    cdef uint32_t page_size
    cdef object emit

    cdef uint64_t position(self) noexcept nogil
    cdef int drain(self) except -1 nogil


cdef const uint8_t* fetch_page(Pages* pages, uint64_t number) except NULL nogil
cdef int ask_for(Pages* pages, uint64_t first, uint64_t end) except -1 nogil
cdef const uint8_t* stitch(Pages* pages, uint64_t offset, size_t size, Buffer* spill) except NULL nogil


cdef inline const uint8_t* page(Pages* pages, uint64_t number) except NULL nogil:
    cdef const uint8_t* found = page_at(&pages.table[number])
    return found if found != NULL else fetch_page(pages, number)


cdef inline uint64_t page_number(Pages* pages, uint64_t offset) noexcept nogil:
    """Dividing by a constant is a multiplication."""
    return offset // 16320 if pages.page_size == 16320 else offset // pages.page_size


cdef inline bint expect(Pages* pages, uint64_t offset, uint64_t size) except -1 nogil:
    """Starts to bring some bytes nearer, from memory or from the disk, so that several waits can overlap.

    Returns whether the page on which they start has been fetched.
    """
    cdef uint64_t number = page_number(pages, offset)
    if offset >= pages.size:
        return False
    cdef const uint8_t* found = page_at(&pages.table[number])
    if found != NULL:
        prefetch(found + (offset - number * pages.page_size))
    elif not pages.asked[number]:
        ask_for(pages, number, page_number(pages, offset + size - 1) + 1)
    return found != NULL


cdef inline const uint8_t* cell(Pages* pages, uint64_t index, size_t width) except NULL nogil:
    """An entry of a table. Its width divides 16, and so the page size: no entry lies on two pages."""
    cdef uint64_t number = page_number(pages, index * width)
    if index >= pages.size // width:
        corrupt("a table is cut short")
    return page(pages, number) + (index * width - number * pages.page_size)


cdef inline const uint8_t* view(Pages* pages, uint64_t offset, size_t size, Buffer* spill) except NULL nogil:
    """Bytes of a stream, in place. Only those that lie on two pages are copied, to `spill`."""
    cdef uint64_t number = page_number(pages, offset), within = offset - number * pages.page_size
    if offset > pages.size or size > pages.size - offset:
        corrupt("a stream is cut short")
    if size == 0 or within + size > pages.page_size:
        return stitch(pages, offset, size, spill)
    return page(pages, number) + within
