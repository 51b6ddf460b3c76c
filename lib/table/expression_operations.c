#include "table/expression_operations.h"

#include "base/memory.h"
#include "base/simd_math.h"
#include "base/text.h"
#include "cli/report.h"

#include <float.h>
#include <fnmatch.h>
#include <strings.h>

#define MANY SIZE_MAX

static inline Cell finite_or_missing(double value) {
    return isfinite(value) ? value : CELL_MISSING;
}

static inline bool is_true(Cell cell) {
    return cell < 0 || cell > 0;
}

/* The result, unless either operand is missing. */
static inline Cell known(Cell a, Cell b, Cell result) {
    return cell_is_missing(a) || cell_is_missing(b) ? CELL_MISSING : result;
}

/* The same for operands that cannot be labels. */
static inline Cell ordered(double a, double b, double result) {
    return isunordered(a, b) ? CELL_MISSING : result;
}

static bool matches(Cell a, Cell b) {
    static bool warned;
    if (!warned && cell_differs_in_case(a, b)) {
        WARN("'%s' does not equal '%s', since letter case counts; to ignore it, compare with "
             "lower()",
             cell_name(a), cell_name(b));
        warned = true;
    }
    return cell_equal(a, b);
}

static Cell number_within(Cell cell) {
    if (!cell_is_label(cell)) {
        return cell;
    }
    const char *text = cell_name(cell);
    const char *digits = strpbrk(text, "0123456789");
    if (!digits) {
        return CELL_MISSING;
    }
    const char *start = digits;
    start -= start > text && start[-1] == '.';
    start -= start > text && start[-1] == '-';
    /* The hyphen of sub-01 is no minus sign, and the dot of no.5 no decimal point. */
    if (start > text && !strchr(" :=(/_", start[-1])) {
        start = digits;
    }
    const char *end = digits + strspn(digits, "0123456789");
    if (*end == '.' && !memchr(start, '.', (size_t)(end - start))) {
        end += 1 + strspn(end + 1, "0123456789");
    }
    double value = 0;
    return number_parse(start, (size_t)(end - start), &value) ? value : CELL_MISSING;
}

/* Words are runs of anything but spaces and punctuation. Negative places count from the end. */
static Cell word_within(Cell cell, double place) {
    static const char separators[] = " \t,;:/|_=()[]\"";
    char buffer[NUMBER_TEXT_SIZE];
    const char *text = cell_text(cell, buffer);
    double count = 0;
    for (const char *at = text; *(at += strspn(at, separators)); at += strcspn(at, separators)) {
        count++;
    }
    double remaining = place < 0 ? count + 1 + place : place;
    for (const char *at = text; *(at += strspn(at, separators)); at += strcspn(at, separators)) {
        if (--remaining == 0) {
            return cell_parse(at, strcspn(at, separators));
        }
    }
    return CELL_MISSING;
}

static bool is_like(Cell cell, Cell pattern) {
    char cell_buffer[NUMBER_TEXT_SIZE];
    char pattern_buffer[NUMBER_TEXT_SIZE];
    return fnmatch(cell_text(pattern, pattern_buffer), cell_text(cell, cell_buffer), 0) == 0;
}

static Cell pasted(Cell a, Cell b) {
    char a_buffer[NUMBER_TEXT_SIZE];
    char b_buffer[NUMBER_TEXT_SIZE];
    const char *text = intern_format("%s%s", cell_text(a, a_buffer), cell_text(b, b_buffer));
    return cell_of_text(text);
}

/* Defines an operation by its formula in `a`. */
#define OF_ONE(name, formula)                                                                      \
    static void apply_##name(const Call *call) {                                                   \
        for (size_t row = 0; row < call->row_count; row++) {                                       \
            Cell a = call->operands[0][row];                                                       \
            call->operands[0][row] = (formula);                                                    \
        }                                                                                          \
    }

/* Defines one by its formula in `a` and `b`. Further operands are taken from left to right. */
#define OF_TWO(name, formula)                                                                      \
    static void apply_##name(const Call *call) {                                                   \
        for (size_t next = 1; next < call->operand_count; next++) {                                \
            for (size_t row = 0; row < call->row_count; row++) {                                   \
                Cell a = call->operands[0][row];                                                   \
                Cell b = call->operands[next][row];                                                \
                call->operands[0][row] = (formula);                                                \
            }                                                                                      \
        }                                                                                          \
    }

#define FROM_LIBM(name) OF_ONE(name, finite_or_missing(name(a)))

/* Defines an arithmetic operator, a vector at a time. A run has room for whole vectors. */
#define ARITHMETIC(name, formula)                                                                  \
    VECTORISED static void apply_##name(const Call *call) {                                        \
        Doubles *first = (Doubles *)call->operands[0];                                             \
        const Doubles *second = (const Doubles *)call->operands[1];                                \
        for (size_t i = 0, count = vectors_for(call->row_count); i < count; i++) {                 \
            Doubles a = first[i];                                                                  \
            Doubles b = second[i];                                                                 \
            Doubles result = (formula);                                                            \
            first[i] = doubles_select(doubles_magnitude(result) <= DBL_MAX, result,                \
                                      doubles_of(CELL_MISSING));                                   \
        }                                                                                          \
    }

/* A value too small for doubles_log is scaled up first. */
VECTORISED static void take_logarithms(const Call *call, double factor) {
    Doubles *values = (Doubles *)call->operands[0];
    for (size_t i = 0, count = vectors_for(call->row_count); i < count; i++) {
        Doubles x = values[i];
        Longs tiny = x < DBL_MIN;
        Doubles logs = doubles_log(doubles_select(tiny, x * 0x1p64, x)) -
                       doubles_select(tiny, doubles_of(64 * M_LN2), doubles_of(0));
        values[i] =
            doubles_select((x > 0) & (x <= DBL_MAX), factor * logs, doubles_of(CELL_MISSING));
    }
}

#define LOGARITHM(name, factor)                                                                    \
    OF_ONE(exact_##name, finite_or_missing(name(a)))                                               \
    static void apply_##name(const Call *call) {                                                   \
        if (call->is_rounded) {                                                                    \
            take_logarithms(call, factor);                                                         \
        } else {                                                                                   \
            apply_exact_##name(call);                                                              \
        }                                                                                          \
    }

ARITHMETIC(add, a + b)
ARITHMETIC(subtract, a - b)
ARITHMETIC(multiply, (a) * (b))
ARITHMETIC(divide, a / b)
OF_TWO(modulo, finite_or_missing(a - b * floor(a / b)))
OF_TWO(power, ordered(a, b, finite_or_missing(pow(a, b))))
OF_ONE(negate, 0 - a)
OF_TWO(bit_and, isunordered(a, b) ? CELL_MISSING : (double)((int64_t)a &(int64_t)b))
OF_TWO(bit_or, isunordered(a, b) ? CELL_MISSING : (double)((int64_t)a | (int64_t)b))

OF_TWO(equal, known(a, b, matches(a, b)))
OF_TWO(unequal, known(a, b, !matches(a, b)))
OF_TWO(less, ordered(a, b, a < b))
OF_TWO(at_most, ordered(a, b, a <= b))
OF_TWO(greater, ordered(a, b, a > b))
OF_TWO(at_least, ordered(a, b, a >= b))

/* Kleene's logic: one operand that settles the answer outweighs a missing one. */
OF_TWO(both, a == 0 || b == 0 ? 0 : ordered(a, b, 1))
OF_TWO(either, is_true(a) || is_true(b) ? 1 : ordered(a, b, 0))
OF_ONE(opposite, ordered(a, a, a == 0))

FROM_LIBM(fabs)
FROM_LIBM(sqrt)
FROM_LIBM(exp)
LOGARITHM(log, 1)
LOGARITHM(log2, M_LOG2E)
LOGARITHM(log10, M_LOG10E)
FROM_LIBM(sin)
FROM_LIBM(cos)
FROM_LIBM(tan)
FROM_LIBM(atan)
FROM_LIBM(tanh)
FROM_LIBM(atanh)
/* Adding zero turns -0 into 0. */
OF_ONE(floor, floor(a) + 0.0)
OF_ONE(ceil, ceil(a) + 0.0)
OF_ONE(nearest, round(a) + 0.0)
OF_TWO(decimals, finite_or_missing(round(pow(10, b) * a) / pow(10, b) + 0.0))
OF_ONE(sign, ordered(a, a, (a > 0) - (a < 0)))
OF_TWO(min, ordered(a, b, a < b ? a : b))
OF_TWO(max, ordered(a, b, a > b ? a : b))

OF_ONE(missing, cell_is_missing(a))
OF_TWO(coalesce, cell_is_missing(a) ? b : a)
OF_ONE(number, cell_is_number(a) ? a : CELL_MISSING)
OF_ONE(number_in, number_within(a))
OF_ONE(lower, cell_lowered(a))
OF_TWO(word, word_within(a, b))
OF_TWO(when, is_true(b) ? a : CELL_MISSING)
OF_TWO(like, known(a, b, is_like(a, b)))
OF_TWO(paste, known(a, b, pasted(a, b)))

static void apply_round(const Call *call) {
    (call->operand_count == 1 ? apply_nearest : apply_decimals)(call);
}

static void apply_if(const Call *call) {
    for (size_t row = 0; row < call->row_count; row++) {
        Cell condition = call->operands[0][row];
        Cell chosen = call->operands[condition == 0 ? 2 : 1][row];
        call->operands[0][row] = isnan(condition) ? CELL_MISSING : chosen;
    }
}

static void apply_in(const Call *call) {
    for (size_t row = 0; row < call->row_count; row++) {
        Cell sought = call->operands[0][row];
        bool found = false;
        for (size_t next = 1; next < call->operand_count && !found; next++) {
            found = matches(sought, call->operands[next][row]);
        }
        call->operands[0][row] = known(sought, sought, found);
    }
}

static Cell next_row(Recall *recall, Cell unused) {
    (void)unused;
    return (double)++recall->count;
}

static Cell next_previous(Recall *recall, Cell cell) {
    Cell previous = recall->count ? recall->value : CELL_MISSING;
    *recall = (Recall){cell, 1};
    return previous;
}

static Cell next_fill(Recall *recall, Cell cell) {
    if (!cell_is_missing(cell)) {
        *recall = (Recall){cell, 1};
    }
    return recall->count ? recall->value : CELL_MISSING;
}

static Cell next_streak(Recall *recall, Cell cell) {
    *recall = (Recall){cell, cell_equal(cell, recall->value) ? recall->count + 1 : 1};
    return known(cell, cell, (double)recall->count);
}

static Cell next_cumsum(Recall *recall, Cell cell) {
    if (isnan(cell)) {
        return CELL_MISSING;
    }
    *recall = (Recall){recall->value + cell, recall->count + 1};
    return finite_or_missing(recall->value);
}

static Cell next_cummean(Recall *recall, Cell cell) {
    double sum = next_cumsum(recall, cell);
    return sum / (double)recall->count;
}

#define RECALLING(name)                                                                            \
    static void apply_##name(const Call *call) {                                                   \
        for (size_t row = 0; row < call->row_count; row++) {                                       \
            Cell *cell = &call->operands[0][row];                                                  \
            *cell = next_##name(&call->recalls[call->groups[row]], *cell);                         \
        }                                                                                          \
    }

RECALLING(row)
RECALLING(previous)
RECALLING(fill)
RECALLING(streak)
RECALLING(cumsum)
RECALLING(cummean)

/* The ring doubles as it fills, so that a group takes no more room than its rows. */
static Cell next_earlier(Recall *recall, Cell cell, size_t distance) {
    size_t count = recall->count++;
    if (count < distance && (count & (count - 1)) == 0) {
        RESIZE(recall->history, 2 * count + 1);
    }
    Cell earlier = count < distance ? CELL_MISSING : recall->history[count % distance];
    recall->history[count % distance] = cell;
    return earlier;
}

static void apply_earlier(const Call *call) {
    if (call->operand_count == 1) {
        apply_previous(call);
        return;
    }
    for (size_t row = 0; row < call->row_count; row++) {
        Cell *cell = &call->operands[0][row];
        *cell =
            next_earlier(&call->recalls[call->groups[row]], *cell, (size_t)call->operands[1][row]);
    }
}

static const Operation operators[] = {
    {"+", 2, 2, .apply = apply_add, .keeps_unit = true, .is_smooth = true},
    {"-", 2, 2, .apply = apply_subtract, .keeps_unit = true, .is_smooth = true},
    {"*", 2, 2, .apply = apply_multiply, .is_smooth = true},
    {"/", 2, 2, .apply = apply_divide, .is_smooth = true},
    {"%", 2, 2, .apply = apply_modulo},
    {"^", 2, 2, .apply = apply_power},
    {"negation", 1, 1, .apply = apply_negate, .keeps_unit = true, .is_smooth = true},
    {"&", 2, 2, apply_bit_and, .takes = TAKES_WHOLE_NUMBERS},
    {"|", 2, 2, apply_bit_or, .takes = TAKES_WHOLE_NUMBERS},
    {"==", 2, 2, apply_equal, TAKES_CELLS, .tests_equality = true},
    {"!=", 2, 2, apply_unequal, TAKES_CELLS, .tests_equality = true},
    {"in", 2, MANY, apply_in, TAKES_CELLS, .tests_equality = true},
    {"like", 2, 2, apply_like, .takes = TAKES_CELLS},
    {"when", 2, 2, apply_when, .takes = TAKES_CELL_AND_NUMBER, .keeps_unit = true},
    {"<", 2, 2, .apply = apply_less},
    {"<=", 2, 2, .apply = apply_at_most},
    {">", 2, 2, .apply = apply_greater},
    {">=", 2, 2, .apply = apply_at_least},
    {"and", 2, 2, .apply = apply_both},
    {"or", 2, 2, .apply = apply_either},
    {"not", 1, 1, .apply = apply_opposite},
};

static const Operation functions[] = {
    {"abs", 1, 1, .apply = apply_fabs, .keeps_unit = true, .is_smooth = true},
    {"sign", 1, 1, .apply = apply_sign},
    {"sqrt", 1, 1, .apply = apply_sqrt, .is_smooth = true},
    {"exp", 1, 1, .apply = apply_exp},
    {"log", 1, 1, .apply = apply_log, .is_smooth = true},
    {"log2", 1, 1, .apply = apply_log2, .is_smooth = true},
    {"log10", 1, 1, .apply = apply_log10, .is_smooth = true},
    {"sin", 1, 1, .apply = apply_sin},
    {"cos", 1, 1, .apply = apply_cos},
    {"tan", 1, 1, .apply = apply_tan},
    {"atan", 1, 1, .apply = apply_atan},
    {"tanh", 1, 1, .apply = apply_tanh},
    {"atanh", 1, 1, .apply = apply_atanh},
    {"floor", 1, 1, .apply = apply_floor},
    {"ceil", 1, 1, .apply = apply_ceil},
    {"round", 1, 2, .apply = apply_round, .keeps_unit = true},
    {"min", 2, MANY, .apply = apply_min, .keeps_unit = true},
    {"max", 2, MANY, .apply = apply_max, .keeps_unit = true},
    {"if", 3, 3, apply_if, .takes = TAKES_CONDITION},
    {"missing", 1, 1, apply_missing, .takes = TAKES_CELLS},
    {"coalesce", 2, MANY, apply_coalesce, .takes = TAKES_CELLS, .keeps_unit = true},
    {"number", 1, 1, apply_number, .takes = TAKES_CELLS},
    {"number_in", 1, 1, apply_number_in, .takes = TAKES_CELLS},
    {"lower", 1, 1, apply_lower, .takes = TAKES_CELLS},
    {"word", 2, 2, apply_word, .takes = TAKES_CELL_AND_NUMBER},
    {"paste", 2, MANY, apply_paste, .takes = TAKES_CELLS},
    {"row", 0, 0, apply_row, .recalls = true},
    {"previous", 1, 2, apply_earlier, TAKES_CELLS, .recalls = true, .keeps_unit = true},
    {"fill", 1, 1, apply_fill, TAKES_CELLS, .recalls = true, .keeps_unit = true},
    {"streak", 1, 1, apply_streak, TAKES_CELLS, .recalls = true},
    {"cumsum", 1, 1, apply_cumsum, .recalls = true, .keeps_unit = true},
    {"cummean", 1, 1, apply_cummean, .recalls = true, .keeps_unit = true},
};

static const Operation *find(const Operation *operations, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(operations[i].name, name) == 0) {
            return &operations[i];
        }
    }
    return NULL;
}

const Operation *operator_named(const char *name) {
    return find(operators, COUNT_OF(operators), name);
}

const Operation *function_named(const char *name) {
    return find(functions, COUNT_OF(functions), name);
}

bool operation_passes_on(const Operation *operation, size_t operand) {
    switch (operation->takes) {
    case TAKES_CONDITION:
        return operand > 0;
    case TAKES_CELL_AND_NUMBER:
        return operand == 0;
    case TAKES_CELLS:
        return !operation->tests_equality && operation->apply != apply_like &&
               operation->apply != apply_missing && operation->apply != apply_streak;
    default:
        return false;
    }
}
