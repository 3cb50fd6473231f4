/* Regular expressions. */
#include "runtime/base/diagnostic.h"
#include "runtime/base/regex.h"
#include "runtime/lib/argument.h"

/* Compiling costs more than most matches, so the first patterns of a run are kept. */
enum { KEPT_PATTERNS = 200, LONGEST_KEPT = 2000 };

static const Regex *pattern_argument(const Call *call, Arena *arena) {
    Vm *vm = call->vm;
    const Slice pattern = string_argument(call, 1);
    const Location location = vm_location(vm);
    Text key = {.arena = arena};
    text_append(&key, (Slice){(const char *)&location.source, sizeof(const Source *)});
    text_append(&key, (Slice){(const char *)&location.offset, sizeof location.offset});
    text_append(&key, pattern);
    const uint32_t known = interner_find(&vm->patterns, key.items, key.count);
    if (known != NONE) {
        return vm->regexes.items[known];
    }
    const bool is_kept = vm->regexes.count < KEPT_PATTERNS && pattern.length < LONGEST_KEPT;
    const Regex *regex = regex_compile(arena, pattern, location);
    fail_if_diagnosed(vm->context);
    if (is_kept) {
        regex = regex_compile(vm->arena, pattern, location);
        vector_reserve(vm->arena, &vm->regexes, 1);
        vm->patterns.arena = vm->arena;
        intern(&vm->patterns, key.items, key.count);
        vector_push(vm->arena, &vm->regexes, regex);
    }
    return regex;
}

static Value groups_value(Vm *vm, const RegexMatch *match) {
    const Value groups = list_value(vm);
    for (uint32_t i = 0; i < match->count; i++) {
        list_push(vm, groups.list,
                  match->groups[i].start == NULL ? NIL : string_value(vm, match->groups[i]));
    }
    return groups;
}

static Value find_first(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    RegexMatch match = {.count = 0};
    const Value found =
        regex_next(pattern_argument(call, scratch), string_argument(call, 0), &match)
            ? groups_value(call->vm, &match)
            : NIL;
    arena_close(scratch);
    return found;
}

static Value find_all(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    const Regex *regex = pattern_argument(call, scratch);
    const Slice text = string_argument(call, 0);
    const Value all = list_value(call->vm);
    for (RegexMatch match = {.count = 0}; regex_next(regex, text, &match);) {
        list_push(call->vm, all.list, groups_value(call->vm, &match));
    }
    arena_close(scratch);
    return all;
}

static Value replace(const Call *call) {
    Text text = begin_text(call->vm);
    regex_replace(&text, pattern_argument(call, text.arena), string_argument(call, 0),
                  string_argument(call, 2));
    return finish_text(call->vm, &text);
}

/* An empty match splits only between two characters, as in Perl. */
static Value split(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    const Regex *regex = pattern_argument(call, scratch);
    const Slice text = string_argument(call, 0);
    const Value parts = list_value(vm);
    size_t done = 0;
    for (RegexMatch match = {.count = 0}; regex_next(regex, text, &match);) {
        const size_t start = (size_t)(match.groups[0].start - text.start);
        if (start < match.next || (start > done && start < text.length)) {
            list_push(vm, parts.list, string_value(vm, (Slice){text.start + done, start - done}));
            done = match.next;
        }
    }
    list_push(vm, parts.list, string_value(vm, (Slice){text.start + done, text.length - done}));
    arena_close(scratch);
    return parts;
}

static const BuiltinDefinition definitions[] = {
    {"regex_find(text, pattern)", find_first,
     "The first match, as a list of its text and each group's; or nil. A group that took no part "
     "is nil.",
     PURE},
    {"regex_find_all(text, pattern)", find_all, "A list of all the matches, each in that form.",
     PURE},
    {"regex_replace(text, pattern, replacement)", replace,
     "The text with each match replaced. In the replacement, `\\1` is the first group.", PURE},
    {"regex_split(text, pattern)", split, "The parts between the matches.", PURE},
};

DEFINE_TOPIC(regex_topic, "Regular expressions", definitions);
