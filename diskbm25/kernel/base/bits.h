/* What C has no operator for, as GCC, Clang and MSVC each spell it. */
#pragma once
#include <stdint.h>

#if UINTPTR_MAX != UINT64_MAX
#error "diskbm25 maps whole indexes, so it needs a 64-bit Python"
#endif
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "diskbm25's format is little-endian"
#endif

#ifdef _MSC_VER
#include <intrin.h>
#include <stdlib.h>
#pragma fp_contract(off) /* Before Visual Studio 2022 it was on, and no flag turned off this alone. */

#define UNROLL_8
#define swap_bytes _byteswap_uint64
#ifdef _M_X64
#define prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define prefetch __prefetch
#endif

/* Under /volatile:ms such a load acquires, and such a store releases. */
#define load_acquire(slot) (*(const uint8_t *volatile *)(slot))
#define store_release(slot, value) ((void)(*(const uint8_t *volatile *)(slot) = (value)))

static inline int leading_zeros(uint64_t word) {
    unsigned long place;
    _BitScanReverse64(&place, word);
    return 63 - (int)place;
}

static inline int trailing_zeros(uint64_t word) {
    unsigned long place;
    _BitScanForward64(&place, word);
    return (int)place;
}

static inline uint64_t folded_product(uint64_t a, uint64_t b) { return a * b ^ __umulh(a, b); }

#else
#define UNROLL_8 _Pragma("GCC unroll 8")
#define swap_bytes __builtin_bswap64
#define prefetch __builtin_prefetch
#define load_acquire(slot) __atomic_load_n(slot, __ATOMIC_ACQUIRE)
#define store_release(slot, value) __atomic_store_n(slot, value, __ATOMIC_RELEASE)
#define leading_zeros __builtin_clzll
#define trailing_zeros __builtin_ctzll

static inline uint64_t folded_product(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}
#endif

#if defined(__POPCNT__) || defined(__aarch64__)
#define ones __builtin_popcountll
#else
/* Not every x86-64 has the instruction. GCC's builtin would call a library, and MSVC's would fault. */
static inline int ones(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    return (int)(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}
#endif
