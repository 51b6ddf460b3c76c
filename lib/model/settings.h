/* The options that say which model to run on a table of trials, and how to read the table. */
#pragma once

#include "model/catalogue.h"
#include "model/model.h"

typedef struct {
    ModelRecipe recipe;
    bool model_given; /* as opposed to the default */
    TaskDesign design;
    Names fix;
} ModelSettings;

/* A program gives the options as its Usage.more_options, and finds their values here. */
extern ModelSettings model_settings;
extern const Option model_options[];

/* As model_text_load, but fixing a habit's parameter, or q0, puts it in the model. */
CHECKED bool model_settings_load(const ModelSettings *settings, ModelText *text, Error *err);
/* Applies --fix. It follows each model_scale. */
CHECKED bool model_settings_fix(const ModelSettings *settings, Model *model, Error *err);
/* Refuses a value that the parameter cannot take. */
CHECKED bool parameter_check_value(const Parameter *parameter, double value, Error *err);
