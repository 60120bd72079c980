# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Chooses the innermost loops for this CPU."""

cdef extern from "blocks_avx512.h":
    const Loops portable_loops
    bint avx2_loops(Loops* loops)
    bint avx512_loops(Loops* loops)

LOOPS = "avx512", "avx2", "portable"  # the fastest first


def use_loops(str name=None):
    """Switches to the named loops, or to the fastest. Returns whether this CPU has them."""
    global loops
    if name is None:
        return any(map(use_loops, LOOPS))
    if name == "portable":
        loops = portable_loops
        return True
    return avx512_loops(&loops) if name == "avx512" else avx2_loops(&loops)


use_loops()
