#include "lang/compile/lower.h"

#include "lang/compile/compile.h"
#include "runtime/term/mrs.h"
#include "runtime/vm/term_value.h"

static Context *context_of(const Lowering *lowering) {
    return arena_context(lowering->builder.arena);
}

static Location place(const Lowering *lowering, const Syntax *node) {
    return (Location){lowering->source, node->offset};
}

static bool is_spliced(const Syntax *node) {
    return node->kind == SYNTAX_SPLICE || node->kind == SYNTAX_INTERPOLATION;
}

static bool is_constant(const Syntax *node) {
    return node->kind == SYNTAX_NAME || node->kind == SYNTAX_NUMBER || node->kind == SYNTAX_STRING;
}

static void add_hole(Lowering *lowering, const Syntax *node, uint16_t hole) {
    term_add(&lowering->builder, &(Term){TERM_HOLE, hole, lowering->splices.count, 1});
    vector_push(lowering->builder.arena, &lowering->splices,
                node->kind == SYNTAX_SPLICE ? node->first : node);
}

static void lower_at(Lowering *lowering, const Syntax *node, uint16_t hole) {
    if (is_spliced(node)) {
        add_hole(lowering, node, hole);
    } else {
        lower_term(lowering, node);
    }
}

static uint32_t lower_children(Lowering *lowering, const Syntax *node, TermKind kind,
                               uint16_t hole) {
    const uint32_t mark = term_open(&lowering->builder, kind, NO_SYMBOL);
    for_each_syntax (child, node) {
        lower_at(lowering, child, hole);
    }
    term_close(&lowering->builder, mark);
    return mark;
}

static void lower_feature(Lowering *lowering, const Syntax *feature) {
    const Syntax *name = feature->first;
    const bool could_declare = lowering->declares_features;
    const uint32_t mark = term_open(&lowering->builder, TERM_FEATURE, name->symbol);
    lowering->builder.items[mark].flags = feature->detail;
    if (feature->detail == TERM_DECLARED && !lowering->declares_features) {
        diagnose(context_of(lowering), place(lowering, feature),
                 "a colon declares a feature, just after a type's own name; to give one a value, "
                 "write =");
    }
    lowering->declares_features = false;
    if (is_spliced(name)) {
        add_hole(lowering, name, HOLE_NAME);
    }
    lower_term(lowering, name->next);
    lowering->declares_features = could_declare;
    term_close(&lowering->builder, mark);
}

/* A term with holes is sorted when they are filled; a hole's symbol has no spelling to sort by. */
static void close_unordered(Lowering *lowering, uint32_t mark, uint32_t splices_before) {
    if (lowering->splices.count == splices_before) {
        term_close_sorted(&lowering->builder, mark);
    } else {
        term_close(&lowering->builder, mark);
    }
}

static void lower_structure(Lowering *lowering, const Syntax *node) {
    const uint32_t splices_before = lowering->splices.count;
    const uint32_t mark = term_open(&lowering->builder, TERM_STRUCTURE, NO_SYMBOL);
    lower_at(lowering, node->first, HOLE_NAME);
    for (const Syntax *part = node->first->next; part != NULL; part = part->next) {
        if (part->kind == SYNTAX_ARGUMENTS) {
            lower_children(lowering, part, TERM_ARGUMENTS, HOLE_TERM);
            continue;
        }
        for_each_syntax (feature, part) {
            lower_feature(lowering, feature);
        }
    }
    close_unordered(lowering, mark, splices_before);
    const Symbol repeated = term_repeated_feature(&lowering->builder.items[mark]);
    if (repeated != NO_SYMBOL) {
        diagnose(context_of(lowering), place(lowering, node),
                 "the feature '%s' is given twice; to combine two values, write a & b",
                 symbol_text(context_of(lowering), repeated));
    }
}

static void lower_alternatives(Lowering *lowering, const Syntax *node) {
    for_each_syntax (member, node) {
        if (member->kind == SYNTAX_CHOICE && member->detail != TERM_NEGATED) {
            lower_alternatives(lowering, member);
        } else if (is_constant(member) || is_spliced(member) ||
                   (node->detail != TERM_NEGATED && member->kind != SYNTAX_VARIABLE &&
                    !lowering->is_pattern)) {
            lower_at(lowering, member, HOLE_ALTERNATIVES);
        } else {
            diagnose(context_of(lowering), place(lowering, member), "%s",
                     node->detail == TERM_NEGATED ? "only constants can be negated"
                     : lowering->is_pattern ? "in a pattern, only constants can be alternatives"
                                            : "a variable cannot be one of several alternatives");
        }
    }
}

static void lower_choice(Lowering *lowering, const Syntax *node) {
    TermBuilder *builder = &lowering->builder;
    const uint32_t splices_before = lowering->splices.count;
    const uint32_t mark = term_open(builder, TERM_CHOICE, NO_SYMBOL);
    builder->items[mark].flags = node->detail;
    lower_alternatives(lowering, node);
    close_unordered(lowering, mark, splices_before);
    if (lowering->splices.count == splices_before) {
        term_drop_single_choice(builder, mark);
    }
}

/* `<a | <b>>` is `<a, b>`. Returns whether a tail is left. */
static bool lower_elements(Lowering *lowering, const Syntax *list) {
    for_each_syntax (element, list) {
        if (element->next == NULL && list->detail == TERM_HAS_TAIL &&
            element->kind == SYNTAX_TERM_LIST) {
            return lower_elements(lowering, element);
        }
        lower_term(lowering, element);
    }
    return list->detail == TERM_HAS_TAIL;
}

static void lower_bag(Lowering *lowering, const Syntax *bag) {
    for_each_syntax (predicate, bag) {
        const bool has_only_arguments = predicate->kind == SYNTAX_STRUCTURE &&
                                        predicate->first->next->kind == SYNTAX_ARGUMENTS &&
                                        predicate->first->next->next == NULL;
        if (!has_only_arguments && !is_constant(predicate) && !is_spliced(predicate)) {
            diagnose(context_of(lowering), place(lowering, predicate),
                     "a predicate is a name with arguments, as in sleep(e1)");
        }
    }
    lower_children(lowering, bag, TERM_BAG, HOLE_PREDICATES);
}

static void add_daughters(Lowering *lowering, const Syntax *daughters);

void lower_term(Lowering *lowering, const Syntax *node) {
    TermBuilder *builder = &lowering->builder;
    const uint32_t mark = builder->count;
    switch (node->kind) {
    case SYNTAX_VARIABLE:
        term_add_leaf(builder, TERM_VARIABLE, node->symbol);
        break;
    case SYNTAX_SPLICE:
    case SYNTAX_INTERPOLATION:
        add_hole(lowering, node, HOLE_TERM);
        break;
    case SYNTAX_STRUCTURE:
        lower_structure(lowering, node);
        break;
    case SYNTAX_CHOICE:
        lower_choice(lowering, node);
        break;
    case SYNTAX_BOTH:
        lower_children(lowering, node, TERM_BOTH, HOLE_TERM);
        break;
    case SYNTAX_TERM_LIST: {
        term_open(builder, TERM_LIST, NO_SYMBOL);
        const bool has_tail = lower_elements(lowering, node);
        builder->items[mark].flags = has_tail ? TERM_HAS_TAIL : 0;
        term_close(builder, mark);
        break;
    }
    case SYNTAX_BAG:
        lower_bag(lowering, node);
        break;
    case SYNTAX_TREE_PATTERN:
        if (!lowering->is_pattern) {
            diagnose(context_of(lowering), place(lowering, node), "a daughter cannot be a rule");
        }
        term_open(builder, TERM_TREE, NO_SYMBOL);
        lower_term(lowering, node->first);
        add_daughters(lowering, node->first->next);
        term_close(builder, mark);
        break;
    default:
        term_add_leaf(builder, TERM_CONSTANT, node->symbol);
    }
}

static bool is_plain_group(const Syntax *node) {
    return node->kind == SYNTAX_OPTIONS && node->detail == 0 && node->first->next == NULL;
}

/* With a space before them, a category's brackets would be read as one more daughter. */
static void check_brackets(const Lowering *lowering, const Syntax *before, const Syntax *daughter) {
    const Syntax *inside = is_plain_group(daughter) ? daughter->first->first : NULL;
    const bool is_nameless =
        daughter->kind == SYNTAX_STRUCTURE && daughter->first->kind == SYNTAX_VARIABLE &&
        daughter->first->symbol == NO_SYMBOL && daughter->first->next->kind == SYNTAX_GROUP;
    const bool could_belong =
        before != NULL && !daughter->follows_comma &&
        (before->kind == SYNTAX_NAME ||
         (before->kind == SYNTAX_STRUCTURE && is_nameless && syntax_child_count(before) == 2 &&
          before->first->next->kind == SYNTAX_ARGUMENTS));
    if (could_belong && (is_nameless || (inside != NULL && inside->kind == SYNTAX_VARIABLE))) {
        diagnose(context_of(lowering), place(lowering, daughter),
                 "brackets must touch the name that they belong to; if this is a daughter of its "
                 "own, put a comma before it");
    } else if (inside != NULL) {
        warn(context_of(lowering), place(lowering, daughter),
             "these brackets change nothing; to make what is in them optional, write (...)?");
    }
}

static void lower_options(Lowering *lowering, const Syntax *options) {
    if (is_plain_group(options)) {
        add_daughters(lowering, options->first);
        return;
    }
    const uint32_t mark = term_open(&lowering->builder, TERM_GROUP, NO_SYMBOL);
    lowering->builder.items[mark].flags = options->detail;
    for_each_syntax (option, options) {
        lower_daughters(lowering, option);
    }
    term_close(&lowering->builder, mark);
    for_each_node (node, &lowering->builder.items[mark]) {
        if (node->kind == TERM_HEAD || lowering->is_pattern) {
            diagnose(context_of(lowering), place(lowering, options),
                     lowering->is_pattern ? "a pattern cannot have repeats or groups"
                                          : "the head cannot be inside a group");
            return;
        }
    }
}

static void lower_daughter(Lowering *lowering, const Syntax *daughter) {
    TermBuilder *builder = &lowering->builder;
    const uint32_t mark = builder->count;
    switch (daughter->kind) {
    case SYNTAX_STRING:
        term_add_words(builder, symbol_slice(context_of(lowering), daughter->symbol));
        break;
    case SYNTAX_INTERPOLATION:
        add_hole(lowering, daughter, HOLE_WORDS);
        break;
    case SYNTAX_OPTIONS:
        lower_options(lowering, daughter);
        break;
    case SYNTAX_HEAD_DAUGHTER:
        if (daughter->first->kind == SYNTAX_STRING || daughter->first->kind == SYNTAX_OPTIONS) {
            diagnose(context_of(lowering), place(lowering, daughter),
                     "the head must be a category");
            break;
        }
        term_open(builder, TERM_HEAD, NO_SYMBOL);
        lower_term(lowering, daughter->first);
        term_close(builder, mark);
        break;
    case SYNTAX_LINK:
    case SYNTAX_GAP:
        if (lowering->is_pattern) {
            diagnose(context_of(lowering), place(lowering, daughter),
                     "a pattern has no gaps, and no names for its daughters");
        }
        lower_yield(lowering, daughter);
        break;
    default:
        lower_at(lowering, daughter, HOLE_DAUGHTERS);
    }
}

static void add_daughters(Lowering *lowering, const Syntax *daughters) {
    const Syntax *before = NULL;
    bool has_head = false;
    for_each_syntax (daughter, daughters) {
        check_brackets(lowering, before, daughter);
        const bool is_head =
            (daughter->kind == SYNTAX_LINK ? daughter->first->first : daughter)->kind ==
            SYNTAX_HEAD_DAUGHTER;
        if (is_head && (has_head || lowering->is_pattern)) {
            diagnose(context_of(lowering), place(lowering, daughter),
                     has_head ? "a rule has only one head" : "a pattern has no head");
        }
        has_head = has_head || is_head;
        lower_daughter(lowering, daughter);
        before = daughter;
    }
}

void lower_daughters(Lowering *lowering, const Syntax *daughters) {
    const uint32_t mark = term_open(&lowering->builder, TERM_SEQUENCE, NO_SYMBOL);
    add_daughters(lowering, daughters);
    term_close(&lowering->builder, mark);
}

void lower_yield(Lowering *lowering, const Syntax *yield) {
    TermBuilder *builder = &lowering->builder;
    if (is_spliced(yield)) {
        add_hole(lowering, yield, HOLE_WORDS);
    } else if (yield->kind == SYNTAX_STRING) {
        lower_daughter(lowering, yield);
    } else if (yield->kind == SYNTAX_DAUGHTERS) {
        lower_daughters(lowering, yield);
    } else {
        static const TermKind kinds[] = {TERM_SEQUENCE, TERM_TREE, TERM_LINK, TERM_GAP};
        const uint32_t mark = term_open(builder, kinds[yield->kind - SYNTAX_YIELD], yield->symbol);
        builder->items[mark].flags = yield->detail;
        for_each_syntax (part, yield) {
            const bool is_name = yield->kind != SYNTAX_YIELD && part->kind != SYNTAX_YIELD &&
                                 part->kind != SYNTAX_DAUGHTERS;
            (is_name ? lower_term : lower_yield)(lowering, part);
        }
        term_close(builder, mark);
    }
}

void lower_spellings(Lowering *lowering, const Syntax *spellings) {
    TermBuilder *builder = &lowering->builder;
    const uint32_t group = term_open(builder, TERM_GROUP, NO_SYMBOL);
    for_each_syntax (spelling, spellings) {
        if (is_spliced(spelling)) {
            add_hole(lowering, spelling, HOLE_WORDS);
        } else if (spelling->kind == SYNTAX_YIELD) {
            lower_yield(lowering, spelling);
        } else if (spelling->kind == SYNTAX_VARIABLE) {
            const Term open[] = {{TERM_SEQUENCE, 0, NO_SYMBOL, 5},
                                 {TERM_STRUCTURE, 0, NO_SYMBOL, 4},
                                 {TERM_CONSTANT, 0, SYMBOL_ANY_WORD, 1},
                                 {TERM_ARGUMENTS, 0, NO_SYMBOL, 2},
                                 {TERM_VARIABLE, 0, spelling->symbol, 1}};
            term_add(builder, open);
        } else {
            const uint32_t mark = term_open(builder, TERM_SEQUENCE, NO_SYMBOL);
            lower_daughter(lowering, spelling);
            term_close(builder, mark);
        }
    }
    term_close(builder, group);
}

void lower_variables(Lowering *lowering, const Symbols *variables) {
    const uint32_t mark = term_open(&lowering->builder, TERM_SEQUENCE, NO_SYMBOL);
    for (uint32_t i = 0; i < variables->count; i++) {
        term_add_leaf(&lowering->builder, TERM_VARIABLE, variables->items[i]);
    }
    term_close(&lowering->builder, mark);
}

const Term *compile_term_text(Arena *arena, const Source *source, TermKind kind) {
    if (kind == TERM_BAG && looks_like_mrs(source->text)) {
        return mrs_read(arena, source);
    }
    Lowering lowering = {source, .builder = {.arena = arena}};
    lower_term(&lowering, parse_source(arena, source, kind == TERM_BAG ? GOAL_BAG : GOAL_TERM));
    if (lowering.splices.count > 0) {
        diagnose(arena_context(arena), place(&lowering, lowering.splices.items[0]),
                 "only a script can splice values; for a dollar sign, write \"\\$\"");
    }
    fail_if_diagnosed(arena_context(arena));
    return lowering.builder.items;
}
