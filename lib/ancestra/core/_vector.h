/* Vector maths for the Cython kernels.
 *
 * libm's exp and log are opaque calls, which stop a compiler from vectorising the loop around
 * them. These have no calls and no branches. Their relative error is below 1e-15.
 */
#ifndef ANCESTRA_VECTOR_H
#define ANCESTRA_VECTOR_H

#include <stdint.h>
#include <string.h>

/* A function of this return type is compiled once for each instruction set, and the loader
 * picks one for the processor. That needs GCC 12 and glibc; elsewhere there is one build. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 \
    && !defined(ANCESTRA_BASELINE)
#define VECTORISED_VOID \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"))) void
/* Counting a vector's bits and packing its bytes are in none of those sets, so callers ask. */
#define COUNTS_BITS_VOID __attribute__((target("arch=x86-64-v4,avx512vpopcntdq,avx512vbmi2"))) void
#define has_vector_count() \
    (__builtin_cpu_supports("x86-64-v4") && __builtin_cpu_supports("avx512vpopcntdq") \
     && __builtin_cpu_supports("avx512vbmi2"))

#include <immintrin.h>

/* The places and the number of the bytes that are not 0, in blocks of 64. */
static inline COUNTS_BITS_VOID vector_places(
    const uint8_t* flags, int64_t n_blocks, int32_t* out, int64_t* count
) {
    uint8_t order[64];
    int64_t found = 0;
    for (int i = 0; i < 64; i++) order[i] = i;
    const __m512i lanes = _mm512_loadu_si512(order);
    for (int64_t block = 0; block < n_blocks; block++) {
        __m512i bytes = _mm512_loadu_si512(flags + 64 * block);
        uint64_t set = _mm512_test_epi8_mask(bytes, bytes), size = _mm_popcnt_u64(set);
        uint64_t left = _bzhi_u64(-1, size);
        __m512i packed = _mm512_mask_compress_epi8(lanes, set, lanes);
        for (int32_t* to = out + found;; to += 16) {
            __m512i own = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
            _mm512_mask_storeu_epi32(to, left, _mm512_add_epi32(own, _mm512_set1_epi32(64 * block)));
            if (!(left >>= 16)) break;
            packed = _mm512_alignr_epi32(packed, packed, 4);
        }
        found += size;
    }
    *count = found;
}
#else
#define vector_places(...)
#define VECTORISED_VOID void
#define COUNTS_BITS_VOID void
#define has_vector_count() 0
#endif

/* GCC inlines into a function for another instruction set only when told to. */
#define INLINED inline __attribute__((always_inline))
#define INLINED_VOID INLINED void

#define LN2_HIGH 6.93147180369123816490e-01
#define LN2_LOW 1.90821492927058770002e-10

/* x, brought within -limit to limit. Comparing doubles instead would let GCC split the code
 * that follows into cases, which doubles its cost. */
static INLINED double vector_clamp(double x, double limit) {
    int64_t bits, most, size;
    memcpy(&bits, &x, 8);
    memcpy(&most, &limit, 8);
    size = bits & INT64_MAX;
    bits = (size < most ? size : most) | (bits & INT64_MIN);
    memcpy(&x, &bits, 8);
    return x;
}

/* exp(x), constant beyond +-limit, which is at most 700. A lower limit keeps later products out
 * of the slow subnormal range. */
static INLINED double vector_exp(double x, double limit) {
    double clamped = vector_clamp(x, limit);
    /* Adding 1.5 * 2^52 rounds to an integer n and leaves n in the low bits. */
    double shifted = clamped * 1.4426950408889634 + 0x1.8p52, n = shifted - 0x1.8p52;
    double r = clamped - n * LN2_HIGH - n * LN2_LOW, r2 = r * r, r4 = r2 * r2, scale;
    double low = 1. / 2 + r * (1. / 6) + r2 * (1. / 24 + r * (1. / 120));
    double middle = 1. / 720 + r * (1. / 5040) + r2 * (1. / 40320 + r * (1. / 362880));
    double high = 1. / 3628800 + r * (1. / 39916800) + r2 * (1. / 479001600);
    uint64_t bits;
    memcpy(&bits, &shifted, 8);
    bits = (bits + 1023) << 52;
    memcpy(&scale, &bits, 8);
    return scale * (1 + (r + r2 * (low + r4 * (middle + r4 * high))));
}

#define EIGHT_SUM(s) (((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7])))

/* The sum of 32 values, in an order that vectorises and is the same on every processor. */
static INLINED double vector_sum(const double* x) {
    double s[8];
    for (int j = 0; j < 8; j++) s[j] = (x[j] + x[j + 8]) + (x[j + 16] + x[j + 24]);
    return EIGHT_SUM(s);
}

/* The sums below run in eight lanes of plain arrays, which stay in registers of any width. GCC's
 * own type for eight doubles is many times slower wherever AVX-512 is absent. */
#ifdef __clang__
#define EACH_LANE _Pragma("clang loop vectorize(assume_safety) vectorize_width(8) unroll(disable)") \
    for (int lane = 0; lane < 8; lane++)
#else
#define EACH_LANE for (int lane = 0; lane < 8; lane++)
#endif

/* The sum of a[i] b[i] over n values. */
static INLINED double vector_dot(const double* a, const double* b, int64_t n) {
    double s[4][8] = {{0}}, rest = 0;
    int64_t i = 0;
    for (; i + 32 <= n; i += 32)
        EACH_LANE for (int j = 0; j < 4; j++) s[j][lane] += a[i + 8 * j + lane] * b[i + 8 * j + lane];
    for (; i + 8 <= n; i += 8) EACH_LANE s[0][lane] += a[i + lane] * b[i + lane];
    for (; i < n; i++) rest += a[i] * b[i];
    EACH_LANE s[0][lane] = (s[0][lane] + s[1][lane]) + (s[2][lane] + s[3][lane]);
    return EIGHT_SUM(s[0]) + rest;
}

/* Over the values from start to stop, out[4 a + b] is the sum of left[a] weights right[b] for three
 * rows of each, and out[4 a + 3] that of left[a] times other. */
static INLINED void vector_nine_dots(
    const double* const* left, const double* const* right, const double* weights,
    const double* other, int64_t start, int64_t stop, double* out
) {
    double sums[12][8] = {{0}};
    int64_t i = start;
#define ADD_PRODUCTS(i, to, at) \
    for (int a = 0; a < 3; a++) { \
        for (int b = 0; b < 3; b++) to[4 * a + b] at += left[a][i] * weights[i] * right[b][i]; \
        to[4 * a + 3] at += left[a][i] * other[i]; \
    }
    for (; i + 8 <= stop; i += 8) EACH_LANE ADD_PRODUCTS(i + lane, sums, [lane])
    for (int j = 0; j < 12; j++) out[j] = EIGHT_SUM(sums[j]);
    for (; i < stop; i++) ADD_PRODUCTS(i, out, )
}

/* Add to out[0] to out[7] the sum of weights[i] times row rows[i] of a table eight wide, and to
 * out[8] to out[15] the same for the squared weights. */
static INLINED void vector_add_rows(
    const double* table, const int32_t* rows, const float* weights, int64_t n, double* out
) {
    double sums[2][8] = {{0}}, squares[2][8] = {{0}};
    int64_t i = 0;
#define ADD_ROW(i, j) EACH_LANE { \
        double x = weights[i] * table[8 * (int64_t) rows[i] + lane]; \
        sums[j][lane] += x, squares[j][lane] += weights[i] * x; \
    }
    for (; i + 2 <= n; i += 2) for (int j = 0; j < 2; j++) ADD_ROW(i + j, j)
    if (i < n) ADD_ROW(i, 0)
    EACH_LANE out[lane] += sums[0][lane] + sums[1][lane];
    EACH_LANE out[8 + lane] += squares[0][lane] + squares[1][lane];
}

/* log(x) for positive normal x. */
static INLINED double vector_log(double x) {
    /* Write x as 2^n m with m within a factor sqrt(2) of 1; log m = 2 atanh(s). */
    uint64_t bits, exponent;
    double n, m;
    memcpy(&bits, &x, 8);
    bits += 0x3ff0000000000000 - 0x3fe6a09e667f3bcd;
    exponent = bits >> 52 | 0x4330000000000000;
    bits = (bits & 0x000fffffffffffff) + 0x3fe6a09e667f3bcd;
    memcpy(&n, &exponent, 8);
    memcpy(&m, &bits, 8);
    n -= 0x1p52 + 1023;
    double s = (m - 1) / (m + 1), s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
    double low = 2. / 3 + s2 * (2. / 5) + s4 * (2. / 7 + s2 * (2. / 9));
    double high = 2. / 11 + s2 * (2. / 13) + s4 * (2. / 15 + s2 * (2. / 17)) + s8 * (2. / 19);
    return n * LN2_HIGH + (2 * s + (s * s2 * (low + s8 * high) + n * LN2_LOW));
}

#endif
