#include "model/language/numbers.h"

#include "model/language/functions.h"

#include <strings.h>

/* `passed_on` says whether the term's own result is computed with. */
static bool needs_number(const Term *term, size_t operand, bool passed_on) {
    static const char *const indifferent[] = {"==", "!=", "in", "missing", NULL};
    static const char *const over_numbers[] = {"sum",       "mean",   "softmax", "categorical",
                                               "bernoulli", "normal", NULL};
    const Step *step = &term->step;
    const char *name = step->kind == STEP_OPERATION ? step->operation->name : step->name;
    if (step->kind == STEP_NAME || name_among(name, indifferent) ||
        !(function_exists(name) || name_among(name, over_numbers))) {
        return false;
    }
    const bool passes = strcasecmp(name, "coalesce") == 0 ||
                        (strcasecmp(name, "if") == 0 && operand > 0) ||
                        (strcasecmp(name, "when") == 0 && operand == 0);
    return passes ? passed_on : true;
}

static bool mark(const Term *term, bool is_number, Dictionary *numbers, Error *err) {
    const Step *step = &term->step;
    if (is_number && step->kind == STEP_CONSTANT && cell_is_label(step->constant)) {
        return FAIL_USAGE(err, "'%s' is a label, where a number is needed",
                          cell_name(step->constant));
    }
    if (is_number && step->kind == STEP_NAME) {
        dictionary_add(numbers, step->name, strlen(step->name));
    }
    for (size_t i = 0; i < step->operand_count; i++) {
        if (!mark(&term->operands[i], needs_number(term, i, is_number), numbers, err)) {
            return false;
        }
    }
    return true;
}

static bool mark_statement(const Statement *statement, Dictionary *numbers, Error *err) {
    const char *name = statement->target.step.name;
    const bool is_number = statement->update || statement->kind == STATEMENT_DERIVED ||
                           dictionary_find(numbers, name, strlen(name), &(size_t){0});
    return statement->kind == STATEMENT_SET ||
           (mark(&statement->target, is_number, numbers, err) &&
            mark(&statement->value, is_number, numbers, err)) ||
           FAIL_WITHIN(err, "%s", statement->place);
}

bool text_find_numbers(const ModelText *text, Dictionary *numbers, Error *err) {
    size_t known;
    do {
        known = numbers->count;
        for (size_t i = text->count; i-- > 0;) {
            if (!mark_statement(&text->statements[i], numbers, err)) {
                return false;
            }
        }
    } while (numbers->count > known);
    return true;
}

static bool term_mentions(const Term *term, const char *name) {
    bool found = term->step.kind == STEP_NAME && strcmp(term->step.name, name) == 0;
    for (size_t i = 0; !found && i < term->step.operand_count; i++) {
        found = term_mentions(&term->operands[i], name);
    }
    return found;
}

bool text_mentions(const ModelText *text, const char *name) {
    bool found = false;
    for (size_t i = 0; !found && i < text->count; i++) {
        const Statement *statement = &text->statements[i];
        found = term_mentions(&statement->target, name) || term_mentions(&statement->value, name);
    }
    return found;
}
