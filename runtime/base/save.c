#include "runtime/base/save.h"

#include "runtime/base/diagnostic.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct Saving {
    Context *context;
    const char *path;
    FILE *file;
    char target[PATH_MAX];
    char temporary[PATH_MAX + 32]; /* empty unless there is one to remove */
    off_t earlier_size;            /* of a file that is added to; else -1 */
};

static void require(const Saving *saving, bool has_succeeded) {
    if (!has_succeeded) {
        fail(saving->context, FAILURE_ERROR, NOWHERE, "cannot write %s: %s", saving->path,
             strerror(errno));
    }
}

static void abandon(void *resource) {
    const Saving *saving = resource;
    if (saving->file != NULL) {
        fclose(saving->file);
    }
    if (saving->temporary[0] != '\0') {
        unlink(saving->temporary);
    }
    if (saving->earlier_size >= 0 && truncate(saving->path, saving->earlier_size) != 0) {
        return; /* the first failure is the one to report */
    }
}

static Saving *create(Arena *arena, const char *path) {
    Saving *saving = arena_new(arena, Saving);
    *saving = (Saving){arena_context(arena), path, .earlier_size = -1};
    arena_defer(arena, abandon, saving);
    return saving;
}

static Saving *begin_at_end(Arena *arena, const char *path) {
    Saving *saving = create(arena, path);
    struct stat earlier;
    saving->file = fopen(path, "ab");
    require(saving, saving->file != NULL && fstat(fileno(saving->file), &earlier) == 0);
    saving->earlier_size = S_ISREG(earlier.st_mode) ? earlier.st_size : -1;
    return saving;
}

Saving *saving_begin(Arena *arena, const char *path) {
    struct stat earlier;
    const bool exists = stat(path, &earlier) == 0;
    if (exists && !S_ISREG(earlier.st_mode)) {
        return begin_at_end(arena, path); /* a device or a pipe cannot be replaced */
    }
    Saving *saving = create(arena, path);
    snprintf(saving->target, sizeof saving->target, "%s", path);
    require(saving, !exists || (access(path, W_OK) == 0 && realpath(path, saving->target) != NULL));
    snprintf(saving->temporary, sizeof saving->temporary, "%s.%ld.tmp", saving->target,
             (long)getpid());
    unlink(saving->temporary); /* a killed process may have had the same number */
    saving->file = fopen(saving->temporary, "wbx");
    require(saving, saving->file != NULL &&
                        (!exists || fchmod(fileno(saving->file), earlier.st_mode & 0777) == 0));
    return saving;
}

void saving_add(Saving *saving, Slice contents) {
    require(saving, fwrite(contents.start, 1, contents.length, saving->file) == contents.length);
}

void saving_finish(Saving *saving) {
    FILE *file = saving->file;
    /* A pipe or a terminal cannot be synchronised, and need not be. */
    require(saving, fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL));
    saving->file = NULL;
    require(saving, fclose(file) == 0 && (saving->temporary[0] == '\0' ||
                                          rename(saving->temporary, saving->target) == 0));
    saving->temporary[0] = '\0';
    saving->earlier_size = -1;
}

static void write_all(Context *context, Saving *(*begin)(Arena *arena, const char *path),
                      const char *path, Slice contents) {
    Arena *scratch = arena_open(context);
    Saving *saving = begin(scratch, path);
    saving_add(saving, contents);
    saving_finish(saving);
    arena_close(scratch);
}

void save_file(Context *context, const char *path, Slice contents) {
    write_all(context, saving_begin, path, contents);
}

void append_to_file(Context *context, const char *path, Slice contents) {
    write_all(context, begin_at_end, path, contents);
}
