#include "cli/help.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { HELP_INDENT = 28, HELP_WIDTH = 79 };

const char *help_option_name(const Option *option) {
    return option->name ? intern_format("--%s", option->name) : option->value;
}

const char *help_range(const Option *option) {
    if (option->min >= option->max) {
        return option->positive ? "above 0" : "";
    }
    if (isinf(option->max)) {
        return intern_format("at least %.15g", option->min);
    }
    if (option->positive && option->min == 0) {
        return intern_format("above 0, up to %.15g", option->max);
    }
    return intern_format("from %.15g to %.15g", option->min, option->max);
}

static const char *describe(const Option *option) {
    const char *range = option->listed ? option->listed() : help_range(option);
    const char *need = option->required && option->name ? "required" : "";
    if (option->initial) {
        need = intern_format("default %s", option->initial);
    }
    if (!*range && !*need) {
        return option->help;
    }
    return intern_format("%s (%s%s%s)", option->help, range, *range && *need ? "; " : "", need);
}

static void print_wrapped(int column, const char *text) {
    if (column > HELP_INDENT - 2) {
        putchar('\n');
        column = 0;
    }
    column += printf("%*s", HELP_INDENT - 1 - column, "");
    while (*text) {
        int size = (int)strcspn(text, " ");
        if (column > HELP_INDENT && column + 1 + size > HELP_WIDTH) {
            column = printf("\n%*s", HELP_INDENT - 1, "") - 1;
        }
        column += printf(" %.*s", size, text);
        text += size + (text[size] == ' ');
    }
    putchar('\n');
}

static void print_plain(const OptionSet *set) {
    const char *name = set->usage->name;
    printf("%s: %s\n\nusage: %s [OPTION]...", name, set->usage->summary, name);
    for (const Option *option = set->items; option < set->items + set->count; option++) {
        if (!option->name) {
            printf(option->required ? " %s%s" : " [%s]%s", option->value,
                   option->each ? "..." : "");
        }
    }
    printf("\n\n");
    bool has_sockets = false;
    for (const Option *option = set->items; option < set->items + set->count; option++) {
        if (option->for_sockets) {
            has_sockets = true;
            continue;
        }
        int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        column += printf("%s", help_option_name(option));
        if (option->name && option->value) {
            column += printf(" %s", option->value);
        }
        print_wrapped(column, describe(option));
    }
    if (has_sockets) {
        printf("\nThe options for sockets, such as --key, are in man peck-sockets.");
    }
    printf("\nSee man %.*s for the method and examples.\n", (int)strcspn(name, " "), name);
}

static void print_mdoc(const OptionSet *set) {
    OWNED_BY(buffer_free) Buffer shared = {0};
    puts(".Bl -tag -width Ds");
    for (const Option *option = set->items; option < set->items + set->count; option++) {
        if (option->for_sockets) {
            buffer_printf(&shared, "%s Fl -%s", shared.size > 0 ? " ," : "", option->name);
            continue;
        }
        printf(".It");
        if (option->letter) {
            printf(" Fl %c ,", option->letter);
        }
        if (option->name) {
            printf(" Fl -%s", option->name);
        }
        if (option->value) {
            printf(" %s \\&%s", option->choice ? "Cm" : "Ar", option->value);
        }
        printf("\n\\&");
        for (const char *at = describe(option); *at; at++) {
            printf(*at == '\\' ? "%ce" : "%c", *at);
        }
        putchar('\n');
    }
    if (shared.size > 0) {
        printf(".It%s\nsee\n.Xr peck-sockets 7\n", buffer_text(&shared));
    }
    puts(".El");
}

static void print_words(const OptionSet *set) {
    for (const Option *option = set->items; option < set->items + set->count; option++) {
        const char *name = option->name ? help_option_name(option) : "-";
        const char *words = option->name && option->listed ? option->listed() : "";
        printf("%s %s\n", name, option->choice ? option->value : words);
    }
}

bool help_print(const OptionSet *set, const char *style, Error *err) {
    if (!style) {
        print_plain(set);
    } else if (strcmp(style, "mdoc") == 0) {
        print_mdoc(set);
    } else if (strcmp(style, "words") == 0) {
        print_words(set);
    } else {
        return FAIL_USAGE(err, "--help takes mdoc, words or nothing, not '%s'", style);
    }
    return true;
}
