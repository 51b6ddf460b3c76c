#include "model/catalogue.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/path.h"
#include "model/embedded.h"

#include <stdio.h>

#define HABITS "with/"

static const char *shipped_text(const char *name) {
    const ShippedModel *model = shipped_models;
    while (model->name && strcmp(model->name, name) != 0) {
        model++;
    }
    return model->text;
}

/* Those in one folder of models/. */
static const char *shipped_names(const char *folder) {
    OWNED_BY(buffer_free) Buffer list = {0};
    for (const ShippedModel *model = shipped_models; model->name; model++) {
        const char *last = path_last(model->name);
        if (strncmp(model->name, folder, strlen(folder)) == 0 &&
            last == model->name + strlen(folder)) {
            buffer_printf(&list, "%s%s", list.size > 0 ? ", " : "", last);
        }
    }
    return intern(buffer_text(&list));
}

const char *shipped_model_names(void) {
    return shipped_names("");
}

const char *shipped_habit_names(void) {
    return shipped_names(HABITS);
}

static bool read_file(const char *path, Buffer *text, Error *err) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return path_exists(path) ? FAIL_SYSTEM(err, "%s", path)
                                 : FAIL_USAGE(err, "--model: '%s' is neither a file nor one of %s",
                                              path, shipped_model_names());
    }
    output_protect(fileno(file));
    text->size = fread(buffer_room(text, MAX_MODEL_BYTES + 1), 1, MAX_MODEL_BYTES + 1, file);
    const bool ok = !ferror(file) || FAIL_SYSTEM(err, "%s", path);
    fclose(file);
    if (ok && text->size > MAX_MODEL_BYTES) {
        return FAIL_USAGE(err, "%s: a model may have up to %d bytes", path, MAX_MODEL_BYTES);
    }
    return ok && (!memchr(text->bytes, 0, text->size) ||
                  FAIL_USAGE(err, "%s: this is not plain text; save it as UTF-8", path));
}

static bool add_model(ModelText *text, const char *name, Error *err) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    OWNED_BY(buffer_free) Buffer file = {0};
    const char *lines = shipped_text(name);
    const char *last = path_last(name);
    const char *dot = strrchr(last, '.');
    text->name = dot && dot > last ? intern_bytes(last, (size_t)(dot - last)) : intern(last);
    if (!lines) {
        if (!read_file(name, &file, err)) {
            return false;
        }
        lines = buffer_text(&file);
        lines += strncmp(lines, byte_order_mark, 3) == 0 ? 3 : 0;
    }
    return model_text_add(text, name, lines, TEXT_AFTER, err);
}

/* A model may have more to do for a habit, in with/MODEL/HABIT.model. */
static bool add_habit(ModelText *text, const char *model, const char *habit, Error *err) {
    const char *source = intern_format(HABITS "%s", habit);
    const char *own_source = intern_format(HABITS "%s/%s", model, habit);
    const char *own_lines = shipped_text(own_source);
    text->name = intern_format("%s+%s", text->name, habit);
    return model_text_add(text, source, shipped_text(source), TEXT_HABIT, err) &&
           (!own_lines || model_text_add(text, own_source, own_lines, TEXT_HABIT, err));
}

/* They go in one order, so that a model has one name. */
static const char *const habits[] = {"stickiness", "forgetting", "trace", "side", "lapse"};

static bool add_habits(ModelText *text, const Names *with, Error *err) {
    const char *model = text->name;
    for (size_t i = 0; i < with->count; i++) {
        const char *habit = with->items[i];
        if (strchr(habit, '/') || !shipped_text(intern_format(HABITS "%s", habit))) {
            return FAIL_USAGE(err, "--with: '%s' is not one of %s", habit, shipped_habit_names());
        }
    }
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        if (names_find(with, habits[i], NULL) && !add_habit(text, model, habits[i], err)) {
            return false;
        }
    }
    return true;
}

const char *habit_with_parameter(const char *parameter) {
    const char *declaration = intern_format("\nparameter %s ", parameter);
    for (const ShippedModel *model = shipped_models; model->name; model++) {
        if (strncmp(model->name, HABITS, strlen(HABITS)) == 0 && strstr(model->text, declaration)) {
            return path_last(model->name);
        }
    }
    return NULL;
}

static bool set_first_value(ModelText *text, const char *q0, Error *err) {
    double value;
    if (!model_text_find(text, "q0")) {
        return FAIL_USAGE(err, "--q0 needs a model that has a line: constant q0 = 0");
    }
    if (strcmp(q0, "fit") == 0) {
        return model_text_add(text, "--q0",
                              "parameter q0 in reward_min,reward_max ~ beta(1.1, 1.1)", TEXT_AFTER,
                              err);
    }
    if (!number_parse(q0, strlen(q0), &value) || !isfinite(value)) {
        return FAIL_USAGE(err, "--q0: '%s' is neither a number nor fit", q0);
    }
    return model_text_add(text, "--q0", intern_format("constant q0 = %.17g", value), TEXT_AFTER,
                          err);
}

static bool set_rates(ModelText *text, Numbers rates, Error *err) {
    enum { MAX_SUBLEARNERS = 32 };
    if (!model_text_find(text, "sublearner")) {
        return FAIL_USAGE(err, "--rates needs --model hetlearn");
    }
    if (rates.count > MAX_SUBLEARNERS) {
        return FAIL_USAGE(err, "--rates: give no more than %d", MAX_SUBLEARNERS);
    }
    OWNED_BY(buffer_free) Buffer line = {0};
    for (size_t i = 0; i < rates.count; i++) {
        buffer_printf(&line, "%s %.17g", i == 0 ? "set sublearner =" : ",", rates.items[i]);
    }
    return model_text_add(text, "--rates", buffer_text(&line), TEXT_AFTER, err);
}

static bool add_drift_model(ModelText *text, Error *err) {
    bool ok = add_model(text, "two-rate", err);
    for (size_t i = 0; ok && i < COUNT_OF(habits); i++) {
        ok = add_habit(text, "two-rate", habits[i], err);
    }
    text->name = "drift";
    return ok && model_text_add(text, DRIFT_MODEL, shipped_text(DRIFT_MODEL), TEXT_BEFORE, err);
}

bool model_text_load(ModelText *text, const ModelRecipe *recipe, Error *err) {
    const bool is_drift = strcmp(recipe->model, DRIFT_MODEL) == 0;
    return (is_drift ? add_drift_model(text, err) : add_model(text, recipe->model, err)) &&
           model_text_extend(text, recipe, err);
}

bool model_text_extend(ModelText *text, const ModelRecipe *recipe, Error *err) {
    return add_habits(text, &recipe->with, err) &&
           (!recipe->q0 || set_first_value(text, recipe->q0, err)) &&
           (recipe->rates.count == 0 || set_rates(text, recipe->rates, err));
}
