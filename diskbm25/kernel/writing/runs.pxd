from libc.stdint cimport uint32_t


# A run is the longest stretch of these: ASCII letters, digits and the apostrophe, and all that is not ASCII.
# That holds for code points and for the bytes of UTF-8 alike.
cdef inline bint in_run(uint32_t character) noexcept nogil:
    return (character | 32) - 97u < 26 or character - 48u < 10 or character == 39 or character > 127
