/* The kinds of number that files hold, and the type of sample that each becomes. */
#pragma once

#include "base/samples.h"

#include <stdbool.h>

typedef enum { ELEMENT_SIGNED, ELEMENT_UNSIGNED, ELEMENT_FLOAT } ElementKind;

typedef struct {
    size_t size; /* bytes */
    ElementKind kind;
    bool big_endian;
} Element;

/* Integers of 1, 2, 4 or 8 bytes, and floats of 4 or 8. The rest of this file is for those. */
bool element_is_known(Element element);
/* The smallest that holds every value, or float64 for integers of 8 bytes. */
SampleType element_sample_type(Element element);
/* Whether it is a sample as it stands. */
bool element_is_sample(Element element);

/* Turns `count` elements into samples in place. There must be room for them. */
void elements_to_samples(Element element, void *bytes, size_t count);
/* The same, to doubles. */
void elements_to_doubles(Element element, void *bytes, size_t count);
