/* The innermost loops, in portable C. blocks_avx2.h has a twin of each that gives the same bits.
 *
 * Numbers are packed one after another, `bits` wide, least significant bit first. Every input has
 * 32 readable bytes past its end, and every array has room for its count rounded up to 8, plus 8. */
#pragma once
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "diskbm25's format is little-endian"
#endif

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

typedef struct {
    void (*unpack_documents)(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t base, uint32_t *out);
    void (*unpack_frequencies)(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t *out);
    void (*score)(const uint32_t *frequencies, const uint32_t *lengths, uint32_t count, Formula formula, float *out);
    uint32_t (*locate)(Block block, const uint32_t *candidates, uint32_t next, Found *found);
    uint32_t (*harvest)(double *sums, uint32_t count, double cutoff, uint32_t start,
                        uint32_t *documents, double *scores);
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

/* How many of `count` ascending documents are below `target`. No branch depends on them. */
static inline uint32_t rank_of(const uint32_t *documents, uint32_t count, uint32_t target) {
    uint32_t low = 0;
    while (count > 1) {
        uint32_t half = count / 2;
        low += half & -(uint32_t)(documents[low + half - 1] < target);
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
        float f = (int32_t)frequencies[i], length = (int32_t)lengths[i];
        out[i] = formula.weight * (f / (f + (formula.a + formula.b * length)));
    }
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

static const Loops portable_loops = {unpack_documents, unpack_frequencies, score, locate, harvest};
