/* The operations of a Graph, on vectors. The interpreter includes this text, and generated code
 * begins with it, after model/kernel.h. A truth is a lane with every bit set, or none.
 *
 * KERNEL_BYTES is the size of a vector, and KERNEL_SINGLE asks for single precision. */
#ifndef PECK_OPERATIONS_H
#define PECK_OPERATIONS_H

#ifndef KERNEL_BYTES
#define KERNEL_BYTES 32
#endif

#ifdef KERNEL_SINGLE
#define PACKED "ps"
typedef float Scalar;
typedef unsigned __attribute__((may_alias)) Word;
enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127, EXP_REACH = 80, LOG_TERMS = 4 };
#else
#define PACKED "pd"
typedef double Scalar;
typedef unsigned long long __attribute__((may_alias)) Word;
enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023, EXP_REACH = 700, LOG_TERMS = 10 };
#endif

enum { WIDTH = KERNEL_BYTES / sizeof(Scalar) };
typedef Scalar Real __attribute__((vector_size(KERNEL_BYTES), aligned(1), may_alias));
typedef Word RealBits __attribute__((vector_size(KERNEL_BYTES), aligned(1), may_alias));
typedef double WideReal __attribute__((vector_size(WIDTH * sizeof(double)), aligned(1), may_alias));

#define OPERATION static inline __attribute__((always_inline, unused))

/* As a function, GCC would build the vector a lane at a time within target_clones. */
#define real_of(value) ((Scalar)(value) - (Real){0})

OPERATION Real real_of_bits(Word bits) {
    return (Real)(bits + (RealBits){0});
}

OPERATION Real real_load(const double *from) {
    return __builtin_convertvector(*(const WideReal *)from, Real);
}

OPERATION void real_add_to(double *sums, Real terms) {
    *(WideReal *)sums += __builtin_convertvector(terms, WideReal);
}

/* True in each lane whose bit is set. */
OPERATION Real real_of_mask(unsigned mask) {
    static const Word bits[] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
    return (Real)((*(const RealBits *)bits & mask) != 0);
}

OPERATION Real op_add(Real a, Real b) {
    return a + b;
}

OPERATION Real op_subtract(Real a, Real b) {
    return a - b;
}

OPERATION Real op_multiply(Real a, Real b) {
    return a * b;
}

OPERATION Real op_divide(Real a, Real b) {
    return a / b;
}

OPERATION Real op_negate(Real a) {
    return -a;
}

OPERATION Real op_hold(Real a) {
    return a;
}

OPERATION Real op_less(Real a, Real b) {
    return (Real)(a < b);
}

OPERATION Real op_at_most(Real a, Real b) {
    return (Real)(a <= b);
}

OPERATION Real op_equal(Real a, Real b) {
    return (Real)(a == b);
}

OPERATION Real op_both(Real a, Real b) {
    return (Real)((RealBits)a & (RealBits)b);
}

OPERATION Real op_either(Real a, Real b) {
    return (Real)((RealBits)a | (RealBits)b);
}

OPERATION Real op_opposite(Real a) {
    return (Real)(~(RealBits)a);
}

OPERATION Real op_select(Real truth, Real yes, Real no) {
    return op_either(op_both(truth, yes), op_both(op_opposite(truth), no));
}

/* A comparison and a choice in one. AVX-512 compares into a mask register, which GCC would first
 * spread over a vector. AVX has a blend, for which GCC would take three steps. */
#if KERNEL_BYTES == 64
#define SELECT_BY(comparison, instruction)                                                         \
    OPERATION Real comparison##_select(Real a, Real b, Real yes, Real no) {                        \
        unsigned short mask;                                                                       \
        __asm__(instruction PACKED " %2, %1, %0" : "=Yk"(mask) : "v"(a), "v"(b));                  \
        __asm__("vblendm" PACKED " %2, %1, %0%{%3%}" : "=v"(a) : "v"(no), "v"(yes), "Yk"(mask));   \
        return a;                                                                                  \
    }
#elif defined(__AVX__)
#define SELECT_BY(comparison, instruction)                                                         \
    OPERATION Real comparison##_select(Real a, Real b, Real yes, Real no) {                        \
        __asm__("vblendv" PACKED " %3, %2, %1, %0"                                                 \
                : "=x"(a)                                                                          \
                : "x"(no), "x"(yes), "x"(comparison(a, b)));                                       \
        return a;                                                                                  \
    }
#else
#define SELECT_BY(comparison, instruction)                                                         \
    OPERATION Real comparison##_select(Real a, Real b, Real yes, Real no) {                        \
        return op_select(comparison(a, b), yes, no);                                               \
    }
#endif

SELECT_BY(op_less, "vcmplt")
SELECT_BY(op_at_most, "vcmple")

/* Both give `b` where either is NAN. No C expression gets the one instruction from every compiler.
 */
OPERATION Real op_lesser(Real a, Real b) {
#if defined(__AVX__)
    __asm__("vmin" PACKED " %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
    return a;
#else
    return op_select(op_less(a, b), a, b);
#endif
}

OPERATION Real op_greater(Real a, Real b) {
#if defined(__AVX__)
    __asm__("vmax" PACKED " %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
    return a;
#else
    return op_select(op_less(b, a), a, b);
#endif
}

OPERATION Real op_magnitude(Real a) {
    return (Real)((RealBits)a & ((Word)-1 >> 1));
}

/* The sum of terms[i * stride] x^i. */
OPERATION Real real_polynomial(Real x, const double *terms, long count, long stride) {
    Real sum = real_of(terms[(count - 1) * stride]);
#pragma GCC unroll 16
    for (long i = count - 2; i >= 0; i--) {
        sum = sum * x + real_of(terms[i * stride]);
    }
    return sum;
}

#if KERNEL_BYTES == 64 && defined(KERNEL_SINGLE)
/* exp(x) = 2^floor(t) 2^r, where t = x / log(2) and r is its fraction. AVX-512 has an instruction
 * for each end, and needs no floor under x. The polynomial is the minimax one, within 1e-7. */
OPERATION Real real_exp_below_reach(Real x) {
    static const double terms[] = {
        1, 0.693151741, 0.240159255, 0.0558187209, 0.00899094639, 0.00187933724};
    const Real t = x * real_of(1.4426950408889634);
    Real r;
    __asm__("vreduceps $9, %1, %0" : "=v"(r) : "v"(t));
    __asm__("vscalefps %2, %1, %0" : "=v"(r) : "v"(real_polynomial(r, terms, 6, 1)), "v"(t));
    return r;
}
#else
#ifdef KERNEL_SINGLE
/* For |r| <= log(2) / 2. The polynomial is the minimax one, within 3e-6. */
OPERATION Real real_exp_near_zero(Real r) {
    static const double terms[] = {1, 0.999966823, 0.500030148, 0.167874974, 0.041513817};
    return real_polynomial(r, terms, 5, 1);
}
#else
/* Taking the even and the odd terms apart halves the wait for their sum. */
OPERATION Real real_exp_near_zero(Real r) {
    static const double series[] = {1,
                                    1,
                                    1.0 / 2,
                                    1.0 / 6,
                                    1.0 / 24,
                                    1.0 / 120,
                                    1.0 / 720,
                                    1.0 / 5040,
                                    1.0 / 40320,
                                    1.0 / 362880,
                                    1.0 / 3628800,
                                    1.0 / 39916800,
                                    1.0 / 479001600};
    return real_polynomial(r * r, series, 7, 2) + r * real_polynomial(r * r, series + 1, 6, 2);
}
#endif

/* exp(x) = 2^k exp(r). */
OPERATION Real real_exp_below_reach(Real x) {
    /* A sum with this has k + EXPONENT_BIAS in its lowest bits. */
    const Real rounder = real_of(1.5 * (double)(1ULL << MANTISSA_BITS) + EXPONENT_BIAS);
    x = op_greater(real_of(-EXP_REACH), x);
    const Real shifted = x * real_of(1.4426950408889634) + rounder;
    const Real r = x - (shifted - rounder) * real_of(0.6931471805599453);
    return real_exp_near_zero(r) * (Real)((RealBits)shifted << MANTISSA_BITS);
}
#endif

/* It levels off beyond EXP_REACH, so it is never 0 or infinite. */
OPERATION Real op_exp(Real x) {
    return real_exp_below_reach(op_lesser(real_of(EXP_REACH), op_greater(real_of(-EXP_REACH), x)));
}

/* exp(-|x|), which may come to 0. */
OPERATION Real op_decay(Real x) {
    return real_exp_below_reach((Real)((RealBits)x | ~((Word)-1 >> 1)));
}

/* x = 2^k m with m from sqrt(1/2) to sqrt(2), and log(m) = 2 atanh((m - 1) / (m + 1)). */
OPERATION Real op_log(Real x) {
    const RealBits one = (RealBits)real_of(1);
    const Real large = real_of((double)(1ULL << MANTISSA_BITS));
    const RealBits biased_k =
        ((RealBits)x + (one - (RealBits)real_of(0.7071067811865476))) >> MANTISSA_BITS;
    const Real m = (Real)((RealBits)x - (biased_k << MANTISSA_BITS) + one);
    const Real k = (Real)(biased_k | (RealBits)large) - (large + real_of(EXPONENT_BIAS));
    const Real z = (m - 1) / (m + 1);
    Real sum = real_of(0);
#pragma GCC unroll 16
    for (int i = LOG_TERMS - 1; i >= 0; i--) {
        sum = sum * (z * z) + real_of(2.0 / (2 * i + 1));
    }
    const Real infinity = real_of(__builtin_inf());
    Real result = op_select(op_less(x, infinity), k * real_of(0.6931471805599453) + z * sum, x);
    result = op_select(op_less(real_of(0), x), result, real_of(__builtin_nan("")));
    return op_select(op_equal(x, real_of(0)), -infinity, result);
}

#define BY_LANE(name)                                                                              \
    OPERATION Real op_##name(Real a) {                                                             \
        Real result = a;                                                                           \
        for (int lane = 0; lane < WIDTH; lane++) {                                                 \
            result[lane] = (Scalar)__builtin_##name((double)a[lane]);                              \
        }                                                                                          \
        return result;                                                                             \
    }

BY_LANE(sqrt)
BY_LANE(sin)
BY_LANE(cos)
BY_LANE(atan)
BY_LANE(floor)

#endif
