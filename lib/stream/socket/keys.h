/* CURVE keys, kept in files as one line each: "public KEY" or "secret KEY". */
#pragma once

#include "base/text.h"

enum { KEY_BYTES = 32, KEY_LETTERS = 40 };

/* In ZeroMQ's Z85 spelling. */
typedef struct {
    char text[KEY_LETTERS + 1];
} Key;

typedef struct {
    Key secret;
    Key public;
    size_t allowed_count;
    Key *allowed; /* owned: the public keys of the peers */
} Keyring;

/* Writes NAME.key, which only its owner can read, and NAME.pub. Replaces neither. */
CHECKED bool keys_generate(const char *name, Error *err);

/* `keyring` starts as {0}, and is to be freed even after a failure. */
CHECKED bool keyring_read(Keyring *keyring, const char *secret_path, const Names *allowed_paths,
                          Error *err);
bool keyring_allows(const Keyring *keyring, const Key *key);
void keyring_free(Keyring *keyring);
