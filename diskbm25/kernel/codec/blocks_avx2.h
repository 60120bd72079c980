/* AVX2 twins of the loops in blocks.h. Only these functions use the instructions, and only where
 * the CPU has them, so one wheel runs on any x86-64. */
#pragma once
#include "blocks.h"

#if !defined(__x86_64__) && !defined(_M_X64)
static int avx2_loops(Loops *loops) { return 0; }
#else
#include "x86.h"
#define AVX2 TARGET("avx2,popcnt")

/* Up to this width a number lies within four bytes, and a block's gaps cannot overflow. */
#define VECTOR_BITS 24

/* Eight numbers take `bits` bytes. Each half of a vector loads four, then moves each to its lane. */
typedef struct {
    uint8_t bytes[32];
    uint32_t shifts[8];
} Lanes;
static Lanes lanes_for[VECTOR_BITS + 1];

/* For each mask of four doubles: the lanes that bring the chosen ones to the front. */
static uint32_t chosen_doubles[16][8], chosen_offsets[16][4];

static void fill_tables(void) {
    for (uint32_t bits = 0; bits <= VECTOR_BITS; bits++)
        for (uint32_t lane = 0; lane < 8; lane++) {
            uint32_t bit = lane * bits - (lane < 4 ? 0 : bits / 2 * 8);
            lanes_for[bits].shifts[lane] = bit % 8;
            for (uint32_t byte = 0; byte < 4; byte++) lanes_for[bits].bytes[4 * lane + byte] = bit / 8 + byte;
        }
    for (uint32_t mask = 0; mask < 16; mask++)
        for (uint32_t lane = 0, kept = 0; lane < 4; lane++)
            if (mask >> lane & 1) {
                chosen_doubles[mask][2 * kept] = 2 * lane;
                chosen_doubles[mask][2 * kept + 1] = 2 * lane + 1;
                chosen_offsets[mask][kept++] = lane;
            }
}

AVX2 static inline __m256i load(const void *at) { return _mm256_loadu_si256((const __m256i *)at); }
AVX2 static inline void store(void *at, __m256i vector) { _mm256_storeu_si256((__m256i *)at, vector); }

/* Eight packed numbers, each plus one. */
AVX2 static inline __m256i unpack8(const uint8_t *in, uint32_t bits) {
    __m256i halves = _mm256_loadu2_m128i((const __m128i *)(in + bits / 2), (const __m128i *)in);
    __m256i words = _mm256_shuffle_epi8(halves, load(lanes_for[bits].bytes));
    __m256i numbers = _mm256_srlv_epi32(words, load(lanes_for[bits].shifts));
    return _mm256_add_epi32(_mm256_and_si256(numbers, _mm256_set1_epi32((1u << bits) - 1)), _mm256_set1_epi32(1));
}

AVX2 static void unpack_documents_avx2(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t base,
                                       uint32_t *__restrict out) {
    if (bits > VECTOR_BITS) {
        unpack_documents(in, bits, count, base, out);
        return;
    }
    __m256i before = _mm256_set1_epi32(base - 1);
    for (uint32_t i = 0; i < count; i += 8, in += bits) {
        __m256i sums = unpack8(in, bits);
        sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 4));
        sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 8));
        __m256i ends = _mm256_shuffle_epi32(sums, 0xff);
        sums = _mm256_add_epi32(sums, _mm256_permute2x128_si256(ends, ends, 0x08));
        store(out + i, _mm256_add_epi32(sums, before));
        before = _mm256_add_epi32(before, _mm256_permutevar8x32_epi32(sums, _mm256_set1_epi32(7)));
    }
}

AVX2 static void unpack_frequencies_avx2(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t *__restrict out) {
    if (bits > VECTOR_BITS) {
        unpack_frequencies(in, bits, count, out);
        return;
    }
    for (uint32_t i = 0; i < count; i += 8, in += bits) store(out + i, unpack8(in, bits));
}

AVX2 static void score_avx2(const uint32_t *frequencies, const uint32_t *lengths, uint32_t count, Formula formula,
                            float *__restrict out) {
    __m256 weight = _mm256_set1_ps(formula.weight), a = _mm256_set1_ps(formula.a), b = _mm256_set1_ps(formula.b);
    for (uint32_t i = 0; i < count; i += 8) {
        __m256 f = _mm256_cvtepi32_ps(load(frequencies + i));
        __m256 norm = _mm256_add_ps(a, _mm256_mul_ps(b, _mm256_cvtepi32_ps(load(lengths + i))));
        _mm256_storeu_ps(out + i, _mm256_mul_ps(weight, _mm256_div_ps(f, _mm256_add_ps(f, norm))));
    }
}

AVX2 static int score_short_avx2(const uint32_t *documents, const uint32_t *frequencies, uint32_t count,
                                 ShortLengths lengths, Formula formula, float *out) {
    uint32_t gathered[128 + 8];
    int is_long = gather_short(documents, count, lengths, gathered);
    score_avx2(frequencies, gathered, count, formula, out);
    return is_long;
}

AVX2 static inline uint32_t lanes_below(__m256i documents, __m256i target) {
    return _mm_popcnt_u32(_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(target, documents))));
}

/* A full block is eight rows of sixteen: one comparison finds the row, and two the place in it. */
AVX2 static uint32_t locate_avx2(Block block, const uint32_t *candidates, uint32_t next, Found *found) {
    if (block.count != 128) return locate(block, candidates, next, found);
    const uint32_t *d = block.documents;
    __m256i row_ends = _mm256_setr_epi32(d[15], d[31], d[47], d[63], d[79], d[95], d[111], d[127]);
    Found so_far = *found;
    for (uint32_t last = d[127]; candidates[next] <= last; next++) {
        __m256i target = _mm256_set1_epi32(candidates[next]);
        uint32_t row = 16 * lanes_below(row_ends, target);
        uint32_t rank = row + lanes_below(load(d + row), target) + lanes_below(load(d + row + 8), target);
        note_if_found(block, rank, candidates[next], next, &so_far);
    }
    *found = so_far;
    return next;
}

/* The sums past `count`, to a multiple of 32, are zero, and the cutoff is positive. */
AVX2 static uint32_t harvest_avx2(double *sums, uint32_t count, double cutoff, uint32_t start,
                                  uint32_t *documents, double *scores) {
    __m256d least = _mm256_set1_pd(cutoff);
    uint32_t kept = 0;
    for (uint32_t line = 0; line < count; line += 32) {
        __m256d most = _mm256_loadu_pd(sums + line);
        for (uint32_t i = 4; i < 32; i += 4) most = _mm256_max_pd(most, _mm256_loadu_pd(sums + line + i));
        if (_mm256_movemask_pd(_mm256_cmp_pd(most, least, _CMP_GE_OQ)))
            for (uint32_t i = line; i < line + 32; i += 4) {
                __m256d four = _mm256_loadu_pd(sums + i);
                int mask = _mm256_movemask_pd(_mm256_cmp_pd(four, least, _CMP_GE_OQ));
                __m128i offsets = _mm_loadu_si128((const __m128i *)chosen_offsets[mask]);
                __m256i chosen = _mm256_permutevar8x32_epi32(_mm256_castpd_si256(four), load(chosen_doubles[mask]));
                store(scores + kept, chosen);
                _mm_storeu_si128((__m128i *)(documents + kept), _mm_add_epi32(offsets, _mm_set1_epi32(start + i)));
                kept += _mm_popcnt_u32(mask);
            }
        for (uint32_t i = 0; i < 32; i += 4) _mm256_storeu_pd(sums + line + i, _mm256_setzero_pd());
    }
    return kept;
}

AVX2 static uint32_t count_marks_avx2(const uint64_t *marks, uint32_t words) {
    uint64_t count = 0;
    UNROLL_8
    for (uint32_t i = 0; i < words; i++) count += _mm_popcnt_u64(marks[i]);
    return (uint32_t)count;
}

/* Returns whether this CPU has them. */
static int avx2_loops(Loops *loops) {
    if (!cpu_has_avx2()) return 0;
    fill_tables();
    *loops = (Loops){
        unpack_documents_avx2, unpack_frequencies_avx2, score_avx2, score_short_avx2, locate_avx2, harvest_avx2,
        list_marks, count_marks_avx2,
    };
    return 1;
}
#endif
