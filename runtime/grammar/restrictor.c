/*
 * A least fixed point. A path is *demanded* if some daughter asks anything of it. A variable that a
 * rule only passes from a daughter to its mother hands the mother's demands down to that daughter.
 * All that is not demanded is left out.
 */
#include "runtime/grammar/restrictor.h"

#include "runtime/base/index.h"
#include "runtime/term/formula.h"

/* Demands can grow deeper without end, so below LONGEST_PATH all counts as demanded. */
enum { IS_ARGUMENT = 1 << 30, LONGEST_PATH = 6, ROUND_LIMIT = 200 };

/* A demanded path: a node of a trie that has a root for each category's name. */
typedef struct {
    Pairs children; /* a feature, or IS_ARGUMENT with a position; and its path */
    uint32_t depth;
    bool is_whole; /* all below it is demanded too; else only its name and its arity are */
} Path;

typedef uint32_t PathId;

struct Restrictor {
    Arena *arena;
    bool has_open_names;
    VECTOR(Path) paths;
    Table children; /* by path and slot; a root's path is NONE, and its slot a name */
    bool has_changed;
    /* For the rule at hand. */
    Table uses;   /* by variable: how often it stands anywhere but in the mother */
    Pairs passed; /* a variable of the mother, and a demanded path at which it stands */
};

typedef void (*PartVisitor)(Restrictor *restrictor, PathId path, uint32_t slot, const Term *value);

static void visit_parts(Restrictor *restrictor, PathId path, const Term *structure,
                        PartVisitor visit) {
    for_each_child (part, structure) {
        if (part->kind == TERM_FEATURE) {
            visit(restrictor, path, part->symbol, part + 1);
        } else if (part->kind == TERM_ARGUMENTS) {
            uint32_t position = 0;
            for_each_child (argument, part) {
                visit(restrictor, path, IS_ARGUMENT | position++, argument);
            }
        }
    }
}

static PathId demand(Restrictor *restrictor, PathId parent, uint32_t slot) {
    if (parent != NONE && restrictor->paths.items[parent].is_whole) {
        return parent;
    }
    PathId *path = table_at(&restrictor->children, parent, slot);
    if (*path == NONE) {
        const uint32_t depth = parent == NONE ? 0 : restrictor->paths.items[parent].depth + 1;
        *path = restrictor->paths.count;
        vector_push(restrictor->arena, &restrictor->paths,
                    (Path){.depth = depth, .is_whole = depth == LONGEST_PATH});
        if (parent != NONE) {
            vector_push(restrictor->arena, &restrictor->paths.items[parent].children,
                        (Pair){slot, *path});
        }
        restrictor->has_changed = true;
    }
    return *path;
}

static void demand_whole(Restrictor *restrictor, PathId path) {
    restrictor->has_changed |= !restrictor->paths.items[path].is_whole;
    restrictor->paths.items[path].is_whole = true;
}

static void demand_whole_part(Restrictor *restrictor, PathId path, uint32_t slot,
                              const Term *value) {
    (void)value;
    demand_whole(restrictor, demand(restrictor, path, slot));
}

static void copy_demands(Restrictor *restrictor, PathId from, PathId to) {
    if (restrictor->paths.items[from].is_whole) {
        demand_whole(restrictor, to);
    }
    for (uint32_t i = 0;
         i < restrictor->paths.items[from].children.count && !restrictor->paths.items[to].is_whole;
         i++) {
        const Pair child = restrictor->paths.items[from].children.items[i];
        copy_demands(restrictor, child.value, demand(restrictor, to, child.key));
    }
}

/* Only a structure with a fixed name, or with none, can be taken apart. */
static bool is_plain_structure(const Term *term) {
    return term->kind == TERM_STRUCTURE && !is_formula(term) &&
           (term[1].kind != TERM_VARIABLE || term[1].symbol == NO_SYMBOL);
}

/* A conjunction can fail, and so can a variable that stands for a structure's name. */
static bool can_fail(const Term *term) {
    for_each_node (node, term) {
        if (node->kind == TERM_BOTH ||
            (node->kind == TERM_STRUCTURE && node[1].kind == TERM_VARIABLE &&
             node[1].symbol != NO_SYMBOL)) {
            return true;
        }
    }
    return false;
}

static void note_passed(Restrictor *restrictor, PathId path, uint32_t slot, const Term *value) {
    if (restrictor->paths.items[path].is_whole || can_fail(value)) {
        demand_whole_part(restrictor, path, slot, value);
    }
    const PathId own = restrictor->paths.items[path].is_whole
                           ? path
                           : table_get(&restrictor->children, path, slot);
    if (own == NONE) {
        return;
    }
    if (value->kind == TERM_VARIABLE) {
        vector_push(restrictor->arena, &restrictor->passed, (Pair){value->symbol, own});
    } else if (is_plain_structure(value)) {
        visit_parts(restrictor, own, value, note_passed);
    } else {
        count_variables(&restrictor->uses, value);
    }
}

static void note_asked(Restrictor *restrictor, PathId path, uint32_t slot, const Term *value) {
    if (is_plain_structure(value)) {
        visit_parts(restrictor, demand(restrictor, path, slot), value, note_asked);
    } else if (value->kind != TERM_VARIABLE ||
               (value->symbol != NO_SYMBOL && table_get(&restrictor->uses, value->symbol, 0) > 1)) {
        demand_whole_part(restrictor, path, slot, value);
    } else if (value->symbol != NO_SYMBOL) {
        for (uint32_t i = 0; i < restrictor->passed.count; i++) {
            if (restrictor->passed.items[i].key == value->symbol) {
                copy_demands(restrictor, restrictor->passed.items[i].value,
                             demand(restrictor, path, slot));
            }
        }
    }
}

static PathId root_of(Restrictor *restrictor, const Term *category) {
    return demand(restrictor, NONE, restrictor->has_open_names ? NO_SYMBOL : term_name(category));
}

/* The parts of a conjunction meet each other, and a variable can meet a whole category. */
static void visit_category(Restrictor *restrictor, PathId root, const Term *category,
                           PartVisitor visit) {
    if (category->kind == TERM_STRUCTURE) {
        visit_parts(restrictor, root, category, visit);
    } else if (category->kind == TERM_VARIABLE && category->symbol != NO_SYMBOL) {
        demand_whole(restrictor, root);
    } else if (category->kind == TERM_BOTH) {
        for_each_child (part, category) {
            visit_category(restrictor, root, part, demand_whole_part);
            visit_category(restrictor, root, part, visit);
        }
    }
}

static void check_rule(Restrictor *restrictor, const FlatRule *rule) {
    table_clear(&restrictor->uses);
    restrictor->passed.count = 0;
    const Term *const others[] = {rule->daughters, rule->predicates, rule->test_variables,
                                  rule->shared, rule->appends};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        count_variables(&restrictor->uses, others[i]);
    }
    if (rule->mother != NULL) {
        /* A variable that is the mother, or its name, is never left out. */
        count_variables(&restrictor->uses,
                        rule->mother->kind == TERM_STRUCTURE ? rule->mother + 1 : rule->mother);
        visit_category(restrictor, root_of(restrictor, rule->mother), rule->mother, note_passed);
    }
    for_each_child (daughter, rule->daughters) {
        if (daughter->kind != TERM_WORD && daughter->kind != TERM_CONSTANT) {
            visit_category(restrictor, root_of(restrictor, daughter), daughter, note_asked);
        }
    }
}

static bool asks_anything(const FlatRule *rule) {
    for_each_child (daughter, rule->daughters) {
        if (daughter->kind != TERM_WORD && daughter->kind != TERM_CONSTANT) {
            return true;
        }
    }
    return can_fail(rule->mother);
}

Restrictor *restrictor_create(Arena *arena, const FlatGrammar *flat, bool has_open_names) {
    Restrictor *restrictor = arena_new(arena, Restrictor);
    *restrictor = (Restrictor){arena, has_open_names, .children = {.arena = arena},
                               .has_changed = true, .uses = {.arena = arena}};
    for (uint32_t round = 0; restrictor->has_changed && round < ROUND_LIMIT; round++) {
        restrictor->has_changed = false;
        for (size_t side = 0; side < COUNT_OF(flat->goals); side++) {
            for (uint32_t i = 0; i < flat->goals[side].count; i++) {
                check_rule(restrictor, &flat->goals[side].items[i]);
            }
        }
        for (uint32_t i = 0; i < flat->rules.count; i++) {
            if (asks_anything(&flat->rules.items[i])) {
                check_rule(restrictor, &flat->rules.items[i]);
            }
        }
    }
    return restrictor;
}

typedef struct {
    const Restrictor *restrictor;
    const Term *category;
    uint64_t *left_out;
} Omitter;

static void restrict_structure(Omitter *omitter, PathId path, const Term *structure);

static void restrict_part(Omitter *omitter, PathId path, uint32_t slot, const Term *value) {
    const Restrictor *restrictor = omitter->restrictor;
    const PathId own = path == NONE ? NONE : table_get(&restrictor->children, path, slot);
    if (own != NONE) {
        restrict_structure(omitter, own, value);
    } else if (value->kind != TERM_VARIABLE || value->symbol != NO_SYMBOL) {
        if (omitter->left_out == NULL) {
            omitter->left_out = bits_create(restrictor->arena, omitter->category->size);
        }
        bits_add(omitter->left_out, (uint32_t)(value - omitter->category));
    }
}

static void restrict_structure(Omitter *omitter, PathId path, const Term *structure) {
    if (structure->kind != TERM_STRUCTURE || is_formula(structure) ||
        (path != NONE && omitter->restrictor->paths.items[path].is_whole)) {
        return;
    }
    for_each_child (part, structure) {
        if (part->kind == TERM_FEATURE) {
            restrict_part(omitter, path, part->symbol, part + 1);
        } else if (part->kind == TERM_ARGUMENTS) {
            uint32_t position = 0;
            for_each_child (argument, part) {
                restrict_part(omitter, path, IS_ARGUMENT | position++, argument);
            }
        }
    }
}

const uint64_t *restrictor_apply(Restrictor *restrictor, const Term *category) {
    Omitter omitter = {restrictor, category, NULL};
    const Symbol name = restrictor->has_open_names ? NO_SYMBOL : term_name(category);
    if (!restrictor->has_changed) { /* else no fixed point was reached */
        restrict_structure(&omitter, table_get(&restrictor->children, NONE, name), category);
    }
    return omitter.left_out;
}
