#include "stream/bad_spans.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <stdbool.h>

const char *bad_reason_name(BadReason reason) {
    static const char *const names[] = {
        [BAD_NONE] = "ok",
        [BAD_UNSETTLED] = "unsettled",
        [BAD_HELD] = "held",
        [BAD_INVALID] = "invalid",
    };
    return names[reason];
}

BadSpan bad_span_within(BadSpan span, int64_t first, int64_t end) {
    span.first = span.first > first ? span.first : first;
    span.end = span.end < end ? span.end : end;
    return span;
}

void bad_spans_add(BadSpanList *list, BadSpan span) {
    if (span.first < span.end) {
        list->merged = size_min(list->merged, list->count);
        RESERVE(list->items, list->capacity, list->count + 1);
        list->items[list->count++] = span;
    }
}

void bad_spans_forget(BadSpanList *list, int64_t row) {
    BadSpans all = bad_spans_merged(list);
    list->count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].end > row) {
            list->items[list->count++] = all.items[i];
        }
    }
    list->merged = list->count;
}

static bool same_kind(const BadSpan *a, const BadSpan *b) {
    return a->channel == b->channel && a->reason == b->reason;
}

static int compare_spans(const void *first, const void *second) {
    const BadSpan *a = first;
    const BadSpan *b = second;
    if (same_kind(a, b)) {
        return (a->first > b->first) - (a->first < b->first);
    }
    return a->channel != b->channel ? a->channel - b->channel : (int)a->reason - (int)b->reason;
}

BadSpans bad_spans_merged(BadSpanList *list) {
    if (list->merged < list->count) {
        qsort(list->items, list->count, sizeof *list->items, compare_spans);
        BadSpan *last = list->items;
        for (const BadSpan *next = last + 1; next < list->items + list->count; next++) {
            if (!same_kind(last, next) || next->first > last->end) {
                *++last = *next;
            } else if (next->end > last->end) {
                last->end = next->end;
            }
        }
        list->merged = list->count = (size_t)(last - list->items) + 1;
    }
    return (BadSpans){list->count, list->items};
}

/* Merged spans of one kind do not overlap, so only the last to start before the end can meet it. */
static bool meets(BadSpans merged, BadSpan wanted) {
    BadSpan key = wanted;
    key.first = wanted.end;
    size_t low = 0;
    for (size_t high = merged.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_spans(&merged.items[middle], &key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 && same_kind(&merged.items[low - 1], &wanted) &&
           merged.items[low - 1].end > wanted.first;
}

BadReason bad_spans_reason(BadSpanList *list, size_t channel, int64_t first, int64_t end) {
    BadSpans merged = bad_spans_merged(list);
    BadReason reason = merged.count > 0 ? BAD_INVALID : BAD_NONE;
    while (reason > BAD_NONE && !meets(merged, (BadSpan){first, end, EVERY_CHANNEL, reason}) &&
           !meets(merged, (BadSpan){first, end, (int32_t)channel, reason})) {
        reason--;
    }
    return reason;
}

BadSpans bad_spans_select(BadSpanList *list, BadSpans spans, const size_t *chosen,
                          size_t chosen_count) {
    list->count = 0;
    for (size_t i = 0; i < spans.count; i++) {
        BadSpan span = spans.items[i];
        if (span.channel == EVERY_CHANNEL) {
            bad_spans_add(list, span);
            continue;
        }
        for (size_t c = 0; c < chosen_count; c++) {
            if (chosen[c] == (size_t)span.channel) {
                bad_spans_add(list, (BadSpan){span.first, span.end, (int32_t)c, span.reason});
            }
        }
    }
    return bad_spans_merged(list);
}

void bad_spans_free(BadSpanList *list) {
    free(list->items);
    *list = (BadSpanList){0};
}
