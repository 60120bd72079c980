/* NEON twins of the loops in blocks.h. Every 64-bit Arm CPU has the instructions. */
#pragma once
#include "blocks.h"

#if !defined(__aarch64__) && !defined(_M_ARM64)
static int neon_loops(Loops *loops) { return 0; }
#else
#include <arm_neon.h>

/* Up to this width a number lies within four bytes, and a block's gaps cannot overflow. */
#define VECTOR_BITS 24

/* What moves each of four packed numbers to its lane. */
typedef struct {
    uint8x16_t bytes;
    int32x4_t shifts;
    uint32x4_t mask;
} Layout4;

/* Eight numbers take `bits` bytes. Where that is odd, the second four begin `skipped` = 4 bits into a byte. */
static inline Layout4 layout_for(uint32_t bits, uint32_t skipped) {
    static const uint32_t in_order[4] = {0, 1, 2, 3};
    uint32x4_t starts = vmlaq_n_u32(vdupq_n_u32(skipped), vld1q_u32(in_order), bits);
    Layout4 layout;
    layout.bytes = vreinterpretq_u8_u32(vmlaq_n_u32(vdupq_n_u32(0x03020100), vshrq_n_u32(starts, 3), 0x01010101));
    layout.shifts = vnegq_s32(vreinterpretq_s32_u32(vandq_u32(starts, vdupq_n_u32(7)))); /* Negative is rightwards. */
    layout.mask = vdupq_n_u32((1u << bits) - 1);
    return layout;
}

/* Four packed numbers, each plus one. */
static inline uint32x4_t unpack4(const uint8_t *in, Layout4 layout) {
    uint32x4_t words = vreinterpretq_u32_u8(vqtbl1q_u8(vld1q_u8(in), layout.bytes));
    return vaddq_u32(vandq_u32(vshlq_u32(words, layout.shifts), layout.mask), vdupq_n_u32(1));
}

static inline uint32x4_t running_sums(uint32x4_t numbers) {
    uint32x4_t zero = vdupq_n_u32(0), pairs = vaddq_u32(numbers, vextq_u32(zero, numbers, 3));
    return vaddq_u32(pairs, vextq_u32(zero, pairs, 2));
}

static void unpack_documents_neon(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t base,
                                  uint32_t *__restrict out) {
    if (bits > VECTOR_BITS) {
        unpack_documents(in, bits, count, base, out);
        return;
    }
    Layout4 first = layout_for(bits, 0), second = layout_for(bits, bits % 2 * 4);
    uint32x4_t before = vdupq_n_u32(base - 1);
    for (uint32_t i = 0; i < count; i += 8, in += bits) {
        uint32x4_t low = running_sums(unpack4(in, first));
        uint32x4_t high = vaddq_u32(running_sums(unpack4(in + bits / 2, second)), vdupq_laneq_u32(low, 3));
        vst1q_u32(out + i, vaddq_u32(low, before));
        vst1q_u32(out + i + 4, vaddq_u32(high, before));
        before = vaddq_u32(before, vdupq_laneq_u32(high, 3));
    }
}

static void unpack_frequencies_neon(const uint8_t *in, uint32_t bits, uint32_t count, uint32_t *__restrict out) {
    if (bits > VECTOR_BITS) {
        unpack_frequencies(in, bits, count, out);
        return;
    }
    Layout4 first = layout_for(bits, 0), second = layout_for(bits, bits % 2 * 4);
    for (uint32_t i = 0; i < count; i += 8, in += bits) {
        vst1q_u32(out + i, unpack4(in, first));
        vst1q_u32(out + i + 4, unpack4(in + bits / 2, second));
    }
}

static inline float32x4_t load_as_floats(const uint32_t *at) {
    return vcvtq_f32_s32(vreinterpretq_s32_u32(vld1q_u32(at)));
}

/* Compilers would fuse this multiplication and addition, and round only once, if the build did not forbid it. */
static void score_neon(const uint32_t *frequencies, const uint32_t *lengths, uint32_t count, Formula formula,
                       float *__restrict out) {
    float32x4_t weight = vdupq_n_f32(formula.weight), a = vdupq_n_f32(formula.a), b = vdupq_n_f32(formula.b);
    for (uint32_t i = 0; i < count; i += 4) {
        float32x4_t f = load_as_floats(frequencies + i);
        float32x4_t norm = vaddq_f32(a, vmulq_f32(b, load_as_floats(lengths + i)));
        vst1q_f32(out + i, vmulq_f32(weight, vdivq_f32(f, vaddq_f32(f, norm))));
    }
}

static int score_short_neon(const uint32_t *documents, const uint32_t *frequencies, uint32_t count,
                            ShortLengths lengths, Formula formula, float *out) {
    uint32_t gathered[128 + 8];
    int is_long = gather_short(documents, count, lengths, gathered);
    score_neon(frequencies, gathered, count, formula, out);
    return is_long;
}

/* Each lane is minus how many of eight documents, two a lane, are below the target. */
static inline uint32x4_t tally_below(const uint32_t *documents, uint32x4_t target) {
    return vaddq_u32(vcltq_u32(vld1q_u32(documents), target), vcltq_u32(vld1q_u32(documents + 4), target));
}

/* A full block is eight rows of sixteen: one sum of comparisons finds the row, and another the place in it. */
static uint32_t locate_neon(Block block, const uint32_t *candidates, uint32_t next, Found *found) {
    if (block.count != 128) return locate(block, candidates, next, found);
    const uint32_t *d = block.documents;
    const uint32_t row_ends[8] = {d[15], d[31], d[47], d[63], d[79], d[95], d[111], d[127]};
    Found so_far = *found;
    for (uint32_t last = d[127]; candidates[next] <= last; next++) {
        uint32x4_t target = vdupq_n_u32(candidates[next]);
        uint32_t row = 16 * (0 - vaddvq_u32(tally_below(row_ends, target)));
        uint32_t rank = row - vaddvq_u32(vaddq_u32(tally_below(d + row, target), tally_below(d + row + 8, target)));
        note_if_found(block, rank, candidates[next], next, &so_far);
    }
    *found = so_far;
    return next;
}

/* The sums past `count`, to a multiple of 32, are zero, and the cutoff is positive.
 * NEON cannot cheaply bring chosen lanes to the front, so it only skips the lines that have none. */
static uint32_t harvest_neon(double *sums, uint32_t count, double cutoff, uint32_t start,
                             uint32_t *documents, double *scores) {
    float64x2_t least = vdupq_n_f64(cutoff);
    uint32_t kept = 0;
    for (uint32_t line = 0; line < count; line += 16) {
        uint64x2_t reaching = vdupq_n_u64(0);
        for (uint32_t i = 0; i < 16; i += 2)
            reaching = vorrq_u64(reaching, vcgeq_f64(vld1q_f64(sums + line + i), least));
        if (vmaxvq_u32(vreinterpretq_u32_u64(reaching)))
            kept += harvest(sums + line, 16, cutoff, start + line, documents + kept, scores + kept);
        else
            memset(sums + line, 0, 16 * sizeof(double));
    }
    return kept;
}

static uint32_t count_marks_neon(const uint64_t *marks, uint32_t words) {
    uint32_t count = 0;
    for (uint32_t group = 0; group < words; group += 64) {
        uint16x8_t counts = vdupq_n_u16(0);
        for (uint32_t i = 0; i < 64; i += 2)
            counts = vpadalq_u8(counts, vcntq_u8(vreinterpretq_u8_u64(vld1q_u64(marks + group + i))));
        count += vaddvq_u16(counts);
    }
    return count;
}

/* Returns whether this CPU has them. */
static int neon_loops(Loops *loops) {
    *loops = (Loops){
        unpack_documents_neon, unpack_frequencies_neon, score_neon, score_short_neon, locate_neon, harvest_neon,
        list_marks, count_marks_neon,
    };
    return 1;
}
#endif
