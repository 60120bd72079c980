# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Byte streams cut into pages: all that the kernel knows of storage."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memmove, memset

from .buffers cimport SLACK, Buffer, append, corrupt, reserve

cdef extern from "system.h":
    int64_t length_of_file(int descriptor)

cdef enum:
    PAGES_AN_EMIT = 16
    LONG_RUN = 32  # pages
    SMALL_STREAM = 256  # pages


@cython.final
cdef class Stream:
    """Reads an immutable stream, calling `fetch(number)` once for each page that is needed.

    A memoryview with SLACK bytes to spare is borrowed, and must stay valid whenever the stream is read. Anything else
    is copied. `read_ahead(number, count)` is told of pages before they are fetched, and must not wait for them.
    """

    def __cinit__(self, uint64_t size, uint32_t page_size, fetch, read_ahead=None):
        if page_size == 0 or page_size % 16:
            corrupt("a page size is impossible")
        self.pages = Pages(size, page_size, NULL, NULL, <void*>self)
        self.pages.table = <const uint8_t**>calloc(size // page_size + 1, sizeof(void*))
        self.pages.asked = <uint8_t*>calloc(size // page_size + 1, 1)
        if self.pages.table == NULL or self.pages.asked == NULL:
            raise MemoryError
        self.fetch, self.read_ahead = fetch, read_ahead
        self.copies = []

    def __dealloc__(self):
        free(self.pages.table)
        free(self.pages.asked)

    def __len__(self):
        return self.pages.size

    def read(self, uint64_t offset, size_t size):
        cdef Buffer spill = Buffer(NULL, 0, 0)
        try:
            return view(&self.pages, offset, size, &spill)[:size]
        finally:
            free(spill.data)


cdef const uint8_t* fetch_page(Pages* pages, uint64_t number) except NULL nogil:
    with gil:
        ask_for(pages, number, number + pages_to_read(pages, number))
        set_page(&pages.table[number], borrow_or_copy(<Stream>pages.stream, number))
    return pages.table[number]


cdef int ask_for(Pages* pages, uint64_t first, uint64_t end) except -1 nogil:
    """Has the disk start on these pages, less any at the front that it has been asked for."""
    end = min(end, page_number(pages, pages.size) + 1)
    with gil:
        while first < end and pages.asked[first]:
            first += 1
        if first < end:
            memset(pages.asked + first, True, end - first)
            if (<Stream>pages.stream).read_ahead is not None:
                (<Stream>pages.stream).read_ahead(first, end - first)
    return 0


cdef const uint8_t* borrow_or_copy(Stream stream, uint64_t number) except NULL:
    cdef size_t size = min(stream.pages.page_size, stream.pages.size - number * stream.pages.page_size)
    fetched = stream.fetch(number)
    if <size_t>len(fetched) < size:
        corrupt("a page is cut short")
    if type(fetched) is not memoryview or <size_t>len(fetched) < size + SLACK:
        fetched = b"".join((fetched[:size], bytes(SLACK)))
        stream.copies.append(fetched)
    return address_of(fetched)


cdef const uint8_t* address_of(data) except? NULL:
    """A typed memoryview would do this too, and triple the module's size."""
    cdef Py_buffer view
    PyObject_GetBuffer(data, &view, PyBUF_SIMPLE)
    cdef const uint8_t* address = <const uint8_t*>view.buf
    PyBuffer_Release(&view)
    return address


cdef uint64_t pages_to_read(Pages* pages, uint64_t number) noexcept:
    """A lone page is read alone. A run of them is taken for a scan, and the reads double to stay ahead of it.

    Each time that the run has doubled, four times its length is asked for, which outlasts the next doubling.
    """
    cdef uint32_t run = 0
    while run < min(number, <uint64_t>LONG_RUN) and pages.table[number - run - 1] != NULL:
        run += 1
    if run == LONG_RUN:
        return 2 * LONG_RUN if number % LONG_RUN == 0 else 1
    if run == 0 and pages.size <= SMALL_STREAM * pages.page_size:  # much of it will be wanted before long
        return LONG_RUN // 2
    return 1 if run & (run - 1) else 1 + 4 * run


cdef const uint8_t* stitch(Pages* pages, uint64_t offset, size_t size, Buffer* spill) except NULL nogil:
    cdef size_t within, part
    spill.size = 0
    reserve(spill, size)
    while spill.size < size:
        within = offset % pages.page_size
        part = min(size - spill.size, pages.page_size - within)
        append(spill, page(pages, offset // pages.page_size) + within, part)
        offset += part
    return spill.data


@cython.final
cdef class Sink:
    """Writes a stream, calling `emit(number, page)` for each page. Kernel code appends to `buffer`."""

    def __cinit__(self, uint32_t page_size, emit):
        self.page_size = page_size
        self.emit = emit

    def __dealloc__(self):
        free(self.buffer.data)

    def __len__(self):
        return self.position()

    def write(self, bytes data not None):
        append(&self.buffer, <const char*>data, len(data))
        self.drain()

    def close(self):
        emit_pages(self, self.buffer.size)
        return self.emitted

    cdef uint64_t position(self) noexcept nogil:
        return self.emitted + self.buffer.size

    cdef int drain(self) except -1 nogil:
        if self.buffer.size >= PAGES_AN_EMIT * self.page_size:
            with gil:
                emit_pages(self, self.buffer.size - self.buffer.size % self.page_size)
        return 0


cdef int emit_pages(Sink sink, size_t size) except -1:
    cdef size_t start = 0, end
    while start < size:
        end = min(start + sink.page_size, size)
        sink.emit((sink.emitted + start) // sink.page_size, sink.buffer.data[start:end])
        start = end
    if size:
        sink.buffer.size -= size
        memmove(sink.buffer.data, sink.buffer.data + size, sink.buffer.size)
        sink.emitted += size
    return 0


def file_size(int descriptor):
    """Asked before every read; os.fstat would hand the GIL to another thread each time."""
    return length_of_file(descriptor)
