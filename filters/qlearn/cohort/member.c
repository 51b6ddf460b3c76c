#include "qlearn/cohort/member.h"

#include "base/memory.h"
#include "stats/matrix.h"

/* The rough posterior, whose precision is L L' and whose mean m has L' m = shift. */
typedef struct {
    size_t size;
    Doubles means[MAX_TRAITS];      /* of the population */
    Doubles sharpness[MAX_TRAITS];  /* one over its spreads */
    Doubles reciprocal[MAX_TRAITS]; /* of the diagonal of L */
    Doubles shift[MAX_TRAITS];
    Doubles lower[MAX_TRAITS * MAX_TRAITS]; /* L, by rows of `size` */
} RoughPosterior;

VECTOR_INLINE void shape_under(const CohortMember *member, const Population *population,
                               RoughPosterior *shape) {
    const CohortHierarchy *hierarchy = member->hierarchy;
    size_t size = shape->size = hierarchy->traits.count;
    for (size_t i = 0; i < size; i++) {
        shape->means[i] = population_expects(hierarchy, population, member->subject, i);
        shape->sharpness[i] = 1 / population_spread(hierarchy, population, i);
        Doubles precision = shape->sharpness[i] * shape->sharpness[i];
        Doubles diagonal = member->curvature[i * size + i] + precision;
        Doubles shift = member->slopes[i] + precision * shape->means[i];
        Doubles *row = shape->lower + i * size;
        for (size_t j = 0; j < i; j++) {
            Doubles sum = doubles_of(member->curvature[i * size + j]);
            for (size_t k = 0; k < j; k++) {
                sum -= row[k] * shape->lower[j * size + k];
            }
            row[j] = sum * shape->reciprocal[j];
            diagonal -= row[j] * row[j];
            shift -= row[j] * shape->shift[j];
        }
        row[i] = doubles_sqrt(diagonal);
        shape->reciprocal[i] = 1 / row[i];
        shape->shift[i] = shift * shape->reciprocal[i];
    }
}

/* To and from the coordinates in which the rough posterior is a standard normal. */
VECTOR_INLINE void standardise(const RoughPosterior *shape, const Doubles *point,
                               Doubles *standard) {
    for (size_t i = 0; i < shape->size; i++) {
        Doubles sum = -shape->shift[i];
        for (size_t j = i; j < shape->size; j++) {
            sum += shape->lower[j * shape->size + i] * point[j];
        }
        standard[i] = sum;
    }
}

VECTOR_INLINE void unstandardise(const RoughPosterior *shape, const Doubles *standard,
                                 Doubles *point) {
    for (size_t i = shape->size; i-- > 0;) {
        Doubles sum = standard[i] + shape->shift[i];
        for (size_t j = i + 1; j < shape->size; j++) {
            sum -= shape->lower[j * shape->size + i] * point[j];
        }
        point[i] = sum * shape->reciprocal[i];
    }
}

/* Of the population's normal, without the terms in its spreads alone. */
VECTOR_INLINE Doubles log_kernel(const RoughPosterior *shape, const Doubles *point) {
    Doubles sum = {0};
    for (size_t k = 0; k < shape->size; k++) {
        Doubles score = (point[k] - shape->means[k]) * shape->sharpness[k];
        sum += score * score;
    }
    return sum / -2;
}

/* Adds to each member's log ratio the change in its likelihood. */
VECTOR_INLINE void evaluate(CohortMember *members, size_t team, size_t count) {
    const CohortHierarchy *hierarchy = members->hierarchy;
    Doubles values[TEAM_SIZE * MAX_TRAITS];
    Doubles slopes[MAX_TRAITS];
    Doubles results[TEAM_SIZE];
    values[0] = doubles_of(0); /* gcc cannot see that a team has a member */
    for (size_t m = 0; m < count; m++) {
        traits_values(&hierarchy->traits, members[m].proposed, values + m * MAX_TRAITS, slopes);
    }
    hierarchy->log_likelihoods(hierarchy->context, team, values, results);
    for (size_t m = 0; m < count; m++) {
        Doubles result = doubles_select(results[m] < INFINITY, results[m], doubles_of(-INFINITY));
        members[m].proposed_log_likelihood = result;
        members[m].log_ratio += result - members[m].log_likelihood;
    }
}

VECTOR_INLINE void take_proposed(CohortMember *member, Longs accepted) {
    proposal_take(accepted, member->proposed, member->point, member->hierarchy->traits.count);
    proposal_take(accepted, &member->proposed_log_likelihood, &member->log_likelihood, 1);
}

VECTOR_INLINE void decide(CohortMember *members, size_t team, size_t count, double gain) {
    evaluate(members, team, count);
    for (CohortMember *member = members; member < members + count; member++) {
        Longs accepted = proposal_accepts(&member->proposer, member->log_ratio);
        take_proposed(member, accepted);
        proposal_tune(&member->proposer, accepted, gain);
    }
}

VECTOR_INLINE void propose_step(CohortMember *member, const RoughPosterior *shape) {
    Doubles standard[MAX_TRAITS];
    standardise(shape, member->point, standard);
    member->log_ratio = proposal_step(&member->proposer, standard, shape->size);
    unstandardise(shape, standard, member->proposed);
    member->log_ratio += log_kernel(shape, member->proposed) - log_kernel(shape, member->point);
}

/* Draws one trait afresh from the population, or all of them when it is their turn. That reaches
 * other modes, and crosses the plateaus on which a parameter has stopped mattering. */
VECTOR_INLINE void propose_leap(CohortMember *member, const RoughPosterior *shape, size_t turn) {
    Doubles noise[MAX_TRAITS];
    size_t half = divide_up(shape->size, 2);
    deviates_normal(&member->proposer.deviates, noise, noise + half, half);
    for (size_t k = 0; k < shape->size; k++) {
        member->proposed[k] = member->point[k];
        if (turn == k || turn == shape->size) {
            member->proposed[k] = shape->means[k] + noise[k] / shape->sharpness[k];
        }
    }
    member->log_ratio = doubles_of(0);
}

/* Moves by the difference of two earlier points (ter Braak and Vrugt 2008). Once any chain has been
 * in two modes, that carries every chain between them. */
VECTOR_INLINE void propose_jump(CohortMember *member, const RoughPosterior *shape) {
    size_t size = shape->size;
    double count = (double)size_min(member->settled.count, ARCHIVE_SIZE);
    Doubles from = (1 - deviates_uniform(&member->proposer.deviates)) * count;
    Doubles to = (1 - deviates_uniform(&member->proposer.deviates)) * count;
    for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
        const float *first = member->settled.points + (size_t)from[chain] * size;
        const float *second = member->settled.points + (size_t)to[chain] * size;
        for (size_t k = 0; k < size; k++) {
            member->proposed[k][chain] = member->point[k][chain] + (second[k] - first[k]);
        }
    }
    member->log_ratio = log_kernel(shape, member->proposed) - log_kernel(shape, member->point);
}

/* Keeps its place in the rough posterior. A trait that the subject's data fix then stays put, and
 * one of which they say nothing moves with the population, so that neither holds it back. */
VECTOR_INLINE void propose_to_follow(CohortMember *member, const RoughPosterior *shape,
                                     const Population *proposed) {
    RoughPosterior moved;
    Doubles standard[MAX_TRAITS];
    shape_under(member, proposed, &moved);
    standardise(shape, member->point, standard);
    unstandardise(&moved, standard, member->proposed);
    Doubles stretch = doubles_of(1); /* the Jacobian, and the normal's constant */
    for (size_t k = 0; k < shape->size; k++) {
        stretch *=
            moved.reciprocal[k] * moved.sharpness[k] / (shape->reciprocal[k] * shape->sharpness[k]);
    }
    member->log_ratio = log_kernel(&moved, member->proposed) - log_kernel(shape, member->point) +
                        doubles_log(stretch);
}

/* Of the log likelihood, by trait. */
VECTOR_INLINE void find_gradient(const CohortMember *member, Doubles *gradient) {
    const CohortHierarchy *hierarchy = member->hierarchy;
    const Traits *traits = &hierarchy->traits;
    Doubles values[MAX_TRAITS];
    Doubles slopes[MAX_TRAITS];
    traits_values(traits, member->point, values, slopes);
    hierarchy->gradient(hierarchy->context, member->subject, values, gradient);
    for (size_t k = 0; k < traits->count; k++) {
        gradient[k] *= slopes[k];
    }
    if (traits->paired) {
        Doubles second = gradient[traits->difference];
        gradient[traits->difference] = (gradient[traits->mean] - second) / 2;
        gradient[traits->mean] += second;
    }
}

VECTOR_INLINE void observe(CohortMember *member) {
    size_t size = member->hierarchy->traits.count;
    Doubles gradient[MAX_TRAITS];
    find_gradient(member, gradient);
    for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
        double seen[2 * MAX_TRAITS];
        float *kept = member->filling.points + member->filling.count++ % ARCHIVE_SIZE * size;
        bool finite = true;
        for (size_t k = 0; k < size; k++) {
            seen[k] = member->point[k][chain];
            kept[k] = (float)seen[k];
            seen[size + k] = gradient[k][chain];
            finite &= isfinite(seen[size + k]) != 0;
        }
        if (finite) {
            covariance_add(&member->visited, seen, 1);
        }
    }
}

VECTORISED void team_sweep(CohortMember *members, size_t team, const Sweep *sweep) {
    size_t count = team_size(members->hierarchy, team);
    RoughPosterior shapes[TEAM_SIZE];
    members += team * TEAM_SIZE;
    for (size_t m = 0; m < count; m++) {
        shape_under(&members[m], sweep->population, &shapes[m]);
        propose_step(&members[m], &shapes[m]);
    }
    decide(members, team, count, sweep->gain);
    if (sweep->number % 2 == 0) {
        for (size_t m = 0; m < count; m++) {
            if (sweep->number % 4 == 0) {
                propose_leap(&members[m], &shapes[m], sweep->number / 4 % (shapes[m].size + 1));
            } else {
                propose_jump(&members[m], &shapes[m]);
            }
        }
        decide(members, team, count, 0);
    }
    for (size_t m = 0; m < count; m++) {
        if (sweep->observe) {
            observe(&members[m]);
        }
        propose_to_follow(&members[m], &shapes[m], sweep->proposed);
    }
    evaluate(members, team, count);
}

VECTORISED void member_follow(CohortMember *member, const Longs *moved) {
    take_proposed(member, *moved);
}

/* Regresses the gradient on the point. By Stein's identity the rough posterior then has the true
 * one's mean and covariance, whatever its shape, unless the curvature must be raised to zero. */
void member_refit(CohortMember *member) {
    const double least_variance = 1e-14;
    Covariance *visited = &member->visited;
    size_t size = member->hierarchy->traits.count;
    if (visited->weight > (double)size) {
        OWNED double *root = NEW(double, 4 * size * size);
        double *inverse_root = root + size * size;
        double *standard = inverse_root + size * size;
        double *partial = standard + size * size;
        covariance_block(visited, 0, 0, size, root);
        matrix_power(root, size, least_variance, -0.5, inverse_root);
        matrix_power(root, size, least_variance, 0.5, root);
        covariance_block(visited, size, 0, size, standard);
        for (size_t i = 0; i < size * size; i++) {
            standard[i] = -standard[i];
        }
        matrix_multiply(root, standard, size, partial);
        matrix_multiply(partial, inverse_root, size, standard);
        matrix_power(standard, size, 0, 1, standard);
        matrix_multiply(inverse_root, standard, size, partial);
        matrix_multiply(partial, inverse_root, size, member->curvature);
        for (size_t i = 0; i < size; i++) {
            member->slopes[i] = visited->means[size + i];
            for (size_t j = 0; j < size; j++) {
                member->slopes[i] += member->curvature[i * size + j] * visited->means[j];
            }
        }
    }
    covariance_clear(visited);
    float *spare = member->settled.points;
    member->settled = member->filling;
    member->filling = (Archive){spare};
}

void member_init(CohortMember *member, const CohortHierarchy *hierarchy, size_t subject,
                 Doubles *point, const double *start, uint64_t seed) {
    const double scatter = 0.3;
    const Traits *traits = &hierarchy->traits;
    size_t size = traits->count;
    *member = (CohortMember){
        .hierarchy = hierarchy,
        .subject = subject,
        .proposer = {.step = 0.3},
        .point = point,
        .log_likelihood = doubles_of(-INFINITY), /* so that its first step is taken */
        .proposed = NEW_ALIGNED(Doubles, size),
        .slopes = NEW(double, size),
        .curvature = NEW(double, (size * size)),
        .visited = covariance_new(2 * size),
        .filling = {NEW(float, (ARCHIVE_SIZE * size))},
        .settled = {NEW(float, (ARCHIVE_SIZE * size))},
    };
    deviates_start(&member->proposer.deviates, seed, subject + 1);
    for (size_t k = 0; k < size; k++) {
        Doubles noise[2];
        deviates_normal(&member->proposer.deviates, &noise[0], &noise[1], 1);
        point[k] = real_line_inside(&traits->lines[k], start[k]) +
                   scatter * traits->lines[k].unit * noise[0];
    }
    traits_from_positions(traits, point);
}

void member_free(CohortMember *member) {
    free(member->proposed);
    free(member->filling.points);
    free(member->settled.points);
    free(member->slopes);
    free(member->curvature);
    covariance_free(&member->visited);
}
