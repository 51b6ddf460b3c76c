#include "base/dictionary.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

/* Folding after each multiply matters: the doubles that make up keys differ only in high bits. */
static uint64_t hash_bytes(const char *bytes, size_t size) {
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        if (size - at >= sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
        } else {
            memcpy(&word, bytes + at, size - at);
        }
        hash ^= word;
        hash = (hash ^ hash >> 32) * golden_ratio;
    }
    return hash ^ hash >> 32;
}

/* Each step of the hash can be undone, so keys of one word are equal if their hashes are. */
static inline bool holds(const DictionaryEntry *entry, const void *key, size_t size,
                         uint64_t hash) {
    return entry->hash == hash && entry->size == size &&
           (size <= sizeof hash || memcmp(entry->key, key, size) == 0);
}

/* The slot that holds the key, or else the free one where it belongs. */
static inline uint32_t *find_slot(const Dictionary *dictionary, const void *key, size_t size,
                                  uint64_t hash) {
    for (size_t at = hash;; at++) {
        uint32_t *slot = &dictionary->slots[at & (dictionary->slot_count - 1)];
        if (*slot == 0 || holds(&dictionary->entries[*slot - 1], key, size, hash)) {
            return slot;
        }
    }
}

static void grow(Dictionary *dictionary) {
    dictionary->slot_count = size_max(16, 2 * dictionary->slot_count);
    RESIZE(dictionary->entries, dictionary->slot_count / 2);
    free(dictionary->slots);
    dictionary->slots = NEW(uint32_t, dictionary->slot_count);
    for (size_t i = 0; i < dictionary->count; i++) {
        const DictionaryEntry *entry = &dictionary->entries[i];
        *find_slot(dictionary, entry->key, entry->size, entry->hash) = (uint32_t)i + 1;
    }
}

size_t dictionary_add(Dictionary *dictionary, const void *key, size_t size) {
    if (dictionary->count == dictionary->slot_count / 2) {
        grow(dictionary);
    }
    uint64_t hash = hash_bytes(key, size);
    uint32_t *slot = find_slot(dictionary, key, size, hash);
    if (*slot == 0) {
        char *copy = memcpy(NEW(char, size + 1), key, size);
        dictionary->entries[dictionary->count++] = (DictionaryEntry){copy, size, hash};
        *slot = (uint32_t)dictionary->count;
    }
    return *slot - 1;
}

bool dictionary_find(const Dictionary *dictionary, const void *key, size_t size, size_t *number) {
    uint32_t slot =
        dictionary->count ? *find_slot(dictionary, key, size, hash_bytes(key, size)) : 0;
    if (slot != 0) {
        *number = slot - 1;
    }
    return slot != 0;
}

void dictionary_free(Dictionary *dictionary) {
    for (size_t i = 0; i < dictionary->count; i++) {
        free(dictionary->entries[i].key);
    }
    free(dictionary->entries);
    free(dictionary->slots);
    *dictionary = (Dictionary){0};
}
