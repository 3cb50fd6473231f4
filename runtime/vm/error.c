/* Throwing and catching, and the stack trace of an error that nothing caught. */
#include "runtime/base/source.h"
#include "runtime/vm/vm.h"

#include <string.h>

enum { TRACE_LENGTH = 20 };

Location frame_location(const CallFrame *frame) {
    const Function *function = frame->closure->function;
    const size_t next = (size_t)(frame->next - function->code.items);
    return (Location){function->source, function->offsets.items[next > 0 ? next - 1 : 0]};
}

static bool is_users(const CallFrame *frame) {
    return !frame->closure->function->module->is_library;
}

Location vm_location(const Vm *vm) {
    for (uint32_t i = vm->frames.count; i > 0; i--) {
        if (is_users(&vm->frames.items[i - 1])) {
            return frame_location(&vm->frames.items[i - 1]);
        }
    }
    return NOWHERE;
}

void fail_on_impurity(Vm *vm, const char *action) {
    vm_fail(vm, "a %s must be pure, so it cannot %s",
            vm->collector == NULL ? "`where` test" : "template", action);
}

static Value field_of(Vm *vm, Value value, const char *name) {
    return value.type == VALUE_MAP ? map_get(vm, value.map, string_value(vm, slice_of(name)))
                                   : ABSENT;
}

/* An error that was caught and is thrown again keeps its place, and stays a limit if it was one. */
static void rethrow_if_caught(Vm *vm, Value error, const char *message) {
    const Value report = field_of(vm, error, "report");
    const Value kind = field_of(vm, error, "kind");
    if (report.type != VALUE_STRING || kind.type != VALUE_STRING) {
        return;
    }
    Arena *scratch = arena_open(vm->context);
    const char *shown = printable(scratch, string_slice(report.string));
    Failure *failure = &vm->context->failure;
    *failure = (Failure){strcmp(kind.string->text, "limit") == 0 ? FAILURE_LIMIT : FAILURE_ERROR,
                         .located = true, .traced = true};
    snprintf(failure->message, sizeof failure->message, "%s", message);
    snprintf(failure->report, sizeof failure->report, "%s", shown);
    arena_close(scratch);
    unwind(vm->context);
}

void throw_value(Vm *vm, Value value) {
    const Value message = value.type == VALUE_MAP ? field_of(vm, value, "message") : value;
    const char *text =
        message.type == VALUE_STRING ? message.string->text : describe_value(vm, value);
    vm->thrown = value.type == VALUE_STRING ? ABSENT : value;
    rethrow_if_caught(vm, value, text);
    vm_fail(vm, "%s", text);
}

static void note_call(Context *context, const CallFrame *caller, const Function *callee,
                      uint32_t times) {
    char repeats[32] = "";
    if (times > 1) {
        snprintf(repeats, sizeof repeats, ", %u times", times);
    }
    failure_note(context, frame_location(caller), "%s was %s from here%s",
                 callee->name == NO_SYMBOL ? "a function" : symbol_text(context, callee->name),
                 callee == callee->module->functions.items[0] ? "loaded" : "called", repeats);
}

static void add_trace(Vm *vm) {
    Context *context = vm->context;
    const CallFrame *frames = vm->frames.items;
    uint32_t depth = vm->frames.count;
    while (depth > 0 && !is_users(&frames[depth - 1])) {
        depth--;
    }
    if (context->failure.located && depth > 1) {
        failure_note(context, vm_location(vm), "reached from here");
    }
    context->failure.traced = true;
    failure_locate(context, vm_location(vm));
    for (uint32_t shown = 0; depth > 1 && shown < TRACE_LENGTH;) {
        const CallFrame *caller = &frames[depth - 2];
        const Function *callee = caller[1].closure->function;
        uint32_t times = 1;
        for (depth--; depth > 1 && frames[depth - 2].next == caller->next &&
                      frames[depth - 1].closure->function == callee;
             depth--) {
            times++;
        }
        if (is_users(caller)) {
            note_call(context, caller, callee, times);
            shown++;
        }
    }
    if (depth > 1) {
        failure_note(context, NOWHERE, "... and %u more calls", depth - 1);
    }
}

static void drop_frames(Vm *vm, uint32_t frame_count) {
    if (vm->frames.count > frame_count) {
        close_upvalues(vm, vm->frames.items[frame_count].registers);
        vm->frames.count = frame_count;
    }
}

Value diagnostic_value(Vm *vm, const char *severity, const char *text, Mark mark) {
    const Value value = map_value(vm);
    const bool has_place = mark.line > 0;
    const struct {
        const char *key;
        Value value;
    } fields[] = {
        {"severity", string_value(vm, slice_of(severity))},
        {"message", string_value(vm, (Slice){text + mark.message_start, mark.message_length})},
        {"file", has_place ? string_value(vm, (Slice){text, mark.file_length}) : NIL},
        {"line", has_place ? integer_value(mark.line) : NIL},
        {"column", has_place ? integer_value(mark.column) : NIL},
        {"end_column", has_place ? integer_value(mark.end_column) : NIL},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        map_set_field(vm, value.map, fields[i].key, fields[i].value);
    }
    return value;
}

Value failure_diagnostics(Vm *vm) {
    const Failure *failure = &vm->context->failure;
    const Value earlier = field_of(vm, vm->thrown, "diagnostics");
    if (failure->place_count == 0 && earlier.type == VALUE_LIST) {
        return earlier;
    }
    const Value list = list_value(vm);
    const size_t length = strlen(failure->report);
    for (uint32_t i = 0; i < failure->place_count; i++) {
        const uint32_t start = failure->places[i].start;
        const Mark mark = failure->places[i].mark;
        /* An error is missing from a report that was full. */
        if (mark.message_start > 0 && start + mark.message_start + mark.message_length <= length) {
            list_push(vm, list.list, diagnostic_value(vm, "error", failure->report + start, mark));
        }
    }
    return list;
}

static void describe_failure(void *data) {
    static const char *const kinds[] = {"error", "limit", "assertion"};
    Vm *vm = data;
    const Failure *failure = &vm->context->failure;
    const Value error = map_value(vm);
    map_set_field(vm, error.map, "message", string_value(vm, slice_of(failure->message)));
    map_set_field(vm, error.map, "kind", string_value(vm, slice_of(kinds[failure->kind])));
    map_set_field(vm, error.map, "report", string_value(vm, slice_of(failure->report)));
    map_set_field(vm, error.map, "diagnostics", failure_diagnostics(vm));
    vm->thrown = error;
}

bool catch_failure(Vm *vm, uint32_t frame_count) {
    Context *context = vm->context;
    if (!context->failure.traced) {
        add_trace(vm);
    }
    const bool has_catcher =
        vm->catchers.count > 0 && vector_last(&vm->catchers).frame_count > frame_count;
    if (has_catcher && context->failure.kind < FAILURE_INTERRUPT) {
        const Catcher catcher = vector_pop(&vm->catchers);
        drop_frames(vm, catcher.frame_count);
        close_upvalues(vm, catcher.error);
        if (context->failure.kind == FAILURE_LIMIT) {
            collect_garbage(vm);
        }
        if (vm->thrown.type != VALUE_ABSENT || protect(context, describe_failure, vm)) {
            *catcher.error = vm->thrown;
            vm->thrown = ABSENT;
            vector_last(&vm->frames).next = catcher.target;
            return true;
        }
    }
    while (vm->catchers.count > 0 && vector_last(&vm->catchers).frame_count > frame_count) {
        vm->catchers.count--;
    }
    drop_frames(vm, frame_count);
    return false;
}
