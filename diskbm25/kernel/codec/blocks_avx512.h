/* AVX-512 twins of the loops in blocks.h, for CPUs from Ice Lake and Zen 4 on. The earlier ones lack the
 * instructions on bytes, and slow their clocks for the rest. */
#pragma once
#include "blocks_avx2.h"

/* MSVC keeps to AVX2, since these loops have never been compiled by it. */
#if !defined(__x86_64__) || defined(_MSC_VER)
static int avx512_loops(Loops *loops) { return 0; }
#else
#define AVX512 TARGET("avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")
#define IN_ORDER _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

/* What moves each of sixteen packed numbers to its lane. */
typedef struct {
    __m512i bytes, shifts, mask;
} Layout16;

AVX512 static inline Layout16 layout_for(uint32_t bits) {
    __m512i starts = _mm512_mullo_epi16(IN_ORDER, _mm512_set1_epi32(bits));
    __m512i in_each_byte = _mm512_broadcast_i32x4(_mm_setr_epi32(0, 0x04040404, 0x08080808, 0x0c0c0c0c));
    __m512i first_bytes = _mm512_shuffle_epi8(_mm512_srli_epi32(starts, 3), in_each_byte);
    return (Layout16){_mm512_add_epi8(first_bytes, _mm512_set1_epi32(0x03020100)),
                      _mm512_and_si512(starts, _mm512_set1_epi32(7)), _mm512_set1_epi32((1u << bits) - 1)};
}

/* Sixteen packed numbers, each plus one. They take 32 bytes at most, so the load stays within the input's slack. */
AVX512 static inline __m512i unpack16(const uint8_t *in, Layout16 layout) {
    __m512i words = _mm512_permutexvar_epi8(layout.bytes, _mm512_zextsi256_si512(load(in)));
    __m512i numbers = _mm512_and_si512(_mm512_srlv_epi32(words, layout.shifts), layout.mask);
    return _mm512_add_epi32(numbers, _mm512_set1_epi32(1));
}

AVX512 static void unpack_documents_avx512(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t base,
                                           uint32_t *__restrict out) {
    if (bits > 16) {
        unpack_documents_avx2(in, bits, count, base, out);
        return;
    }
    Layout16 layout = layout_for(bits);
    __m512i before = _mm512_set1_epi32(base - 1), zero = _mm512_setzero_si512();
    for (uint32_t i = 0; i < count; i += 16, in += 2 * bits) {
        __m512i sums = unpack16(in, layout);
        sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, zero, 15));
        sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, zero, 14));
        sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, zero, 12));
        sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, zero, 8));
        sums = _mm512_add_epi32(sums, before);
        _mm512_storeu_si512(out + i, sums);
        before = _mm512_permutexvar_epi32(_mm512_set1_epi32(15), sums);
    }
}

AVX512 static void unpack_frequencies_avx512(const uint8_t *in, uint32_t bits, uint32_t count,
                                             uint32_t *__restrict out) {
    if (bits > 16) {
        unpack_frequencies_avx2(in, bits, count, out);
        return;
    }
    Layout16 layout = layout_for(bits);
    for (uint32_t i = 0; i < count; i += 16, in += 2 * bits) _mm512_storeu_si512(out + i, unpack16(in, layout));
}

/* Sixteen candidates at a time each find their rank in a full block, by a binary search of its registers. */
AVX512 static inline __m512i documents_at(const __m512i *block, __m512i ranks) {
    __mmask16 odd = _mm512_test_epi32_mask(ranks, _mm512_set1_epi32(32));
    __m512i low = _mm512_mask_blend_epi32(odd, _mm512_permutex2var_epi32(block[0], ranks, block[1]),
                                          _mm512_permutex2var_epi32(block[2], ranks, block[3]));
    __m512i high = _mm512_mask_blend_epi32(odd, _mm512_permutex2var_epi32(block[4], ranks, block[5]),
                                           _mm512_permutex2var_epi32(block[6], ranks, block[7]));
    return _mm512_mask_blend_epi32(_mm512_test_epi32_mask(ranks, _mm512_set1_epi32(64)), low, high);
}

AVX512 static inline __m512i ranks_in(const uint32_t *documents, const __m512i *block, __m512i targets) {
    __m512i ranks = _mm512_setzero_si512();
    for (uint32_t end = 16; end < 128; end += 16) {
        __mmask16 past = _mm512_cmpgt_epu32_mask(targets, _mm512_set1_epi32(documents[end - 1]));
        ranks = _mm512_mask_mov_epi32(ranks, past, _mm512_set1_epi32(end));
    }
    for (uint32_t step = 8; step; step /= 2) {
        __m512i middle = documents_at(block, _mm512_add_epi32(ranks, _mm512_set1_epi32(step - 1)));
        ranks = _mm512_mask_add_epi32(ranks, _mm512_cmpgt_epu32_mask(targets, middle), ranks, _mm512_set1_epi32(step));
    }
    return ranks;
}

AVX512 static uint32_t locate_avx512(Block block, const uint32_t *candidates, uint32_t next, Found *found) {
    if (block.count != 128) return locate(block, candidates, next, found);
    __m512i rows[8], last = _mm512_set1_epi32(block.documents[127]);
    uint32_t start = found->count, count = start, taken;
    for (uint32_t i = 0; i < 8; i++) rows[i] = _mm512_loadu_si512(block.documents + 16 * i);
    do {
        __m512i targets = _mm512_loadu_si512(candidates + next);
        taken = _tzcnt_u32(_mm512_cmpgt_epu32_mask(targets, last) | 1u << 16);
        __m512i ranks = ranks_in(block.documents, rows, targets);
        __mmask16 hits = _mm512_mask_cmpeq_epi32_mask((1u << taken) - 1, documents_at(rows, ranks), targets);
        __m512i places = _mm512_add_epi32(IN_ORDER, _mm512_set1_epi32(next));
        _mm512_storeu_si512(found->places + count, _mm512_maskz_compress_epi32(hits, places));
        _mm512_storeu_si512(found->frequencies + count, _mm512_maskz_compress_epi32(hits, ranks));
        count += _mm_popcnt_u32(hits);
        next += taken;
    } while (taken == 16);
    for (uint32_t i = start; i < count; i++)
        found->frequencies[i] = packed_at(block.frequencies, block.frequency_bits, found->frequencies[i]) + 1;
    found->count = count;
    return next;
}

/* The sums past `count`, to a multiple of 32, are zero, and the cutoff is positive. */
AVX512 static uint32_t harvest_avx512(double *sums, uint32_t count, double cutoff, uint32_t start,
                                      uint32_t *documents, double *scores) {
    __m512d least = _mm512_set1_pd(cutoff);
    uint32_t kept = 0;
    for (uint32_t line = 0; line < count; line += 32) {
        __m512d most = _mm512_loadu_pd(sums + line);
        for (uint32_t i = 8; i < 32; i += 8) most = _mm512_max_pd(most, _mm512_loadu_pd(sums + line + i));
        if (_mm512_cmp_pd_mask(most, least, _CMP_GE_OQ))
            for (uint32_t i = line; i < line + 32; i += 8) {
                __m512d eight = _mm512_loadu_pd(sums + i);
                __mmask8 reaching = _mm512_cmp_pd_mask(eight, least, _CMP_GE_OQ);
                __m256i places = _mm256_add_epi32(_mm512_castsi512_si256(IN_ORDER), _mm256_set1_epi32(start + i));
                store(documents + kept, _mm256_maskz_compress_epi32(reaching, places));
                _mm512_storeu_pd(scores + kept, _mm512_maskz_compress_pd(reaching, eight));
                kept += _mm_popcnt_u32(reaching);
            }
        for (uint32_t i = 0; i < 32; i += 8) _mm512_storeu_pd(sums + line + i, _mm512_setzero_pd());
    }
    return kept;
}

AVX512 static uint32_t list_marks_avx512(uint64_t *marks, uint32_t words, uint32_t *places) {
    __m512i bytes_in_order = _mm512_add_epi8(_mm512_mullo_epi32(IN_ORDER, _mm512_set1_epi32(0x04040404)),
                                             _mm512_set1_epi32(0x03020100));
    uint32_t kept = 0;
    for (uint32_t group = 0; group < words; group += 64) {
        uint64_t marked = 0;
        for (uint32_t i = 0; i < 64; i += 8) {
            __m512i eight = _mm512_loadu_si512(marks + group + i);
            marked |= (uint64_t)_mm512_test_epi64_mask(eight, eight) << i;
        }
        for (; marked; marked &= marked - 1) {
            uint32_t word = group + _tzcnt_u64(marked), end = kept + _mm_popcnt_u64(marks[word]);
            __m512i set = _mm512_maskz_compress_epi8(marks[word], bytes_in_order), base = _mm512_set1_epi32(64 * word);
            for (; kept < end; kept += 16, set = _mm512_alignr_epi32(set, set, 4)) {
                __m512i sixteen = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(set));
                _mm512_storeu_si512(places + kept, _mm512_add_epi32(base, sixteen));
            }
            kept = end;
            marks[word] = 0;
        }
    }
    return kept;
}

/* Returns whether this CPU has them. */
static int avx512_loops(Loops *loops) {
    if (!cpu_has_avx512() || !avx2_loops(loops)) return 0;
    *loops = (Loops){
        unpack_documents_avx512, unpack_frequencies_avx512, score_avx2, score_short_avx2, locate_avx512,
        harvest_avx512, list_marks_avx512, count_marks_avx2,
    };
    return 1;
}
#endif
