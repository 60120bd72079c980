# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Chooses the innermost loops for this CPU."""

cdef extern from "blocks_avx2.h":
    const Loops portable_loops
    Loops fastest_loops()

loops = fastest_loops()


def use_vectors(bint wanted):
    """Switch between the vector and the portable loops. Returns whether vectors are now in use."""
    global loops
    loops = fastest_loops() if wanted else portable_loops
    return loops.score != portable_loops.score
