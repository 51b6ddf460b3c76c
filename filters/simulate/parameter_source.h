/* Each subject's parameters in the user's task: from fits, posterior draws or the priors. */
#pragma once

#include "simulate/draws.h"
#include "simulate/stages.h"

/* Starts with at most one of the paths. Released with parameter_source_free, after a failure too.
 */
typedef struct {
    const char *fits_path;
    const char *draws_path;

    Table table; /* from that file */
    const Model *model;
    FittedStages *stages; /* with fits, for each subject */
    size_t subject_count;
    PopulationDraws draws;
} ParameterSource;

CHECKED bool parameter_source_read_file(ParameterSource *source, Error *err);
CHECKED bool parameter_source_bind(ParameterSource *source, const Subjects *subjects,
                                   const Table *task, const Names *by, Error *err);
void parameter_source_free(ParameterSource *source);

/* The stages of the subject in a run, which may be put in `drawn`. There are none for a subject
 * without a fit. `place`, from 0 up to 1, picks the posterior draw. */
FittedStages parameter_source_stages(const ParameterSource *source, size_t subject, double place,
                                     gsl_rng *rng, FittedStage *drawn);
