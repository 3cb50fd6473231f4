/* Tells what kind of text was typed at a prompt, by trying to parse it. */
#include "lang/syntax/tree.h"

typedef struct {
    Context *context;
    Slice text;
    SyntaxGoal goal;
    bool declares;
} ParseAttempt;

/* Whether some statement needs a grammar around it, and has none. */
static bool needs_grammar(const Syntax *node) {
    if (node->kind == SYNTAX_LEXICON) {
        return node->symbol == NO_SYMBOL;
    }
    if (node->kind >= SYNTAX_START && node->kind <= SYNTAX_ENTRY) {
        return true;
    }
    for_each_syntax (child, node) {
        if ((node->kind < SYNTAX_GRAMMAR || node->kind > SYNTAX_TEMPLATE) && needs_grammar(child)) {
            return true;
        }
    }
    return false;
}

static void parse(void *data) {
    ParseAttempt *attempt = data;
    Arena *scratch = arena_open(attempt->context);
    attempt->declares = needs_grammar(
        parse_source(scratch, source_create(scratch, "", attempt->text), attempt->goal));
    arena_close(scratch);
}

typedef enum { FITS, FITS_A_GRAMMAR, UNFINISHED, WRONG } Verdict;

static Verdict try_as(Context *context, Slice text, SyntaxGoal goal, uint32_t *error_offset) {
    ParseAttempt attempt = {context, text, goal, false};
    context->failure.wants_more = false;
    if (protect(context, parse, &attempt)) {
        return attempt.declares ? FITS_A_GRAMMAR : FITS;
    }
    *error_offset = context->failure.places[0].location.offset;
    return context->failure.wants_more ? UNFINISHED : WRONG;
}

/* Where it is wrong either way, the reading that got further has the more useful error. */
bool is_declaration(Context *context, Slice text) {
    uint32_t offsets[2] = {0};
    const Verdict as_script = try_as(context, text, GOAL_FILE, &offsets[0]);
    if (as_script <= FITS_A_GRAMMAR) {
        return as_script == FITS_A_GRAMMAR;
    }
    return try_as(context, text, GOAL_DECLARATIONS, &offsets[1]) == FITS_A_GRAMMAR ||
           offsets[1] > offsets[0];
}

bool is_active(Context *context, Slice text) {
    uint32_t offset = 0;
    const Verdict as_script = try_as(context, text, GOAL_FILE, &offset);
    if (as_script != WRONG) {
        return as_script == UNFINISHED;
    }
    return try_as(context, text, GOAL_DECLARATIONS, &offset) == UNFINISHED;
}
