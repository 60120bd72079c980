/* The innermost loops, in portable C. Their twins in the headers beside this one give the same bits.
 *
 * Numbers are packed one after another, `bits` wide, least significant bit first. Every input has
 * 32 readable bytes past its end, and every array has room for its count rounded up to 16, plus 16. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../base/bits.h"

/* A posting scores weight * f / (f + a + b * length). */
typedef struct {
    float weight, a, b;
} Formula;

/* Candidates that a term has been found in: each one's place among the candidates, and its frequency. */
typedef struct {
    uint32_t *places, *frequencies;
    uint32_t count;
} Found;

/* A block whose documents are decoded, and whose frequencies are not. */
typedef struct {
    const uint32_t *documents;
    const uint8_t *frequencies;
    uint32_t count, frequency_bits;
} Block;

/* Lengths of a byte each, from the document `first` on. The byte 255 stands for that length or any greater. */
typedef struct {
    const uint8_t *bytes;
    uint32_t first;
} ShortLengths;

typedef struct {
    void (*unpack_documents)(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t base, uint32_t *out);
    void (*unpack_frequencies)(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t *out);
    void (*score)(const uint32_t *frequencies, const uint32_t *lengths, uint32_t count, Formula formula, float *out);
    int (*score_short)(const uint32_t *documents, const uint32_t *frequencies, uint32_t count, ShortLengths lengths,
                       Formula formula, float *out);
    uint32_t (*locate)(Block block, const uint32_t *candidates, uint32_t next, Found *found);
    uint32_t (*harvest)(double *sums, uint32_t count, double cutoff, uint32_t start,
                        uint32_t *documents, double *scores);
    uint32_t (*list_marks)(uint64_t *marks, uint32_t words, uint32_t *places);
    uint32_t (*count_marks)(const uint64_t *marks, uint32_t words);
} Loops;

static inline uint32_t packed_at(const uint8_t *in, uint32_t bits, uint32_t i) {
    uint64_t word;
    memcpy(&word, in + i * bits / 8, 8);
    return (uint32_t)(word >> (i * bits % 8)) & ((1u << bits) - 1);
}

/* Writes up to 8 bytes past the end. */
static inline void pack(const uint32_t *in, uint32_t bits, uint32_t count, uint8_t *out) {
    uint64_t pending = 0;
    uint32_t filled = 0;
    for (uint32_t i = 0; i < count; i++) {
        pending |= (uint64_t)in[i] << filled;
        filled += bits;
        memcpy(out, &pending, 8);
        out += filled / 8;
        pending >>= filled & ~7u;
        filled %= 8;
    }
}

/* These three reach into a window that begins at the document `start`. Vector instructions do so no faster. */
static inline void add_scores(const uint32_t *documents, const float *scores, size_t count, size_t start,
                              double *sums) {
    UNROLL_8
    for (size_t i = 0; i < count; i++) sums[documents[i] - start] += scores[i];
}

static inline void put_stamps(const uint32_t *documents, size_t count, size_t start, uint8_t stamp, uint8_t *stamps) {
    UNROLL_8
    for (size_t i = 0; i < count; i++) stamps[documents[i] - start] = stamp;
}

static inline size_t count_stamped(const uint32_t *documents, size_t count, size_t start, uint8_t stamp,
                                   const uint8_t *stamps) {
    size_t stamped = 0;
    UNROLL_8
    for (size_t i = 0; i < count; i++) stamped += stamps[documents[i] - start] == stamp;
    return stamped;
}

/* How many of `count` ascending documents are below `target`. No branch depends on them. */
static inline uint32_t rank_of(const uint32_t *documents, uint32_t count, uint32_t target) {
    uint32_t low = 0;
    while (count > 1) {
        uint32_t half = count / 2;
        low += half & (0u - (documents[low + half - 1] < target));
        count -= half;
    }
    return low + (count && documents[low] < target);
}

/* Sums that overflow stop at UINT32_MAX, which is no document, so the caller sees the damage. */
static void unpack_documents(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t base, uint32_t *out) {
    uint64_t next = base;
    for (uint32_t i = 0; i < count; i++, next++) {
        next += packed_at(in, bits, i);
        out[i] = next < UINT32_MAX ? (uint32_t)next : UINT32_MAX;
    }
}

static void unpack_frequencies(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t *out) {
    for (uint32_t i = 0; i < count; i++) out[i] = packed_at(in, bits, i) + 1;
}

/* Dividing first makes k1 = 0 give exactly the weight, so that such scores tie. */
static void score(const uint32_t *frequencies, const uint32_t *lengths, uint32_t count, Formula formula, float *out) {
    for (uint32_t i = 0; i < count; i++) {
        float f = (float)(int32_t)frequencies[i], length = (float)(int32_t)lengths[i];
        out[i] = formula.weight * (f / (f + (formula.a + formula.b * length)));
    }
}

/* Returns whether any length may be too long for its byte. */
static inline int gather_short(const uint32_t *documents, uint32_t count, ShortLengths lengths, uint32_t *out) {
    const uint8_t *bytes = (const uint8_t *)((uintptr_t)lengths.bytes - lengths.first);
    uint32_t over = 0;
    UNROLL_8
    for (size_t i = 0; i < count; i++) out[i] = bytes[documents[i]];
    for (size_t i = 0; i < count; i++) over |= out[i] + 1;
    return over >> 8;
}

/* Scores up to 128 postings. Returns whether any length may be too long for its byte, and so its score be wrong. */
static int score_short(const uint32_t *documents, const uint32_t *frequencies, uint32_t count, ShortLengths lengths,
                       Formula formula, float *out) {
    uint32_t gathered[128 + 8];
    int is_long = gather_short(documents, count, lengths, gathered);
    score(frequencies, gathered, count, formula, out);
    return is_long;
}

static inline void note_if_found(Block block, uint32_t rank, uint32_t document, uint32_t place, Found *found) {
    found->places[found->count] = place;
    found->frequencies[found->count] = packed_at(block.frequencies, block.frequency_bits, rank) + 1;
    found->count += block.documents[rank] == document;
}

/* Look up the candidates from `next` on, as far as the block reaches, and return the first beyond it.
 * They ascend, and end with UINT32_MAX. */
static uint32_t locate(Block block, const uint32_t *candidates, uint32_t next, Found *found) {
    Found so_far = *found;
    for (uint32_t last = block.documents[block.count - 1]; candidates[next] <= last; next++)
        note_if_found(block, rank_of(block.documents, block.count, candidates[next]), candidates[next], next, &so_far);
    *found = so_far;
    return next;
}

/* List the sums that reach the cutoff, and zero them all. */
static uint32_t harvest(double *sums, uint32_t count, double cutoff, uint32_t start,
                        uint32_t *documents, double *scores) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        documents[kept] = start + i;
        scores[kept] = sums[i];
        kept += sums[i] >= cutoff;
        sums[i] = 0;
    }
    return kept;
}

/* List the set bits of a bitmap, whose number of words is a multiple of 64, and clear them. */
static uint32_t list_marks(uint64_t *marks, uint32_t words, uint32_t *places) {
    uint32_t kept = 0;
    for (uint32_t group = 0; group < words; group += 64) {
        uint64_t marked = 0;
        for (uint32_t i = 0; i < 64; i++) marked |= (uint64_t)(marks[group + i] != 0) << i;
        for (; marked; marked &= marked - 1) {
            uint32_t word = group + trailing_zeros(marked);
            for (uint64_t bits = marks[word]; bits;)
                for (int i = 0; i < 4; i++) { /* Writing four, if there are or not, costs less than a wrong guess. */
                    places[kept] = 64 * word + trailing_zeros(bits | 1ull << 63);
                    kept += bits != 0;
                    bits &= bits - 1;
                }
            marks[word] = 0;
        }
    }
    return kept;
}

/* How many bits are set in such a bitmap. */
static uint32_t count_marks(const uint64_t *marks, uint32_t words) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < words; i++) count += ones(marks[i]);
    return count;
}

static const Loops portable_loops = {
    unpack_documents, unpack_frequencies, score, score_short, locate, harvest, list_marks, count_marks,
};
