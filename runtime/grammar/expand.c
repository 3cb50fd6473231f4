#include "runtime/grammar/expand.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/source.h"
#include "runtime/grammar/flatten.h"

static const Term *resolve_sort(Expander *expander, uint32_t number, uint32_t depth) {
    if (expander->members[number] != NULL) {
        return expander->members[number];
    }
    Context *context = arena_context(expander->arena);
    const Sort *sort = &expander->grammar->sorts.items[number];
    if (depth > expander->grammar->sorts.count) {
        fail(context, FAILURE_ERROR, sort->members.location,
             "the sort '%s' contains itself; a sort and a constant cannot share a name",
             symbol_text(context, sort->name));
    }
    if (depth > LARGEST_DEPTH) {
        fail_on_nesting(context, sort->members.location);
    }
    TermBuilder builder = {.arena = expander->arena};
    term_open(&builder, TERM_CHOICE, NO_SYMBOL);
    for_each_node (member, sort->members.term) {
        const uint32_t inner = table_get(&expander->sort_numbers, member->symbol, 0);
        if (inner != NONE) {
            term_add_children(&builder, resolve_sort(expander, inner, depth + 1));
        } else if (member->kind == TERM_CONSTANT) {
            term_add(&builder, member);
        }
    }
    term_close_sorted(&builder, 0);
    expander->members[number] = builder.items;
    return builder.items;
}

Expander expander_create(Arena *arena, const Grammar *grammar) {
    Context *context = arena_context(arena);
    Expander expander = {
        .arena = arena,
        .grammar = grammar,
        .sort_numbers = {.arena = arena},
        .members = arena_array(arena, const Term *, grammar->sorts.count),
    };
    for (uint32_t i = 0; i < grammar->sorts.count; i++) {
        const Sort *sort = &grammar->sorts.items[i];
        uint32_t *number = table_at(&expander.sort_numbers, sort->name, 0);
        const PlacedTerm earlier = grammar->sorts.items[*number == NONE ? i : *number].members;
        if (!term_equal(earlier.term, sort->members.term)) {
            diagnose(context, sort->members.location,
                     "the sort '%s' already has other members, from %s:%u",
                     symbol_text(context, sort->name), earlier.location.source->name,
                     locate(earlier.location).line);
        }
        *number = i;
    }
    fail_if_diagnosed(context);
    for (uint32_t i = 0; i < grammar->sorts.count; i++) {
        resolve_sort(&expander, i, 0);
    }
    return expander;
}

static const Term *members_of(const Expander *expander, const Term *term) {
    const uint32_t number = term->kind == TERM_CONSTANT && term->flags != TERM_CLOSED
                                ? table_get(&expander->sort_numbers, term->symbol, 0)
                                : NONE;
    return number == NONE ? NULL : expander->members[number];
}

static bool has_constant(const Term *choice, Symbol name) {
    for_each_node (member, choice) {
        if (member->kind == TERM_CONSTANT && member->symbol == name) {
            return true;
        }
    }
    return false;
}

/* The others of each sort that has one of the values. Where no sort has, they are types. */
static void add_complement(const Expander *expander, TermBuilder *builder, const Term *values) {
    const uint32_t mark = term_open(builder, TERM_CHOICE, NO_SYMBOL);
    for (uint32_t i = 0; i < expander->grammar->sorts.count; i++) {
        bool is_related = false;
        for_each_child (member, expander->members[i]) {
            is_related |= has_constant(values, member->symbol);
        }
        for_each_child (member, expander->members[i]) {
            if (is_related && !has_constant(values, member->symbol)) {
                term_add(builder, member);
            }
        }
    }
    if (builder->count == mark + 1) {
        if (expander->grammar->types.count == 0) {
            diagnose(
                arena_context(expander->arena), expander->location,
                "no sort has other values beside %s; to negate one, list them all, as in: sort "
                "case = nom | acc | dat",
                term_string(expander->arena, values));
        }
        builder->items[mark].flags = TERM_NEGATED;
        values->kind == TERM_CHOICE ? term_add_children(builder, values)
                                    : term_add(builder, values);
    }
    term_close_sorted(builder, mark);
}

static void add_without_sorts(const Expander *expander, TermBuilder *builder, const Term *term) {
    if (term->kind == TERM_CHOICE && term->flags == TERM_NEGATED && is_choice_of_constants(term)) {
        TermBuilder values = {.arena = expander->arena};
        Term *plain = arena_copy(expander->arena, term, term->size * sizeof *term);
        plain->flags = 0;
        add_without_sorts(expander, &values, plain);
        add_complement(expander, builder, values.items);
        return;
    }
    if ((term->kind == TERM_CHOICE && is_choice_of_constants(term)) ||
        members_of(expander, term) != NULL) {
        const uint32_t mark = term_open(builder, TERM_CHOICE, NO_SYMBOL);
        for_each_node (member, term) {
            if (members_of(expander, member) != NULL) {
                term_add_children(builder, members_of(expander, member));
            } else if (member->kind == TERM_CONSTANT) {
                term_add(builder, member);
            }
        }
        term_close_sorted(builder, mark);
        if (builder->count == mark + 2) {
            builder->items[mark] = vector_pop(builder);
        }
        return;
    }
    const uint32_t mark = term_open_like(builder, term);
    for_each_child (child, term) {
        add_without_sorts(expander, builder, child);
    }
    term_close(builder, mark);
}

static bool is_given(const Expander *expander, const Term *category, Symbol feature) {
    for (uint32_t i = 0; i < expander->features.count; i++) {
        if (expander->features.items[i]->symbol == feature) {
            return true;
        }
    }
    return term_feature(category, feature) != NULL;
}

static bool names_category(const Expander *expander, const Term *names, const Term *category) {
    const Symbol name = term_name(category);
    return has_constant(members_of(expander, names) != NULL ? members_of(expander, names) : names,
                        name) ||
           term_equal(names, category->kind == TERM_STRUCTURE ? category + 1 : category);
}

/* A default for a name comes before one for all categories, and a later before an earlier. */
static void collect_defaults(Expander *expander, const Term *category, bool for_all) {
    for (uint32_t i = expander->grammar->defaults.count; i > 0; i--) {
        const Term *model = expander->grammar->defaults.items[i - 1].term;
        if (model[1].kind == TERM_VARIABLE
                ? !for_all
                : for_all || !names_category(expander, model + 1, category)) {
            continue;
        }
        for_each_child (part, model) {
            if (part->kind == TERM_FEATURE && !is_given(expander, category, part->symbol)) {
                vector_push(expander->arena, &expander->features, part);
            }
        }
    }
}

/* Adds the category with `expander->features` and its defaults, and empties that list. */
static void add_category(Expander *expander, TermBuilder *builder, const Term *category) {
    if (category->kind == TERM_CHOICE && !is_choice_of_constants(category)) {
        const uint32_t mark = term_open_like(builder, category);
        const Terms shared = expander->features;
        for_each_child (member, category) {
            expander->features = (Terms){0};
            for (uint32_t i = 0; i < shared.count; i++) {
                vector_push(expander->arena, &expander->features, shared.items[i]);
            }
            add_category(expander, builder, member);
        }
        term_close(builder, mark);
        return;
    }
    /* A variable stands for a whole category that has its features from elsewhere. With types,
     * rule_graph.c applies the defaults. */
    if (category->kind != TERM_VARIABLE && expander->grammar->types.count == 0) {
        collect_defaults(expander, category, false);
        collect_defaults(expander, category, true);
    }
    if (expander->features.count == 0) {
        add_without_sorts(expander, builder, category);
        return;
    }
    const bool is_conjoined = category->kind == TERM_VARIABLE || category->kind == TERM_BOTH;
    const uint32_t outer = builder->count;
    if (is_conjoined) {
        term_open(builder, TERM_BOTH, NO_SYMBOL);
        add_without_sorts(expander, builder, category);
    }
    const uint32_t structure = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    if (is_conjoined) {
        term_add_leaf(builder, TERM_VARIABLE, NO_SYMBOL);
    } else if (category->kind == TERM_STRUCTURE) {
        for_each_child (part, category) {
            add_without_sorts(expander, builder, part);
        }
    } else {
        add_without_sorts(expander, builder, category);
    }
    while (expander->features.count > 0) {
        add_without_sorts(expander, builder, vector_pop(&expander->features));
    }
    term_close_sorted(builder, structure);
    term_close(builder, outer);
}

static const Term *find_head(const Term *daughters) {
    for_each_child (daughter, daughters) {
        if (daughter->kind == TERM_HEAD) {
            return daughter + 1;
        }
    }
    return NULL;
}

static const Term *make_shared_feature(Arena *arena, Symbol feature) {
    /* No variable that users write has `^` in its name. */
    const Symbol variable = symbol_format(arena_context(arena), "^%u", feature);
    const Term nodes[] = {{TERM_FEATURE, 0, feature, 2}, {TERM_VARIABLE, 0, variable, 1}};
    return arena_copy(arena, nodes, sizeof nodes);
}

/* The types that a type inherits from, itself among them, and the features that they name. */
typedef struct {
    Arena *arena;
    Symbols types, features;
    bool is_declared;
} Ancestry;

static void add_ancestor(void *data, const Term *part) {
    Ancestry *ancestry = data;
    Symbols *names = part->kind == TERM_FEATURE ? &ancestry->features : &ancestry->types;
    numbers_append(ancestry->arena, names, &part->symbol, !numbers_contain(names, part->symbol));
}

static Ancestry ancestry_of(const Expander *expander, const Term *category) {
    const TypeDeclarations *declarations = &expander->grammar->types;
    Ancestry ancestry = {.arena = expander->arena};
    vector_push(expander->arena, &ancestry.types, term_name(category));
    for (uint32_t i = 0; i < ancestry.types.count; i++) {
        for (uint32_t j = 0; j < declarations->count; j++) {
            if (declarations->items[j]->name == ancestry.types.items[i]) {
                ancestry.is_declared = true;
                visit_outermost(declarations->items[j]->constraint, add_ancestor, &ancestry);
            }
        }
    }
    return ancestry;
}

/* The head features that both can have. A category without a type can have any. */
static Symbols common_head_features(const Expander *expander, const Term *mother,
                                    const Term *head) {
    const Symbols *all = &expander->grammar->head_features;
    const Ancestry above = ancestry_of(expander, mother);
    const Ancestry below = ancestry_of(expander, head);
    Symbols common = {0};
    for (const Symbol *name = all->items; name != vector_end(all); name++) {
        numbers_append(expander->arena, &common, name,
                       (!above.is_declared || numbers_contain(&above.features, *name)) &&
                           (!below.is_declared || numbers_contain(&below.features, *name)));
    }
    return common;
}

/* Gives `category` a variable for each of the rule's head features that the mother leaves unstated.
 */
static const Term *share_head_features(Expander *expander, const Term *category,
                                       const Term *mother) {
    const Symbols *names = &expander->head_features;
    TermBuilder builder = {.arena = expander->arena};
    term_open(&builder, TERM_BOTH, NO_SYMBOL);
    term_add(&builder, category);
    for (uint32_t i = 0; i < names->count; i++) {
        if (term_feature(mother, names->items[i]) != NULL) {
            continue;
        }
        const Term *feature = make_shared_feature(expander->arena, names->items[i]);
        if (term_feature(category, names->items[i]) == NULL) {
            vector_push(expander->arena, &expander->features, feature);
        } else {
            const uint32_t mark = term_open(&builder, TERM_STRUCTURE, NO_SYMBOL);
            term_add_leaf(&builder, TERM_VARIABLE, NO_SYMBOL);
            term_add(&builder, feature);
            term_close(&builder, mark);
        }
    }
    term_close(&builder, 0);
    return builder.count == category->size + 1 ? category : builder.items;
}

static void add_daughters(Expander *expander, TermBuilder *builder, const Term *daughters,
                          const Term *mother) {
    const uint32_t mark = term_open_like(builder, daughters);
    for_each_child (daughter, daughters) {
        if (daughter->kind == TERM_GROUP || daughter->kind == TERM_SEQUENCE) {
            add_daughters(expander, builder, daughter, mother);
        } else if (is_word_daughter(daughter)) {
            term_add(builder, daughter);
        } else if (daughter->kind == TERM_HEAD) {
            add_category(expander, builder, share_head_features(expander, daughter + 1, mother));
        } else {
            add_category(expander, builder, daughter);
        }
    }
    term_close(builder, mark);
}

/* A predicate's own name is never a sort: `animal(?x)` may stand beside `sort animal`. */
static void add_predicates(const Expander *expander, TermBuilder *builder, const Term *bag) {
    const uint32_t mark = term_open_like(builder, bag);
    for_each_child (predicate, bag) {
        const uint32_t inner = term_open_like(builder, predicate);
        if (predicate->kind == TERM_STRUCTURE) {
            term_add(builder, predicate + 1);
            add_without_sorts(expander, builder, term_arguments(predicate));
        }
        term_close(builder, inner);
    }
    term_close(builder, mark);
}

const Term *expand_category(Expander *expander, const Term *category) {
    TermBuilder builder = {.arena = expander->arena};
    add_category(expander, &builder, category);
    return builder.items;
}

static bool has_negation(const Term *term) {
    for (uint32_t i = 0; term != NULL && i < term->size; i++) {
        if (term[i].kind == TERM_CHOICE && term[i].flags == TERM_NEGATED) {
            return true;
        }
    }
    return false;
}

const Rule *expand_declaration(Expander *expander, const Rule *declaration) {
    const Grammar *grammar = expander->grammar;
    const Term *mother = declaration->mother;
    const bool has_head = find_head(declaration->daughters) != NULL;
    if (has_head && grammar->head_features.count == 0) {
        diagnose(arena_context(expander->arena), declaration->location,
                 "this rule marks a head with ^, but the grammar has no head features; "
                 "declare them, as in: head num, per");
    }
    expander->location = declaration->location;
    if (!has_head && grammar->sorts.count == 0 && grammar->defaults.count == 0 &&
        !has_negation(mother) && !has_negation(declaration->daughters) &&
        !has_negation(declaration->predicates)) {
        return declaration;
    }
    if (has_head) {
        expander->head_features =
            common_head_features(expander, mother, find_head(declaration->daughters));
    }
    Rule *expanded = arena_copy(expander->arena, declaration, sizeof *declaration);
    TermBuilder builder = {.arena = expander->arena};
    add_category(expander, &builder,
                 has_head ? share_head_features(expander, mother, mother) : mother);
    add_daughters(expander, &builder, declaration->daughters, mother);
    if (declaration->predicates != NULL) {
        add_predicates(expander, &builder, declaration->predicates);
    }
    expanded->mother = builder.items;
    expanded->daughters = term_after(expanded->mother);
    if (declaration->predicates != NULL) {
        expanded->predicates = term_after(expanded->daughters);
    }
    return expanded;
}
