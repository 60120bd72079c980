from libc.stdint cimport uint32_t

from .admission cimport Admission
from .query cimport Query, Scope
from .window cimport Term, Window


cdef int intersect(Window* window, Term** terms, Admission admission, Query query, Scope* scope) except -1 nogil
cdef int count_union(Window* window, Term** terms, uint32_t count, Query query) except -1 nogil
cdef int unite(
    Window* window, Term** terms, uint32_t count, Admission admission, Query query, Scope* scope
) except -1 nogil
