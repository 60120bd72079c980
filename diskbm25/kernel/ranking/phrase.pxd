from .admission cimport Admission
from .leaves cimport LeafReader
from .query cimport Query, Scope


cdef int search_phrase(LeafReader reader, Admission admission, Query query, Scope* scope) except -1 nogil
