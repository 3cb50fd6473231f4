/* Regular expressions, as Perl has them. PCRE2 does the work. */
#ifndef VLOT_BASE_REGEX_H
#define VLOT_BASE_REGEX_H

#include "runtime/base/text.h"

/* One that an image has is compiled when it is first used. */
typedef struct Regex {
    Slice pattern;
    Location location;
    Context *context;
    struct RegexCode *code;
} Regex;

enum { MOST_GROUPS = 32 };

/* Group 0 is the whole match. The `start` of a group that took no part is NULL. */
typedef struct {
    Slice groups[MOST_GROUPS];
    uint32_t count;
    size_t next; /* where the search for the next match begins */
} RegexMatch;

/* Diagnoses a wrong pattern, and then returns NULL. */
const Regex *regex_compile(Arena *arena, Slice pattern, Location location);

void regex_release(void *regex);

/* Finds the match after this one. Begin with all zeroes. */
bool regex_next(const Regex *regex, Slice text, RegexMatch *match);

/* Takes one piece off a replacement: some of its own text, or the group that `\1` names. */
Slice replacement_next(Slice *replacement, const RegexMatch *match, bool *is_group);

/* Appends the text with each match replaced. */
void regex_replace(Text *result, const Regex *regex, Slice text, Slice replacement);

#endif
