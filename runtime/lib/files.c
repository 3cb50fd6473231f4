/* Files. Paths are relative to the working folder. */
#include "runtime/base/output.h"
#include "runtime/base/save.h"
#include "runtime/base/source.h"
#include "runtime/lib/argument.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static Value read_file(const Call *call) {
    Vm *vm = call->vm;
    const char *path = is_given(call->arguments[0]) ? path_argument(call, 0) : "-";
    const Slice comments = is_given(call->arguments[1]) ? string_argument(call, 1) : slice_of("");
    Text text = begin_text(vm);
    /* While a grammar is being loaded, standard input belongs to the command that asked for it. */
    if (!vm->is_silent || strcmp(path, "-") != 0) {
        const Source *source = source_read(text.arena, path);
        for (uint32_t i = 0; i < source->line_starts.count; i++) {
            const Location start = {source, source->line_starts.items[i]};
            Slice line = locate(start).after;
            const Slice trimmed = slice_trim(line);
            line.length -= line.length > 0 && line.start[line.length - 1] == '\r';
            text_add(&text, i == 0 ? "" : "\n");
            if (trimmed.length == 0 ||
                memchr(comments.start, trimmed.start[0], comments.length) == NULL) {
                line = flag_argument(call, 2) ? slice_of(printable(text.arena, line)) : line;
                text_append(&text, normalise(text.arena, line, start));
            }
        }
    }
    return finish_text(vm, &text);
}

static Value write_file(const Call *call) {
    save_file(call->vm->context, path_argument(call, 0), string_argument(call, 1));
    return NIL;
}

static Value append_file(const Call *call) {
    append_to_file(call->vm->context, path_argument(call, 0), string_argument(call, 1));
    return NIL;
}

static Value remove_line(const Call *call) {
    return boolean_value(
        remove_from_file(call->vm->context, path_argument(call, 0), string_argument(call, 1)));
}

static void close_folder(void *resource) {
    if (*(DIR **)resource != NULL) {
        closedir(*(DIR **)resource);
    }
}

static Value list_folder(const Call *call) {
    Vm *vm = call->vm;
    const char *path = path_argument(call, 0);
    Arena *scratch = arena_open(vm->context);
    DIR *folder = NULL;
    arena_defer(scratch, close_folder, &folder);
    folder = opendir(path);
    if (folder == NULL) {
        vm_fail(vm, "cannot list %s: %s", path, strerror(errno));
    }
    const Value names = list_value(vm);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            list_push(vm, names.list, string_value(vm, slice_of(entry->d_name)));
        }
    }
    arena_close(scratch);
    return names;
}

static Value make_folder(const Call *call) {
    const char *path = path_argument(call, 0);
    if (mkdir(path, 0777) != 0 && errno != EEXIST) {
        vm_fail(call->vm, "cannot make the folder %s: %s", path, strerror(errno));
    }
    return NIL;
}

static Value file_kind(const Call *call) {
    struct stat file;
    if (lstat(path_argument(call, 0), &file) != 0) {
        return NIL;
    }
    return string_value(call->vm, slice_of(S_ISREG(file.st_mode)   ? "file"
                                           : S_ISDIR(file.st_mode) ? "folder"
                                           : S_ISLNK(file.st_mode) ? "link"
                                                                   : "other"));
}

static Value real_path(const Call *call) {
    char resolved[PATH_MAX];
    return realpath(path_argument(call, 0), resolved) == NULL
               ? NIL
               : string_value(call->vm, slice_of(resolved));
}

static Value prompt(const Call *call) {
    Vm *vm = call->vm;
    const Slice question = string_argument(call, 0);
    if (vm->is_silent) {
        return NIL;
    }
    write_output(vm->context, question);
    fflush(stdout);
    Text answer = begin_text(vm);
    int byte = getchar();
    const bool has_ended = byte == EOF;
    for (; byte != EOF && byte != '\n'; byte = getchar()) {
        vector_push(answer.arena, &answer, (char)byte);
    }
    const Value line = string_value(vm, normalise(answer.arena, text_slice(&answer), NOWHERE));
    arena_close(answer.arena);
    if (has_ended || !isatty(STDIN_FILENO)) {
        write_output(vm->context, string_slice(line.string)); /* as a terminal would show it */
        write_output(vm->context, slice_of("\n"));
    }
    return has_ended ? NIL : line;
}

#ifdef HAVE_PROCESSES
extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc and musl have it */

static Value run_program(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    VECTOR(char *) words = {0};
    Value word;
    for_each_value (vm, word, call->arguments[0]) {
        if (word.type != VALUE_STRING || call->arguments[0].type != VALUE_LIST) {
            fail_on_argument(call, 0, "a list of strings");
        }
        vector_push(scratch, &words, word.string->text);
    }
    vector_push(scratch, &words, NULL);
    fflush(stdout);
    pid_t child = 0;
    int status = 0;
    const bool has_started = words.count > 1 && posix_spawnp(&child, words.items[0], NULL, NULL,
                                                             words.items, environ) == 0;
    while (has_started && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    arena_close(scratch);
    return has_started ? integer_value(WIFEXITED(status) ? WEXITSTATUS(status) : -1) : NIL;
}
#else
static Value run_program(const Call *call) {
    fail_without(call->vm->context, "processes", "run a program");
}
#endif

static Value file_exists(const Call *call) {
    if (call->vm->context->readable != NULL) {
        return boolean_value(is_readable(call->vm->context, path_argument(call, 0)));
    }
    return boolean_value(access(path_argument(call, 0), F_OK) == 0);
}

static Value beside(const Call *call) {
    const char *path = path_argument(call, 0);
    Text text = begin_text(call->vm);
    const Source *script = vm_location(call->vm).source;
    text_add(&text, path_beside(text.arena, script == NULL ? "" : script->path, path));
    return finish_text(call->vm, &text);
}

static const BuiltinDefinition definitions[] = {
    {"read_file(path?, comments?, lenient?)", read_file,
     "A file's text, or standard input's. It may be gzipped. A line that begins with one of the "
     "ASCII signs in `comments` comes out empty. If lenient, a byte that is not text becomes "
     "U+FFFD.",
     CONFINED},
    {"write_file(path, text)", write_file,
     "Replaces a file in one step, or leaves it whole. The ending `.gz` compresses it.",
     PRIVILEGED},
    {"append_file(path, text)", append_file,
     "Adds text at the end of a file, in its encoding and compression.", PRIVILEGED},
    {"remove_line(path, line)", remove_line,
     "Takes the last such line out of a file, while others may be appending to it. Gives whether "
     "there was one.",
     PRIVILEGED},
    {"file_exists(path)", file_exists, "Whether there is such a file or folder.", CONFINED},
    {"file_kind(path)", file_kind, "`file`, `folder`, `link` or `other`; nil if there is nothing.",
     UNCONFINED},
    {"real_path(path)", real_path, "The full path with its links followed, or nil.", UNCONFINED},
    {"list_folder(path)", list_folder, "The names in a folder, in no order.", UNCONFINED},
    {"make_folder(path)", make_folder, "Makes a folder, unless it is there.", PRIVILEGED},
    {"prompt(question)", prompt,
     "Prints the question, and reads one line; nil at the end of the input.", UNCONFINED},
    {"run_program(words)", run_program,
     "Runs a program with arguments, and no shell. Gives its status, or nil if there is no such "
     "program.",
     PRIVILEGED},
    {"beside(path)", beside, "A path that starts from the script's folder, not the working one.",
     PURE},
};

DEFINE_TOPIC(file_topic, "Files", definitions);
