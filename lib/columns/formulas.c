#include "columns/formulas.h"

#include "base/memory.h"
#include "cli/options.h"

bool formulas_split(Formulas *formulas, const Names *operands, Error *err) {
    *formulas = (Formulas){operands->count, NEW(Formula, operands->count)};
    for (size_t i = 0; i < operands->count; i++) {
        Formula *formula = &formulas->items[i];
        const char *operand = operands->items[i];
        if (!option_split(operand, "NAME=EXPR", &formula->name, &formula->text, err)) {
            return false;
        }
        size_t size = strlen(formula->name);
        while (size > 0 && formula->name[size - 1] == ' ') {
            size--;
        }
        if (size == 0 || strchr("<>!", formula->name[size - 1]) || formula->text[0] == '=') {
            return FAIL_USAGE(err, "'%s' is not NAME=EXPR; to select rows, give it to --where",
                              operand);
        }
        formula->name = intern_bytes(formula->name, size);
    }
    return true;
}

void formulas_report_labels(const Formulas *formulas) {
    for (size_t i = 0; i < formulas->count; i++) {
        expression_report_labels(formulas->items[i].expression, formulas->items[i].name);
    }
}

void formulas_free(Formulas *formulas) {
    for (size_t i = 0; i < formulas->count; i++) {
        expression_free(formulas->items[i].expression);
    }
    free(formulas->items);
    *formulas = (Formulas){0};
}

Expression *formula_compile(const char *text, const Table *table, const Names *by, Error *err) {
    Expression *expression = expression_compile(text, table, err);
    if (expression && !expression_group(expression, table, by, err)) {
        expression_free(expression);
        return NULL;
    }
    return expression;
}
