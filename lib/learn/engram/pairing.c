#include "learn/engram/pairing.h"

#include "base/memory.h"

#include <string.h>
#include <strings.h>

typedef struct {
    const char *word;
    size_t stimulus;
} Outcome;

static const Outcome *outcome_named(const char *word) {
    static const Outcome outcomes[] = {{"R", REWARD}, {"P", PUNISHMENT}, {"nothing", NOTHING}};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        if (strcasecmp(word, outcomes[i].word) == 0) {
            return &outcomes[i];
        }
    }
    return NULL;
}

/* Moves past the next word. NULL at the end. */
static const char *next_word(const char **rest) {
    const char *blanks = " \t\r\n";
    const char *start = *rest + strspn(*rest, blanks);
    *rest = start + strcspn(start, blanks);
    return *rest > start ? intern_bytes(start, (size_t)(*rest - start)) : NULL;
}

bool pairing_parse(Pairing *pairing, const char *text, Error *err) {
    *pairing = (Pairing){0};
    const char *rest = text;
    const char *context = NULL;
    const char *word = next_word(&rest);
    for (; word && !outcome_named(word); word = next_word(&rest)) {
        if (pairing->odour_count == MAX_PAIRING_ODOURS) {
            return FAIL(err, "a trial has more than %d odours; split it", MAX_PAIRING_ODOURS);
        }
        context = context ? intern_format("%s %s", context, word) : word;
        pairing->odours[pairing->odour_count] = word;
        pairing->contexts[pairing->odour_count++] = context;
    }
    if (!context || !word || next_word(&rest)) {
        return FAIL(err, "'%s' is not a trial; write one or more odours and then R, P or nothing",
                    text);
    }
    const Outcome *outcome = outcome_named(word);
    pairing->outcome = outcome->stimulus;
    pairing->text = intern_format("%s %s", context, outcome->word);
    return true;
}
