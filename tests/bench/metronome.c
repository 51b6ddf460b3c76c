/* metronome BYTES WARM_UP BLOCKS COMMAND [PORT]: feeds a shell command a block of noise each
 * millisecond, and prints the microseconds from each block's writing to the line that it causes, on
 * standard output or in a datagram to that port of 127.0.0.1.
 *
 * The command must give a line for each block once it is under way. It is first fed WARM_UP
 * blocks and left to fall silent, so that what its filters hold back by design is not counted. */
#include "base/clock.h"
#include "base/memory.h"

#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOISE_BLOCKS = 97, SILENCE_MS = 1000 };
static const double period = 1e-3;

typedef struct {
    pid_t process;
    int input;
    int output;
    size_t block_size;
    char *noise;
    size_t block_count;
    double *written; /* when each block was */
    size_t line_count;
    double *answered; /* when each line came */
} Run;

static void start(Run *run, char *command) {
    int input[2];
    int output[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0) {
        err(EXIT_FAILURE, "pipe");
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    char *arguments[] = {(char[]){"bash"}, (char[]){"-c"}, command, NULL};
    if (posix_spawnp(&run->process, "bash", &actions, NULL, arguments, environ) != 0) {
        errx(EXIT_FAILURE, "cannot run bash");
    }
    posix_spawn_file_actions_destroy(&actions);
    close(input[0]);
    close(output[1]);
    run->input = input[1];
    run->output = output[0];
}

static int listen_for_datagrams(const char *port) {
    const struct sockaddr_in address = {
        AF_INET, htons((uint16_t)strtoul(port, NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof address) != 0) {
        err(EXIT_FAILURE, "port %s", port);
    }
    return fd;
}

/* Reads what comes within `seconds`. False if nothing does, or at the end. */
static bool read_lines(Run *run, double seconds) {
    struct timespec wait = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    if (ppoll(&(struct pollfd){run->output, POLLIN, 0}, 1, &wait, NULL) <= 0) {
        return false;
    }
    char text[1 << 16];
    ssize_t size = read(run->output, text, sizeof text);
    double now = clock_seconds();
    for (ssize_t i = 0; i < size; i++) {
        if (text[i] == '\n' && run->line_count++ < run->block_count) {
            run->answered[run->line_count - 1] = now;
        }
    }
    return size > 0;
}

static void play(Run *run, size_t count) {
    run->line_count = 0;
    double due = clock_seconds();
    for (size_t i = 0; i < count; i++) {
        const char *block = run->noise + i % NOISE_BLOCKS * run->block_size;
        run->written[i % run->block_count] = clock_seconds();
        if (write(run->input, block, run->block_size) != (ssize_t)run->block_size) {
            err(EXIT_FAILURE, "write");
        }
        due += period;
        for (double left; (left = due - clock_seconds()) > 0;) {
            read_lines(run, left);
        }
    }
    while (read_lines(run, SILENCE_MS / 1000.0)) {
    }
}

int main(int argc, char **argv) {
    if (argc != 5 && argc != 6) {
        errx(2, "usage: metronome BYTES WARM_UP BLOCKS COMMAND [PORT]");
    }
    Run run = {.block_size = strtoul(argv[1], NULL, 10), .block_count = strtoul(argv[3], NULL, 10)};
    size_t noise_size = NOISE_BLOCKS * run.block_size;
    run.noise = NEW(char, noise_size);
    run.written = NEW(double, run.block_count);
    run.answered = NEW(double, run.block_count);
    for (size_t i = 0; i < noise_size; i++) {
        run.noise[i] = (char)random();
    }
    start(&run, argv[4]);
    if (argc == 6) {
        run.output = listen_for_datagrams(argv[5]);
    }
    play(&run, strtoul(argv[2], NULL, 10));
    play(&run, run.block_count);
    if (run.line_count != run.block_count) {
        errx(EXIT_FAILURE, "%zu lines came for %zu blocks", run.line_count, run.block_count);
    }
    for (size_t i = 0; i < run.block_count; i++) {
        printf("%.1f\n", (run.answered[i] - run.written[i]) * 1e6);
    }
    close(run.input);
    while (read_lines(&run, SILENCE_MS / 1000.0)) {
    }
    int status;
    waitpid(run.process, &status, 0);
    free(run.noise);
    free(run.written);
    free(run.answered);
    return status != 0;
}
