/*
 * The quick check (Kiefer, Krieger, Carroll and Malouf 1999). A term's signature has one byte for
 * each of the paths at which the grammar's terms clash most, with a bit for each name that the term
 * allows there. Terms whose signatures share no bit in some byte cannot unify. An input can have
 * thousands of indices, so the paths that hold those keep more bits. The choice of paths affects
 * only speed.
 *
 * With types, a bit stands for one of seven types that exclude each other, and the last for all
 * else. A value has the bits of those that it can unify with.
 */
#ifndef VLOT_GRAMMAR_QUICK_CHECK_H
#define VLOT_GRAMMAR_QUICK_CHECK_H

#include "runtime/term/program.h"

enum { SIGNATURE_WORDS = 8, SIGNATURE_INDICES = 8 };

typedef struct {
    uint16_t indices[SIGNATURE_INDICES]; /* the low bits of a symbol; 0 where it is open */
    uint64_t words[SIGNATURE_WORDS];
} Signature;

typedef struct {
    struct Path *paths; /* a tree; the first is the empty path */
} QuickCheck;

typedef struct PathSurvey PathSurvey;

PathSurvey *path_survey_create(Arena *arena, const Types *types);
void path_survey_add(PathSurvey *survey, const Heap *heap, Address term, bool is_daughter);
QuickCheck quick_check_choose(Arena *arena, const PathSurvey *survey);

/* The signature of a term that unifies with anything. */
Signature signature_open(void);
Signature signature_of(const QuickCheck *check, const Heap *heap, Address term);

static inline bool signatures_agree(const Signature *left, const Signature *right) {
    const uint64_t low_bits = UINT64_C(0x0101010101010101);
    unsigned clashes = 0;
    for (int i = 0; i < SIGNATURE_INDICES; i++) {
        clashes |= (unsigned)(left->indices[i] != right->indices[i]) &
                   (unsigned)(left->indices[i] != 0) & (unsigned)(right->indices[i] != 0);
    }
    if (clashes != 0) {
        return false;
    }
    for (int i = 0; i < SIGNATURE_WORDS; i++) {
        const uint64_t common = left->words[i] & right->words[i];
        if (((common - low_bits) & ~common & low_bits << 7) != 0) {
            return false; /* some byte is zero */
        }
    }
    return true;
}

/* The number of paths at which the two share no bit. */
static inline uint32_t count_conflicts(const Signature *left, const Signature *right) {
    uint32_t count = 0;
    for (int i = 0; i < 8 * SIGNATURE_WORDS; i++) {
        count += ((left->words[i / 8] & right->words[i / 8]) >> i % 8 * 8 & 0xFF) == 0;
    }
    return count;
}

#endif
