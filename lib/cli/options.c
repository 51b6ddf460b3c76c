#include "cli/options.h"

#include "base/output.h"
#include "cli/help.h"

#include <assert.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

/* getopt_long gives an option's letter, or this plus its place in the set. */
enum { FIRST_CODE = UCHAR_MAX + 1 };

typedef struct {
    OptionSet set;
    bool given[MAX_OPTIONS];
    struct option words[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 2];
    bool help;
    const char *help_style;
    bool version;
} Parser;

void options_add(OptionSet *set, const Option *table) {
    for (; table && table->help; table++) {
        assert(set->count < MAX_OPTIONS);
        set->items[set->count++] = *table;
    }
}

static int code_of(const OptionSet *set, size_t index) {
    return set->items[index].letter ? set->items[index].letter : FIRST_CODE + (int)index;
}

static void prepare_getopt(Parser *parser) {
    struct option *word = parser->words;
    char *letter = parser->letters;
    *letter++ = ':';
    for (size_t i = 0; i < parser->set.count; i++) {
        const Option *option = &parser->set.items[i];
        if (option->name) {
            bool optional = option->flag == &parser->help || option->bare;
            int argument = optional ? optional_argument : !option->flag;
            *word++ = (struct option){option->name, argument, NULL, code_of(&parser->set, i)};
        }
        if (option->letter) {
            *letter++ = option->letter;
        }
        if (option->letter && !option->flag) {
            *letter++ = ':';
        }
    }
    optind = 0;
}

/* getopt_long takes an optional value only after an equals sign. */
static const char *value_of(const Option *option, char **argv) {
    const char *next = argv[optind];
    if (optarg || !option->bare) {
        return optarg;
    }
    return next && (next[0] != '-' || next[1] == '\0') ? argv[optind++] : option->bare;
}

static bool take_option(Parser *parser, int code, char **argv, Error *err) {
    const char *argument = argv[optind - 1];
    for (size_t i = 0; i < parser->set.count; i++) {
        const Option *option = &parser->set.items[i];
        if (code == code_of(&parser->set, i)) {
            parser->given[i] = true;
            if (option->flag == &parser->help) {
                parser->help_style = optarg;
            }
            return option_store(option, value_of(option, argv), err);
        }
    }
    if (code == ':') {
        return FAIL_USAGE(err, "%s needs a value", argument);
    }
    bool letter = optopt > 0 && optopt < FIRST_CODE;
    return FAIL_USAGE(err, "unknown option %s; see --help",
                      letter ? intern_format("-%c", optopt) : argument);
}

/* Reads on after a mistake, so that -o is known and the error can be sent there. */
static bool take_options(Parser *parser, int argc, char **argv, Error *err) {
    bool ok = true;
    Error later;
    int code;
    while ((code = getopt_long(argc, argv, parser->letters, parser->words, NULL)) != -1) {
        ok = take_option(parser, code, argv, ok ? err : &later) && ok;
    }
    return ok;
}

static bool take_operands(Parser *parser, char **operands, Error *err) {
    for (size_t i = 0; i < parser->set.count; i++) {
        const Option *option = &parser->set.items[i];
        while (!option->name && *operands && (option->each || !parser->given[i])) {
            parser->given[i] = true;
            if (!option_store(option, *operands++, err)) {
                return false;
            }
        }
    }
    return !*operands || FAIL_USAGE(err, "unexpected argument '%s'; see --help", *operands);
}

static bool take_default(const Option *option, Error *err) {
    if (option->required) {
        return FAIL_USAGE(err, "%s is needed: %s", help_option_name(option), option->help);
    }
    if (option->number) {
        *option->number = NAN;
    }
    if (option->interval) {
        *option->interval = (Interval){NAN, NAN};
    }
    return !option->initial || option_store(option, option->initial, err);
}

static bool answer(const Parser *parser, Error *err) {
    if (!parser->help) {
        printf("%s (peck) %s\n", parser->set.usage->name, PECK_VERSION);
    } else if (!help_print(&parser->set, parser->help_style, err)) {
        return false;
    }
    return fflush(stdout) == 0 || output_failed(&(Output){.name = "standard output"}, err);
}

bool options_parse(const OptionSet *set, int argc, char **argv, bool *answered, Error *err) {
    Parser parser = {.set = *set};
    const Option questions[] = {
        {"help", NULL, "show the options", .letter = 'h', .flag = &parser.help},
        {"version", NULL, "show the version", .flag = &parser.version},
        {0},
    };
    options_add(&parser.set, questions);
    prepare_getopt(&parser);
    bool ok = take_options(&parser, argc, argv, err);
    *answered = parser.help || parser.version;
    if (*answered) {
        return answer(&parser, err);
    }
    ok = ok && take_operands(&parser, argv + optind, err);
    for (size_t i = 0; ok && i < set->count; i++) {
        const Option *option = &set->items[i];
        if (option->given && parser.given[i]) {
            *option->given = true;
        }
        ok = parser.given[i] || take_default(option, err);
    }
    return ok;
}
