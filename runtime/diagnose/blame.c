/*
 * Which rules a sentence uses cannot tell a rule from the others that always go with it. So blame
 * looks for a repair: a way to narrow one rule that would remove every derivation of bad sentences
 * and leave one of each good sentence. It reads the candidates off the derivations, with their
 * features resolved, so it tries none of them. Causes are then chosen greedily, as in a set cover.
 * What no repair explains is ranked by the Ochiai coefficient (Abreu et al. 2007).
 */
#include "runtime/diagnose/blame.h"

#include "runtime/base/source.h"
#include "runtime/diagnose/rule_tree.h"

#include <math.h>

enum { DERIVATIONS_READ = 12, SUSPECTS_NAMED = 5, IS_ARGUMENT = 1 << 30, MOTHER = 0 };

/* In order of preference. */
typedef enum {
    TRAIT_RULE,      /* the rule is used */
    TRAIT_DISAGREES, /* two of its categories have different values at one path */
    TRAIT_VALUE,     /* one has this value at a path; with the value NONE, one that no good sentence
                        needs */
    TRAIT_DAUGHTER,  /* this rule makes one of its daughters */
} TraitKind;

/* A place is MOTHER, or a daughter's position from 1. A path is one or two features or arguments.
 */
typedef struct {
    uint32_t kind, rule, place, path[2];
    uint32_t other; /* a place, a value or a rule */
} Trait;

typedef VECTOR(Numbers) Evidence; /* for each derivation of a sentence, the set of its traits */

typedef struct {
    Arena *arena;
    const CompiledGrammar *grammar;
    const uint64_t *is_suspect;
    Interner traits;
    Evidence *evidence; /* the bad sentences, then the good ones */
    Numbers *necessary; /* likewise: the traits that all its derivations have */
    uint32_t bad_count, count;
    uint32_t *good_needs; /* by trait: how many good sentences need it */
} Inquiry;

static Trait trait_at(const Inquiry *inquiry, uint32_t number) {
    return *(const Trait *)inquiry->traits.entries.items[number].data;
}

static void note(Inquiry *inquiry, Numbers *traits, Trait trait) {
    const uint32_t number = intern(&inquiry->traits, &trait, sizeof trait);
    vector_push(inquiry->arena, traits, number);
}

typedef VECTOR(Trait) Traits;

static void list_values(Arena *scratch, const Heap *heap, Address term, Trait trait, uint32_t depth,
                        Traits *values) {
    const Address header = heap_resolve(heap, term);
    const Cell shape = heap->cells.items[header];
    const bool is_node = cell_tag(shape) == CELL_NODE;
    for (uint32_t i = is_node ? 1 : 2;
         is_structure(shape) && depth < COUNT_OF(trait.path) && i < structure_size(shape); i++) {
        trait.path[depth] = is_node ? heap->types->items[node_type(shape)].features.items[i - 1]
                            : i < features_offset(shape)
                                ? IS_ARGUMENT | (i - 1)
                                : cell_payload(heap->cells.items[header + i++]);
        trait.other = heap_name(heap, header + i);
        if (trait.other > SYMBOL_LIST_CELL) {
            vector_push(scratch, values, trait);
        }
        list_values(scratch, heap, header + i, trait, depth + 1, values);
    }
}

static void note_node(Inquiry *inquiry, const RuleTree *tree, const RuleNode *node,
                      Numbers *traits) {
    const Heap *heap = tree->heap;
    Traits values = {0};
    note(inquiry, traits, (Trait){.kind = TRAIT_RULE, .rule = node->rule});
    for (uint32_t place = MOTHER; place <= node->daughters.count; place++) {
        if (place != MOTHER && node->daughters.items[place - 1] == NONE) {
            continue;
        }
        const RuleNode *holder =
            place == MOTHER ? node : &tree->nodes.items[node->daughters.items[place - 1]];
        if (inquiry->grammar->rules.items[holder->rule].is_promotion) {
            holder = &tree->nodes.items[holder->daughters.items[0]];
        }
        /* Signs with an MRS have so many values that some would tell any two sentences apart. */
        if (inquiry->grammar->mrs == NULL) {
            list_values(heap->arena, heap, holder->mother,
                        (Trait){.kind = TRAIT_VALUE, .rule = node->rule, .place = place}, 0,
                        &values);
        }
        if (place != MOTHER) {
            note(inquiry, traits, (Trait){TRAIT_DAUGHTER, node->rule, place, {0, 0}, holder->rule});
        }
    }
    for (uint32_t i = 0; i < values.count; i++) {
        const Trait value = values.items[i];
        note(inquiry, traits, value);
        for (const Trait *later = &values.items[i + 1]; later != vector_end(&values); later++) {
            if (later->path[0] == value.path[0] && later->path[1] == value.path[1] &&
                later->other != value.other) {
                note(inquiry, traits,
                     (Trait){TRAIT_DISAGREES,
                             value.rule,
                             value.place,
                             {value.path[0], value.path[1]},
                             later->place});
            }
        }
    }
}

static Evidence gather(Inquiry *inquiry, const SearchOptions *options, const Term *sentence) {
    Arena *scratch = arena_open(arena_context(inquiry->arena));
    const Analysis *analysis =
        analyse(scratch, inquiry->grammar, INPUT_SENTENCE, sentence, options);
    KBest *listing =
        k_best_create(scratch, forest_without_weights(scratch, analysis->forest), NULL, NULL);
    Evidence evidence = {0};
    for (Derivation derivation;
         evidence.count < DERIVATIONS_READ && k_best_next(listing, &derivation);) {
        const RuleTree *tree = rule_tree_create(scratch, analysis, derivation);
        Numbers traits = {0};
        for (uint32_t i = 0; i < tree->nodes.count; i++) {
            if (tree->nodes.items[i].rule != GOAL_RULE &&
                !inquiry->grammar->rules.items[tree->nodes.items[i].rule].is_promotion) {
                note_node(inquiry, tree, &tree->nodes.items[i], &traits);
            }
        }
        traits.count = numbers_make_set(traits.items, traits.count);
        vector_push(inquiry->arena, &evidence, traits);
    }
    arena_close(scratch);
    return evidence;
}

static void find_necessary(Inquiry *inquiry) {
    uint32_t *seen_in = arena_array(inquiry->arena, uint32_t, inquiry->traits.entries.count);
    inquiry->good_needs = arena_array(inquiry->arena, uint32_t, inquiry->traits.entries.count);
    for (uint32_t i = 0; i < inquiry->count; i++) {
        const Evidence *evidence = &inquiry->evidence[i];
        inquiry->necessary[i].count = 0;
        for (uint32_t pass = 0; pass < 2; pass++) {
            for (uint32_t j = 0; j < evidence->count; j++) {
                for (uint32_t k = 0; k < evidence->items[j].count; k++) {
                    const uint32_t trait = evidence->items[j].items[k];
                    seen_in[trait] = pass == 0 ? seen_in[trait] + 1 : 0;
                    if (seen_in[trait] == evidence->count) {
                        vector_push(inquiry->arena, &inquiry->necessary[i], trait);
                        inquiry->good_needs[trait] += i >= inquiry->bad_count;
                    }
                }
            }
        }
    }
}

/* One repair forbids all the values at a path that no good sentence needs. */
static void merge_needless_values(Inquiry *inquiry) {
    for (uint32_t i = 0; i < inquiry->count; i++) {
        for (uint32_t j = 0; j < inquiry->evidence[i].count; j++) {
            Numbers *traits = &inquiry->evidence[i].items[j];
            for (uint32_t k = traits->count; k > 0; k--) {
                Trait trait = trait_at(inquiry, traits->items[k - 1]);
                if (trait.kind == TRAIT_VALUE && inquiry->good_needs[traits->items[k - 1]] == 0) {
                    trait.other = NONE;
                    note(inquiry, traits, trait);
                }
            }
            traits->count = numbers_make_set(traits->items, traits->count);
        }
    }
}

static const Rule *declaration_of(const Inquiry *inquiry, uint32_t rule) {
    return inquiry->grammar->rules.items[rule].declaration;
}

static const Term *category_at(const Inquiry *inquiry, Trait trait, uint32_t place) {
    const Rule *rule = declaration_of(inquiry, trait.rule);
    /* An affix is a daughter that nobody wrote. */
    place -= place != MOTHER && rule->is_lexical &&
             affix_of(&inquiry->grammar->spelling, rule->name) != NONE;
    const bool is_as_written = !inquiry->grammar->rules.items[trait.rule].is_helper &&
                               place <= term_child_count(rule->daughters);
    return !is_as_written    ? NULL
           : place == MOTHER ? rule->mother
                             : term_child(rule->daughters, place - 1);
}

/* Whether the rule already says something there, so that the fault is more likely elsewhere. */
static bool is_stated(const Inquiry *inquiry, Trait trait, uint32_t place) {
    const Term *category = category_at(inquiry, trait, place);
    return category != NULL && term_feature(category, trait.path[0]) != NULL;
}

/* Higher is likelier. Whole numbers come from the bad sentences, and fractions break ties. */
static double rate(const Inquiry *inquiry, uint32_t number, uint32_t explained,
                   uint32_t unexplained) {
    const Trait trait = trait_at(inquiry, number);
    const uint32_t good = inquiry->good_needs[number];
    if (explained == 0 || (trait.kind == TRAIT_VALUE && trait.other != NONE) ||
        (good > 0 && trait.kind != TRAIT_RULE)) {
        return 0;
    }
    const bool is_suspect =
        inquiry->is_suspect != NULL && bits_has(inquiry->is_suspect, trait.rule);
    const bool is_open = trait.kind == TRAIT_RULE || trait.kind == TRAIT_DAUGHTER ||
                         !is_stated(inquiry, trait, trait.place) ||
                         (trait.kind == TRAIT_DISAGREES && !is_stated(inquiry, trait, trait.other));
    const double preference = 0.5 * is_suspect + 0.2 * is_open +
                              0.05 * (TRAIT_DAUGHTER - trait.kind) +
                              0.01 * !declaration_of(inquiry, trait.rule)->is_entry;
    const double ochiai = explained / sqrt((double)unexplained * (explained + good));
    return good == 0 ? 2 + explained + preference : ochiai + preference / 1000;
}

static void add_category(const Inquiry *inquiry, Text *text, Trait trait, uint32_t place) {
    const Term *category = category_at(inquiry, trait, place);
    const Symbol name = category == NULL ? NO_SYMBOL : term_name(category);
    text_add(text, place == MOTHER ? "the mother" : "the daughter");
    if (place != MOTHER && name == NO_SYMBOL && inquiry->grammar->has_one_key &&
        !declaration_of(inquiry, trait.rule)->is_lexical) {
        text_format(text, " at position %u", place);
    } else if (name != NO_SYMBOL) {
        text_format(text, " %s", symbol_text(arena_context(text->arena), name));
    }
}

static void add_path(Text *text, Trait trait) {
    for (size_t i = 0; i < COUNT_OF(trait.path) && trait.path[i] != 0; i++) {
        text_add(text, i == 0 ? "" : ".");
        if ((trait.path[i] & IS_ARGUMENT) != 0) {
            text_format(text, "argument %u", trait.path[i] & ~(uint32_t)IS_ARGUMENT);
        } else {
            text_add(text, symbol_text(arena_context(text->arena), trait.path[i]));
        }
    }
}

/* Adds the values at the trait's path that good sentences need, or those that they do not. */
static uint32_t add_values(const Inquiry *inquiry, Text *text, Trait trait, bool are_needed,
                           const char *before) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < inquiry->traits.entries.count && count < 4; i++) {
        const Trait other = trait_at(inquiry, i);
        if (other.kind == TRAIT_VALUE && other.rule == trait.rule && other.place == trait.place &&
            other.other != NONE && other.path[0] == trait.path[0] &&
            other.path[1] == trait.path[1] && (inquiry->good_needs[i] > 0) == are_needed) {
            text_format(text, "%s%s", count++ == 0 ? before : " or ",
                        symbol_text(arena_context(text->arena), other.other));
        }
    }
    return count;
}

static const char *describe(const Inquiry *inquiry, Arena *arena, uint32_t number) {
    const Trait trait = trait_at(inquiry, number);
    Text text = {.arena = arena};
    text_add(&text, rule_describe(arena, declaration_of(inquiry, trait.rule)));
    if (trait.kind == TRAIT_RULE) {
        text_add(&text, inquiry->good_needs[number] == 0
                            ? " is needed by none of the good sentences that were tried"
                            : " builds these bad sentences, and good ones too");
        return text_string(&text);
    }
    text_add(&text, " lets ");
    add_category(inquiry, &text, trait, trait.place);
    if (trait.kind == TRAIT_DAUGHTER) {
        const Rule *daughter = declaration_of(inquiry, trait.other);
        text_format(&text, " come from %s", rule_describe(arena, daughter));
    } else if (trait.kind == TRAIT_DISAGREES) {
        text_add(&text, " and ");
        add_category(inquiry, &text, trait, trait.other);
        text_add(&text, " differ in ");
        add_path(&text, trait);
    } else {
        text_add(&text, " have ");
        add_path(&text, trait);
        add_values(inquiry, &text, trait, false, "=");
        add_values(inquiry, &text, trait, true, "; good sentences have ");
    }
    return text_string(&text);
}

static const char *advise(const Inquiry *inquiry, Arena *arena, uint32_t number) {
    const Trait trait = trait_at(inquiry, number);
    Text text = {.arena = arena};
    if (trait.kind == TRAIT_RULE) {
        return inquiry->good_needs[number] == 0
                   ? "remove it, or narrow it to the sentences that it was written for"
                   : "compare the example with a good sentence; a feature or a new category can "
                     "carry what tells them apart";
    }
    if (trait.kind == TRAIT_DAUGHTER) {
        return "give that daughter a feature or a category that the other rule does not make";
    }
    if (trait.kind == TRAIT_DISAGREES) {
        text_add(&text, "give both the same variable for ");
        add_path(&text, trait);
        text_add(&text, ", and see that the rules below pass it up");
        return text_string(&text);
    }
    text_add(&text, "state ");
    add_path(&text, trait);
    add_values(inquiry, &text, trait, true, "=");
    text_add(&text, " on ");
    add_category(inquiry, &text, trait, trait.place);
    text_add(&text, ", and check its spelling");
    return text_string(&text);
}

static uint32_t find_likeliest(const double *ratings, uint32_t count) {
    uint32_t best = NONE;
    for (uint32_t i = 0; i < count; i++) {
        best = ratings[i] > 0 && (best == NONE || ratings[i] > ratings[best]) ? i : best;
    }
    return best;
}

static void add_suspect(Arena *arena, Cause *cause, const Rule *rule) {
    for (uint32_t i = 0; i < cause->suspects.count; i++) {
        if (cause->suspects.items[i] == rule) {
            return;
        }
    }
    vector_push(arena, &cause->suspects, rule);
}

/* Rates each trait by these bad sentences; one that none of them needs may still be in some. */
static double *rate_all(const Inquiry *inquiry, const Numbers *sentences) {
    const uint32_t count = inquiry->traits.entries.count;
    uint32_t *explained = arena_array(inquiry->arena, uint32_t, count);
    double *ratings = arena_array(inquiry->arena, double, count);
    for (uint32_t i = 0; i < sentences->count; i++) {
        const Numbers *necessary = &inquiry->necessary[sentences->items[i]];
        for (uint32_t j = 0; j < necessary->count; j++) {
            explained[necessary->items[j]]++;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        ratings[i] = rate(inquiry, i, explained[i], sentences->count);
    }
    return ratings;
}

static Cause take_cause(const Inquiry *inquiry, Arena *arena, Numbers *unexplained) {
    const uint32_t count = inquiry->traits.entries.count;
    uint32_t best = find_likeliest(rate_all(inquiry, unexplained), count);
    Cause cause = {.message = "each of these has trees with no rule in common",
                   .advice = "parse the example, and mend each of its trees"};
    if (best != NONE) {
        cause = (Cause){describe(inquiry, arena, best), .advice = advise(inquiry, arena, best)};
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < unexplained->count; i++) {
        const uint32_t sentence = unexplained->items[i];
        if (best == NONE || numbers_contain(&inquiry->necessary[sentence], best)) {
            vector_push(arena, &cause.sentences, sentence);
        } else {
            unexplained->items[kept++] = sentence;
        }
    }
    unexplained->count = kept;
    double *ratings = rate_all(inquiry, &cause.sentences);
    for (; best != NONE && cause.suspects.count < SUSPECTS_NAMED;
         best = find_likeliest(ratings, count)) {
        const Trait trait = trait_at(inquiry, best);
        add_suspect(arena, &cause, declaration_of(inquiry, trait.rule));
        if (trait.kind == TRAIT_DAUGHTER) {
            add_suspect(arena, &cause, declaration_of(inquiry, trait.other));
        }
        ratings[best] = 0;
    }
    return cause;
}

Causes find_causes(Arena *arena, const CompiledGrammar *grammar, const SearchOptions *options,
                   const Terms *bad, const Terms *good, const uint64_t *is_suspect) {
    Arena *scratch = arena_open(arena_context(arena));
    const uint32_t count = bad->count + good->count;
    Inquiry inquiry = {scratch,
                       grammar,
                       is_suspect,
                       {.arena = scratch},
                       arena_array(scratch, Evidence, count),
                       arena_array(scratch, Numbers, count),
                       bad->count,
                       count,
                       NULL};
    Numbers unexplained = {0};
    for (uint32_t i = 0; i < count; i++) {
        inquiry.evidence[i] =
            gather(&inquiry, options, i < bad->count ? bad->items[i] : good->items[i - bad->count]);
        if (i < bad->count && inquiry.evidence[i].count > 0) {
            vector_push(scratch, &unexplained, i);
        }
    }
    find_necessary(&inquiry);
    merge_needless_values(&inquiry);
    find_necessary(&inquiry);
    Causes causes = {0};
    while (unexplained.count > 0) {
        const Cause cause = take_cause(&inquiry, arena, &unexplained);
        vector_push(arena, &causes, cause);
    }
    arena_close(scratch);
    return causes;
}
