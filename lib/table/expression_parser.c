/* Precedence climbing, with one token of look-ahead. */
#include "table/expression_parser.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <ctype.h>
#include <strings.h>

enum { MAX_NESTING = 100, MAX_STEPS = 4096 };

typedef enum {
    TOKEN_END,
    TOKEN_SYMBOL,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_LABEL,
    TOKEN_QUOTED_NAME,
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text;  /* interned, without quotes */
    const char *start; /* in the expression */
} Token;

typedef struct {
    const char *rest; /* what follows the token */
    Token token;
    const Table *table; /* NULL leaves names unbound */
    Script *script;
    size_t height; /* of the stack, after the steps so far */
    size_t nesting;
    Error *err;
} ExpressionParser;

/* From the loosest to the tightest. */
typedef enum {
    BINDS_WHEN,
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_BIT_OR,
    BINDS_BIT_AND,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
    BINDS_POWER,
} Binding;

typedef struct {
    const char *spelling;
    const char *name;
    Binding binding;
} Infix;

static const Infix infixes[] = {
    {"or", "or", BINDS_OR},         {"||", "or", BINDS_OR},
    {"and", "and", BINDS_AND},      {"&&", "and", BINDS_AND},
    {"==", "==", BINDS_COMPARISON}, {"=", "==", BINDS_COMPARISON},
    {"!=", "!=", BINDS_COMPARISON}, {"<", "<", BINDS_COMPARISON},
    {"<=", "<=", BINDS_COMPARISON}, {">", ">", BINDS_COMPARISON},
    {">=", ">=", BINDS_COMPARISON}, {"in", "in", BINDS_COMPARISON},
    {"|", "|", BINDS_BIT_OR},       {"&", "&", BINDS_BIT_AND},
    {"+", "+", BINDS_SUM},          {"-", "-", BINDS_SUM},
    {"*", "*", BINDS_PRODUCT},      {"/", "/", BINDS_PRODUCT},
    {"%", "%", BINDS_PRODUCT},      {"^", "^", BINDS_POWER},
    {"**", "^", BINDS_POWER},       {"like", "like", BINDS_COMPARISON},
    {"when", "when", BINDS_WHEN},
};

static bool is_word_character(char character) {
    unsigned char byte = (unsigned char)character;
    return isalnum(byte) || byte == '_' || byte == '.' || byte >= 0x80;
}

static size_t word_size(const char *text) {
    size_t size = 0;
    while (is_word_character(text[size])) {
        size++;
    }
    return size;
}

static size_t number_size(const char *text) {
    size_t size = strspn(text, "0123456789.");
    bool signed_exponent = tolower((unsigned char)text[size]) == 'e' &&
                           (text[size + 1] == '-' || text[size + 1] == '+');
    size += signed_exponent ? 2 : 0;
    return size + word_size(text + size);
}

static size_t symbol_size(const char *text) {
    for (size_t i = 0; i < COUNT_OF(infixes); i++) {
        if (strlen(infixes[i].spelling) == 2 && strncmp(text, infixes[i].spelling, 2) == 0) {
            return 2;
        }
    }
    return 1;
}

static bool scan_plain(ExpressionParser *parser, TokenKind kind, size_t size) {
    parser->token = (Token){kind, intern_bytes(parser->rest, size), parser->rest};
    parser->rest += size;
    return true;
}

/* Within quotes, a doubled closing mark stands for itself. */
static bool scan_quoted(ExpressionParser *parser, TokenKind kind, char closing) {
    const char *start = parser->rest;
    OWNED char *text = NEW(char, strlen(start));
    size_t size = 0;
    for (const char *at = start + 1; *at; at++) {
        if (*at == closing && *++at != closing) {
            parser->token = (Token){kind, intern_bytes(text, size), start};
            parser->rest = at;
            return true;
        }
        text[size++] = *at;
    }
    return FAIL_USAGE(parser->err, "%.40s lacks its closing %c", start, closing);
}

static bool advance(ExpressionParser *parser) {
    parser->rest += strspn(parser->rest, " \t\r\n");
    const char *at = parser->rest;
    switch (*at) {
    case '\0':
        return scan_plain(parser, TOKEN_END, 0);
    case '\'':
    case '"':
        return scan_quoted(parser, TOKEN_LABEL, *at);
    case '`':
        return scan_quoted(parser, TOKEN_QUOTED_NAME, '`');
    case '[':
        return scan_quoted(parser, TOKEN_QUOTED_NAME, ']');
    default:
        break;
    }
    if (isdigit((unsigned char)*at) || *at == '.') {
        return scan_plain(parser, TOKEN_NUMBER, number_size(at));
    }
    if (is_word_character(*at)) {
        return scan_plain(parser, TOKEN_WORD, word_size(at));
    }
    return scan_plain(parser, TOKEN_SYMBOL, symbol_size(at));
}

static bool token_is(const ExpressionParser *parser, const char *spelling) {
    const Token *token = &parser->token;
    return (token->kind == TOKEN_SYMBOL || token->kind == TOKEN_WORD) &&
           strcasecmp(token->text, spelling) == 0;
}

static bool unexpected(const ExpressionParser *parser, const char *wanted) {
    if (parser->token.kind == TOKEN_END) {
        return FAIL_USAGE(parser->err, "expected %s at the end", wanted);
    }
    return FAIL_USAGE(parser->err, "expected %s at \"%.40s\"", wanted, parser->token.start);
}

static bool expect(ExpressionParser *parser, const char *symbol) {
    return token_is(parser, symbol) ? advance(parser) : unexpected(parser, symbol);
}

static bool emit(ExpressionParser *parser, Step step) {
    Script *script = parser->script;
    if (script->step_count == MAX_STEPS) {
        return FAIL_USAGE(parser->err, "more than %d values and operators", MAX_STEPS);
    }
    step.slot = parser->height - step.operand_count;
    parser->height = step.slot + 1;
    script->slot_count = size_max(script->slot_count, parser->height);
    RESERVE(script->steps, script->capacity, script->step_count + 1);
    script->steps[script->step_count++] = step;
    return true;
}

static bool emit_constant(ExpressionParser *parser, Cell constant) {
    return emit(parser, (Step){STEP_CONSTANT, .constant = constant});
}

static bool emit_operation(ExpressionParser *parser, const Operation *operation, size_t count) {
    if (count < operation->fewest || count > operation->most) {
        return FAIL_USAGE(parser->err, "too %s arguments for %s",
                          count < operation->fewest ? "few" : "many", operation->name);
    }
    return emit(parser, (Step){STEP_OPERATION, .operation = operation, .operand_count = count});
}

static bool emit_number(ExpressionParser *parser, const char *text) {
    char *end = NULL;
    double value = strtod(text, &end); /* also reads 0xFF */
    if (*end || !isfinite(value)) {
        return FAIL_USAGE(parser->err, "%s is not a number; write a column as [%s]", text, text);
    }
    return emit_constant(parser, value);
}

static bool emit_column(ExpressionParser *parser, const char *name) {
    if (!parser->table) {
        return emit(parser, (Step){STEP_NAME, .name = name});
    }
    size_t column = 0;
    return table_find(parser->table, name, &column, parser->err) &&
           emit(parser, (Step){STEP_COLUMN, .column = column});
}

bool expression_constant(const char *word, Cell *value) {
    static const struct {
        const char *name;
        double value;
    } constants[] = {{"NA", CELL_MISSING}, {"pi", M_PI}, {"true", 1}, {"false", 0}};

    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (strcasecmp(word, constants[i].name) == 0) {
            *value = constants[i].value;
            return true;
        }
    }
    return false;
}

/* A column wins over a constant of the same name. */
static bool emit_word(ExpressionParser *parser, const char *word) {
    Cell constant;
    if (parser->table && !table_has(parser->table, word, NULL) &&
        expression_constant(word, &constant)) {
        return emit_constant(parser, constant);
    }
    return emit_column(parser, word) ||
           FAIL_WITHIN(parser->err, "write a label as 'S+' and an odd name as [q_S+]");
}

static bool parse_binding(ExpressionParser *parser, Binding loosest);

/* A, B, ... and the closing bracket. Adds their number to `count`. */
static bool parse_list(ExpressionParser *parser, const char *closing, size_t *count) {
    for (bool more = !token_is(parser, closing); more; ++*count) {
        if (!parse_binding(parser, BINDS_WHEN)) {
            return false;
        }
        more = token_is(parser, ",");
        if (more && !advance(parser)) {
            return false;
        }
    }
    return expect(parser, closing);
}

/* (A, B, ...), after `count` operands that are already on the stack. */
static bool parse_arguments(ExpressionParser *parser, const Operation *operation, size_t count) {
    return expect(parser, "(") && parse_list(parser, ")", &count) &&
           emit_operation(parser, operation, count);
}

/* A bracket that touches a word holds indices, where any other holds an odd name. */
static bool parse_unbound_word(ExpressionParser *parser) {
    Step step = {STEP_NAME, .name = parser->token.text};
    bool indexed = *parser->rest == '[';
    parser->rest += indexed;
    if (!advance(parser)) {
        return false;
    }
    if (indexed) {
        return parse_list(parser, "]", &step.operand_count) && emit(parser, step);
    }
    if (!token_is(parser, "(")) {
        return emit(parser, step);
    }
    step.kind = STEP_CALL;
    return advance(parser) && parse_list(parser, ")", &step.operand_count) && emit(parser, step);
}

static bool parse_word(ExpressionParser *parser) {
    const char *word = parser->token.text;
    if (!advance(parser)) {
        return false;
    }
    if (!token_is(parser, "(")) {
        return emit_word(parser, word);
    }
    const Operation *function = function_named(word);
    if (!function) {
        return FAIL_USAGE(parser->err, "no function %s; derive(1) lists them", word);
    }
    return parse_arguments(parser, function, 0);
}

static bool parse_prefixed(ExpressionParser *parser, const char *name, Binding binding) {
    return advance(parser) && parse_binding(parser, binding) &&
           emit_operation(parser, operator_named(name), 1);
}

static bool parse_operand(ExpressionParser *parser) {
    if (token_is(parser, "not") || token_is(parser, "!")) {
        return parse_prefixed(parser, "not", BINDS_NOT);
    }
    if (token_is(parser, "-")) {
        return parse_prefixed(parser, "negation", BINDS_SIGN);
    }
    if (token_is(parser, "(")) {
        return advance(parser) && parse_binding(parser, BINDS_WHEN) && expect(parser, ")");
    }
    const char *text = parser->token.text;
    switch (parser->token.kind) {
    case TOKEN_WORD:
        return parser->table ? parse_word(parser) : parse_unbound_word(parser);
    case TOKEN_NUMBER:
        return emit_number(parser, text) && advance(parser);
    case TOKEN_LABEL:
        return emit_constant(parser, cell_of_text(text)) && advance(parser);
    case TOKEN_QUOTED_NAME:
        return emit_column(parser, text) && advance(parser);
    default:
        return unexpected(parser, "a value");
    }
}

static const Infix *next_infix(const ExpressionParser *parser) {
    for (size_t i = 0; i < COUNT_OF(infixes); i++) {
        if (token_is(parser, infixes[i].spelling)) {
            return &infixes[i];
        }
    }
    return NULL;
}

/* After either side of a comparison. */
static bool check_comparable(const ExpressionParser *parser) {
    const Step *side = &parser->script->steps[parser->script->step_count - 1];
    return side->kind != STEP_CONSTANT || !cell_is_missing(side->constant) ||
           FAIL_USAGE(parser->err, "nothing compares with a missing value; use missing(X)");
}

static bool parse_comparison(ExpressionParser *parser, const Operation *operation) {
    if (!check_comparable(parser) || !advance(parser) || !parse_binding(parser, BINDS_BIT_OR) ||
        !check_comparable(parser)) {
        return false;
    }
    const Infix *next = next_infix(parser);
    if (next && next->binding == BINDS_COMPARISON) {
        return FAIL_USAGE(parser->err, "comparisons do not chain; join them with 'and' or 'or'");
    }
    return emit_operation(parser, operation, 2);
}

static bool parse_infix(ExpressionParser *parser, const Infix *infix) {
    const Operation *operation = operator_named(infix->name);
    if (token_is(parser, "in")) {
        return advance(parser) && parse_arguments(parser, operation, 1);
    }
    if (infix->binding == BINDS_COMPARISON) {
        return parse_comparison(parser, operation);
    }
    /* Powers alone group from the right. */
    Binding right = infix->binding == BINDS_POWER ? BINDS_POWER : (Binding)(infix->binding + 1);
    return advance(parser) && parse_binding(parser, right) && emit_operation(parser, operation, 2);
}

static bool parse_binding(ExpressionParser *parser, Binding loosest) {
    if (++parser->nesting > MAX_NESTING) {
        return FAIL_USAGE(parser->err, "nested more than %d deep", MAX_NESTING);
    }
    if (!parse_operand(parser)) {
        return false;
    }
    for (const Infix *infix; (infix = next_infix(parser)) && infix->binding >= loosest;) {
        if (!parse_infix(parser, infix)) {
            return false;
        }
    }
    parser->nesting--;
    return true;
}

bool expression_parse(const char *text, const Table *table, Script *script, Error *err) {
    ExpressionParser parser = {.rest = text, .table = table, .script = script, .err = err};
    return advance(&parser) && parse_binding(&parser, BINDS_WHEN) &&
           (parser.token.kind == TOKEN_END || unexpected(&parser, "an operator"));
}

bool expression_parse_unbound(const char **text, ExpressionPart part, Script *script, Error *err) {
    ExpressionParser parser = {.rest = *text, .script = script, .err = err};
    bool ok = advance(&parser) &&
              (part == PART_OPERAND ? parse_operand(&parser) : parse_binding(&parser, BINDS_WHEN));
    *text = parser.token.start;
    return ok;
}
