/* Spells out what one term cannot say on the heap: alternatives of structures, and `a ++ b`. */
#include "runtime/base/diagnostic.h"
#include "runtime/grammar/flatten.h"

enum { ALTERNATIVE_LIMIT = 1024 }; /* of one rule; they multiply */

static void add_replaced(TermBuilder *builder, const Term *term, const Term *old, const Term *new) {
    if (term == old || old < term || old >= term_after(term)) {
        term_add(builder, term == old ? new : term);
        return;
    }
    const uint32_t mark = term_open_like(builder, term);
    for_each_child (child, term) {
        add_replaced(builder, child, old, new);
    }
    term_close(builder, mark);
}

static const Term *replaced(Arena *arena, const Term *term, const Term *old, const Term *new) {
    TermBuilder builder = {.arena = arena};
    add_replaced(&builder, term, old, new);
    return builder.items;
}

bool is_choice_of_constants(const Term *choice) {
    for (uint32_t i = 1; i < choice->size; i++) {
        if (choice[i].kind != TERM_CONSTANT) {
            return false;
        }
    }
    return true;
}

static bool is_category_of(const Term *part, const Term *node) {
    for (const Term *category = part + (part->kind == TERM_SEQUENCE); category < term_after(part);
         category = term_after(category)) {
        if (category == node) {
            return true;
        }
    }
    return false;
}

/* With types, a name that is open costs all filters, and one with features cannot be in a set. */
static const Term *find_alternatives(const Term *part, const Types *types) {
    for_each_node (node, part) {
        if (node->kind != TERM_CHOICE || node->flags == TERM_NEGATED) {
            continue;
        }
        bool is_split =
            !is_choice_of_constants(node) ||
            (types != NULL && (is_category_of(part, node) || node[-1].kind == TERM_STRUCTURE));
        for (uint32_t i = 1; i < node->size && types != NULL; i++) {
            is_split |= types->items[type_named(types, node[i].symbol)].features.count > 0;
        }
        if (is_split) {
            return node;
        }
    }
    return NULL;
}

static void add_variants(Arena *arena, const FlatRule *rule, const Types *types,
                         FlatRules *variants) {
    const Term *parts[] = {rule->mother, rule->daughters, rule->predicates};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const Term *choice =
            parts[i] == NULL ? NULL : find_alternatives(parts[i], i == 2 ? NULL : types);
        if (choice != NULL && (rule->shared != NULL || variants->count >= ALTERNATIVE_LIMIT)) {
            fail(arena_context(arena), rule->shared != NULL ? FAILURE_ERROR : FAILURE_LIMIT,
                 rule->declaration->location,
                 rule->shared != NULL ? "with companions, only constants can be alternatives"
                                      : "the alternatives here make more than 1024 rules");
        }
        if (choice == NULL) {
            continue;
        }
        for_each_child (member, choice) {
            FlatRule variant = *rule;
            *(i == 0   ? &variant.mother
              : i == 1 ? &variant.daughters
                       : &variant.predicates) = replaced(arena, parts[i], choice, member);
            add_variants(arena, &variant, types, variants);
        }
        return;
    }
    vector_push(arena, variants, *rule);
}

/* Nearly all grammars have none, so the rules are copied only from the first that does. */
void split_alternatives(Arena *arena, FlatRules *rules, const Types *types) {
    const FlatRules written = *rules;
    FlatRules variants = {0};
    rules->count = 0;
    for (uint32_t i = 0; i < written.count; i++) {
        variants.count = 0;
        add_variants(arena, &written.items[i], types, &variants);
        if (variants.count > 1 && rules->items == written.items) {
            rules->items = arena_copy(arena, written.items, written.count * sizeof(FlatRule));
            rules->capacity = written.count;
        }
        for (uint32_t j = 0; j < variants.count; j++) {
            vector_push(arena, rules, variants.items[j]);
        }
    }
}

/* The last comes first, so that an inner append goes before the one around it. */
static const Term *take_appends(Arena *arena, const Term *part, TermBuilder *appends) {
    for (uint32_t i = part == NULL ? 0 : part->size; i-- > 1;) {
        if (part[i].symbol != SYMBOL_APPEND || part[i - 1].kind != TERM_STRUCTURE ||
            term_arguments(&part[i - 1]) == NULL ||
            term_child_count(term_arguments(&part[i - 1])) != 2) {
            continue;
        }
        if (appends->count == 0) {
            term_open(appends, TERM_LIST, NO_SYMBOL);
        }
        const Term whole = {TERM_VARIABLE, 0,
                            symbol_format(arena_context(arena), "++%u", appends->count), 1};
        const uint32_t mark = term_open(appends, TERM_LIST, NO_SYMBOL);
        term_add_children(appends, term_arguments(&part[i - 1]));
        term_add(appends, &whole);
        term_close(appends, mark);
        term_close(appends, 0);
        part = replaced(arena, part, &part[i - 1], &whole);
    }
    return part;
}

void separate_appends(Arena *arena, FlatRule *rule) {
    TermBuilder appends = {.arena = arena};
    rule->mother = take_appends(arena, rule->mother, &appends);
    rule->daughters = take_appends(arena, rule->daughters, &appends);
    rule->predicates = take_appends(arena, rule->predicates, &appends);
    rule->appends = appends.items;
}
