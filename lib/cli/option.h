/* One table of options drives parsing, --help, the manual's list and shell completion. */
#pragma once

#include "base/error.h"
#include "base/scalar.h"
#include "base/text.h"

#include <stdint.h>

typedef struct {
    size_t count;
    double *items;
} Numbers;

/* A row gives the first three fields in order and names the rest, and a table ends with {0}:
 *
 *     {"low", "HZ", "remove what is slower than this", .number = &low, .positive = true},
 */
typedef struct {
    const char *name;    /* without the dashes; NULL makes it an operand */
    const char *value;   /* what help calls the value: "HZ", or "one-rate|two-rate" for a choice */
    const char *help;    /* a phrase in lower case, without the default or the range */
    const char *initial; /* the default, as a user would type it */
    const char *bare;    /* optional: the value when the option is followed by none */

    /* Exactly one of these receives the value. With no value and no default a number or interval
     * is NAN, and the others are left alone. */
    bool *flag;
    int64_t *integer;
    double *number;
    Interval *interval; /* A,B with A < B */
    Numbers *numbers;   /* A,B,... */
    const char **text;
    Names *list;      /* a,b,...; repeating the option extends the list */
    Names *each;      /* one item each time it is given; as an operand, all that remain */
    unsigned *choice; /* the position of the word in `value`; may point at an enum */

    const char *(*listed)(void); /* optional: what may be given, where another table has that */
    bool *given;                 /* optional: set when the user typed it */
    double min;                  /* numbers must lie from min to max, where min < max */
    double max;
    bool positive;
    bool required;
    bool
        matches_output; /* a list of COLS whose patterns the program expands, not the filter loop */
    bool for_sockets;   /* the manual explains it once, in peck-sockets(7) */
    char letter;
} Option;

typedef struct {
    const char *name;    /* "notch", or "simulate bandit" */
    const char *summary; /* one line, in lower case */
    const Option *options;
    const Option *more_options; /* optional: a table shared with other programs */
} Usage;

enum { MAX_OPTIONS = 96 };

/* A program's own options followed by the common ones. */
typedef struct {
    const Usage *usage;
    size_t count;
    Option items[MAX_OPTIONS];
} OptionSet;
