/* A model's text, parsed into statements. peck-models(7) gives the language. */
#pragma once

#include "base/text.h"
#include "table/expression_parser.h"

enum { MAX_MODEL_BYTES = 65536, MAX_STATEMENTS = 1000 };

typedef enum {
    STATEMENT_SET,       /* set NAME = MEMBERS */
    STATEMENT_CONSTANT,  /* constant NAME = VALUE */
    STATEMENT_PARAMETER, /* parameter NAME in LOW,HIGH ~ PRIOR */
    STATEMENT_DERIVED,   /* derived NAME = VALUE */
    STATEMENT_STATE,     /* state NAME = VALUE */
    STATEMENT_SCORE,     /* NAME ~ DISTRIBUTION */
    STATEMENT_ASSIGNMENT,
} StatementKind;

/* An expression as a tree. */
typedef struct Term {
    Step step;
    struct Term *operands; /* step.operand_count of them */
} Term;

typedef struct {
    StatementKind kind;
    const char *place; /* "FILE:LINE", for messages */
    const char *source;
    bool is_habit; /* from the file of a --with */
    Term target;   /* the name, with any indices as its operands */
    char update;   /* the + of +=, and so on; 0 for a plain = */
    Term value;    /* a set's members are its operands */
    Term range;    /* a parameter's ends are its operands, if it has any */
} Statement;

/* Starts as {0}, and is released with model_text_free, after a failure too. */
typedef struct {
    const char *name; /* such as "two-rate+stickiness" */
    Statement *statements;
    size_t count;
    size_t capacity;
} ModelText;

typedef enum {
    TEXT_AFTER,  /* its lines follow those already there */
    TEXT_BEFORE, /* they come first, and one such as `beta = exp(time)` replaces a declaration */
    TEXT_HABIT,  /* as TEXT_AFTER, but lines for _logit and _probability change the softmax */
} TextPlace;

/* A declaration replaces one of the same name from another source. */
CHECKED bool model_text_add(ModelText *text, const char *source, const char *lines, TextPlace place,
                            Error *err);
/* The declaration of a name, or NULL. */
const Statement *model_text_find(const ModelText *text, const char *name);
void model_text_free(ModelText *text);
