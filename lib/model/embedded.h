/* Texts that tools/embed-models puts into the programs. */
#pragma once

typedef struct {
    const char *name; /* its path within models/, without ".model" */
    const char *text;
} ShippedModel;

extern const ShippedModel shipped_models[]; /* ends with {0} */
extern const char kernel_prelude[];         /* model/kernel.h and model/code/operations.h */
