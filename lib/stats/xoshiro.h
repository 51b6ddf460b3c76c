/* The generator xoshiro256++ of Blackman and Vigna, for one 64-bit word or a vector of them. */
#pragma once

#define ROTATED(word, bits) ((word) << (bits) | (word) >> (64 - (bits)))

/* Advances the state, an array of four, and gives the next random bits. */
#define XOSHIRO_NEXT(s)                                                                            \
    ({                                                                                             \
        const __auto_type result = ROTATED((s)[0] + (s)[3], 23) + (s)[0];                          \
        const __auto_type shifted = (s)[1] << 17;                                                  \
        (s)[2] ^= (s)[0];                                                                          \
        (s)[3] ^= (s)[1];                                                                          \
        (s)[1] ^= (s)[2];                                                                          \
        (s)[0] ^= (s)[3];                                                                          \
        (s)[2] ^= shifted;                                                                         \
        (s)[3] = ROTATED((s)[3], 45);                                                              \
        result;                                                                                    \
    })
