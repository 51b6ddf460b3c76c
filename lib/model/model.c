#include "model/model.h"

#include "base/memory.h"

#include <strings.h>

/* Labels are whole multiples of this, which single precision also holds exactly. */
#define LABEL_STEP (-0x1p100)

double field_of_cell(Cell cell) {
    if (!cell_is_label(cell)) {
        return cell;
    }
    /* R, pandas and spreadsheets write truth as a word. */
    const char *text = cell_text(cell, (char[NUMBER_TEXT_SIZE]){0});
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0) {
        return strcasecmp(text, "true") == 0;
    }
    return LABEL_STEP * ((double)(uint32_t)cell_bits(cell) + 1);
}

Cell cell_of_field(double field) {
    if (fabs(field) < -LABEL_STEP) {
        return field;
    }
    const double number = field / LABEL_STEP - 1;
    if (!(number >= 0 && number < 0x1p32 && number == floor(number) &&
          intern_text((size_t)number))) {
        return isfinite(field) ? field : CELL_MISSING;
    }
    const uint64_t bits = CELL_LABEL_TAG << 32 | (uint64_t)number;
    Cell cell;
    memcpy(&cell, &bits, sizeof cell);
    return cell;
}

size_t set_find(const Set *set, double field) {
    for (size_t m = 0; m < set->count; m++) {
        if (field_of_cell(set->members[m]) == field) {
            return m;
        }
    }
    return NO_INDEX;
}

const char *set_member_names(const Set *set) {
    OWNED_BY(names_free) Names names = {0};
    for (size_t m = 0; m < set->count; m++) {
        names_add(&names, cell_name(set->members[m]));
    }
    return names_join(&names);
}

bool design_marks_miss(const TaskDesign *design, Cell cell) {
    bool missed = cell_is_missing(cell);
    for (size_t i = 0; !missed && i < design->missed.count; i++) {
        missed = cell_equal(cell_of_text(design->missed.items[i]), cell);
    }
    return missed;
}

bool model_find_parameters(const Model *model, const char *name, uint32_t *found, Error *err) {
    OWNED_BY(names_free) Names known = {0};
    const size_t size = strlen(name);
    *found = 0;
    for (size_t q = 0; q < model->quantity_count; q++) {
        const Quantity *quantity = &model->quantities[q];
        if (quantity->parameter != NO_INDEX && strcmp(quantity->name, name) == 0) {
            *found = 1U << quantity->parameter;
            return true;
        }
    }
    for (size_t p = 0; p < model->parameter_count; p++) {
        const char *own = model->parameters[p].name;
        *found |= (uint32_t)(strncmp(own, name, size) == 0 && own[size] == '_') << p;
        names_add(&known, own);
    }
    return *found ||
           FAIL_USAGE(err, "the model has no parameter '%s', but has %s", name, names_join(&known));
}

bool model_follows_table(const Model *model) {
    bool follows = false;
    for (size_t i = 0; i < model->text->count; i++) {
        const Statement *statement = &model->text->statements[i];
        follows |=
            statement->kind == STATEMENT_PARAMETER && statement->target.step.operand_count > 0;
    }
    return follows;
}

size_t model_fitted(const Model *model, size_t *list) {
    size_t count = 0;
    for (size_t p = 0; p < model->parameter_count; p++) {
        if (model->parameters[p].fitted && list) {
            list[count] = p;
        }
        count += model->parameters[p].fitted;
    }
    return count;
}

Parameters model_fixed(const Model *model) {
    Parameters point = {0};
    for (size_t p = 0; p < model->parameter_count; p++) {
        point.of[p] = model->parameters[p].fitted ? NAN : model->parameters[p].fixed;
    }
    return point;
}
