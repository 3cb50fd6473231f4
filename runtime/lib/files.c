/* Files. Paths are relative to the working folder. */
#include "runtime/base/save.h"
#include "runtime/base/source.h"
#include "runtime/lib/library.h"

#include <string.h>
#include <unistd.h>

static Value read_file(const Call *call) {
    Vm *vm = call->vm;
    const char *path = is_given(call->arguments[0]) ? path_argument(call, 0) : "-";
    Text text = begin_text(vm);
    /* While a grammar is being loaded, standard input belongs to the command that asked for it. */
    if (vm->output != NULL || strcmp(path, "-") != 0) {
        const Source *source = source_read(text.arena, path);
        const Slice contents = normalise(text.arena, source->text, (Location){source, 0});
        for (size_t i = 0; i < contents.length; i++) {
            if (contents.start[i] != '\r' || contents.start[i + 1] != '\n') {
                vector_push(text.arena, &text, contents.start[i]);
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

static Value file_exists(const Call *call) {
    return boolean_value(access(path_argument(call, 0), F_OK) == 0);
}

static Value beside(const Call *call) {
    const char *path = path_argument(call, 0);
    Text text = begin_text(call->vm);
    text_add(&text, path_beside(text.arena, vm_location(call->vm).source->name, path));
    return finish_text(call->vm, &text);
}

static const BuiltinDefinition definitions[] = {
    {"read_file(path?)", read_file, "A file's text, or standard input's. It may be gzipped.", true},
    {"write_file(path, text)", write_file, "Replaces a file in one step, or leaves it whole.",
     true},
    {"append_file(path, text)", append_file, "Adds text at the end of a file.", true},
    {"file_exists(path)", file_exists, "Whether there is such a file or folder.", true},
    {"beside(path)", beside, "A path that starts from the script's folder, not the working one.",
     false},
};

DEFINE_TOPIC(file_topic, "Files", definitions);
