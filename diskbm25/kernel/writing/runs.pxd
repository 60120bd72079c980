from libc.stdint cimport uint32_t


# A run is the longest stretch of ASCII letters, digits and apostrophes, and of all that is not ASCII. With `signs`,
# which the second rules of analysis ask for, it also takes in `+`, `#` and a dot between two letters.
# These tests hold for code points and for the bytes of UTF-8 alike.
cdef inline bint may_be_letter(uint32_t character) noexcept nogil:
    return (character | 32) - 97u < 26 or character > 127


cdef inline bint in_run(uint32_t character, bint signs) noexcept nogil:
    if may_be_letter(character) or character - 48u < 10 or character == c"'":
        return True
    return signs and (character == c"+" or character == c"#")
