#include "stats/ranks.h"

#include "base/memory.h"

#include <stdint.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS, LEAST_FOR_RADIX = 48 };

typedef struct {
    uint64_t key;
    size_t position;
} Item;

/* An integer that orders as the value does. */
static uint64_t key_of(double value) {
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (value == 0) {
        return sign;
    }
    return bits & sign ? ~bits : bits | sign;
}

static void sort_by_insertion(Item *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Item item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > item.key; place--) {
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

/* A stable radix sort from the highest bits in which the keys differ. Each level of recursion
 * settles at least a digit, so there are at most eight. */
static void sort_items(Item *items, Item *scratch, size_t count) {
    if (count < LEAST_FOR_RADIX) {
        sort_by_insertion(items, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++) {
        differing |= items[i].key ^ items[0].key;
    }
    if (differing == 0) {
        return;
    }
    int width = 64 - __builtin_clzll(differing);
    int shift = width > DIGIT_BITS ? width - DIGIT_BITS : 0;
    size_t edges[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        edges[(items[i].key >> shift) % DIGIT_VALUES + 1]++;
    }
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++) {
        edges[digit] += edges[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        scratch[edges[(items[i].key >> shift) % DIGIT_VALUES]++] = items[i];
    }
    memcpy(items, scratch, count * sizeof *items);
    for (size_t digit = 0, start = 0; digit < DIGIT_VALUES; start = edges[digit++]) {
        sort_items(items + start, scratch, edges[digit] - start);
    }
}

static Item *sorted_items(const double *values, size_t count) {
    Item *items = NEW(Item, 2 * count);
    for (size_t i = 0; i < count; i++) {
        items[i] = (Item){key_of(values[i]), i};
    }
    sort_items(items, items + count, count);
    return items;
}

size_t *ranks_order(const double *values, size_t count) {
    OWNED Item *items = sorted_items(values, count);
    size_t *order = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = items[i].position;
    }
    return order;
}

double ranks_assign(const double *values, size_t count, double *ranks) {
    OWNED Item *items = sorted_items(values, count);
    double ties = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && items[end].key == items[start].key) {
            end++;
        }
        for (size_t i = start; i < end; i++) {
            ranks[items[i].position] = (double)(start + 1 + end) / 2;
        }
        double tied = (double)(end - start);
        ties += tied * tied * tied - tied;
    }
    return ties;
}
