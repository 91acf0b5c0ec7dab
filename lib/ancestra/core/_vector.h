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

/* Eight values, which need not start on a cache line. */
typedef double vector_eight __attribute__((vector_size(64), aligned(8), may_alias));
#define EIGHT(pointer) (*(const vector_eight*) (pointer))

/* The sum of a[i] b[i] over n values. */
static INLINED double vector_dot(const double* a, const double* b, int64_t n) {
    vector_eight s = {0}, t = {0}, u = {0}, v = {0};
    double rest = 0;
    int64_t i = 0;
    for (; i + 32 <= n; i += 32) {
        s += EIGHT(a + i) * EIGHT(b + i), t += EIGHT(a + i + 8) * EIGHT(b + i + 8);
        u += EIGHT(a + i + 16) * EIGHT(b + i + 16), v += EIGHT(a + i + 24) * EIGHT(b + i + 24);
    }
    for (; i + 8 <= n; i += 8) s += EIGHT(a + i) * EIGHT(b + i);
    for (; i < n; i++) rest += a[i] * b[i];
    s = (s + t) + (u + v);
    return EIGHT_SUM(s) + rest;
}

/* Add to out[0] to out[3] the same for four rows b, which share the loads of a. */
static INLINED void vector_add_dots(
    const double* a, const double* const* b, int64_t offset, int64_t n, double* out
) {
    const double *c = b[0] + offset, *d = b[1] + offset, *e = b[2] + offset, *f = b[3] + offset;
    vector_eight s = {0}, t = {0}, u = {0}, v = {0};
    int64_t i = 0;
    for (; i + 8 <= n; i += 8) {
        vector_eight x = EIGHT(a + i);
        s += x * EIGHT(c + i), t += x * EIGHT(d + i), u += x * EIGHT(e + i), v += x * EIGHT(f + i);
    }
    for (; i < n; i++)
        out[0] += a[i] * c[i], out[1] += a[i] * d[i], out[2] += a[i] * e[i], out[3] += a[i] * f[i];
    out[0] += EIGHT_SUM(s), out[1] += EIGHT_SUM(t), out[2] += EIGHT_SUM(u), out[3] += EIGHT_SUM(v);
}

/* Add to out[0] to out[7] the sum of weights[i] times row rows[i] of a table eight wide, and to
 * out[8] to out[15] the same for the squared weights. */
static INLINED void vector_add_rows(
    const double* table, const int32_t* rows, const float* weights, int64_t n, double* out
) {
    vector_eight sums[4] = {{0}}, squares[4] = {{0}};
    int64_t i = 0;
#define ADD_ROW(i, j) { \
        vector_eight x = (double) weights[i] * EIGHT(table + 8 * (int64_t) rows[i]); \
        sums[j] += x, squares[j] += (double) weights[i] * x; \
    }
    for (; i + 4 <= n; i += 4) for (int j = 0; j < 4; j++) ADD_ROW(i + j, j)
    for (; i < n; i++) ADD_ROW(i, 0)
    ((vector_eight*) out)[0] += (sums[0] + sums[1]) + (sums[2] + sums[3]);
    ((vector_eight*) out)[1] += (squares[0] + squares[1]) + (squares[2] + squares[3]);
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
