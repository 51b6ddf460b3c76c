#include "stream/socket/keys.h"

#include "base/memory.h"
#include "stream/socket/zeromq.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINE = 256, MAX_ALLOWED = 4096 };

static bool write_key(const char *path, mode_t mode, const char *kind, const Key *key, Error *err) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0) {
        return FAIL_SYSTEM(err, "cannot create %s", path);
    }
    bool ok = (dprintf(fd, "%s %s\n", kind, key->text) > 0 && fsync(fd) == 0) ||
              FAIL_SYSTEM(err, "cannot write %s", path);
    close(fd);
    if (!ok) {
        unlink(path);
    }
    return ok;
}

bool keys_generate(const char *name, Error *err) {
    Key public;
    Key secret;
    if (!zeromq_load(err)) {
        return false;
    }
    if (zmq.zmq_curve_keypair(public.text, secret.text) != 0) {
        return FAIL(err, "this libzmq was built without CURVE security");
    }
    const char *secret_path = intern_format("%s.key", name);
    if (!write_key(secret_path, 0600, "secret", &secret, err)) {
        return false;
    }
    if (!write_key(intern_format("%s.pub", name), 0644, "public", &public, err)) {
        unlink(secret_path);
        return false;
    }
    return true;
}

static bool parse_key(const char *line, const char *kind, Key *key) {
    char word[sizeof "public"];
    char rest[2];
    Key derived;
    /* Deriving a key from the text is libzmq's own test that it is sound Z85. */
    return sscanf(line, "%6s %40s %1s", word, key->text, rest) == 2 && strcmp(word, kind) == 0 &&
           strlen(key->text) == KEY_LETTERS && zmq.zmq_curve_public(derived.text, key->text) == 0;
}

static bool read_secret(Keyring *keyring, FILE *file, const char *path, Error *err) {
    char line[MAX_LINE];
    if (!fgets(line, sizeof line, file) || !parse_key(line, "secret", &keyring->secret)) {
        return FAIL(err, "%s is not a secret key; give the .key file from frames --keygen", path);
    }
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || (status.st_mode & (S_IRWXG | S_IRWXO))) {
        return FAIL(err, "%s is open to other users; run chmod 600 on it", path);
    }
    zmq.zmq_curve_public(keyring->public.text, keyring->secret.text);
    return true;
}

static bool read_allowed(Keyring *keyring, FILE *file, const char *path, Error *err) {
    size_t before = keyring->allowed_count;
    char line[MAX_LINE];
    for (size_t number = 1; fgets(line, sizeof line, file); number++) {
        const char *start = line + strspn(line, " \t");
        if (*start == '#' || *start == '\r' || *start == '\n') {
            continue;
        }
        Key key;
        if (!parse_key(start, "public", &key)) {
            return FAIL(err,
                        "%s: line %zu is not a public key; give .pub files from frames --keygen",
                        path, number);
        }
        if (keyring->allowed_count == MAX_ALLOWED) {
            return FAIL(err, "%s: more than %d keys are allowed", path, MAX_ALLOWED);
        }
        RESIZE(keyring->allowed, keyring->allowed_count + 1);
        keyring->allowed[keyring->allowed_count++] = key;
    }
    return keyring->allowed_count > before || FAIL(err, "%s holds no public key", path);
}

static bool read_file(Keyring *keyring, const char *path,
                      bool (*read_keys)(Keyring *, FILE *, const char *, Error *), Error *err) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return FAIL_SYSTEM(err, "cannot open %s", path);
    }
    bool ok = read_keys(keyring, file, path, err);
    fclose(file);
    return ok;
}

bool keyring_read(Keyring *keyring, const char *secret_path, const Names *allowed_paths,
                  Error *err) {
    bool ok = zeromq_load(err) && read_file(keyring, secret_path, read_secret, err);
    for (size_t i = 0; ok && i < allowed_paths->count; i++) {
        ok = read_file(keyring, allowed_paths->items[i], read_allowed, err);
    }
    return ok;
}

bool keyring_allows(const Keyring *keyring, const Key *key) {
    for (size_t i = 0; i < keyring->allowed_count; i++) {
        if (strcmp(keyring->allowed[i].text, key->text) == 0) {
            return true;
        }
    }
    return false;
}

void keyring_free(Keyring *keyring) {
    free(keyring->allowed);
    explicit_bzero(keyring, sizeof *keyring);
}
