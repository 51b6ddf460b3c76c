#include "stats/clusters.h"

#include "base/memory.h"
#include "base/simd.h"
#include "stats/replicas.h"

#include <math.h>
#include <stdbool.h>

enum { WORD_BITS = 32 };

size_t sheet_size(const Sheet *sheet) {
    size_t size = 1;
    for (size_t axis = 0; axis < sheet->axis_count; axis++) {
        size *= sheet->sizes[axis];
    }
    return size;
}

/* Sets a bit for each of `count` values whose magnitude is above the threshold. */
VECTORISED static void find_passing(const float *t, size_t count, float threshold,
                                    uint32_t *passing) {
    const Ints lane_bits = {1, 2, 4, 8, 16, 32, 64, 128};
    for (size_t first = 0; first < count; first += WORD_BITS) {
        Ints bits = {0};
#pragma GCC unroll 4
        for (int offset = 0; offset < WORD_BITS; offset += FLOAT_LANES) {
            Floats magnitude = (Floats)(*(const Ints *)(t + first + offset) & INT32_MAX);
            bits |= (magnitude > threshold) & lane_bits << offset;
        }
        bits |= __builtin_shufflevector(bits, bits, 4, 5, 6, 7, 0, 1, 2, 3);
        bits |= __builtin_shufflevector(bits, bits, 2, 3, 0, 1, 6, 7, 4, 5);
        passing[first / WORD_BITS] = (uint32_t)(bits[0] | bits[1]);
    }
    if (count % WORD_BITS) {
        passing[count / WORD_BITS] &= (1U << count % WORD_BITS) - 1;
    }
}

static bool same_sign(float a, float b) {
    return (a > 0) == (b > 0);
}

static void add_to_runs(CellRuns *runs, uint32_t cell, bool starts_line, float t) {
    if (runs->count > 0 && !starts_line) {
        CellRun *last = &runs->items[runs->count - 1];
        if (last->end == cell && same_sign(last->mass, t)) {
            last->end++;
            last->mass += t;
            return;
        }
    }
    if (runs->count == runs->capacity) {
        RESERVE(runs->items, runs->capacity, runs->count + 1);
    }
    runs->items[runs->count] = (CellRun){cell, cell + 1, (uint32_t)runs->count, t};
    runs->count++;
}

void cluster_finder_add(ClusterFinder *finder, size_t cell, const float *t, float threshold) {
    size_t count = finder->replica_count;
    if (!finder->runs) {
        finder->runs = NEW(CellRuns, count);
        finder->passing = NEW(uint32_t, replicas_room(count) / WORD_BITS);
    }
    bool starts_line = cell % finder->sheet.sizes[finder->sheet.axis_count - 1] == 0;
    find_passing(t, count, threshold, finder->passing);
    for (size_t first = 0; first < count; first += WORD_BITS) {
        for (uint32_t bits = finder->passing[first / WORD_BITS]; bits; bits &= bits - 1) {
            size_t replica = first + (size_t)__builtin_ctz(bits);
            add_to_runs(&finder->runs[replica], (uint32_t)cell, starts_line, t[replica]);
        }
    }
}

static uint32_t root_of(CellRun *runs, uint32_t run) {
    while (runs[run].parent != run) {
        run = runs[run].parent = runs[runs[run].parent].parent;
    }
    return run;
}

static void join(CellRun *runs, uint32_t a, uint32_t b) {
    a = root_of(runs, a);
    b = root_of(runs, b);
    runs[a > b ? a : b].parent = a > b ? b : a;
}

/* Joins each run to those that it touches one step back along an axis with this stride. */
static void join_along(CellRuns *list, uint32_t stride, uint32_t size) {
    CellRun *runs = list->items;
    uint32_t behind = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        if (runs[i].first % (stride * size) < stride) {
            continue;
        }
        while (runs[behind].end <= runs[i].first - stride) {
            behind++;
        }
        for (uint32_t j = behind; runs[j].first < runs[i].end - stride; j++) {
            if (same_sign(runs[i].mass, runs[j].mass)) {
                join(runs, i, j);
            }
        }
    }
}

float cluster_finder_join(ClusterFinder *finder, size_t replica) {
    CellRuns *list = &finder->runs[replica];
    const Sheet *sheet = &finder->sheet;
    size_t stride = 1;
    for (size_t axis = sheet->axis_count - 1; axis > 0; axis--) {
        stride *= sheet->sizes[axis];
        join_along(list, (uint32_t)stride, (uint32_t)sheet->sizes[axis - 1]);
    }
    CellRun *runs = list->items;
    float greatest = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t root = runs[i].parent = runs[runs[i].parent].parent;
        runs[root].mass += root == i ? 0 : runs[i].mass;
        greatest = fabsf(runs[root].mass) > greatest ? fabsf(runs[root].mass) : greatest;
    }
    return greatest;
}

void cluster_finder_clear(ClusterFinder *finder) {
    for (size_t replica = 0; finder->runs && replica < finder->replica_count; replica++) {
        finder->runs[replica].count = 0;
    }
}

void cluster_finder_free(ClusterFinder *finder) {
    for (size_t replica = 0; finder->runs && replica < finder->replica_count; replica++) {
        free(finder->runs[replica].items);
    }
    free(finder->runs);
    free(finder->passing);
}
