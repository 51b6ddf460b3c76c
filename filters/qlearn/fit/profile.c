#include "qlearn/fit/profile.h"

#include "qlearn/fit/scoring.h"

/* A ray goes one way along one axis, and has a lane for each of its stops. */
enum { STOPS = 2, RAYS_AT_ONCE = LANES / STOPS };

typedef struct {
    const Posterior *posterior;
    const Objective *objective;
    Coordinates best;
    double nlpp;
} Profile;

/* The others start where a normal posterior would have them. */
static void start_stop(const Profile *profile, size_t ray, size_t stop, Scoring *scoring,
                       size_t lane) {
    static const double distances[STOPS] = {2.2, 5}; /* in SDs */
    const size_t count = profile->objective->count;
    const size_t axis = ray / 2;
    const double *covariances = profile->posterior->covariance + axis * count;
    const double reach = (ray % 2 ? 1 : -1) * distances[stop] / sqrt(covariances[axis]);
    Coordinates position;
    for (size_t i = 0; i < count; i++) {
        position.at[i] =
            clamp(profile->best.at[i] + reach * covariances[i], profile->objective->axes[i].box);
    }
    scoring_start(scoring, lane, &position);
    scoring->held_axis.at[lane] = (double)axis;
}

/* The root of twice the rise is close to linear in the distance, and so is interpolated. */
static Parameters find_crossing(const Profile *profile, const Probe *stops, size_t first_lane) {
    Coordinates inside = profile->best;
    double inside_z = 0;
    for (size_t lane = first_lane; lane < first_lane + STOPS && inside_z < Z_95; lane++) {
        const double z = sqrt(2 * fmax(stops->cost.at[lane] - profile->nlpp, 0));
        const double share = z > Z_95 ? (Z_95 - inside_z) / (z - inside_z) : 1;
        for (size_t i = 0; i < profile->objective->count; i++) {
            inside.at[i] += share * (stops->positions[i].at[lane] - inside.at[i]);
        }
        inside_z = z;
    }
    return objective_parameters(profile->objective, &inside);
}

void profile_extend(const Posterior *posterior, const ModelFit *fit, Interval *intervals) {
    enum { STEPS = 3 };
    const Objective objective = objective_of(posterior->objective.sequence, OBJECTIVE_NLPP);
    const Profile profile = {posterior, &objective,
                             objective_position(&objective, &fit->parameters), fit->nlpp};
    const size_t ray_count = 2 * objective.count;
    Scoring scoring;
    scoring.objective = &objective;
    for (size_t first = 0; first < ray_count; first += RAYS_AT_ONCE) {
        const size_t count = size_min(ray_count - first, RAYS_AT_ONCE);
        for (size_t lane = 0; lane < LANES; lane++) {
            start_stop(&profile, first + lane / STOPS % count, lane % STOPS, &scoring, lane);
        }
        for (int step = 0; step < STEPS; step++) {
            scoring_step(&scoring);
        }
        Parameters crossings[RAYS_AT_ONCE];
        for (size_t ray = 0; ray < count; ray++) {
            crossings[ray] = find_crossing(&profile, &scoring.here, ray * STOPS);
        }
        intervals_extend(objective.sequence->model, crossings, count, intervals);
    }
}
