/* Printing, types, conversions and assertions. */
#include "runtime/base/output.h"
#include "runtime/base/progress.h"
#include "runtime/base/source.h"
#include "runtime/lib/argument.h"
#include "runtime/vm/number.h"

#include <string.h>
#include <time.h>

typedef void Writer(Context *context, Slice text);

static void write_out(Vm *vm, Writer *write, Text *text) {
    if (!vm->is_silent) {
        write(vm->context, text_slice(text));
    }
    arena_close(text->arena);
}

static Value print_to(const Call *call, Writer *write, const char *separator, const char *ending) {
    Text text = begin_text(call->vm);
    for (uint32_t i = 0; i < call->count; i++) {
        text_add(&text, i == 0 ? "" : separator);
        value_write(call->vm, &text, call->arguments[i]);
    }
    text_add(&text, ending);
    write_out(call->vm, write, &text);
    return NIL;
}

static Value print(const Call *call) {
    return print_to(call, write_output, " ", "\n");
}

static Value write_plainly(const Call *call) {
    return print_to(call, write_output, "", "");
}

static Value print_error(const Call *call) {
    return print_to(call, write_message, " ", "\n");
}

static Value to_string(const Call *call) {
    Text text = begin_text(call->vm);
    value_write(call->vm, &text, call->arguments[0]);
    return finish_text(call->vm, &text);
}

static Value show(const Call *call) {
    Text text = begin_text(call->vm);
    value_show(call->vm, &text, call->arguments[0]);
    return finish_text(call->vm, &text);
}

static Value type(const Call *call) {
    return string_value(call->vm, slice_of(type_name(call->arguments[0])));
}

static Value to_number(const Call *call) {
    Value value = call->arguments[0];
    if (value.type == VALUE_STRING) {
        Text digits = begin_text(call->vm);
        text_append(&digits, slice_trim(string_slice(value.string)));
        value = number_read(call->vm, text_string(&digits));
        arena_close(digits.arena);
    }
    if (!is_number(value)) {
        vm_fail(call->vm, "%s is not a number", describe_value(call->vm, call->arguments[0]));
    }
    return value;
}

static Value to_integer(const Call *call) {
    const Value number = to_number(call);
    return number.type == VALUE_REAL ? integer_from_real(call->vm, number.real) : number;
}

static Value to_real(const Call *call) {
    return real_value(number_as_real(to_number(call)));
}

static Value assert_true(const Call *call) {
    if (!is_true(call->vm, call->arguments[0])) {
        Text message = begin_text(call->vm);
        if (is_given(call->arguments[1])) {
            text_add(&message, ": ");
            value_write(call->vm, &message, call->arguments[1]);
        }
        fail(call->vm->context, FAILURE_ASSERTION, NOWHERE, "assertion failed%s",
             text_string(&message));
    }
    return NIL;
}

static Value assert_equal(const Call *call) {
    Vm *vm = call->vm;
    if (!values_equal(vm, call->arguments[0], call->arguments[1])) {
        fail(vm->context, FAILURE_ASSERTION, NOWHERE, "assertion failed: got %s, but expected %s",
             describe_value(vm, call->arguments[0]), describe_value(vm, call->arguments[1]));
    }
    return NIL;
}

static Value fail_at(const Call *call) {
    const Slice line = string_argument(call, 2);
    Arena *scratch = arena_open(call->vm->context);
    Source *source = source_create(scratch, path_argument(call, 0), line);
    source->lines_before = (uint32_t)integer_argument(call, 1) - 1;
    fail(call->vm->context, FAILURE_ERROR, (Location){source, 0}, "%s",
         string_argument(call, 3).start);
}

static Value stop(const Call *call) {
    const int64_t status = is_given(call->arguments[0]) ? integer_argument(call, 0) : 0;
    if (status < 0 || status > UINT8_MAX) {
        vm_fail(call->vm, "an exit status is from 0 to 255");
    }
    call->vm->exit_status = (int)status;
    fail(call->vm->context, FAILURE_EXIT, NOWHERE, "the script called exit(%d)", (int)status);
}

static Value read_clock(const Call *call) {
    (void)call;
    return real_value((double)clock() / CLOCKS_PER_SEC);
}

static Value help(const Call *call) {
    if (!is_callable(call->arguments[0])) {
        fail_on_argument(call, 0, "a function");
    }
    Text text = begin_text(call->vm);
    function_describe(call->vm, &text, call->arguments[0], "\n  ");
    text_add(&text, "\n");
    write_out(call->vm, write_output, &text);
    return NIL;
}

static Value progress(const Call *call) {
    if (!call->vm->is_silent) {
        show_progress(call->vm->context, length_argument(call, 0), length_argument(call, 1));
    }
    return NIL;
}

static const BuiltinDefinition definitions[] = {
    {"print(...)", print, "Prints the values with spaces between, and ends the line.", CONFINED},
    {"write(...)", write_plainly, "Prints the values with nothing between or after.", CONFINED},
    {"print_error(...)", print_error, "As `print`, to standard error.", CONFINED},
    {"string(value)", to_string, "The text that `print` would give.", PURE},
    {"show(value)", show, "The value as a script would write it: a string gets quotes.", PURE},
    {"type(value)", type, "The name of the value's type, as a string.", PURE},
    {"number(value)", to_number, "The integer or real that a string spells.", PURE},
    {"integer(value)", to_integer, "A number or a string as an integer, without any fraction.",
     PURE},
    {"real(value)", to_real, "A number or a string as a real.", PURE},
    {"assert(condition, message?)", assert_true, "Fails unless the condition holds.", PURE},
    {"assert_equal(actual, expected)", assert_equal, "Fails, showing both, unless they are equal.",
     PURE},
    {"fail_at(file, line, text, message)", fail_at,
     "Raises an error that points at a line of a data file, and quotes its text.", PURE},
    {"exit(status?)", stop, "Ends the script; the status is 0 unless given.", CONFINED},
    {"progress(done, total)", progress,
     "Shows a bar on a terminal, from when `done` was 0 until it is `total`.", CONFINED},
    {"clock()", read_clock, "The processor time used so far, in seconds.", UNCONFINED},
    {"help(function)", help, "Prints how to call a function, and the comment above it.", CONFINED},
};

DEFINE_TOPIC(core_topic, "Basics", definitions);
