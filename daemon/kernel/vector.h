// Vectors of doubles, as wide as the compiler's target allows. Only what the vector extensions of
// C cannot say in one instruction depends on the instruction set.
#pragma once

#include <math.h>

#include "kernel.h"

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

// A whole number under 2^52 is the low bits of its sum with this.
#define WHOLE_BIAS 0x1p52

// Stores the low 16 bits of each lane.
INLINE void vec_store_states(vec biased, hmm_state *out)
{
    typedef hmm_state states __attribute__((vector_size(LANES * 2), aligned(2)));
    *(states *)out = __builtin_convertvector((vec_bits)biased, states);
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
