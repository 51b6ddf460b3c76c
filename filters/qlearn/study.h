/* A model, and the subjects' trials that it is fitted to. */
#pragma once

#include "model/subjects.h"
#include "qlearn/marginal/marginal.h"
#include "qlearn/settings.h"

/* Starts with its settings and text, and the rest zero. */
typedef struct {
    const QlearnSettings *settings;
    const ModelText *text;
    Model *model;
    Subjects subjects;
    Integrator integrator;
    size_t correct_arm;    /* or NO_INDEX */
    size_t correct_column; /* which then names it, with --correct */
} Study;

/* Makes the model for this table. Released with study_free, even after a failure. */
CHECKED bool study_init(Study *study, const Names *by, const Table *table, Error *err);
/* Gives a trial that has just been read its correct arm. */
CHECKED bool study_mark_correct(const Study *study, const Table *table, Trial *trial, Error *err);
/* Reads a whole table, and makes the model ready to fit it. */
CHECKED bool study_read(Study *study, const Table *table, Error *err);
/* Says why a subject's likelihood is not finite at these parameters, and fails. */
CHECKED bool study_explain_failure(const Study *study, const Table *table, size_t subject,
                                   const Parameters *parameters, Error *err);
void study_free(Study *study);
