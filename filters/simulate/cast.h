/* Who plays the user's task: each subject's parameters, from fits, posterior draws or the priors.
 */
#pragma once

#include "simulate/draws.h"
#include "simulate/stages.h"

/* Starts with at most one of the paths. Released with cast_free, after a failure too. */
typedef struct {
    const char *fits_path;
    const char *draws_path;

    Table table; /* from that file */
    const Model *model;
    FittedStages *stages; /* with fits, for each subject */
    size_t subject_count;
    PopulationDraws draws;
} Cast;

CHECKED bool cast_read_file(Cast *cast, Error *err);
CHECKED bool cast_bind(Cast *cast, const Subjects *subjects, const Table *task, const Names *by,
                       Error *err);
void cast_free(Cast *cast);

/* The stages of the subject in a run, which may be put in `drawn`. There are none for a subject
 * without a fit. `place`, from 0 up to 1, picks the posterior draw. */
FittedStages cast_subject(const Cast *cast, size_t subject, double place, gsl_rng *rng,
                          FittedStage *drawn);
