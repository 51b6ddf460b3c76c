/* One subject of a cohort, in every chain.
 *
 * A member keeps a quadratic that resembles its log likelihood. With the population's normal, that
 * gives a rough posterior for its traits, in which its proposals are made. The quadratic decides
 * only how fast the chains mix: every move is accepted or refused by the true likelihood. */
#pragma once

#include "qlearn/cohort/population.h"
#include "qlearn/cohort/proposal.h"
#include "stats/covariance.h"

enum { ARCHIVE_SIZE = 256 };

/* The latest points at which the chains were observed. */
typedef struct {
    float *points;
    size_t count; /* ever added */
} Archive;

typedef struct {
    const CohortHierarchy *hierarchy;
    size_t subject;
    Proposer proposer;

    Doubles *point; /* its traits; borrowed */
    Doubles log_likelihood;

    /* The latest proposal. After a sweep, it is where the member would follow the population, and
     * the log ratio is its part of that move's. */
    Doubles *proposed;
    Doubles proposed_log_likelihood;
    Doubles log_ratio;

    /* The quadratic is slopes . x - x . curvature x / 2 */
    double *slopes;
    double *curvature;
    Covariance visited; /* of its points, and then the gradients there */
    Archive filling;
    Archive settled; /* at the last refit */
} CohortMember;

/* What one sweep asks of every member. */
typedef struct {
    const Population *population;
    const Population *proposed;
    size_t number; /* from 1 */
    double gain;   /* of the tuning of steps; zero while draws are kept */
    bool observe;  /* for member_refit */
} Sweep;

/* Starts the chains, whose traits are kept at `point`, around the parameters `start`. */
void member_init(CohortMember *member, const CohortHierarchy *hierarchy, size_t subject,
                 Doubles *point, const double *start, uint64_t seed);
void member_free(CohortMember *member);

/* Moves each member of a team within the population, and finds where it would follow the proposed
 * one. `members` are the whole cohort's. */
void team_sweep(CohortMember *members, size_t team, const Sweep *sweep);
/* Follows the population, in the chains in which that has moved. */
void member_follow(CohortMember *member, const Longs *moved);
/* Fits the quadratic to the gradients observed since the last call, and settles the archive. */
void member_refit(CohortMember *member);
