// Vectors of doubles, as wide as the compiler's target allows. Only what the vector extensions of
// C cannot say in one instruction depends on the instruction set.
#pragma once

#include <math.h>

#include "daemon/kernel/kernel.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define LANES 8
#elif defined(__AVX2__)
#define LANES 4
#else
#define LANES 2
#endif

// Sizes that are constant in a caller unroll its loops, and keep its arrays in registers.
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

typedef double vec __attribute__((vector_size(LANES * 8), aligned(8)));
typedef uint64_t vec_bits __attribute__((vector_size(LANES * 8), aligned(8)));

INLINE vec vec_of(double x)
{
    return x - (vec){0};
}

// a > b ? yes : no, in each lane.
INLINE vec vec_if_above(vec a, vec b, vec yes, vec no)
{
#if LANES == 8
    return _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_GT_OQ), no, yes);
#elif LANES == 4
    return _mm256_blendv_pd(no, yes, _mm256_cmp_pd(a, b, _CMP_GT_OQ));
#else
    vec_bits above = (vec_bits)(a > b);
    return (vec)((above & (vec_bits)yes) | (~above & (vec_bits)no));
#endif
}

#if LANES == 8
#define vec_max _mm512_max_pd
#define vec_min _mm512_min_pd
#elif LANES == 4
#define vec_max _mm256_max_pd
#define vec_min _mm256_min_pd
#elif defined(__SSE2__)
#define vec_max _mm_max_pd
#define vec_min _mm_min_pd
#else
#define vec_max(a, b) vec_if_above(a, b, a, b)
#define vec_min(a, b) vec_if_above(a, b, b, a)
#endif

// a + b, exactly, but done by a multiplier: on some CPUs the adders also do all the comparing.
INLINE vec vec_add_aside(vec a, vec b)
{
#if defined(__FMA__) && defined(__x86_64__)
    vec one = vec_of(1);
    __asm__("" : "+v"(one)); // or the compiler would drop the product
    return a * one + b;
#else
    return a + b;
#endif
}

INLINE double vec_sum(vec v)
{
    double even = v[0], odd = v[1];
    UNROLL
    for (size_t i = 2; i < LANES; i += 2)
        even += v[i], odd += v[i + 1];
    return even + odd;
}

INLINE double vec_least(vec v)
{
    double least = v[0];
    UNROLL
    for (size_t i = 1; i < LANES; i++)
        least = v[i] < least ? v[i] : least;
    return least;
}

// The largest lane, in every lane.
INLINE vec vec_greatest(vec v)
{
#if LANES == 8
    v = vec_max(v, ((vec){v[4], v[5], v[6], v[7], v[0], v[1], v[2], v[3]}));
    v = vec_max(v, ((vec){v[2], v[3], v[0], v[1], v[6], v[7], v[4], v[5]}));
    return vec_max(v, ((vec){v[1], v[0], v[3], v[2], v[5], v[4], v[7], v[6]}));
#elif LANES == 4
    v = vec_max(v, ((vec){v[2], v[3], v[0], v[1]}));
    return vec_max(v, ((vec){v[1], v[0], v[3], v[2]}));
#else
    return vec_max(v, ((vec){v[1], v[0]}));
#endif
}

// Bit k says whether lane k is equal.
INLINE unsigned vec_equal_lanes(vec a, vec b)
{
#if LANES == 8
    return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ);
#elif LANES == 4
    return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_EQ_OQ));
#else
    return (unsigned)(a[0] == b[0]) | (unsigned)(a[1] == b[1]) << 1;
#endif
}

// A whole number under 2^52 is the low bits of its sum with this.
#define WHOLE_BIAS 0x1p52

// Stores the low 16 bits of each lane.
INLINE void vec_store_states(vec biased, hmm_state *out)
{
#if LANES == 8
    _mm_storeu_si128((__m128i *)out, _mm512_cvtepi64_epi16((__m512i)biased));
#elif LANES == 4
    __m256i low =
        _mm256_permutevar8x32_epi32((__m256i)biased, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0));
    _mm_storel_epi64((__m128i *)out, _mm256_castsi256_si128(_mm256_packus_epi32(low, low)));
#else
    out[0] = (hmm_state)((vec_bits)biased)[0];
    out[1] = (hmm_state)((vec_bits)biased)[1];
#endif
}

// For 0 <= x < 2^950, to within about two units in the last place. With x = 2^k m and m within a
// factor sqrt(2) of 1, log m = 2 atanh(s) = 2 (s + s^3/3 + s^5/5 ...), where s = (m-1) / (m+1).
INLINE vec vec_log(vec x)
{
    enum { LIFT = 64 }; // makes subnormal numbers normal
    const vec_bits one = (vec_bits)vec_of(1), half_root = (vec_bits)vec_of(M_SQRT1_2);
    vec_bits bits = (vec_bits)(x * 0x1p64), exponent = (bits + one - half_root) >> 52;
    vec m = (vec)(bits - (exponent << 52) + one);
    vec k = (vec)(exponent | (vec_bits)vec_of(WHOLE_BIAS)) - (WHOLE_BIAS + 1023 + LIFT);
    vec s = (m - 1) / (m + 1), square = s * s, series = {0};
    UNROLL
    for (int odd = 19; odd > 1; odd -= 2)
        series = (series + 2.0 / odd) * square;
    return vec_if_above(x, vec_of(0), k * M_LN2 + (s * series + 2 * s), vec_of(-INFINITY));
}

// exp(x) is taken for 0 from here down, where it is about to be subnormal.
#define LOG_OF_NOTHING (-708.0)

// For x <= 0. With x = k log 2 + r and |r| <= log(2) / 2, exp x = 2^k (1 + r + r^2/2 ...).
INLINE vec vec_exp(vec x)
{
    static const double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
    static const double factorials[] = {
        1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800, 39916800, 479001600, 6227020800};
    const vec nothing = vec_of(LOG_OF_NOTHING), within = vec_max(x, nothing);
    vec biased = within * M_LOG2E + (WHOLE_BIAS + 1023), k = biased - (WHOLE_BIAS + 1023);
    vec r = within - k * ln2_high - k * ln2_low, square = r * r, series = {0};
    UNROLL
    for (int n = 12; n >= 0; n -= 2)
        series = series * square + (r * (1 / factorials[n + 1]) + 1 / factorials[n]);
    return vec_if_above(x, nothing, series * (vec)((vec_bits)biased << 52), vec_of(0));
}
