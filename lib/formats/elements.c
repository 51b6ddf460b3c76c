#include "formats/elements.h"

#include "base/scalar.h"
#include "base/simd.h"

#include <string.h>

enum { BATCH = 256 }; /* elements; a constant count lets the compiler vectorise */

bool element_is_known(Element element) {
    return element.size == 4 || element.size == 8 ||
           (element.kind != ELEMENT_FLOAT && (element.size == 1 || element.size == 2));
}

SampleType element_sample_type(Element element) {
    if (element.kind == ELEMENT_FLOAT) {
        return element.size == sizeof(float) ? SAMPLE_FLOAT32 : SAMPLE_FLOAT64;
    }
    const size_t size = element.kind == ELEMENT_UNSIGNED ? 2 * element.size : element.size;
    if (size <= sizeof(int16_t)) {
        return SAMPLE_INT16;
    }
    return size == sizeof(int32_t) ? SAMPLE_INT32 : SAMPLE_FLOAT64;
}

static bool keeps_its_bits(Element element) {
    return element.kind == ELEMENT_FLOAT ||
           (element.kind == ELEMENT_SIGNED && (element.size == 2 || element.size == 4));
}

bool element_is_sample(Element element) {
    return keeps_its_bits(element) && !element.big_endian;
}

typedef union {
    uint8_t u8[BATCH];
    int16_t i16[BATCH];
    uint16_t u16[BATCH];
    int32_t i32[BATCH];
    uint32_t u32[BATCH];
    int64_t i64[BATCH];
    uint64_t u64[BATCH];
    double f64[BATCH];
} ElementBatch;

#define FOR_BATCH(i) for (size_t i = 0; (i) < BATCH; (i)++)

VECTOR_INLINE void reverse_bytes(ElementBatch *batch, size_t size) {
    if (size == 2) {
        FOR_BATCH(i) {
            batch->u16[i] = __builtin_bswap16(batch->u16[i]);
        }
    } else if (size == 4) {
        FOR_BATCH(i) {
            batch->u32[i] = __builtin_bswap32(batch->u32[i]);
        }
    } else if (size == 8) {
        FOR_BATCH(i) {
            batch->u64[i] = __builtin_bswap64(batch->u64[i]);
        }
    }
}

VECTOR_INLINE void widen(Element element, const ElementBatch *restrict from,
                         ElementBatch *restrict to) {
    const bool is_signed = element.kind == ELEMENT_SIGNED;
    if (element.size == 1) {
        const int sign = is_signed ? 0x80 : 0;
        FOR_BATCH(i) {
            to->i16[i] = (int16_t)((from->u8[i] ^ sign) - sign);
        }
    } else if (element.size == 2) {
        FOR_BATCH(i) {
            to->i32[i] = from->u16[i];
        }
    } else if (element.size == 4) {
        FOR_BATCH(i) {
            to->f64[i] = from->u32[i];
        }
    } else {
        FOR_BATCH(i) {
            to->f64[i] = is_signed ? (double)from->i64[i] : (double)from->u64[i];
        }
    }
}

/* Both go from the end to the start, so that what grows overwrites only what has been read. */
VECTORISED void elements_to_samples(Element element, void *bytes, size_t count) {
    if (element_is_sample(element)) {
        return;
    }
    const size_t size = sample_size(element_sample_type(element));
    ElementBatch stored = {0};
    ElementBatch wide;
    while (count > 0) {
        const size_t step = size_min(count, BATCH);
        count -= step;
        memcpy(&stored, (char *)bytes + count * element.size, step * element.size);
        if (element.big_endian) {
            reverse_bytes(&stored, element.size);
        }
        if (!keeps_its_bits(element)) {
            widen(element, &stored, &wide);
        }
        memcpy((char *)bytes + count * size, keeps_its_bits(element) ? &stored : &wide,
               step * size);
    }
}

void elements_to_doubles(Element element, void *bytes, size_t count) {
    elements_to_samples(element, bytes, count);
    const SampleType type = element_sample_type(element);
    double values[BATCH];
    while (count > 0 && type != SAMPLE_FLOAT64) {
        const size_t step = size_min(count, BATCH);
        count -= step;
        samples_to_doubles(type, (char *)bytes + count * sample_size(type), step, values);
        memcpy((double *)bytes + count, values, step * sizeof *values);
    }
}
