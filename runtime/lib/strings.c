/* Strings. Positions and lengths count characters. */
#include "runtime/base/suggest.h"
#include "runtime/lib/argument.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <utf8proc.h>

static const char *search(Slice text, Slice wanted) {
    return memmem(text.start, text.length, wanted.start, wanted.length);
}

static Slice nonempty_argument(const Call *call, uint32_t position) {
    const Slice text = string_argument(call, position);
    if (text.length == 0) {
        vm_fail(call->vm, "cannot search for the empty string");
    }
    return text;
}

static Value split(const Call *call) {
    Vm *vm = call->vm;
    Slice rest = string_argument(call, 0);
    const Value parts = list_value(vm);
    if (!is_given(call->arguments[1])) {
        for (Slice word; slice_next_word(&rest, &word);) {
            list_push(vm, parts.list, string_value(vm, word));
        }
        return parts;
    }
    const Slice separator = nonempty_argument(call, 1);
    for (const char *found; (found = search(rest, separator)) != NULL;) {
        const size_t length = (size_t)(found - rest.start);
        list_push(vm, parts.list, string_value(vm, (Slice){rest.start, length}));
        rest = (Slice){found + separator.length, rest.length - length - separator.length};
    }
    list_push(vm, parts.list, string_value(vm, rest));
    return parts;
}

static Value join(const Call *call) {
    /* Python's order, `" ".join(words)`, is taken too. */
    const bool is_reversed = call->arguments[0].type == VALUE_STRING &&
                             is_given(call->arguments[1]) &&
                             call->arguments[1].type != VALUE_STRING;
    const Slice separator =
        is_given(call->arguments[1]) ? string_argument(call, is_reversed ? 0 : 1) : slice_of(" ");
    Text text = begin_text(call->vm);
    Slice between = {NULL, 0};
    Value part;
    for_each_value (call->vm, part, call->arguments[is_reversed ? 1 : 0]) {
        text_append(&text, between);
        value_write(call->vm, &text, part);
        between = separator;
    }
    return finish_text(call->vm, &text);
}

static Value trim(const Call *call) {
    return string_value(call->vm, slice_trim(string_argument(call, 0)));
}

static Value convert_case(const Call *call, utf8proc_int32_t (*convert)(utf8proc_int32_t)) {
    Slice rest = string_argument(call, 0);
    Text text = begin_text(call->vm);
    while (rest.length > 0) {
        text_add_character(&text, convert(slice_next_character(&rest)));
    }
    return finish_text(call->vm, &text);
}

static Value upper(const Call *call) {
    return convert_case(call, utf8proc_toupper);
}

static Value lower(const Call *call) {
    return convert_case(call, utf8proc_tolower);
}

static Value has_affix(const Call *call, bool at_end) {
    const Slice text = string_argument(call, 0);
    const Slice affix = string_argument(call, 1);
    return boolean_value(affix.length <= text.length &&
                         memcmp(text.start + (at_end ? text.length - affix.length : 0), affix.start,
                                affix.length) == 0);
}

static Value starts_with(const Call *call) {
    return has_affix(call, false);
}

static Value ends_with(const Call *call) {
    return has_affix(call, true);
}

static Value to_printable(const Call *call) {
    Text text = begin_text(call->vm);
    text_add(&text, printable(text.arena, string_argument(call, 0)));
    return finish_text(call->vm, &text);
}

static Value fixed(const Call *call) {
    const double number = number_argument(call, 0);
    const int64_t digits = integer_argument(call, 1);
    if (digits < 0 || digits > 100) {
        vm_fail(call->vm, "fixed gives from 0 to 100 digits");
    }
    Text text = begin_text(call->vm);
    text_format(&text, "%.*f", (int)digits,
                fabs(number) < 0.5 * pow(10, (double)-digits) ? 0 : number); /* no -0.00 */
    return finish_text(call->vm, &text);
}

static Value width(const Call *call) {
    int64_t columns = 0;
    for (Slice rest = string_argument(call, 0); rest.length > 0;) {
        const int32_t character = slice_next_character(&rest);
        columns += character < 0 ? 1 : utf8proc_charwidth(character);
    }
    return integer_value(columns);
}

static Value digest(const Call *call) {
    const Slice contents = string_argument(call, 0);
    Text text = begin_text(call->vm);
    text_format(&text, "%016" PRIx64, hash_bytes(contents.start, contents.length));
    return finish_text(call->vm, &text);
}

static Value nearest(const Call *call) {
    Vm *vm = call->vm;
    Suggester suggester = suggester_start(string_argument(call, 0));
    const List *known = keep_elements(vm, call->arguments[1]);
    for (uint32_t i = 0; i < known->count; i++) {
        if (known->items[i].type != VALUE_STRING) {
            fail_on_argument(call, 1, "a list of strings");
        }
        suggester_offer(&suggester, string_slice(known->items[i].string));
    }
    const Value found = list_value(vm);
    for (uint32_t i = 0; i < suggester.count; i++) {
        list_push(vm, found.list, string_value(vm, suggester.nearest[i]));
    }
    vm->kept->count--;
    return found;
}

static const BuiltinDefinition definitions[] = {
    {"split(text, separator?)", split, "The parts between separators; without one, the words.",
     PURE},
    {"join(values, separator?)", join, "The values as one string, with spaces between unless told.",
     PURE},
    {"trim(text)", trim, "The text without white space at either end.", PURE},
    {"upper(text)", upper, "The text in capitals.", PURE},
    {"lower(text)", lower, "The text in small letters.", PURE},
    {"starts_with(text, prefix)", starts_with, "Whether the text begins with the prefix.", PURE},
    {"ends_with(text, suffix)", ends_with, "Whether the text ends with the suffix.", PURE},
    {"printable(text)", to_printable,
     "The text with a mark in place of control characters and broken bytes.", PURE},
    {"nearest(text, known)", nearest,
     "Those few of the known strings that the text may be a slip for.", PURE},
    {"digest(text)", digest, "A hash of the text, as 16 hexadecimal digits.", PURE},
    {"width(text)", width, "How many columns of a terminal it takes.", PURE},
    {"fixed(number, digits)", fixed, "The number as a string, with so many digits after the point.",
     PURE},
};

DEFINE_TOPIC(string_topic, "Strings", definitions);
