/* The members of a model's sets, from the options, the text or the table. */
#pragma once

#include "model/language/scope.h"

/* Defines `arm`, from --arms or else from the only two labels that were chosen. */
void sets_define_arms(Scope *scope);
/* Does a line `set NAME = ...`. */
void sets_declare(Scope *scope, const Statement *statement);
/* The shape that a declaration's indices give it. Each is a set, or a column. */
Shape sets_declared_shape(Scope *scope, const Term *target);
/* Fails if a member is a label, since the text computes with `name`, which may be any of them. */
void sets_require_numbers(Scope *scope, const char *name, const Set *set);
