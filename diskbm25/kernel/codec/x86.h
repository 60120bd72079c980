/* Which vector instructions this x86-64 has, and how a single function is allowed to use them. */
#pragma once
#include <immintrin.h>
#include <stdint.h>

#if defined(__GNUC__) || defined(__clang__)
#define TARGET(features) __attribute__((target(features)))
#else
#define TARGET(features) /* MSVC allows any intrinsic anywhere. */
#endif

typedef struct {
    uint32_t eax, ebx, ecx, edx;
} Registers;

#ifdef _MSC_VER
#include <intrin.h>
static Registers ask_cpu(int leaf) {
    int answer[4];
    __cpuidex(answer, leaf, 0);
    return (Registers){answer[0], answer[1], answer[2], answer[3]};
}
#else
#include <cpuid.h>
static Registers ask_cpu(int leaf) {
    Registers answer;
    __cpuid_count(leaf, 0, answer.eax, answer.ebx, answer.ecx, answer.edx);
    return answer;
}
#endif

static int has_all(uint64_t flags, uint64_t wanted) { return (flags & wanted) == wanted; }

/* A CPU's wide registers are usable only if the system saves them when it switches threads. */
TARGET("xsave") static int system_saves(uint64_t registers) {
    enum { OSXSAVE = 1 << 27 };
    return has_all(ask_cpu(1).ecx, OSXSAVE) && has_all(_xgetbv(0), registers);
}

static int cpu_has_avx2(void) {
    enum { POPCNT = 1 << 23, AVX = 1 << 28, AVX_2 = 1 << 5, XMM_AND_YMM = 0x06 };
    return ask_cpu(0).eax >= 7 && has_all(ask_cpu(1).ecx, POPCNT | AVX) && has_all(ask_cpu(7).ebx, AVX_2) &&
           system_saves(XMM_AND_YMM);
}

static int cpu_has_avx512(void) {
    const uint32_t BMI = 1 << 3, BMI2 = 1 << 8, F = 1 << 16, BW = 1 << 30, VL = 1u << 31;
    const uint32_t VBMI = 1 << 1, VBMI2 = 1 << 6, MASKS_AND_ZMM = 0xe0;
    return cpu_has_avx2() && has_all(ask_cpu(7).ebx, BMI | BMI2 | F | BW | VL) &&
           has_all(ask_cpu(7).ecx, VBMI | VBMI2) && system_saves(MASKS_AND_ZMM);
}
