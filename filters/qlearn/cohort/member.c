#include "qlearn/cohort/member.h"

#include "base/memory.h"
#include "stats/matrix.h"

enum { LEAP_EVERY = 4 };

/* The rough posterior, whose precision is L L' and whose mean m has L' m = shift. */
typedef struct {
    size_t size;
    Doubles means[MAX_TRAITS];      /* of the population */
    Doubles sharpness[MAX_TRAITS];  /* one over its spreads */
    Doubles reciprocal[MAX_TRAITS]; /* of the diagonal of L */
    Doubles shift[MAX_TRAITS];
    Doubles lower[MAX_TRAITS * MAX_TRAITS]; /* L, by rows of `size` */
} Shape;

VECTOR_INLINE void shape_under(const Member *member, const Population *population, Shape *shape) {
    const Hierarchy *hierarchy = member->hierarchy;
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
VECTOR_INLINE void standardise(const Shape *shape, const Doubles *point, Doubles *standard) {
    for (size_t i = 0; i < shape->size; i++) {
        Doubles sum = -shape->shift[i];
        for (size_t j = i; j < shape->size; j++) {
            sum += shape->lower[j * shape->size + i] * point[j];
        }
        standard[i] = sum;
    }
}

VECTOR_INLINE void unstandardise(const Shape *shape, const Doubles *standard, Doubles *point) {
    for (size_t i = shape->size; i-- > 0;) {
        Doubles sum = standard[i] + shape->shift[i];
        for (size_t j = i + 1; j < shape->size; j++) {
            sum -= shape->lower[j * shape->size + i] * point[j];
        }
        point[i] = sum * shape->reciprocal[i];
    }
}

/* Of the population's normal, without the terms in its spreads alone. */
VECTOR_INLINE Doubles log_kernel(const Shape *shape, const Doubles *point) {
    Doubles sum = {0};
    for (size_t k = 0; k < shape->size; k++) {
        Doubles score = (point[k] - shape->means[k]) * shape->sharpness[k];
        sum += score * score;
    }
    return sum / -2;
}

/* The gradient, if wanted, is by trait. */
VECTOR_INLINE Doubles evaluate(const Member *member, const Doubles *point, Doubles *gradient) {
    const Hierarchy *hierarchy = member->hierarchy;
    const Traits *traits = &hierarchy->traits;
    Doubles values[MAX_TRAITS];
    Doubles slopes[MAX_TRAITS];
    Doubles result;
    traits_values(traits, point, values, slopes);
    hierarchy->log_likelihood(hierarchy->context, member->subject, values, &result, gradient);
    for (size_t k = 0; gradient && k < traits->count; k++) {
        gradient[k] *= slopes[k];
    }
    if (gradient && traits->paired) {
        Doubles second = gradient[traits->difference];
        gradient[traits->difference] = (gradient[traits->mean] - second) / 2;
        gradient[traits->mean] += second;
    }
    return doubles_select(result < INFINITY, result, doubles_of(-INFINITY));
}

VECTOR_INLINE Longs offer(Member *member, const Doubles *proposed, Doubles correction) {
    Doubles log_likelihood = evaluate(member, proposed, NULL);
    Longs accepted =
        proposal_accepts(&member->proposer, log_likelihood - member->log_likelihood + correction);
    proposal_take(accepted, proposed, member->point, member->hierarchy->traits.count);
    proposal_take(accepted, &log_likelihood, &member->log_likelihood, 1);
    return accepted;
}

VECTOR_INLINE void step(Member *member, const Shape *shape, double gain) {
    Doubles standard[MAX_TRAITS];
    Doubles proposed[MAX_TRAITS];
    standardise(shape, member->point, standard);
    Doubles correction = proposal_step(&member->proposer, standard, shape->size);
    unstandardise(shape, standard, proposed);
    correction += log_kernel(shape, proposed) - log_kernel(shape, member->point);
    proposal_tune(&member->proposer, offer(member, proposed, correction), gain);
}

/* Draws one trait afresh from the population, or all of them when it is their turn. That reaches
 * other modes, and crosses the plateaus on which a parameter has stopped mattering. */
VECTOR_INLINE void leap(Member *member, const Shape *shape, size_t turn) {
    Doubles proposed[MAX_TRAITS];
    size_t half = divide_up(shape->size, 2);
    deviates_normal(&member->proposer.deviates, proposed, proposed + half, half);
    for (size_t k = 0; k < shape->size; k++) {
        if (turn == k || turn == shape->size) {
            proposed[k] = shape->means[k] + proposed[k] / shape->sharpness[k];
        } else {
            proposed[k] = member->point[k];
        }
    }
    offer(member, proposed, doubles_of(0));
}

/* Keeps its place in the rough posterior. A trait that the subject's data fix then stays put, and
 * one of which they say nothing moves with the population, so that neither holds it back. */
VECTOR_INLINE void prepare_to_follow(Member *member, const Shape *shape,
                                     const Population *proposed) {
    Shape moved;
    Doubles standard[MAX_TRAITS];
    shape_under(member, proposed, &moved);
    standardise(shape, member->point, standard);
    unstandardise(&moved, standard, member->follower);
    Doubles stretch = doubles_of(1); /* the Jacobian, and the normal's constant */
    for (size_t k = 0; k < shape->size; k++) {
        stretch *=
            moved.reciprocal[k] * moved.sharpness[k] / (shape->reciprocal[k] * shape->sharpness[k]);
    }
    member->follower_log_likelihood = evaluate(member, member->follower, NULL);
    member->log_ratio = member->follower_log_likelihood - member->log_likelihood +
                        log_kernel(&moved, member->follower) - log_kernel(shape, member->point) +
                        doubles_log(stretch);
}

VECTOR_INLINE void observe(Member *member) {
    size_t size = member->hierarchy->traits.count;
    Doubles gradient[MAX_TRAITS];
    evaluate(member, member->point, gradient);
    for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
        double seen[2 * MAX_TRAITS];
        bool finite = true;
        for (size_t k = 0; k < size; k++) {
            seen[k] = member->point[k][chain];
            seen[size + k] = gradient[k][chain];
            finite &= isfinite(seen[size + k]) != 0;
        }
        if (finite) {
            covariance_add(&member->visited, seen, 1);
        }
    }
}

VECTORISED void member_sweep(Member *member, const Sweep *sweep) {
    Shape shape;
    shape_under(member, sweep->population, &shape);
    step(member, &shape, sweep->gain);
    if (sweep->number % LEAP_EVERY == 0) {
        leap(member, &shape, sweep->number / LEAP_EVERY % (shape.size + 1));
    }
    if (sweep->observe) {
        observe(member);
    }
    prepare_to_follow(member, &shape, sweep->proposed);
}

VECTORISED void member_follow(Member *member, const Longs *moved) {
    proposal_take(*moved, member->follower, member->point, member->hierarchy->traits.count);
    proposal_take(*moved, &member->follower_log_likelihood, &member->log_likelihood, 1);
}

/* Regresses the gradient on the point. By Stein's identity the rough posterior then has the true
 * one's mean and covariance, whatever its shape, unless the curvature must be raised to zero. */
void member_refit(Member *member) {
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
}

void member_init(Member *member, const Hierarchy *hierarchy, size_t subject, Doubles *point,
                 const double *start, uint64_t seed) {
    const double scatter = 0.3;
    const Traits *traits = &hierarchy->traits;
    size_t size = traits->count;
    *member = (Member){
        .hierarchy = hierarchy,
        .subject = subject,
        .proposer = {.step = 0.3},
        .point = point,
        .follower = NEW_ALIGNED(Doubles, size),
        .slopes = NEW(double, size),
        .curvature = NEW(double, (size * size)),
        .visited = covariance_new(2 * size),
    };
    deviates_start(&member->proposer.deviates, seed, subject + 1);
    for (size_t k = 0; k < size; k++) {
        Doubles noise[2];
        deviates_normal(&member->proposer.deviates, &noise[0], &noise[1], 1);
        point[k] = real_line_inside(&traits->lines[k], start[k]) +
                   scatter * traits->lines[k].unit * noise[0];
    }
    traits_from_positions(traits, point);
    member->log_likelihood = evaluate(member, point, NULL);
}

void member_free(Member *member) {
    free(member->follower);
    free(member->slopes);
    free(member->curvature);
    covariance_free(&member->visited);
}
