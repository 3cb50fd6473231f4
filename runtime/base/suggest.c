/* Edit distance with transpositions (Damerau 1964) over characters, ignoring letter case. */
#include "runtime/base/suggest.h"

#include <string.h>
#include <utf8proc.h>

/* Returns NONE for a name that is too long. */
static uint32_t fold(Slice name, int32_t *characters) {
    uint32_t length = 0;
    while (name.length > 0) {
        if (length == LONGEST_SUGGESTED) {
            return NONE;
        }
        characters[length++] = utf8proc_tolower(slice_next_character(&name));
    }
    return length;
}

static uint32_t smaller(uint32_t left, uint32_t right) {
    return left < right ? left : right;
}

static uint32_t distance(const int32_t *left, uint32_t rows, const int32_t *right,
                         uint32_t columns) {
    uint8_t cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1];
    for (uint32_t i = 0; i <= rows; i++) {
        for (uint32_t j = 0; j <= columns; j++) {
            uint32_t best = i + j;
            if (i > 0 && j > 0) {
                best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (left[i - 1] != right[j - 1] ? 1U : 0U));
            }
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
                best = smaller(best, cost[i - 2][j - 2] + 1U);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

Suggester suggester_start(Slice typed) {
    Suggester suggester = {.count = 0};
    suggester.length = fold(typed, suggester.typed);
    suggester.distance = suggester.length < 2 ? 0 : suggester.length < 6 ? 1 : 2;
    return suggester;
}

void suggester_offer(Suggester *suggester, Slice known) {
    int32_t characters[LONGEST_SUGGESTED];
    const uint32_t length = fold(known, characters);
    if (length == NONE || suggester->length == NONE ||
        length + suggester->distance < suggester->length ||
        suggester->length + suggester->distance < length) {
        return;
    }
    const uint32_t found = distance(suggester->typed, suggester->length, characters, length);
    if (found < suggester->distance) {
        suggester->distance = found;
        suggester->count = 0;
    }
    for (uint32_t i = 0; i < suggester->count; i++) {
        const Slice other = suggester->nearest[i];
        if (other.length == known.length && memcmp(other.start, known.start, known.length) == 0) {
            return;
        }
    }
    if (found == suggester->distance && suggester->count < SUGGESTION_COUNT) {
        suggester->nearest[suggester->count++] = known;
    }
}

const char *suggester_advice(const Suggester *suggester, Arena *arena) {
    Text advice = {.arena = arena};
    for (uint32_t i = 0; i < suggester->count; i++) {
        const bool is_last = i + 1 == suggester->count;
        text_format(&advice, "%s'%.*s'%s",
                    i == 0    ? "; did you mean "
                    : is_last ? " or "
                              : ", ",
                    (int)suggester->nearest[i].length, suggester->nearest[i].start,
                    is_last ? "?" : "");
    }
    return text_string(&advice);
}
