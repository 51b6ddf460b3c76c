#include "model/payouts.h"

#include "base/memory.h"

enum { MAX_KEY = 16 };

typedef struct {
    double parts[MAX_KEY];
    size_t size; /* in bytes */
} PoolKey;

static bool has_payouts(const Model *model) {
    bool has_both = model->choice != NO_INDEX && model->reward != NO_INDEX;
    for (size_t s = 0; s < model->score_count; s++) {
        has_both &= model->scores[s].field != model->reward;
    }
    return has_both;
}

static bool correct_changes(const Trials *trials) {
    uint32_t first = 0;
    for (size_t t = 0; t < trials->count; t++) {
        uint32_t correct = trials->items[t].correct;
        first = first > 0 ? first : correct;
        if (correct > 0 && correct != first) {
            return true;
        }
    }
    return false;
}

static void key_of(const Payouts *payouts, size_t t, const double *fields, PoolKey *key) {
    const Model *model = payouts->model;
    const Trial *trial = &payouts->real->items[t];
    size_t count = 0;
    key->parts[count++] = trial->context;
    key->parts[count++] = trial->episode;
    for (size_t f = 0; f < model->field_count && count < MAX_KEY; f++) {
        const TrialField *field = &model->fields[f];
        if (f == model->choice && payouts->correct_changes && trial->correct > 0) {
            bool is_correct = set_find(&model->sets[model->arms], fields[f]) == trial->correct - 1;
            key->parts[count++] = is_correct ? INFINITY : -INFINITY; /* which no arm is */
        } else if (f != model->reward && (field->set != NO_INDEX || field->is_binary)) {
            key->parts[count++] = cell_of_number(fields[f]);
        }
    }
    key->size = count * sizeof *key->parts;
}

/* The squared error in predicting each payout from its neighbours. `sums` are running totals. */
static double prediction_error(const PayoutPool *pool, const double *sums, size_t reach) {
    double total = 0;
    for (size_t i = 0; i < pool->count; i++) {
        size_t first = i - size_min(i, reach);
        size_t end = size_min(i + reach + 1, pool->count);
        double own = pool->items[i].reward;
        double error = own - (sums[end] - sums[first] - own) / (double)(end - first - 1);
        total += error * error;
    }
    return total;
}

/* The whole pool, unless nearer payouts predict clearly better. In a steady task, a short reach
 * would only hand the subject's own runs of luck to its replicas. */
static size_t best_reach(const PayoutPool *pool) {
    const double clearly = 4; /* in squared errors of one payout */
    OWNED double *sums = NEW(double, pool->count + 1);
    for (size_t i = 0; i < pool->count; i++) {
        sums[i + 1] = sums[i] + pool->items[i].reward;
    }
    size_t best = pool->count;
    double least = prediction_error(pool, sums, best) * (1 - clearly / (double)pool->count);
    for (size_t reach = 2; reach < pool->count; reach *= 2) {
        double error = prediction_error(pool, sums, reach);
        best = error < least ? reach : best;
        least = fmin(least, error);
    }
    return best;
}

Payouts payouts_of(const Model *model, const Trials *real) {
    Payouts payouts = {model, real, .correct_changes = correct_changes(real)};
    for (size_t t = 0; has_payouts(model) && t < real->count; t++) {
        const double *fields = trials_fields(real, t);
        if (!trial_is_answered(&real->items[t]) || isnan(fields[model->reward])) {
            continue;
        }
        PoolKey key;
        key_of(&payouts, t, fields, &key);
        size_t known = payouts.keys.count;
        size_t index = dictionary_add(&payouts.keys, key.parts, key.size);
        if (index == known) {
            RESERVE(payouts.pools, payouts.capacity, known + 1);
            payouts.pools[index] = (PayoutPool){0};
        }
        PayoutPool *pool = &payouts.pools[index];
        RESERVE(pool->items, pool->capacity, pool->count + 1);
        pool->items[pool->count++] = (Payout){t, fields[model->reward]};
    }
    for (size_t i = 0; i < payouts.keys.count; i++) {
        payouts.pools[i].reach = best_reach(&payouts.pools[i]);
    }
    return payouts;
}

void payouts_free(Payouts *payouts) {
    for (size_t i = 0; i < payouts->keys.count; i++) {
        free(payouts->pools[i].items);
    }
    free(payouts->pools);
    dictionary_free(&payouts->keys);
}

static double draw_near(const PayoutPool *pool, size_t t, gsl_rng *rng) {
    size_t earlier = 0;
    for (size_t span = pool->count; span > 1; span -= span / 2) {
        earlier += pool->items[earlier + span / 2].trial < t ? span / 2 : 0;
    }
    earlier += pool->items[earlier].trial < t;
    size_t first = earlier - size_min(earlier, pool->reach);
    size_t end = size_min(earlier + pool->reach, pool->count);
    return pool->items[first + (size_t)(gsl_rng_uniform(rng) * (double)(end - first))].reward;
}

/* Where the real trial showed the outcomes of other arms too, they are known and need no drawing.
 */
static bool settle_from_shown(const Model *model, const double *real, double *fields) {
    if (model->unchosen == NO_INDEX || model->fields[model->unchosen].column == NO_INDEX) {
        return false;
    }
    const Set *arms = &model->sets[model->arms];
    size_t before = set_find(arms, real[model->choice]);
    size_t now = set_find(arms, fields[model->choice]);
    bool any_shown = false;
    for (size_t arm = 0; arm < arms->count; arm++) {
        fields[model->unchosen + arm] = real[model->unchosen + arm];
        any_shown |= !isnan(real[model->unchosen + arm]);
    }
    if (now == before || now == NO_INDEX || isnan(real[model->unchosen + now])) {
        return now == before && any_shown;
    }
    fields[model->reward] = real[model->unchosen + now];
    fields[model->unchosen + before] = real[model->reward];
    fields[model->unchosen + now] = NAN;
    return true;
}

void payouts_settle(const Payouts *payouts, size_t t, double *fields, gsl_rng *rng) {
    const Model *model = payouts->model;
    const double *real = trials_fields(payouts->real, t);
    if (!has_payouts(model)) {
        return;
    }
    fields[model->reward] = real[model->reward];
    if (settle_from_shown(model, real, fields) || isnan(real[model->reward])) {
        return;
    }
    PoolKey key;
    size_t index;
    key_of(payouts, t, fields, &key);
    if (dictionary_find(&payouts->keys, key.parts, key.size, &index)) {
        fields[model->reward] = draw_near(&payouts->pools[index], t, rng);
    }
}
