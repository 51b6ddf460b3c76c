/* A learning model, ready for one task. Whatever fits, samples or simulates it goes through this
 * file, model/subjects.h, model/likelihood.h and model/agent.h.
 *
 * Making, scaling and compiling a model, and reading subjects, are for the main thread. Everything
 * else only reads the model, and may run on any thread. */
#pragma once

#include "model/prior.h"
#include "model/text.h"

enum { MAX_ARMS = 64, MAX_MEMBERS = 256, MAX_PARAMETERS = 32, MAX_DERIVED = 32 };
enum { MAX_QUANTITIES = MAX_PARAMETERS + MAX_DERIVED, MAX_SCORES = 8 };

#define NO_INDEX SIZE_MAX

/* The options that say how to read a table of trials. */
typedef struct {
    const char *choice;
    const char *reward;
    Names arms;
    Names missed;
    Names context;
    Names reset;
    const char *forced;
    Names unchosen;
    bool running; /* rows are yet to come, so no set can be taken from them */
    bool live;    /* an unknown choice is flagged, not refused */
} TaskDesign;

/* How a parameter acts, which decides the scale on which it is searched. */
typedef enum { KIND_SHARE, KIND_GAIN, KIND_OFFSET } ParameterKind;

typedef struct {
    const char *name;
    Interval range; /* either end may be infinite */
    Prior prior;
    bool fitted;
    double fixed; /* its value, if it is not fitted */

    /* These follow from its declaration, whatever prior is given later. */
    const char *place;
    bool is_habit;   /* from a --with */
    bool has_effect; /* the likelihood has a derivative by it */
    PriorFamily declared_family;
    ParameterKind kind;
    double centre;   /* of an offset's likely values */
    Interval limits; /* on a fixed value: the range, less any end that follows the rewards */
    double unit;     /* the size of an ordinary gain, or of an ordinary change in an offset */
} Parameter;

/* A value for each parameter, fitted or not, in the order of Model.parameters. */
typedef struct {
    double of[MAX_PARAMETERS];
} Parameters;

/* What is reported of a fit: the parameters and the derived values, in the text's order. */
typedef struct {
    const char *name;
    size_t parameter; /* the one that it is or merely renames, or NO_INDEX */
    bool is_derived;
    uint32_t depends_on; /* a bit for each parameter */
} Quantity;

typedef struct {
    const char *name;
    size_t count;
    Cell *members;
    bool is_listed; /* in the text, and so the same for every table */
} Set;

/* A cell of each trial that the model reads. Fields hold numbers: see field_of_cell. */
typedef struct {
    const char *name; /* in the text */
    size_t column;    /* in the table; NO_INDEX leaves it missing */
    size_t set;       /* the one that its labels must be in, or NO_INDEX */
    bool is_number;   /* the text computes with it */
    bool is_binary;   /* it must be 0 or 1 */
} TrialField;

typedef enum { SCORE_SOFTMAX, SCORE_CATEGORICAL, SCORE_BERNOULLI, SCORE_NORMAL } ScoreKind;

/* A line with a ~. */
typedef struct {
    ScoreKind kind;
    const char *place;
    size_t field;
    size_t set;          /* of a softmax or a categorical */
    size_t first_output; /* each member's probability; or that of a 1; or the mean and the SD */
    size_t likelihood;   /* the output that is the probability or density of the field's value */
} Score;

typedef struct {
    const char *name;
    size_t parameter_count;
    Parameter parameters[MAX_PARAMETERS];
    size_t quantity_count;
    Quantity quantities[MAX_QUANTITIES];
    double reward_scale;

    size_t set_count;
    Set *sets;
    size_t arms; /* which set, or NO_INDEX */

    size_t field_count;
    TrialField *fields;
    size_t choice;   /* which field, or NO_INDEX */
    size_t reward;   /* likewise */
    size_t unchosen; /* likewise: the first of one for each arm, with the outcome shown for it */

    size_t score_count;
    Score scores[MAX_SCORES];

    /* The first outputs of a trial are for users: the states before it, then its own values. */
    Names output_names;
    size_t shown_state_count;
    size_t output_count;
    size_t state_count; /* numbers that a context keeps */

    const ModelText *text;
    struct Code *code;
} Model;

/* Takes the arms from the design or the table, and other sets from the table, which must be whole
 * unless the design is running. Without a table, any name may be a column, and such a set has two
 * members. Borrows the text. The result is scaled for rewards of 0 and 1. */
CHECKED Model *model_new(const ModelText *text, const TaskDesign *design, const Table *table,
                         Error *err);
/* Accepts NULL. */
void model_free(Model *model);

/* Gives every parameter its declared range and prior, for rewards that span `rewards`, which holds
 * zero and is not a point. All are then fitted. */
CHECKED bool model_scale(Model *model, Interval rewards, Error *err);

/* The parameters that a name stands for, as bits: itself, the one that it renames, or all that
 * begin NAME_, as `alpha` does for alpha_pos and alpha_neg. */
CHECKED bool model_find_parameters(const Model *model, const char *name, uint32_t *found,
                                   Error *err);
/* Whether a parameter has an index. Its members may come from the table, so a model made without
 * one cannot tell what the parameters are called. */
bool model_follows_table(const Model *model);
/* Lists the fitted parameters in order, and returns their number. `list` may be NULL. */
size_t model_fitted(const Model *model, size_t *list);
/* The fixed values, with NAN for the fitted. */
Parameters model_fixed(const Model *model);
/* Writes quantity_count values for each of `count` points. */
void model_quantities(const Model *model, const Parameters *points, size_t count, double *values);

/* A number stays as it is, missing is NAN, true and false are 1 and 0, and any other label
 * becomes a huge number of its own. */
double field_of_cell(Cell cell);
Cell cell_of_field(double field);
/* Which member of the set a field is, or NO_INDEX. */
size_t set_find(const Set *set, double field);
/* "a, b, c", for a message. */
const char *set_member_names(const Set *set);
/* Whether a cell is empty, or among --missed. */
bool design_marks_miss(const TaskDesign *design, Cell cell);
