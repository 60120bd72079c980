"""The postings of a leaf's short lists, decoded and scored once for a whole segment.

A prefix may have hundreds of such lists. Pooled, they cost a window only what lies in it. All inline, so there is no
module to import.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memset

from ..base.buffers cimport Buffer, extend
from ..codec.blocks cimport bit_width

cdef enum:
    BUCKETS = 256  # of a pool, each for an equal range of the segment's documents

cdef struct Pooled:
    uint32_t document
    float score
    uint32_t next  # the offset of the one that came before it in its bucket, or 0

cdef struct Bucket:
    uint32_t last  # the offset of its newest posting, or 0
    uint32_t count
    float best  # the highest score among them

# All the pools of one segment. They share a buffer that may move, so they refer to each other by offsets.
cdef struct Pools:
    Buffer memory
    uint32_t shift  # A document's bucket is its number without so many bits.


cdef inline int clear_pools(Pools* pools, uint32_t documents) except -1 nogil:
    """Empties the pools for a segment. The first bytes are left unused, so that an offset of 0 can mean none."""
    pools.memory.size, pools.shift = 0, bit_width(documents // BUCKETS)
    extend(&pools.memory, sizeof(Bucket))
    return 0


cdef inline uint32_t add_pool(Pools* pools) except 0 nogil:
    memset(extend(&pools.memory, BUCKETS * sizeof(Bucket)), 0, BUCKETS * sizeof(Bucket))
    return pools.memory.size - BUCKETS * sizeof(Bucket)


cdef inline Bucket* bucket_of(Pools* pools, uint32_t pool, uint32_t document) noexcept nogil:
    return <Bucket*>(pools.memory.data + pool) + (document >> pools.shift)


cdef inline Pooled* pooled_at(Pools* pools, uint32_t offset) noexcept nogil:
    return <Pooled*>(pools.memory.data + offset) if offset else NULL


cdef inline int add_to_pool(
    Pools* pools, uint32_t pool, uint32_t* documents, float* scores, uint32_t count
) except -1 nogil:
    """Links each scored posting into its bucket. The offsets fit 32 bits because the caller caps the pools' size."""
    cdef uint32_t i, offset = pools.memory.size
    cdef Pooled* added = <Pooled*>extend(&pools.memory, count * sizeof(Pooled))
    cdef Bucket* bucket
    for i in range(count):
        bucket = bucket_of(pools, pool, documents[i])
        added[i] = Pooled(documents[i], scores[i], bucket.last)
        bucket[0] = Bucket(offset + i * sizeof(Pooled), bucket.count + 1, max(bucket.best, scores[i]))
    return 0
