/* Numbers distinct byte strings 0, 1, 2... in order of first appearance. Starts as {0}. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *key; /* a copy, aligned for any type and followed by a NUL; it never moves */
    size_t size;
    uint64_t hash;
} DictionaryEntry;

typedef struct {
    size_t count;
    DictionaryEntry *entries;
    size_t slot_count;
    uint32_t *slots; /* an entry's number plus one, or zero when free */
} Dictionary;

/* The key's number, which equals the former count when the key is new. */
size_t dictionary_add(Dictionary *dictionary, const void *key, size_t size);
bool dictionary_find(const Dictionary *dictionary, const void *key, size_t size, size_t *number);
void dictionary_free(Dictionary *dictionary);
