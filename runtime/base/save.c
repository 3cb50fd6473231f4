#include "runtime/base/save.h"

#include "runtime/base/diagnostic.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A pipe or a terminal cannot be synchronised, and need not be. */
static bool write_and_close(FILE *file, Slice contents) {
    if (file == NULL) {
        return false;
    }
    const bool is_written = fwrite(contents.start, 1, contents.length, file) == contents.length &&
                            fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL);
    return fclose(file) == 0 && is_written;
}

static _Noreturn void fail_to_write(Context *context, const char *path, int error) {
    fail(context, FAILURE_ERROR, NOWHERE, "cannot write %s: %s", path, strerror(error));
}

void append_to_file(Context *context, const char *path, Slice contents) {
    if (!write_and_close(fopen(path, "ab"), contents)) {
        fail_to_write(context, path, errno);
    }
}

void save_file(Context *context, const char *path, Slice contents) {
    struct stat earlier;
    const bool exists = stat(path, &earlier) == 0;
    if (exists && !S_ISREG(earlier.st_mode)) {
        append_to_file(context, path, contents); /* a device or a pipe cannot be replaced */
        return;
    }
    char resolved[PATH_MAX];
    if (exists && (access(path, W_OK) != 0 || realpath(path, resolved) == NULL)) {
        fail_to_write(context, path, errno);
    }
    const char *target = exists ? resolved : path;
    char temporary[PATH_MAX + 32];
    snprintf(temporary, sizeof temporary, "%s.%ld.tmp", target, (long)getpid());
    FILE *file = fopen(temporary, "wbx");
    if (file == NULL) {
        fail_to_write(context, path, errno);
    }
    const bool has_mode = !exists || fchmod(fileno(file), earlier.st_mode & 0777) == 0;
    if (!write_and_close(file, contents) || !has_mode || rename(temporary, target) != 0) {
        const int error = errno;
        unlink(temporary);
        fail_to_write(context, path, error);
    }
}
