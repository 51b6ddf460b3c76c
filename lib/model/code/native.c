#include "model/code/native.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/report.h"
#include "model/code/emit.h"
#include "model/embedded.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* From tools/build-kernels.c, through mk/kernels.mk, whose flags are the ones below. */
extern const PrebuiltKernel narrow_double_kernels[], narrow_single_kernels[];
extern const PrebuiltKernel wide_double_kernels[], wide_single_kernels[];

typedef struct {
    const char *flag;
    int vector_bytes;
    const PrebuiltKernel *prebuilt; /* NULL where this CPU cannot run them */
} CpuTarget;

static CpuTarget target_for(KernelText text) {
    const PrebuiltKernel *narrow = text.single ? narrow_single_kernels : narrow_double_kernels;
#ifdef __x86_64__
    if (!text.narrow && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw")) {
        return (CpuTarget){"-march=x86-64-v4", 64,
                           text.single ? wide_single_kernels : wide_double_kernels};
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return (CpuTarget){"-march=x86-64-v3", 32, narrow};
    }
    return (CpuTarget){"-march=x86-64", 16, NULL};
#else
    return (CpuTarget){"-O2", 16, narrow};
#endif
}

static Kernel *find_prebuilt(const PrebuiltKernel *list, const char *body) {
    char digest[DIGEST_SIZE];
    digest_text(body, digest);
    for (; list && list->digest; list++) {
        if (strcmp(list->digest, digest) == 0) {
            return list->kernel;
        }
    }
    return NULL;
}

/* Code is loaded only from where no other user can have put it. */
static bool is_private(const char *path, mode_t type) {
    struct stat status;
    return lstat(path, &status) == 0 && (status.st_mode & S_IFMT) == type &&
           status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* NULL if there is no safe one. */
static const char *cache_folder(void) {
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (!caches || *caches != '/') {
        if (!home || *home != '/') {
            return NULL;
        }
        caches = intern_format("%s/.cache", home);
    }
    const char *folder = intern_format("%s/peck", caches);
    mkdir(caches, S_IRWXU);
    mkdir(folder, S_IRWXU);
    return is_private(folder, S_IFDIR) && access(folder, W_OK) == 0 ? folder : NULL;
}

static Kernel *load(const char *library) {
    void *handle = is_private(library, S_IFREG) ? dlopen(library, RTLD_NOW | RTLD_LOCAL) : NULL;
    return handle ? (Kernel *)dlsym(handle, "peck_kernel") : NULL;
}

static bool write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "wxe");
    const bool written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && written;
}

/* The compiler gets no share of the pipeline's streams. */
static bool run_compiler(const char *compiler, const char *flag, const char *source,
                         const char *library) {
    const char *words[] = {compiler,          "-O2",   flag,      "-ffp-contract=fast",
                           "-fno-math-errno", "-fPIC", "-shared", "-o",
                           library,           source,  "-lm",     NULL};
    char *arguments[COUNT_OF(words)];
    memcpy(arguments, words, sizeof words); /* posix_spawnp does not write to them */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    }
    pid_t child;
    int status = -1;
    const int fault = posix_spawnp(&child, compiler, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (fault == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    static bool warned;
    if (fault == 0 && status != 0 && !warned) {
        WARN("%s could not compile the model, so it is interpreted, which is slower", compiler);
        warned = true;
    }
    return status == 0;
}

/* Others see the file whole or not at all, however many make it at once. */
static void publish(const char *library, const char *cached) {
    const int file = open(library, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        if (fsync(file) == 0) {
            rename(library, cached);
        }
        close(file);
    }
}

/* Works in a new folder within `parent`. `cached` may be NULL. */
static Kernel *compile(const char *code, const char *flag, const char *parent, const char *cached) {
    const char *chosen = getenv("PECK_CC");
    const char *compiler = chosen ? chosen : "cc";
    OWNED_BY(buffer_free) Buffer folder = {0};
    buffer_printf(&folder, "%s/peck-XXXXXX", parent);
    buffer_text(&folder);
    if (!*compiler || !mkdtemp(folder.bytes)) {
        return NULL;
    }
    const char *source = intern_format("%s/kernel.c", folder.bytes);
    const char *library = intern_format("%s/kernel.so", folder.bytes);
    const bool made = write_text(source, code) && run_compiler(compiler, flag, source, library) &&
                      chmod(library, S_IRWXU) == 0;
    Kernel *kernel = made ? load(library) : NULL;
    if (kernel && cached) {
        publish(library, cached);
    }
    unlink(source);
    unlink(library);
    rmdir(folder.bytes);
    return kernel;
}

Kernel *native_kernel(KernelText text) {
    const CpuTarget target = target_for(text);
    Kernel *kernel = find_prebuilt(target.prebuilt, text.body);
    if (kernel) {
        return kernel;
    }
    /* Machines of several kinds may share a home folder. */
    struct utsname system = {0};
    uname(&system);
    OWNED_BY(buffer_free) Buffer code = {0};
    buffer_printf(&code, "/* %s %s */\n#define KERNEL_BYTES %d\n%s%s\nvoid peck_kernel(%s) %s",
                  system.machine, target.flag, target.vector_bytes,
                  text.single ? "#define KERNEL_SINGLE\n" : "", kernel_prelude,
                  "const KernelCall *call", text.body);
    const char *folder = cache_folder();
    if (!folder) {
        const char *temporary = getenv("TMPDIR");
        return compile(buffer_text(&code), target.flag,
                       temporary && *temporary == '/' ? temporary : "/tmp", NULL);
    }
    char digest[DIGEST_SIZE];
    digest_text(buffer_text(&code), digest);
    const char *cached = intern_format("%s/%s.so", folder, digest);
    kernel = load(cached);
    return kernel ? kernel : compile(buffer_text(&code), target.flag, folder, cached);
}
