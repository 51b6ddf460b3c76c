#include "qlearn/drift/scoring.h"

#include "base/memory.h"
#include "stats/cholesky.h"

typedef struct {
    Parameters step; /* to the peak of the quadratic at the lane's point */
    double rise;     /* that the whole step promises, to first order */
    double share;    /* of it to try */
} Climb;

static double log_prior(const Model *model, const Parameters *point) {
    double sum = 0;
    for (size_t p = 0; p < model->parameter_count; p++) {
        const Prior *prior = &model->parameters[p].prior;
        double score = (point->of[p] - prior->a) / prior->b;
        sum -= score * score / 2;
    }
    return sum;
}

static void aim(Climb *climb, const Model *model, size_t first_free, const Parameters *point,
                const Lanes *results, size_t lane) {
    const double longest = 2; /* step in one parameter, which is a logit or a logarithm */
    size_t size = model->parameter_count - first_free;
    double information[MAX_PARAMETERS * MAX_PARAMETERS];
    double gradient[MAX_PARAMETERS];
    double *step = climb->step.of + first_free;
    for (size_t i = 0; i < size; i++) {
        const Prior *prior = &model->parameters[first_free + i].prior;
        const Lanes *row = results + information_index(model, first_free + i, first_free);
        for (size_t j = 0; j <= i; j++) {
            information[i * size + j] = row[j].at[lane];
        }
        double precision = 1 / (prior->b * prior->b);
        information[i * size + i] += precision;
        step[i] = gradient[i] = results[1 + first_free + i].at[lane] -
                                precision * (point->of[first_free + i] - prior->a);
    }
    climb->rise = 0;
    if (!cholesky_factor(information, size)) {
        return;
    }
    cholesky_solve(information, size, step);
    double reach = longest;
    for (size_t i = 0; i < size; i++) {
        climb->rise += step[i] * gradient[i];
        reach = fmax(reach, fabs(step[i]));
    }
    climb->share = fmin(climb->share, longest / reach);
}

static bool is_climbing(const Climb *climb) {
    const double tolerance = 0.02;
    return climb->rise * climb->share > tolerance;
}

static void evaluate(const Pack *pack, const Parameters *points, Lanes *results) {
    Lanes lanes[MAX_PARAMETERS];
    for (size_t p = 0; p < pack->lanes.model->parameter_count; p++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            lanes[p].at[lane] = points[lane < pack->count ? lane : 0].of[p];
        }
    }
    pack_evaluate(pack, SCORING_KERNEL, lanes, results);
}

void climb_to_peaks(const Pack *pack, size_t first_free, Parameters *points, double *heights) {
    enum { MOST_STEPS = 40 };
    const Model *model = pack->lanes.model;
    OWNED Lanes *results = NEW_ALIGNED(Lanes, MAX_RESULTS);
    Climb climbs[LANES];
    Parameters tries[LANES];
    evaluate(pack, points, results);
    for (size_t lane = 0; lane < pack->count; lane++) {
        heights[lane] = results->at[lane] + log_prior(model, &points[lane]);
        climbs[lane] = (Climb){.share = 1};
        aim(&climbs[lane], model, first_free, &points[lane], results, lane);
    }
    for (size_t round = 0; round < MOST_STEPS; round++) {
        bool any = false;
        for (size_t lane = 0; lane < pack->count; lane++) {
            tries[lane] = points[lane];
            for (size_t p = 0; is_climbing(&climbs[lane]) && p < model->parameter_count; p++) {
                tries[lane].of[p] += climbs[lane].share * climbs[lane].step.of[p];
                any = true;
            }
        }
        if (!any) {
            return;
        }
        evaluate(pack, tries, results);
        for (size_t lane = 0; lane < pack->count; lane++) {
            Climb *climb = &climbs[lane];
            if (!is_climbing(climb)) {
                continue;
            }
            double gain = results->at[lane] + log_prior(model, &tries[lane]) - heights[lane];
            bool as_promised = gain > climb->rise * climb->share / 4;
            climb->share = as_promised ? fmin(2 * climb->share, 1) : climb->share / 2;
            if (gain > 0) {
                heights[lane] += gain;
                points[lane] = tries[lane];
                aim(climb, model, first_free, &points[lane], results, lane);
            }
        }
    }
}
