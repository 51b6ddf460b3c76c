#include "acquire/dates.h"

#include "base/memory.h"

#include <ctype.h>
#include <regex.h>
#include <strings.h>

static const char MONTHS[] = "janfebmaraprmayjunjulaugsepoctnovdec";
static const char *const ORDER_NAMES[] = {
    [DATES_MDY] = "mdy", [DATES_DMY] = "dmy", [DATES_YMD] = "ymd"};

typedef struct {
    const char *path;
    size_t place;            /* as it was given */
    const char *prefix;      /* what comes before its date, interned; NULL when it has none */
    int days[DATES_YMD + 1]; /* since year 0, roughly, under each order; 0 where that fails */
    int day;                 /* under the one that is chosen */
} DatedPath;

typedef struct {
    int value;
    size_t digits; /* 0 for the name of a month */
} DatePart;

static int count_days(DatePart year, DatePart month, DatePart day) {
    const int full_year = year.digits == 2 ? 1970 + (year.value + 30) % 100 : year.value;
    const bool valid = full_year >= 1970 && full_year < 2070 && month.digits <= 2 &&
                       month.value >= 1 && month.value <= 12 && day.digits >= 1 &&
                       day.digits <= 2 && day.value >= 1 && day.value <= 31;
    return valid ? (full_year * 12 + month.value) * 31 + day.value : 0;
}

/* Reads a number of at most `most` digits or the name of a month, and any mark that follows it. */
static DatePart take_part(const char **text, size_t most) {
    DatePart part = {0};
    for (; part.digits < most && isdigit((unsigned char)**text); part.digits++) {
        part.value = 10 * part.value + *(*text)++ - '0';
    }
    for (size_t month = 0; part.digits == 0 && month < 12; month++) {
        part.value = strncasecmp(*text, MONTHS + 3 * month, 3) == 0 ? (int)month + 1 : part.value;
    }
    while (part.digits == 0 && isalpha((unsigned char)**text)) {
        ++*text;
    }
    *text += strspn(*text, "-_., ");
    return part;
}

static int read_date(const char *text, DateOrder order) {
    const size_t run = strspn(text, "0123456789");
    const size_t year_digits = run == 6 ? 2 : 4;
    const DatePart first = take_part(&text, order == DATES_YMD ? year_digits : 2);
    const DatePart second = take_part(&text, 2);
    const DatePart third = take_part(&text, order == DATES_YMD ? 2 : year_digits);
    if (*text != '\0') {
        return 0;
    }
    return order == DATES_YMD   ? count_days(first, second, third)
           : order == DATES_MDY ? count_days(third, first, second)
                                : count_days(third, second, first);
}

#define MARK "[-_. ]"
#define MONTH "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
/* The second group is the date. */
static const char DATE_PATTERN[] =
    "(^|[^0-9])([0-9]{8}|[0-9]{6}|[0-9]{1,4}" MARK "[0-9]{1,2}" MARK "[0-9]{1,4}|" MONTH MARK
    "?[0-9]{1,2},?" MARK "?[0-9]{2,4}|[0-9]{1,4}" MARK "?" MONTH MARK "?[0-9]{2,4})([^0-9]|$)";

/* Takes the likeliest date in the path: the first with a year of four digits, or else the first. */
static void find_date(const regex_t *pattern, DatedPath *dated) {
    regmatch_t match[3];
    for (const char *at = dated->path; regexec(pattern, at, COUNT_OF(match), match, 0) == 0;) {
        const char *start = at + match[2].rm_so;
        const char *date = intern_bytes(start, (size_t)(match[2].rm_eo - match[2].rm_so));
        DatedPath found = *dated;
        found.prefix = intern_bytes(dated->path, (size_t)(start - dated->path));
        int any = 0;
        for (DateOrder order = DATES_MDY; order <= DATES_YMD; order++) {
            any |= found.days[order] = read_date(date, order);
        }
        const bool full = strstr(date, "19") != NULL || strstr(date, "20") != NULL;
        if (any != 0 && (dated->prefix == NULL || (full && strlen(date) >= 8))) {
            *dated = found;
        }
        if (any != 0 && full && strlen(date) >= 8) {
            return;
        }
        at = start + strspn(start, "0123456789") + !isdigit((unsigned char)*start);
    }
}

/* From the first date to the last, in days; -1 if some path has no date in this order. */
static int span_of(const DatedPath *paths, size_t count, DateOrder order) {
    int first = INT32_MAX;
    int last = 0;
    for (size_t i = 0; i < count; i++) {
        const int day = paths[i].days[order];
        first = day < first ? day : first;
        last = day > last ? day : last;
    }
    return first > 0 ? last - first : -1;
}

/* Sessions follow each other closely, so the likeliest order is the one that spreads them least. */
static DateOrder likeliest_order(const DatedPath *paths, size_t count) {
    DateOrder likeliest = DATES_NONE;
    int least = INT32_MAX;
    for (DateOrder order = DATES_YMD; order >= DATES_MDY; order--) {
        const int span = span_of(paths, count, order);
        if (span >= 0 && span < least) {
            likeliest = order;
            least = span;
        }
    }
    return likeliest;
}

static int by_date(const void *left, const void *right) {
    const DatedPath *a = left;
    const DatedPath *b = right;
    return a->day != b->day ? a->day - b->day : (a->place > b->place) - (a->place < b->place);
}

/* Locales disagree on marks, so only letters and digits show that an order is not that of text. */
static bool is_in_text_order(const char *a, const char *b) {
    while (*a != '\0' && *a == *b) {
        a++;
        b++;
    }
    return !isalnum((unsigned char)*a) || !isalnum((unsigned char)*b) ||
           tolower((unsigned char)*a) <= tolower((unsigned char)*b);
}

static bool check_run(const DatedPath *paths, size_t count, DateOrder order, Error *err) {
    const DatedPath *fault = NULL;
    for (const DatedPath *a = paths, *b = paths + 1; b < paths + count; a++, b++) {
        if (a->day != b->day && !is_in_text_order(a->path, b->path)) {
            return true;
        }
        fault = fault == NULL && a->day > b->day ? a : fault;
    }
    return fault == NULL ||
           FAIL_USAGE(err,
                      "%s comes before %s, as * sorts them, but its date is later; give --dates %s "
                      "to read them by date, or --dates none to keep this order",
                      fault[0].path, fault[1].path, ORDER_NAMES[order]);
}

/* The paths have the same prefix. */
static bool arrange_run(DatedPath *paths, size_t count, DateOrder stated, bool *dated, Error *err) {
    const DateOrder order = stated != DATES_AUTO ? stated : likeliest_order(paths, count);
    for (size_t i = 0; order != DATES_NONE && i < count; i++) {
        paths[i].day = paths[i].days[order];
        dated[i] = stated != DATES_AUTO || paths[i].day != paths[(i + 1) % count].day;
        if (paths[i].day == 0) {
            return FAIL_USAGE(err, "--dates: the date in %s is not in the order %s", paths[i].path,
                              ORDER_NAMES[order]);
        }
    }
    if (stated != DATES_AUTO) {
        qsort(paths, count, sizeof *paths, by_date);
    }
    return order == DATES_NONE || check_run(paths, count, order, err);
}

bool dates_arrange(Names *paths, DateOrder order, bool *dated, Error *err) {
    if (order == DATES_NONE || paths->count < 2) {
        return true;
    }
    OWNED_BY(regfree) regex_t pattern;
    if (regcomp(&pattern, DATE_PATTERN, REG_EXTENDED | REG_ICASE) != 0) {
        memory_exhausted();
    }
    OWNED DatedPath *found = NEW(DatedPath, paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        found[i] = (DatedPath){.path = paths->items[i], .place = i};
        find_date(&pattern, &found[i]);
        if (order != DATES_AUTO && found[i].prefix == NULL) {
            return FAIL_USAGE(err, "--dates: %s has no date in its name", paths->items[i]);
        }
    }
    for (size_t first = 0, end = 0; first < paths->count; first = end) {
        while (end < paths->count && found[end].prefix == found[first].prefix) {
            end++;
        }
        if (found[first].prefix != NULL &&
            !arrange_run(found + first, end - first, order, dated + first, err)) {
            return false;
        }
    }
    for (size_t i = 0; i < paths->count; i++) {
        paths->items[i] = found[i].path;
    }
    return true;
}
