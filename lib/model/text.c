#include "model/text.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <ctype.h>

static void term_free(Term *term) {
    for (size_t i = 0; i < term->step.operand_count; i++) {
        term_free(&term->operands[i]);
    }
    free(term->operands);
}

static void statement_free(Statement *statement) {
    term_free(&statement->target);
    term_free(&statement->value);
    term_free(&statement->range);
}

/* Takes the last step before `end`, and all that it works on. */
static Term take_term(const Step *steps, size_t *end) {
    Term term = {.step = steps[--*end]};
    term.operands = term.step.operand_count > 0 ? NEW(Term, term.step.operand_count) : NULL;
    for (size_t i = term.step.operand_count; i-- > 0;) {
        term.operands[i] = take_term(steps, end);
    }
    return term;
}

static bool read_term(const char **rest, ExpressionPart part, Term *term, Error *err) {
    enum { MAX_TERM_STEPS = 1000 }; /* which bounds the depth of whatever walks the tree */
    Script script = {0};
    const bool ok = expression_parse_unbound(rest, part, &script, err) &&
                    (script.step_count <= MAX_TERM_STEPS ||
                     FAIL_USAGE(err, "more than %d values and operators", MAX_TERM_STEPS));
    if (ok) {
        *term = take_term(script.steps, &script.step_count);
    }
    free(script.steps);
    return ok;
}

static bool take_symbol(const char **rest, const char *symbol) {
    const bool found = strncmp(*rest, symbol, strlen(symbol)) == 0;
    *rest += found ? strlen(symbol) : 0;
    return found;
}

static bool unexpected(const char *rest, const char *wanted, Error *err) {
    return *rest ? FAIL_USAGE(err, "expected %s at \"%.40s\"", wanted, rest)
                 : FAIL_USAGE(err, "expected %s at the end", wanted);
}

static bool read_list(const char **rest, Term *list, Error *err) {
    size_t capacity = 0;
    do {
        RESERVE(list->operands, capacity, list->step.operand_count + 1);
        if (!read_term(rest, PART_WHOLE, &list->operands[list->step.operand_count], err)) {
            return false;
        }
        list->step.operand_count++;
    } while (take_symbol(rest, ","));
    return true;
}

/* A keyword counts only before a name, so that a column may be called `state` or `set`. */
static StatementKind take_keyword(const char **rest) {
    static const char *const keywords[] = {"set", "constant", "parameter", "derived", "state"};
    const size_t size = strcspn(*rest, " ");
    const char *next = *rest + size + strspn(*rest + size, " ");
    for (StatementKind kind = 0; kind < COUNT_OF(keywords); kind++) {
        if (strlen(keywords[kind]) == size && strncmp(*rest, keywords[kind], size) == 0 &&
            !strchr("=~+-*/", *next)) {
            *rest = next;
            return kind;
        }
    }
    return STATEMENT_ASSIGNMENT;
}

static bool read_parameter(const char **rest, Statement *statement, Error *err) {
    if (take_symbol(rest, "in ")) {
        if (!read_list(rest, &statement->range, err)) {
            return false;
        }
        if (statement->range.step.operand_count != 2) {
            return FAIL_USAGE(err, "write a range as: in LOW,HIGH");
        }
    }
    return (take_symbol(rest, "~") || unexpected(*rest, "~ and a prior, such as ~ flat,", err)) &&
           read_term(rest, PART_WHOLE, &statement->value, err);
}

static bool read_right_side(const char **rest, Statement *statement, Error *err) {
    if (statement->kind == STATEMENT_PARAMETER) {
        return read_parameter(rest, statement, err);
    }
    const bool is_line = statement->kind == STATEMENT_ASSIGNMENT;
    if (is_line && **rest && strchr("+-*/", **rest) && (*rest)[1] == '=') {
        statement->update = *(*rest)++;
    }
    if (is_line && take_symbol(rest, "~")) {
        statement->kind = STATEMENT_SCORE;
    } else if (!take_symbol(rest, "=")) {
        return unexpected(*rest, is_line ? "=, += or ~" : "=", err);
    }
    return statement->kind == STATEMENT_SET ? read_list(rest, &statement->value, err)
                                            : read_term(rest, PART_WHOLE, &statement->value, err);
}

static bool read_statement(const char *rest, Statement *statement, Error *err) {
    statement->kind = take_keyword(&rest);
    const char *start = rest;
    return read_term(&rest, PART_OPERAND, &statement->target, err) &&
           (statement->target.step.kind == STEP_NAME || unexpected(start, "a name", err)) &&
           read_right_side(&rest, statement, err) &&
           (!*rest || unexpected(rest, "an operator", err));
}

/* Copies a statement without its comments. It runs on over lines while a bracket is open. */
static void take_line(const char **rest, size_t *line_number, Buffer *line) {
    const char *at = *rest;
    char quote = 0;
    for (long depth = 0; *at && (*at != '\n' || (depth > 0 && !quote)); at++) {
        if (!quote && *at == '#') {
            at += strcspn(at, "\n") - 1;
            continue;
        }
        if (strchr("'\"`", *at) && (!quote || quote == *at)) {
            quote = (char)(quote ? 0 : *at);
        }
        depth += quote ? 0 : (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        *line_number += *at == '\n';
        buffer_add(line, !quote && isspace((unsigned char)*at) ? " " : at, 1);
    }
    *rest = at + (*at == '\n');
    ++*line_number;
}

const Statement *model_text_find(const ModelText *text, const char *name) {
    for (size_t i = 0; i < text->count; i++) {
        const Statement *statement = &text->statements[i];
        if (statement->kind <= STATEMENT_STATE && strcmp(statement->target.step.name, name) == 0) {
            return statement;
        }
    }
    return NULL;
}

/* Makes way for a statement, and keeps `next` on the one that is to follow it. */
static bool replace_declaration(ModelText *text, const Statement *statement, TextPlace place,
                                size_t *next, Error *err) {
    const char *name = statement->target.step.name;
    const Statement *former = model_text_find(text, name);
    if (!former || (statement->kind > STATEMENT_STATE && place != TEXT_BEFORE)) {
        return true;
    }
    if (former->source == statement->source || statement->is_habit) {
        return FAIL_USAGE(err, "%s is already declared, at %s", name, former->place);
    }
    const size_t index = (size_t)(former - text->statements);
    statement_free(&text->statements[index]);
    memmove(&text->statements[index], former + 1, (--text->count - index) * sizeof *former);
    *next -= index < *next;
    return true;
}

bool model_text_add(ModelText *text, const char *source, const char *lines, TextPlace place,
                    Error *err) {
    OWNED_BY(buffer_free) Buffer line = {0};
    size_t next = place == TEXT_BEFORE ? 0 : text->count;
    for (size_t number = 1; *lines; line.size = 0) {
        Statement statement = {.place = intern_format("%s:%zu", source, number),
                               .source = intern(source),
                               .is_habit = place == TEXT_HABIT};
        take_line(&lines, &number, &line);
        const char *start = buffer_text(&line);
        start += strspn(start, " ");
        if (!*start) {
            continue;
        }
        if (!(text->count < MAX_STATEMENTS ||
              FAIL_USAGE(err, "a model may have up to %d statements", MAX_STATEMENTS)) ||
            !read_statement(start, &statement, err) ||
            !replace_declaration(text, &statement, place, &next, err)) {
            statement_free(&statement);
            return FAIL_WITHIN(err, "%s", statement.place);
        }
        RESERVE(text->statements, text->capacity, text->count + 1);
        Statement *slot = &text->statements[next];
        memmove(slot + 1, slot, (text->count++ - next++) * sizeof *slot);
        *slot = statement;
    }
    return true;
}

void model_text_free(ModelText *text) {
    for (size_t i = 0; i < text->count; i++) {
        statement_free(&text->statements[i]);
    }
    free(text->statements);
    *text = (ModelText){0};
}
