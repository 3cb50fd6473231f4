/* Answers one line of a command's input. */
#include "lang/cli/cli.h"
#include "runtime/lib/json.h"

#include <inttypes.h>
#include <stdarg.h>

void note_on_line(Line *line, const char *format, ...) {
    print_text(line->invocation, &line->output);
    Text note = {.arena = line->arena};
    text_format(&note, "%s:%u: ", line->source->name, line->source->lines_before + 1);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&note, format, arguments);
    va_end(arguments);
    text_add(&note, "\n");
    write_message(line->invocation->context, text_slice(&note));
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

void note_endless(Line *line, const Forest *forest, const char *things, uint64_t default_count) {
    Numbers edges = {0};
    Text rules = {.arena = line->arena};
    forest_find_cycle(line->arena, forest, &edges);
    forest_describe_edges(&rules, forest, &edges);
    note_on_line(line, "there is no end to the %s, because of this cycle:%s", things,
                 text_string(&rules));
    if (has_option(line->invocation, OPTION_ALL)) {
        line->wanted = default_count;
        line->invocation->status = STATUS_LIMIT;
        note_on_line(line, "--all was cut off at %" PRIu64 "; -k N gives any number",
                     default_count);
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

typedef struct {
    Line line;
    void (*answer)(Line *line);
} LineAttempt;

static void print_answer(Line *line) {
    if (line->object != NULL) {
        value_write_json(line->invocation->vm, &line->output, object_value(&line->object->object),
                         false);
        text_add(&line->output, "\n");
    }
    print_text(line->invocation, &line->output);
}

static void try_answer(void *data) {
    LineAttempt *attempt = data;
    begin_object(&attempt->line);
    attempt->answer(&attempt->line);
    print_answer(&attempt->line);
}

static void report_on_line(const Line *line) {
    Context *context = line->invocation->context;
    const char *name = line->source->name;
    if (!context->failure.located) {
        failure_locate(context, (Location){line->source, 0});
    } else if (strncmp(context->failure.report, name, strlen(name)) != 0) {
        failure_note(context, (Location){line->source, 0}, "with this input");
    }
    if (ferror(stdout) != 0) {
        unwind(context);
    }
    report_failure(line->invocation);
}

/* Output that has one line for each input keeps it, so that the two stay aligned. */
static void answer_with_failure(Line *line) {
    const Invocation *invocation = line->invocation;
    begin_object(line);
    if (line->object != NULL) {
        set_json_string(line, "error", invocation->context->failure.message);
        map_set_field(invocation->vm, line->object, "diagnostics",
                      failure_diagnostics(invocation->vm));
    } else if (has_option(invocation, OPTION_COUNT)) {
        text_add(&line->output, "error\n");
    } else if (line->has_one_line && !has_option(invocation, OPTION_FEATURES) &&
               !has_option(invocation, OPTION_PERPLEXITY)) {
        text_add(&line->output, "\n");
    }
    print_answer(line);
}

static Line open_line(Line line, const Source *whole, Slice text, uint32_t number) {
    line.arena = arena_open(line.invocation->context);
    line.output = (Text){.arena = line.arena};
    line.source = source_of_line(line.arena, whole, text, number);
    return line;
}

void answer_line(Line line, void (*answer)(Line *line), const Source *whole, Slice text,
                 uint32_t number) {
    Invocation *invocation = line.invocation;
    symbols_forget_passing(invocation->context);
    LineAttempt attempt = {open_line(line, whole, text, number), answer};
    if (number > 0 && !line.has_one_line && !has_option(invocation, OPTION_JSON) &&
        !has_option(invocation, OPTION_COUNT)) {
        text_add(&attempt.line.output, "\n");
        print_text(invocation, &attempt.line.output);
    }
    if (!protect(invocation->context, try_answer, &attempt)) {
        report_on_line(&attempt.line);
        /* It may have used up the memory. */
        arena_close(attempt.line.arena);
        vector_last(invocation->vm->kept) = NIL;
        collect_garbage(invocation->vm);
        attempt.line = open_line(line, whole, text, number);
        answer_with_failure(&attempt.line);
    }
    arena_close(attempt.line.arena);
    collect_if_due(invocation->vm);
}
