/*
 * The quick check (Kiefer, Krieger, Carroll and Malouf 1999). A term's signature has one byte for
 * each of the paths at which the grammar's terms clash most, with a bit for each name that the term
 * allows there. Terms whose signatures share no bit in some byte cannot unify. An input can have
 * thousands of indices, so the paths that hold those keep more bits. The choice of paths affects
 * only speed.
 *
 * With types, the fields of a signature have two bits each, and type_tests.h fills them.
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
    struct Path *paths;       /* a tree; the first is the empty path */
    size_t size;              /* of those, in bytes */
    struct TypeTests *tests;  /* NULL without types */
    uint64_t lowest, highest; /* the first and the last bit of each field */
} QuickCheck;

typedef struct PathSurvey PathSurvey;

PathSurvey *path_survey_create(Arena *arena, const Types *types);
void path_survey_add(PathSurvey *survey, const Heap *heap, Address term, bool is_daughter);
QuickCheck quick_check_choose(Arena *arena, const PathSurvey *survey);

/* The signature of a term that unifies with anything. */
Signature signature_open(void);
Signature signature_of(const QuickCheck *check, const Heap *heap, Address term, bool has_labels);

/* False only if the first term does not subsume the second. */
static inline bool signature_covers(const Signature *general, const Signature *specific) {
    uint64_t beyond = 0;
    for (int i = 0; i < SIGNATURE_WORDS; i++) {
        beyond |= specific->words[i] & ~general->words[i];
    }
    return beyond == 0;
}

static inline bool signatures_agree(const QuickCheck *check, const Signature *left,
                                    const Signature *right) {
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
        if (((common - check->lowest) & ~common & check->highest) != 0) {
            return false; /* some field is zero */
        }
    }
    return true;
}

#endif
