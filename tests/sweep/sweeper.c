/*
 * Linked into a copy of vlot, between it and its allocators. At each allocation site that no run
 * has seen yet, it forks. In the child that allocation fails, and the child must then end without a
 * crash, a leak or a hang. A site is the place of the call together with its callers,
 * $VLOT_SWEEP_DEPTH in all.
 */
#include "runtime/vm/vm.h"

#include <fcntl.h>
#include <pthread.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SITE_BITS = 1 << 26, DESCRIPTORS = 32, SECONDS = 120, WORST_STATUS = 3 };

static pid_t sweeping; /* the one process that does; else 0 */
static uint64_t *seen;
static const char *folder;
static long depth;

static int open_in_folder(const char *name, int flags) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    const int descriptor = open(path, flags | O_CREAT | O_RDWR, 0600);
    if (descriptor < 0) {
        abort();
    }
    return descriptor;
}

__attribute__((constructor)) static void start(void) {
    folder = getenv("VLOT_SWEEP_FOLDER");
    const char *levels = getenv("VLOT_SWEEP_DEPTH");
    if (folder == NULL || levels == NULL) {
        abort();
    }
    depth = strtol(levels, NULL, 10);
    const int sites = open_in_folder("sites", 0);
    if (ftruncate(sites, SITE_BITS / 8) != 0 ||
        (seen = mmap(NULL, SITE_BITS / 8, PROT_READ | PROT_WRITE, MAP_SHARED, sites, 0)) ==
            MAP_FAILED) {
        abort();
    }
    close(sites);
    sweeping = getpid();
}

/* Follows the frame pointers, which a sanitized build keeps, for as long as they are in this
 * program. */
static bool is_new_site(void *const *frame) {
    uint64_t hash = 0;
    for (long level = 0; level < depth; level++, frame = frame[0]) {
        const intptr_t offset = (intptr_t)frame[1] - (intptr_t)start;
        if (labs(offset) > 1 << 26) {
            break;
        }
        hash = hash_mix(hash, (uint64_t)offset);
    }
    return bits_add(seen, (uint32_t)(hash % SITE_BITS));
}

static void record(int status, int messages) {
    const bool has_told = WIFEXITED(status) && WEXITSTATUS(status) <= WORST_STATUS;
    const int log = open_in_folder("log", O_APPEND);
    dprintf(log, has_told ? "swept\n" : "fault, with status %d\n", status);
    char text[1 << 14];
    const ssize_t size = pread(messages, text, sizeof text, 0);
    dprintf(log, "%.*s", has_told || size < 0 ? 0 : (int)size, text);
    close(log);
}

static void try_failure(Context *context, void *const *frame) {
    if (sweeping == 0 || !is_new_site(frame) || sweeping != getpid()) {
        return;
    }
    off_t offsets[DESCRIPTORS]; /* the child shares them */
    for (int i = 0; i < DESCRIPTORS; i++) {
        offsets[i] = lseek(i, 0, SEEK_CUR);
    }
    const int messages = memfd_create("messages", 0);
    const pid_t child = fork();
    if (child == 0) {
        sweeping = 0;
        const int nothing = open("/dev/null", O_RDWR);
        dup2(nothing, STDIN_FILENO);
        dup2(nothing, STDOUT_FILENO);
        dup2(messages, STDERR_FILENO);
        alarm(SECONDS);
        fail_on_memory(context);
    }
    int status = 0;
    waitpid(child, &status, 0);
    record(status, messages);
    close(messages);
    for (int i = STDERR_FILENO + 1; i < DESCRIPTORS; i++) {
        lseek(i, offsets[i], SEEK_SET);
    }
}

/* The linker gives these names their meaning. NOLINTBEGIN */
#define WRAP(Result, name, parameters, arguments, context)                                         \
    Result __real_##name parameters;                                                               \
    Result __wrap_##name parameters;                                                               \
    Result __wrap_##name parameters {                                                              \
        if ((context) != NULL) {                                                                   \
            try_failure(context, __builtin_frame_address(0));                                      \
        }                                                                                          \
        return __real_##name arguments;                                                            \
    }

/* clang-format off */
WRAP(Arena *, arena_open, (Context *context), (context), context)
WRAP(void, arena_defer, (Arena *arena, void (*release)(void *), void *resource), (arena, release, resource), arena_context(arena))
WRAP(void *, arena_allocate, (Arena *arena, size_t size), (arena, size), arena_context(arena))
WRAP(void *, arena_zeroed, (Arena *arena, size_t size), (arena, size), arena_context(arena))
WRAP(void *, arena_copy, (Arena *arena, const void *data, size_t size), (arena, data, size), arena_context(arena))
WRAP(char *, arena_string, (Arena *arena, const char *text, size_t size), (arena, text, size), arena_context(arena))
WRAP(void *, vector_grow, (Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t size),
     (arena, items, capacity, needed, size), arena_context(arena))
WRAP(void *, memory_resize, (Context *context, void *block, size_t old, size_t size), (context, block, old, size),
     size > old ? context : NULL)
WRAP(void *, object_create, (Vm *vm, ValueType type, size_t size), (vm, type, size), vm->context)
/* A forked child would lack the other threads. */
WRAP(int, pthread_create, (pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data),
     (thread, attributes, run, data), (sweeping = 0, (Context *)NULL))
/* clang-format on */
/* NOLINTEND */
