#include "runtime/base/regex.h"

#include "runtime/base/diagnostic.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* A pattern can backtrack exponentially. These take well under a second. */
enum { MATCH_LIMIT = 5000000, HEAP_KILOBYTES = 50000, MESSAGE_LENGTH = 200 };

typedef struct RegexCode {
    pcre2_code *program;
    pcre2_match_data *data;
    pcre2_match_context *limits;
} RegexCode;

void regex_release(void *regex) {
    RegexCode *code = ((Regex *)regex)->code;
    if (code != NULL) {
        pcre2_match_context_free(code->limits);
        pcre2_match_data_free(code->data);
        pcre2_code_free(code->program);
        memory_resize(((Regex *)regex)->context, code, sizeof *code, 0);
        ((Regex *)regex)->code = NULL;
    }
}

static bool compile(Regex *regex) {
    const Slice pattern = regex->pattern;
    RegexCode *code = regex->code = memory_resize(regex->context, NULL, 0, sizeof *code);
    int error = 0;
    PCRE2_SIZE offset = 0;
    *code = (RegexCode){.program = pcre2_compile((PCRE2_SPTR)pattern.start, pattern.length,
                                                 PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF |
                                                     PCRE2_NEVER_BACKSLASH_C,
                                                 &error, &offset, NULL)};
    uint32_t groups = 0;
    if (code->program == NULL ||
        pcre2_pattern_info(code->program, PCRE2_INFO_CAPTURECOUNT, &groups) != 0 ||
        groups >= MOST_GROUPS) {
        PCRE2_UCHAR message[MESSAGE_LENGTH] = "too many groups";
        if (code->program == NULL) {
            pcre2_get_error_message(error, message, sizeof message);
        }
        regex_release(regex);
        diagnose(regex->context, regex->location, "in the regular expression '%.*s': %s",
                 (int)(pattern.length < MESSAGE_LENGTH ? pattern.length : MESSAGE_LENGTH),
                 pattern.start, (const char *)message);
        return false;
    }
    code->data = pcre2_match_data_create_from_pattern(code->program, NULL);
    code->limits = pcre2_match_context_create(NULL);
    if (code->data == NULL || code->limits == NULL) {
        regex_release(regex);
        fail_on_memory(regex->context);
    }
    pcre2_set_match_limit(code->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(code->limits, HEAP_KILOBYTES);
    return true;
}

const Regex *regex_compile(Arena *arena, Slice pattern, Location location) {
    Regex *regex = arena_new(arena, Regex);
    pattern.start = arena_string(arena, pattern.start, pattern.length);
    *regex = (Regex){pattern, location, arena_context(arena), NULL};
    arena_defer(arena, regex_release, regex);
    return compile(regex) ? regex : NULL;
}

bool regex_next(const Regex *regex, Slice text, RegexMatch *match) {
    if (regex->code == NULL && !compile((Regex *)regex)) {
        fail_if_diagnosed(regex->context);
        return false;
    }
    const RegexCode *code = regex->code;
    const bool follows_empty = match->count > 0 && match->groups[0].length == 0;
    const int found =
        pcre2_match(code->program, (PCRE2_SPTR)text.start, text.length, match->next,
                    follows_empty ? PCRE2_NOTEMPTY_ATSTART : 0, code->data, code->limits);
    spend_work(regex->context, 10);
    if (found == PCRE2_ERROR_NOMATCH) {
        return false;
    }
    if (found < 0) {
        fail(regex->context, FAILURE_LIMIT, regex->location,
             "a regular expression backtracks too much on this text");
    }
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(code->data);
    match->count = pcre2_get_ovector_count(code->data);
    for (size_t i = 0; i < match->count; i++) {
        match->groups[i] = i >= (size_t)found || ends[2 * i] == PCRE2_UNSET
                               ? (Slice){NULL, 0}
                               : (Slice){text.start + ends[2 * i], ends[2 * i + 1] - ends[2 * i]};
    }
    match->next = ends[1];
    return true;
}

Slice replacement_next(Slice *replacement, const RegexMatch *match, bool *is_group) {
    const char *start = replacement->start;
    const bool is_escape = start[0] == '\\' && replacement->length > 1;
    const uint32_t group = is_escape ? (uint32_t)(start[1] - '0') : NONE;
    const size_t length = is_escape ? 2 : 1;
    *replacement = (Slice){start + length, replacement->length - length};
    *is_group = group <= 9;
    if (*is_group) {
        return group < match->count && match->groups[group].start != NULL
                   ? match->groups[group]
                   : (Slice){match->groups[0].start, 0};
    }
    return !is_escape        ? (Slice){start, 1}
           : start[1] == 't' ? slice_of("\t")
           : start[1] == 'n' ? slice_of("\n")
                             : (Slice){start + 1, 1};
}

void regex_replace(Text *result, const Regex *regex, Slice text, Slice replacement) {
    const char *done = text.start;
    for (RegexMatch match = {.count = 0}; regex_next(regex, text, &match);) {
        text_append(result, (Slice){done, (size_t)(match.groups[0].start - done)});
        bool is_group = false;
        for (Slice rest = replacement; rest.length > 0;) {
            text_append(result, replacement_next(&rest, &match, &is_group));
        }
        done = text.start + match.next;
    }
    text_append(result, (Slice){done, (size_t)(text.start + text.length - done)});
}
