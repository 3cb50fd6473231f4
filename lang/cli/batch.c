/* Answers a file line by line. A line that fails gets its error, and costs the others nothing. */
#include "lang/cli/cli.h"
#include "runtime/lib/json.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Line line;
    void (*answer)(Line *line);
    uint64_t wanted;
    const char *name;
    uint32_t lines_done;
    uint32_t blank_lines; /* read, and not answered yet */
    Slice text;
    char *buffer; /* getline's */
} Batch;

void note_on_line(Line *line, const char *format, ...) {
    print_text(line->invocation, &line->output);
    hide_progress(line->invocation->context);
    fflush(stdout);
    fprintf(stderr, "%s:%u: ", line->source->name, line->source->lines_before + 1);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs("\n", stderr);
}

static void set_json_string(Line *line, const char *key, const char *text) {
    set_text_field(line->invocation->vm, line->object, key, text);
}

List *add_json_list(Line *line, const char *key) {
    const Value list = list_value(line->invocation->vm);
    map_set_field(line->invocation->vm, line->object, key, list);
    return list.list;
}

void note_shortened(Line *line, const char *things) {
    if (line->object != NULL) {
        map_set_field(line->invocation->vm, line->object, "shortened", boolean_value(true));
    } else if (!has_option(line->invocation, OPTION_ALL)) {
        note_on_line(line, "there are more %s than these %" PRIu64 "; -k N or --all gives more",
                     things, line->wanted);
    }
}

void note_endless(Line *line, const Forest *forest, const char *things, uint64_t usual_count) {
    Numbers edges = {0};
    Text rules = {.arena = line->arena};
    forest_find_cycle(line->arena, forest, &edges);
    forest_describe_edges(&rules, forest, &edges);
    note_on_line(line, "there is no end to the %s, because of this cycle:%s", things,
                 text_string(&rules));
    if (has_option(line->invocation, OPTION_ALL)) {
        line->wanted = usual_count;
        line->invocation->status = STATUS_LIMIT;
        note_on_line(line, "--all was cut off at %" PRIu64 "; -k N gives any number", usual_count);
    }
}

bool give_count(Line *line, const Forest *forest) {
    if (line->object != NULL) {
        set_json_string(line, "derivations", forest_count(line->arena, forest));
    } else if (has_option(line->invocation, OPTION_COUNT)) {
        text_format(&line->output, "%s\n", forest_count(line->arena, forest));
    }
    return has_option(line->invocation, OPTION_COUNT);
}

/* JSON must be UTF-8, even where the line is not. */
static const char *readable_input(const Line *line) {
    const Slice normal = normalise(
        line->arena, slice_of(printable(line->arena, slice_trim(line->source->text))), NOWHERE);
    return arena_string(line->arena, normal.start, normal.length);
}

static void begin_object(Line *line) {
    Vm *vm = line->invocation->vm;
    if (has_option(line->invocation, OPTION_JSON)) {
        const Value object = map_value(vm);
        vector_last(vm->kept) = object;
        line->object = object.map;
        set_json_string(line, "input", readable_input(line));
    }
}

static void answer_line(void *data) {
    Batch *batch = data;
    Line *line = &batch->line;
    begin_object(line);
    batch->answer(line);
    if (line->object != NULL) {
        value_write_json(line->invocation->vm, &line->output, object_value(&line->object->object),
                         false);
        text_add(&line->output, "\n");
    }
    print_text(line->invocation, &line->output);
}

static void open_line(Batch *batch) {
    Line *line = &batch->line;
    line->arena = arena_open(line->invocation->context);
    line->output = (Text){.arena = line->arena};
    line->wanted = batch->wanted;
    line->given = 0;
    Source *source = source_create(line->arena, batch->name, batch->text);
    source->lines_before = batch->lines_done;
    line->source = source;
}

/* Output that has one line for each input keeps it, so that the two stay aligned. */
static void answer_with_failure(Batch *batch) {
    Line *line = &batch->line;
    Invocation *invocation = line->invocation;
    Context *context = invocation->context;
    if (context->failure.located) {
        if (strncmp(context->failure.report, batch->name, strlen(batch->name)) != 0) {
            failure_note(context, (Location){line->source, 0}, "with this input");
        }
    } else {
        failure_locate(context, (Location){line->source, 0});
    }
    if (ferror(stdout) != 0) {
        unwind(context);
    }
    report_failure(invocation);
    arena_close(line->arena);
    vector_last(invocation->vm->kept) = NIL;
    collect_garbage(invocation->vm);
    open_line(batch);
    begin_object(line);
    if (line->object != NULL) {
        set_json_string(line, "error", context->failure.message);
        value_write_json(invocation->vm, &line->output, object_value(&line->object->object), false);
    } else if (has_option(invocation, OPTION_COUNT)) {
        text_add(&line->output, "error");
    }
    const bool keeps_line = line->has_one_line && !has_option(invocation, OPTION_FEATURES) &&
                            !has_option(invocation, OPTION_PERPLEXITY);
    text_add(&line->output, line->output.count > 0 || keeps_line ? "\n" : "");
    print_text(invocation, &line->output);
}

static void answer_text(Batch *batch, Slice text) {
    Invocation *invocation = batch->line.invocation;
    batch->text = text;
    open_line(batch);
    if (batch->lines_done > 0 && !batch->line.has_one_line &&
        !has_option(invocation, OPTION_JSON) && !has_option(invocation, OPTION_COUNT)) {
        text_add(&batch->line.output, "\n");
        print_text(invocation, &batch->line.output);
    }
    if (!protect(invocation->context, answer_line, batch)) {
        answer_with_failure(batch);
    }
    arena_close(batch->line.arena);
    batch->lines_done++;
    collect_if_due(invocation->vm);
}

static void answer_blank_lines(Batch *batch) {
    for (; batch->blank_lines > 0; batch->blank_lines--) {
        answer_text(batch, slice_of(""));
    }
}

static void process_source(Batch *batch, const Source *source) {
    batch->name = source->name;
    const uint32_t total =
        source->line_starts.count - (vector_last(&source->line_starts) == source->text.length);
    for (uint32_t i = 0; i < source->line_starts.count; i++) {
        show_progress(batch->line.invocation->context, i, total);
        Slice text = locate((Location){source, source->line_starts.items[i]}).after;
        if (slice_trim(text).length == 0) {
            batch->blank_lines += source->line_starts.items[i] < source->text.length;
            continue;
        }
        answer_blank_lines(batch);
        text.length -= text.start[text.length - 1] == '\r';
        answer_text(batch, text);
    }
}

static void try_empty_input(void *data) {
    Batch *batch = data;
    const Line *line = &batch->line;
    const SearchOptions options = search_options(line->invocation->vm);
    const Term empty = {line->kind == INPUT_MEANING ? TERM_BAG : TERM_SEQUENCE, 0, NO_SYMBOL, 1};
    Arena *scratch = arena_open(line->invocation->context);
    if (analyse(scratch, line->grammar, line->kind, &empty, &options)->forest->node_count == 0) {
        batch->blank_lines = 0;
    }
    arena_close(scratch);
}

/* Editors leave blank lines at the end, so those are inputs only if they have a result. */
static void finish_input(Batch *batch) {
    if (batch->line.grammar == NULL) {
        batch->blank_lines = 0;
    } else if (batch->blank_lines > 0 && batch->lines_done > 0) {
        protect(batch->line.invocation->context, try_empty_input, batch);
    }
    answer_blank_lines(batch);
    hide_progress(batch->line.invocation->context);
}

static void free_buffer(void *resource) {
    free(((Batch *)resource)->buffer);
}

/* A terminal or a pipe may be waiting for each answer before it gives the next line. */
static void process_stream(Batch *batch, Arena *arena) {
    size_t size = 0;
    arena_defer(arena, free_buffer, batch);
    for (ssize_t length; (length = getline(&batch->buffer, &size, stdin)) > 0; fflush(stdout)) {
        Arena *scratch = arena_open(arena_context(arena));
        process_source(batch,
                       source_create(scratch, "<stdin>", (Slice){batch->buffer, (size_t)length}));
        batch->name = "<stdin>";
        arena_close(scratch);
    }
}

void answer_lines(Line model, void (*answer)(Line *line)) {
    Invocation *invocation = model.invocation;
    if (has_option(invocation, OPTION_K) && has_option(invocation, OPTION_ALL)) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE, "give either -k or --all, not both");
    }
    Batch batch = {
        .answer = answer,
        .wanted = number_option(invocation, OPTION_K,
                                has_option(invocation, OPTION_ALL) ? UINT64_MAX : model.wanted),
        .line = model,
    };
    list_push(invocation->vm, invocation->vm->kept, NIL); /* the place of each line's object */
    const char *path = invocation->operands.count > 1 ? invocation->operands.items[1] : "-";
    Arena *arena = arena_open(invocation->context);
    struct stat input;
    if (strcmp(path, "-") == 0 && invocation->context->encoding == NULL &&
        fstat(STDIN_FILENO, &input) == 0 && !S_ISREG(input.st_mode)) {
        process_stream(&batch, arena);
    } else {
        process_source(&batch, source_read(arena, path));
    }
    finish_input(&batch);
    arena_close(arena);
}
