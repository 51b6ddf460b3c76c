/* One program holds every target. libFuzzer leaves alone the arguments that choose among them:
 * --target=NAME, or for a reader --target=FORMAT --files=A,B,... */
#include "base/memory.h"
#include "fuzz.h"

#include <fcntl.h>
#include <unistd.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct {
    const char *name;
    void (*run)(Bytes input);
} targets[] = {
    {"frames", fuzz_frames},     {"resync", fuzz_resync},     {"expression", fuzz_expression},
    {"model", fuzz_model},       {"protocol", fuzz_protocol}, {"option", fuzz_option},
    {"keys", fuzz_keys},         {"report", fuzz_report},     {"plugin", fuzz_plugin},
    {"workbook", fuzz_workbook}, {"matlab", fuzz_matlab},     {"medpc", fuzz_medpc},
    {"level5", fuzz_level5},
};

static const char *target = "frames";
static Names files;

Bytes take_part(Bytes *input) {
    const char *mark = memmem(input->bytes, input->size, PART_MARK, strlen(PART_MARK));
    const Bytes part = {input->bytes, mark ? (size_t)(mark - input->bytes) : input->size};
    const size_t taken = part.size + (mark ? strlen(PART_MARK) : 0);
    *input = (Bytes){input->bytes + taken, input->size - taken};
    return part;
}

unsigned take_choices(Bytes *input) {
    return input->size > 0 ? (unsigned char)input->bytes[--input->size] : 0;
}

char *text_of(Bytes input) {
    return memcpy(NEW(char, input.size + 1), input.bytes, input.size);
}

void put_file(const char *path, Bytes contents) {
    if (contents.size == 0) {
        unlink(path);
    } else {
        const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        const ssize_t written = write(fd, contents.bytes, contents.size);
        /* O_TRUNC would make ext4 flush the file at each close. */
        const int cut = ftruncate(fd, written);
        assert(written == (ssize_t)contents.size && cut == 0);
        close(fd);
    }
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    for (int i = 1; i < *argc; i++) {
        const char *argument = (*argv)[i];
        if (strstr(argument, "--target=") == argument) {
            target = strchr(argument, '=') + 1;
        } else if (strstr(argument, "--files=") == argument) {
            names_split(&files, strchr(argument, '=') + 1, ',');
        }
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const Bytes input = {(const char *)bytes, size};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i].name, target) == 0) {
            targets[i].run(input);
            return 0;
        }
    }
    fuzz_reader(target, &files, input);
    return 0;
}
