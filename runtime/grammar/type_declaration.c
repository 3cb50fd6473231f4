/* Takes a `type` declaration apart, into one for the type itself and one for each subtype. */
#include "runtime/base/diagnostic.h"
#include "runtime/grammar/grammar.h"

static _Noreturn void refuse(const Grammar *grammar, Location location, const Term *term,
                             const char *reason) {
    Context *context = arena_context(grammar->arena);
    fail(context, FAILURE_ERROR, location, "%.200s %s", term_string(arena_open(context), term),
         reason);
}

static void check_constraint(const Grammar *grammar, Location location, const Term *constraint) {
    for_each_node (node, constraint) {
        if (node->kind == TERM_STRUCTURE && node[1].symbol == SYMBOL_APPEND) {
            refuse(grammar, location, node, "cannot stand in a type; only a rule can append lists");
        }
    }
}

static void check_supertypes(const Grammar *grammar, Location location, const Term *supertypes) {
    if (supertypes->kind == TERM_BOTH) {
        for_each_child (part, supertypes) {
            check_supertypes(grammar, location, part);
        }
    } else if (supertypes->kind == TERM_CHOICE || supertypes->kind > TERM_STRUCTURE) {
        refuse(grammar, location, supertypes, "cannot be a supertype; join several with &");
    }
}

/* An argument is a feature, which this type declares unless its brackets speak of it. */
static void add_features(TermBuilder *builder, const Term *own) {
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(builder, TERM_VARIABLE, NO_SYMBOL);
    for_each_child (part, own) {
        if (part->kind == TERM_FEATURE) {
            term_add(builder, part);
        }
    }
    for (uint32_t i = 1; term_arguments(own) != NULL && i < term_arguments(own)->size; i++) {
        const Symbol name = term_arguments(own)[i].symbol;
        if (term_feature(own, name) == NULL) {
            term_add(builder, (Term[]){{TERM_FEATURE, TERM_DECLARED, name, 2},
                                       {TERM_VARIABLE, 0, NO_SYMBOL, 1}});
        }
    }
    term_close_sorted(builder, mark);
    builder->count -= builder->count == mark + 2 ? 2 : 0;
}

void grammar_declare_type(Grammar *grammar, PlacedTerm own, const Term *supertypes,
                          const Term *subtypes) {
    const Term *name = own.term + (own.term->kind == TERM_STRUCTURE);
    const Term *arguments = term_arguments(own.term);
    if (name->kind != TERM_CONSTANT) {
        refuse(grammar, own.location, name, "cannot be the name of a type");
    }
    for (uint32_t i = 1; arguments != NULL && i < arguments->size; i++) {
        if (arguments[i].kind != TERM_CONSTANT) {
            refuse(grammar, own.location, &arguments[i],
                   "cannot stand here; a type's arguments are names of features, as in np(index)");
        }
    }
    TermBuilder constraint = {.arena = arena_open(arena_context(grammar->arena))};
    term_open(&constraint, TERM_BOTH, NO_SYMBOL);
    term_add(&constraint,
             supertypes != NULL ? supertypes : &(Term){TERM_VARIABLE, 0, NO_SYMBOL, 1});
    check_supertypes(grammar, own.location, constraint.items + 1);
    add_features(&constraint, own.term);
    term_close(&constraint, 0);
    check_constraint(grammar, own.location, constraint.items);
    grammar_add_type(grammar, &(TypeDeclaration){name->symbol, constraint.items, arguments,
                                                 .location = own.location});
    arena_close(constraint.arena);
    const bool are_several =
        subtypes != NULL && subtypes->kind == TERM_CHOICE && subtypes->flags == 0;
    for (uint32_t i = are_several; subtypes != NULL && i < subtypes->size; i++) {
        if (subtypes[i].kind != TERM_CONSTANT) {
            refuse(grammar, own.location, &subtypes[i],
                   "cannot stand here; list the subtypes' names, and declare their features apart");
        }
        grammar_add_type(grammar,
                         &(TypeDeclaration){subtypes[i].symbol, name, .location = own.location});
    }
}
