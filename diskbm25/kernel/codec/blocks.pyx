# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Chooses the innermost loops for this CPU."""

cdef extern from "blocks_avx512.h":
    const Loops portable_loops
    bint avx2_loops(Loops* loops)
    bint avx512_loops(Loops* loops)

cdef extern from "blocks_neon.h":
    bint neon_loops(Loops* loops)


def use_loops(str name=None):
    """Switches to the named loops, or to the fastest. Returns whether this CPU has them."""
    global loops
    if name is None:
        name = LOOPS[0]
    if name == "avx512":
        return avx512_loops(&loops)
    if name == "avx2":
        return avx2_loops(&loops)
    if name == "neon":
        return neon_loops(&loops)
    if name == "portable":
        loops = portable_loops
    return name == "portable"


LOOPS = tuple(filter(use_loops, ("avx512", "avx2", "neon", "portable")))  # this CPU's, the fastest first
use_loops()
