/*
 * Matches a rule's own predicates against the input of a generation, after its daughters.
 *
 * A variable is not bound to the input's constant, but labelled with it. It keeps its identity, so
 * settle.c can tell whether each index stands for exactly one variable, and whether the grammar
 * supplied each other constant itself. That is what makes generation the inverse of parsing.
 */
#include "runtime/chart/combiner.h"

#include "runtime/base/diagnostic.h"

/* Predicates have no types, so there a string is what it spells. */
static Symbol spelling_of(const Combiner *combiner, Address term) {
    const Heap *heap = &combiner->matcher.heap;
    const Symbol name = heap_name(heap, term);
    return name == NO_SYMBOL ? name : string_text(combiner->context, heap->types, name);
}

static bool attach_label(Combiner *combiner, Address term, Symbol symbol, bool can_be_index) {
    if (cell_tag(heap_value(&combiner->matcher.heap, term)) == CELL_ATOM) {
        return spelling_of(combiner, term) == symbol;
    }
    const Cell label = make_label(symbol, can_be_index && is_index(combiner->grammar, symbol));
    return heap_unify_cell(&combiner->matcher.heap, term, label);
}

static ShapeMatch weaker(ShapeMatch left, ShapeMatch right) {
    return left < right ? left : right;
}

static ShapeMatch match_name(Combiner *combiner, Address header, Address wanted) {
    const Heap *heap = &combiner->matcher.heap;
    const Symbol name = heap_name(heap, wanted);
    const bool matches = name == NO_SYMBOL
                             ? cell_tag(heap_value(heap, header + 1)) == CELL_REFERENCE
                             : attach_label(combiner, header + 1, name, false);
    return matches ? SHAPE_COMPLETE : SHAPE_CLASHES;
}

static ShapeMatch match_structure(Combiner *combiner, Address header, Address wanted,
                                  uint32_t depth);

static ShapeMatch match_part(Combiner *combiner, Address term, Address wanted, uint32_t depth) {
    const Heap *heap = &combiner->matcher.heap;
    wanted = heap_resolve(heap, wanted);
    if (cell_tag(heap->cells.items[wanted]) == CELL_REFERENCE) {
        return SHAPE_COMPLETE;
    }
    if (cell_tag(heap->cells.items[wanted]) == CELL_ATOM) {
        const bool matches = attach_label(combiner, term, heap_name(heap, wanted), true);
        return matches ? SHAPE_COMPLETE : SHAPE_CLASHES;
    }
    term = heap_resolve(heap, term);
    if (cell_tag(heap->cells.items[term]) != CELL_HEADER) {
        const CellTag tag = cell_tag(heap->cells.items[term]);
        return tag == CELL_REFERENCE || tag == CELL_TYPE ? SHAPE_PARTIAL : SHAPE_CLASHES;
    }
    if (depth == LARGEST_DEPTH) {
        fail_on_nesting(combiner->context, NOWHERE);
    }
    return match_structure(combiner, term, wanted, depth + 1);
}

static ShapeMatch match_structure(Combiner *combiner, Address header, Address wanted,
                                  uint32_t depth) {
    const Heap *heap = &combiner->matcher.heap;
    const Cell shape = heap->cells.items[header];
    const Cell wanted_shape = heap->cells.items[wanted];
    if (header_arity(shape) != OPEN_ARITY && header_arity(shape) != header_arity(wanted_shape)) {
        return SHAPE_CLASHES;
    }
    ShapeMatch match = weaker(match_name(combiner, header, wanted),
                              shape == wanted_shape ? SHAPE_COMPLETE : SHAPE_PARTIAL);
    for (uint32_t i = 2; i < structure_size(shape) && match != SHAPE_CLASHES; i++) {
        const Address part =
            i < features_offset(shape)
                ? wanted + i
                : heap_feature(heap, wanted, cell_payload(heap->cells.items[header + i++]));
        match = part == NONE ? SHAPE_CLASHES
                             : weaker(match, match_part(combiner, header + i, part, depth));
    }
    return match;
}

ShapeMatch match_shape(Combiner *combiner, Address term, Address wanted) {
    return match_part(combiner, term, wanted, 0);
}

/* A variable that the input has twice must get one value, which is tested at the goal. */
static bool match_open(Combiner *combiner, Address term, const Term *argument) {
    Heap *heap = &combiner->matcher.heap;
    if (argument->kind == TERM_VARIABLE) {
        if (argument->symbol != NO_SYMBOL &&
            table_get(&combiner->input->variable_uses, argument->symbol, 0) > 1) {
            vector_push(combiner->arena, &combiner->pendings,
                        (Pending){PENDING_VALUE, argument->symbol, 0, term});
        }
        return true;
    }
    Numbers *atoms = &combiner->scratch;
    atoms->count = 0;
    for (const Term *name = argument + (argument->kind == TERM_CHOICE); name < term_after(argument);
         name++) {
        vector_push(combiner->arena, atoms, name->symbol);
        for_each_subtype (type,
                          is_open_argument(combiner->grammar, name)
                              ? heap->types->items[type_named(heap->types, name->symbol)].subtypes
                              : (TypeSet){0}) {
            vector_push(combiner->arena, atoms, heap->types->items[type].name);
        }
    }
    atoms->count = numbers_make_set(atoms->items, atoms->count);
    return heap_unify_cell(heap, term, heap_choice_of(heap, atoms));
}

static bool match_predicate(Combiner *combiner, Address predicate, uint32_t member) {
    Heap *heap = &combiner->matcher.heap;
    const Input *input = combiner->input;
    const Address header = heap_resolve(heap, predicate);
    const Address wanted = heap_resolve(
        heap, program_build(&combiner->matcher, interned_numbers(&input->store.programs,
                                                                 input->programs.items[member])));
    const Cell shape = heap->cells.items[wanted];
    const uint32_t arity = cell_tag(shape) == CELL_HEADER ? header_arity(shape) : OPEN_ARITY;
    if (header_arity(heap->cells.items[header]) != arity ||
        match_name(combiner, header, wanted) == SHAPE_CLASHES) {
        return false;
    }
    bool has_structures = false;
    const Term *argument = input->members.items[member] + 3;
    for (uint32_t i = 2; i < features_offset(heap->cells.items[header]);
         i++, argument = term_after(argument)) {
        if (cell_tag(heap_value(heap, wanted + i)) == CELL_REFERENCE
                ? !match_open(combiner, header + i, argument)
                : match_shape(combiner, header + i, wanted + i) == SHAPE_CLASHES) {
            return false;
        }
        has_structures = has_structures || cell_tag(heap_value(heap, wanted + i)) == CELL_HEADER;
    }
    if (has_structures) {
        const Address pair = heap_add_structure(heap, NO_SYMBOL, (Address[]){header, wanted}, 2);
        vector_push(combiner->arena, &combiner->pendings,
                    (Pending){PENDING_SHAPE, member, 0, pair});
    }
    return true;
}

/* The members that mention the predicate's rarest known symbol; `items` is NULL for all. */
static NumberSlice find_candidates(const Combiner *combiner, Address predicate) {
    const Heap *heap = &combiner->matcher.heap;
    const Address header = heap_resolve(heap, predicate);
    NumberSlice fewest = {NULL, combiner->input->members.count};
    const uint32_t end =
        combiner->input->open_names.count > 0 ? 2 : features_offset(heap->cells.items[header]);
    for (uint32_t i = 1; i < end; i++) {
        const Symbol symbol = spelling_of(combiner, header + i);
        if (symbol > SYMBOL_LIST_CELL) {
            const NumberSlice members = input_mentions(combiner->input, symbol);
            fewest = members.count < fewest.count ? members : fewest;
        }
    }
    return fewest;
}

/* Whether the symbol is an index that no predicate has but those being said. */
static bool is_private(const Combiner *combiner, Symbol symbol) {
    const NumberSlice members = input_uses(combiner->input, symbol);
    for (uint32_t i = 0; i < members.count; i++) {
        uint32_t said = 0;
        for (uint32_t j = 0; j < combiner->matches.count; j++) {
            said += combiner->matches.items[j] == members.items[i];
        }
        if (said < combiner->input->copies.items[members.items[i]]) {
            return false;
        }
    }
    return is_index(combiner->grammar, symbol);
}

/* `p(?x), p(?y)` says `p(a), p(b)` in one way, not two, if nothing else tells a from b. */
static bool is_new_match(Combiner *combiner) {
    Numbers *form = &combiner->scratch;
    Numbers *renamed = &combiner->labels;
    form->count = renamed->count = 0;
    vector_push(combiner->arena, form, combiner->known_ranges.count);
    vector_push(combiner->arena, form, combiner->outcome.rule);
    vector_push(combiner->arena, form, combiner->outcome.said);
    for (uint32_t i = 0; i < combiner->matches.count; i++) {
        const Term *member = combiner->input->members.items[combiner->matches.items[i]];
        for_each_node (node, member) {
            uint32_t code = node->symbol;
            if (node->kind == TERM_CONSTANT && node > member && node[-1].kind != TERM_STRUCTURE &&
                is_private(combiner, code)) {
                uint32_t place = 0;
                vector_push(combiner->arena, renamed, code);
                while (renamed->items[place] != code) {
                    place++;
                }
                code = NONE - place;
            }
            vector_push(combiner->arena, form, code);
            vector_push(combiner->arena, form, node->size << 4 | node->kind);
        }
    }
    return interner_add(&combiner->match_forms, form->items, form->count * sizeof(uint32_t));
}

static void say_rest(Combiner *combiner) {
    Heap *heap = &combiner->matcher.heap;
    Numbers *matches = &combiner->matches;
    const uint32_t said =
        counters_of(&combiner->input->counters, (NumberSlice){matches->items, matches->count});
    if (said == NONE) {
        return;
    }
    Numbers *aligned = &combiner->aligned;
    if (aligned->count == combiner->predicates.count) {
        combiner->outcome.said = said;
        if (matches->count <= 1 || matches->count < aligned->count || is_new_match(combiner)) {
            settle(combiner);
        }
        return;
    }
    const Address predicate = combiner->predicates.items[aligned->count];
    const NumberSlice candidates = find_candidates(combiner, predicate);
    const HeapMark mark = heap_mark(heap);
    const uint32_t pending_count = combiner->pendings.count;
    for (uint32_t i = 0; i < candidates.count; i++) {
        const uint32_t member = candidates.items == NULL ? i : candidates.items[i];
        spend_steps(combiner->context, &combiner->steps, 20);
        if (match_predicate(combiner, predicate, member)) {
            vector_push(combiner->arena, matches, member);
            vector_push(combiner->arena, aligned, member);
            say_rest(combiner);
            matches->count--;
            aligned->count--;
        }
        heap_undo(heap, mark);
        combiner->pendings.count = pending_count;
    }
    if (table_get(&combiner->grammar->unasked, heap_name(heap, predicate), 0) != NONE) {
        vector_push(combiner->arena, aligned, NONE);
        say_rest(combiner);
        aligned->count--;
        heap_undo(heap, mark);
    }
}

void say_predicates(Combiner *combiner) {
    if (combiner->predicates.count > NESTING_LIMIT) {
        fail(combiner->context, FAILURE_LIMIT, NOWHERE,
             "to generate with it, a rule can have at most %d predicates", NESTING_LIMIT);
    }
    combiner->matches.count = combiner->aligned.count = 0;
    say_rest(combiner);
}
