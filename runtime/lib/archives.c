/*
 * Unpacks zip and tar archives, which come from strangers. Only plain files and folders are made,
 * under names that are rebuilt part by part, so nothing can land outside the target.
 */
#include "runtime/base/source.h"
#include "runtime/lib/argument.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 1 << 16,
    LONGEST_NAME = 255, /* in bytes, on common file systems */
    DEEPEST_PATH = 32,
    LARGEST_FILE = 64 << 20,
    BYTES_PER_ENTRY = 4096, /* what an empty file or a folder costs the disk */
};

#ifdef HAVE_LIBARCHIVE
#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>

/* libarchive and all that it needs would add 3 MB to every run, so it is opened on demand. */
#ifdef __APPLE__
#define LIBARCHIVE "libarchive.dylib"
#else
#define LIBARCHIVE "libarchive.so.13"
#endif
#define ARCHIVE_CALLS(CALL)                                                                        \
    CALL(entry_filetype);                                                                          \
    CALL(entry_pathname);                                                                          \
    CALL(error_string);                                                                            \
    CALL(read_data);                                                                               \
    CALL(read_free);                                                                               \
    CALL(read_new);                                                                                \
    CALL(read_next_header);                                                                        \
    CALL(read_open_filename);                                                                      \
    CALL(read_support_filter_bzip2);                                                               \
    CALL(read_support_filter_gzip);                                                                \
    CALL(read_support_filter_xz);                                                                  \
    CALL(read_support_format_tar);                                                                 \
    CALL(read_support_format_zip)
#define DECLARE_CALL(name) __typeof__(archive_##name) *(name)
#define FIND_CALL(name) *(void **)&calls.name = dlsym(library, "archive_" #name)

typedef struct {
    ARCHIVE_CALLS(DECLARE_CALL);
} ArchiveCalls;

static ArchiveCalls open_libarchive(Vm *vm) {
    void *library = dlopen(LIBARCHIVE, RTLD_NOW);
    if (library == NULL) {
        vm_fail(vm, "archives can be unpacked only where libarchive is installed: %s", dlerror());
    }
    ArchiveCalls calls;
    ARCHIVE_CALLS(FIND_CALL);
    return calls;
}

typedef struct {
    Vm *vm;
    Arena *arena;
    const char *path, *folder;
    ArchiveCalls calls;
    struct archive *archive;
    locale_t locale, outer_locale;
    int file; /* that is being written, or -1 */
    int64_t limit, size;
} Unpacker;

static void close_unpacker(void *resource) {
    const Unpacker *unpacker = resource;
    unpacker->calls.read_free(unpacker->archive);
    close(unpacker->file);
    if (unpacker->locale != NULL) {
        uselocale(unpacker->outer_locale);
        freelocale(unpacker->locale);
    }
}

static _Noreturn void refuse(const Unpacker *unpacker, const char *reason) {
    vm_fail(unpacker->vm, "cannot unpack %s: %s", unpacker->path,
            reason == NULL ? "it is damaged" : reason);
}

static void charge(Unpacker *unpacker, int64_t bytes) {
    unpacker->size += bytes;
    if (unpacker->size > unpacker->limit) {
        refuse(unpacker, format_string(unpacker->arena, "it holds more than %lld MB",
                                       (long long)(unpacker->limit >> 20)));
    }
}

/* Makes the folders on the way, and returns the last part's path. NULL if it has no parts. */
static const char *make_way(Unpacker *unpacker, Arena *arena, const char *name) {
    Text path = {.arena = arena};
    text_add(&path, unpacker->folder);
    uint32_t depth = 0;
    for (name = printable(arena, slice_of(name)); *name != '\0'; name += strspn(name, "/\\")) {
        Slice part = {name, strcspn(name, "/\\")};
        name += part.length;
        if (part.length == 0 || slice_equals(part, ".") || slice_equals(part, "..")) {
            continue;
        }
        /* A long name keeps its end, which says what kind of file it is. */
        while (part.length > LONGEST_NAME) {
            slice_next_character(&part);
        }
        if (depth < DEEPEST_PATH) {
            charge(unpacker, mkdir(text_string(&path), 0700) == 0 ? BYTES_PER_ENTRY : 0);
        }
        text_add(&path, depth++ < DEEPEST_PATH ? "/" : "-");
        text_append(&path, part);
    }
    return depth == 0 ? NULL : text_string(&path);
}

/* Returns why the file could not be written whole, or NULL. */
static const char *write_entry(Unpacker *unpacker, const char *path) {
    unpacker->file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);
    const char *problem = unpacker->file < 0 ? strerror(errno) : NULL;
    char block[BLOCK_SIZE];
    for (int64_t size = 0; problem == NULL;) {
        const la_ssize_t count = unpacker->calls.read_data(unpacker->archive, block, sizeof block);
        if (count <= 0) {
            problem = count == 0 ? NULL : "it is damaged, or needs a password";
            break;
        }
        size += count;
        charge(unpacker, count);
        problem = size > LARGEST_FILE ? "it is larger than 64 MB" : NULL;
        if (write(unpacker->file, block, (size_t)count) != count) {
            refuse(unpacker, "the disk is full");
        }
    }
    if (problem != NULL && unpacker->file >= 0 && ftruncate(unpacker->file, 0) != 0) {
        refuse(unpacker, strerror(errno));
    }
    close(unpacker->file);
    unpacker->file = -1;
    return problem;
}

static void unpack_entry(Unpacker *unpacker, struct archive_entry *entry, Map *problems) {
    Vm *vm = unpacker->vm;
    Arena *scratch = arena_open(vm->context);
    const char *name = unpacker->calls.entry_pathname(entry);
    const char *path = make_way(unpacker, scratch, name == NULL ? "unnamed" : name);
    charge(unpacker, BYTES_PER_ENTRY);
    if (path != NULL && unpacker->calls.entry_filetype(entry) == AE_IFDIR) {
        mkdir(path, 0700);
    } else if (path != NULL && unpacker->calls.entry_filetype(entry) == AE_IFREG) {
        const char *problem = write_entry(unpacker, path);
        if (problem != NULL) {
            set_text_field(vm, problems, path, problem);
        }
    }
    arena_close(scratch);
}

static Value unpack(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    Unpacker *unpacker = arena_new(scratch, Unpacker);
    *unpacker = (Unpacker){vm,
                           scratch,
                           path_argument(call, 0),
                           path_argument(call, 1),
                           .calls = open_libarchive(vm),
                           .file = -1,
                           .limit = (int64_t)length_argument(call, 2) << 20};
    arena_defer(scratch, close_unpacker, unpacker);
    /* libarchive gives names in the locale's encoding. */
    unpacker->locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    unpacker->outer_locale = uselocale(unpacker->locale);
    struct archive *archive = unpacker->archive = unpacker->calls.read_new();
    if (archive == NULL) {
        fail_on_memory(vm->context);
    }
    unpacker->calls.read_support_format_zip(archive);
    unpacker->calls.read_support_format_tar(archive);
    unpacker->calls.read_support_filter_gzip(archive);
    unpacker->calls.read_support_filter_bzip2(archive);
    unpacker->calls.read_support_filter_xz(archive);
    const Value problems = map_value(vm);
    int status = unpacker->calls.read_open_filename(archive, unpacker->path, BLOCK_SIZE);
    for (struct archive_entry *entry; status == ARCHIVE_OK || status == ARCHIVE_WARN;) {
        spend_work(vm->context, STEPS_PER_TURN);
        status = unpacker->calls.read_next_header(archive, &entry);
        if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
            unpack_entry(unpacker, entry, problems.map);
        }
    }
    if (status != ARCHIVE_EOF) {
        refuse(unpacker, unpacker->calls.error_string(archive));
    }
    arena_close(scratch);
    return problems;
}
#else
static Value unpack(const Call *call) {
    fail_without(call->vm->context, "libarchive", "unpack an archive");
}
#endif

#ifdef HAVE_PROCESSES
/* A process that removes a folder when its pipe closes, and so also after vlot is killed. */
typedef struct {
    pid_t process;
    int pipe;
} Janitor;

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place) {
    (void)file, (void)kind, (void)place;
    remove(path);
    return 0;
}

static _Noreturn void become_janitor(const int ends[2], const char *folder) {
    setsid(); /* Ctrl-C is not for it */
    close(ends[1]);
    for (char byte; read(ends[0], &byte, 1) < 0 && errno == EINTR;) {
    }
    nftw(folder, remove_entry, DEEPEST_PATH, FTW_DEPTH | FTW_PHYS);
    _exit(EXIT_SUCCESS);
}

static void dismiss_janitor(void *resource) {
    const Janitor *janitor = resource;
    close(janitor->pipe);
    while (janitor->process > 0 && waitpid(janitor->process, NULL, 0) < 0 && errno == EINTR) {
    }
}

static Value with_temporary_folder(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    const char *base = getenv("TMPDIR");
    Text folder = {.arena = scratch};
    text_format(&folder, "%s/vlot-XXXXXX", base == NULL || base[0] == '\0' ? "/tmp" : base);
    Janitor *janitor = arena_new(scratch, Janitor);
    *janitor = (Janitor){0, -1};
    arena_defer(scratch, dismiss_janitor, janitor);
    int ends[2];
    if (mkdtemp((char *)text_string(&folder)) == NULL || pipe(ends) != 0) {
        vm_fail(vm, "cannot make %s: %s; TMPDIR names another place", folder.items,
                strerror(errno));
    }
    fcntl(ends[1], F_SETFD, FD_CLOEXEC); /* a program that is run must not keep it open */
    *janitor = (Janitor){fork(), ends[1]};
    if (janitor->process == 0) {
        become_janitor(ends, folder.items);
    }
    close(ends[0]);
    if (janitor->process < 0) {
        rmdir(folder.items);
        vm_fail(vm, "cannot start a process: %s", strerror(errno));
    }
    const Value path = string_value(vm, text_slice(&folder));
    const Value result = vm_call(vm, call->arguments[0], &path, 1);
    arena_close(scratch);
    return result;
}
#else
static Value with_temporary_folder(const Call *call) {
    fail_without(call->vm->context, "processes", "keep a temporary folder");
}
#endif

static const BuiltinDefinition definitions[] = {
    {"unpack(archive, folder, megabytes)", unpack,
     "Unpacks a zip or tar archive of at most this size, without its links. A file that is damaged "
     "or larger than 64 MB is left empty; it returns a map from those paths to the reasons.",
     PRIVILEGED},
    {"with_temporary_folder(function)", with_temporary_folder,
     "Calls the function with a new folder, which is removed afterwards, even if vlot is killed.",
     PRIVILEGED},
};

DEFINE_TOPIC(archive_topic, "Archives", definitions);
