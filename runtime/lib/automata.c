/* Automata as values. */
#include "runtime/forest/product.h"
#include "runtime/lib/forests.h"
#include "runtime/vm/number.h"
#include "runtime/vm/term_value.h"

#include <math.h>
#include <stdlib.h>

const HandleClass automaton_class = {"automaton", NULL, NULL};

const Automaton *automaton_of_value(Vm *vm, Arena *arena, Value value) {
    if (is_handle(value, &automaton_class)) {
        return value.handle->data;
    }
    if (is_handle(value, &forest_class)) {
        return automaton_of_forest(arena, value.handle->data, false);
    }
    if (!is_term_of_kind(value, TERM_TREE)) {
        return automaton_of_words(arena, words_of_value(vm, value));
    }
    Yield yield = {0};
    yield_of_tree(arena, value.term->root, LABELS_AS_NAMES, &yield);
    return automaton_of_yield(arena, &yield);
}

static uint32_t state_of(Vm *vm, Automaton *automaton, Value name) {
    Text text = {.arena = automaton->arena};
    value_write(vm, &text, name);
    return automaton_state_named(automaton, symbol_of(vm->context, text_string(&text)));
}

static double score_of(Vm *vm, Value weight) {
    if (!is_number(weight) || !(number_as_real(weight) >= 0) || isinf(number_as_real(weight))) {
        vm_fail(vm, "a weight is a number from 0 up, not %s", describe_value(vm, weight));
    }
    return log(number_as_real(weight));
}

static void add_arc(Vm *vm, Automaton *automaton, Value arc) {
    const Value *parts = arc.type == VALUE_LIST && (arc.list->count == 3 || arc.list->count == 4)
                             ? arc.list->items
                             : NULL;
    const Term *words =
        parts != NULL && parts[1].type == VALUE_STRING ? words_of_value(vm, parts[1]) : NULL;
    if (words == NULL || words->size > 2) {
        vm_fail(vm, "an arc is [from, word, to] or [from, word, to, weight], not %s",
                describe_value(vm, arc));
    }
    const uint32_t from = state_of(vm, automaton, parts[0]);
    automaton_add_arc(
        automaton, (Arc){from, state_of(vm, automaton, parts[2]),
                         words->size == 1 ? EMPTY_LABEL : make_token(YIELD_WORD, words[1].symbol),
                         .score = arc.list->count == 4 ? score_of(vm, parts[3]) : 0});
}

static Value make_automaton(const Call *call) {
    Vm *vm = call->vm;
    Automaton automaton = {.arena = arena_open(vm->context)};
    if (is_given(call->arguments[2])) {
        state_of(vm, &automaton, call->arguments[2]);
    }
    Value element;
    for_each_value (vm, element, call->arguments[0]) {
        add_arc(vm, &automaton, element);
    }
    const Value finals = call->arguments[1];
    if (finals.type != VALUE_LIST && finals.type != VALUE_MAP) {
        fail_on_argument(call, 1, "a list of states, or a map from states to weights,");
    }
    for_each_value (vm, element, finals) {
        automaton_set_final(
            &automaton, state_of(vm, &automaton, element),
            finals.type == VALUE_MAP ? score_of(vm, map_get(vm, finals.map, element)) : 0);
    }
    return handle_value(vm, &automaton_class, automaton.arena,
                        automaton_finish(automaton.arena, &automaton), NIL);
}

static Value lattice(const Call *call) {
    Arena *arena = arena_open(call->vm->context);
    const Source *source = source_create(arena, "<lattice>", string_argument(call, 0));
    return handle_value(call->vm, &automaton_class, arena,
                        automaton_read_lattice(arena, source, source->text), NIL);
}

static Value read_automaton(const Call *call) {
    Arena *arena = arena_open(call->vm->context);
    return handle_value(call->vm, &automaton_class, arena,
                        automaton_read_openfst(arena, source_read(arena, path_argument(call, 0))),
                        NIL);
}

static Value state_value(Vm *vm, const Automaton *automaton, uint32_t state) {
    return symbol_value(vm, state < automaton->names.count
                                ? automaton->names.items[state]
                                : symbol_format(vm->context, "%u", state));
}

static Value parts_of(const Call *call) {
    Vm *vm = call->vm;
    const Automaton *automaton = handle_argument(call, 0, &automaton_class)->data;
    const Value parts = map_value(vm);
    const Value arcs = list_value(vm);
    const Value finals = map_value(vm);
    for (const Arc *arc = automaton->arcs.items; arc != vector_end(&automaton->arcs); arc++) {
        const Value row = list_value(vm);
        list_push(vm, row.list, state_value(vm, automaton, arc->from));
        list_push(vm, row.list,
                  arc->label == EMPTY_LABEL ? string_value(vm, slice_of(""))
                                            : symbol_value(vm, token_value(arc->label)));
        list_push(vm, row.list, state_value(vm, automaton, arc->to));
        list_push(vm, row.list, real_value(exp(arc->score)));
        list_push(vm, arcs.list, row);
    }
    for (uint32_t state = 0; state < automaton->finals.count; state++) {
        if (automaton->finals.items[state] > -INFINITY) {
            map_set(vm, finals.map, state_value(vm, automaton, state),
                    real_value(exp(automaton->finals.items[state])));
        }
    }
    map_set_field(vm, parts.map, "arcs", arcs);
    map_set_field(vm, parts.map, "finals", finals);
    map_set_field(vm, parts.map, "start", state_value(vm, automaton, 0));
    return parts;
}

typedef struct {
    Vm *vm;
    Arena *arena;
    Slice text;
    const Term *term; /* NULL unless it prints as the text */
} Label;

static void read_category(void *data) {
    Label *label = data;
    Arena *arena = label->arena;
    const Term *term = label->vm->frontend.read_term(
        arena, source_create(arena, "<tree>", label->text), TERM_STRUCTURE);
    label->term = slice_equals(label->text, term_string(arena, term)) ? term : NULL;
}

/* A label with arguments or features is a term again. One with a formula stays as it is written. */
static Term *with_categories(Vm *vm, Arena *scratch, const Term *tree) {
    TermBuilder builder = {.arena = scratch};
    Pairs open = {0};
    for (uint32_t i = 0; i < tree->size; i++) {
        Label label = {vm, scratch, symbol_slice(vm->context, tree[i].symbol), NULL};
        const bool has_details = tree[i].kind == TERM_CONSTANT && label.text.length > 2 &&
                                 strchr(")]", label.text.start[label.text.length - 1]) != NULL;
        if (tree[i].kind == TERM_TREE) {
            vector_push(scratch, &open,
                        (Pair){term_open(&builder, TERM_TREE, NO_SYMBOL), i + tree[i].size});
        } else if (has_details && protect(vm->context, read_category, &label) &&
                   label.term != NULL) {
            term_add(&builder, label.term);
        } else {
            term_add(&builder,
                     &(Term){tree[i].kind, has_details ? TERM_VERBATIM : 0, tree[i].symbol, 1});
        }
        while (open.count > 0 && vector_last(&open).value == i + 1) {
            term_close(&builder, vector_pop(&open).key);
        }
    }
    return builder.items;
}

/* Where the leaves are `0=Jan`, `2=Els` and so on, each number once, those are their positions. */
static void read_positions(Arena *scratch, Term *tree) {
    Context *context = arena_context(scratch);
    Numbers positions = {0};
    Terms leaves = {0};
    for_each_node (node, tree) {
        const char *text = node->kind == TERM_WORD ? symbol_text(context, node->symbol) : NULL;
        const size_t digits = text == NULL ? 0 : strspn(text, "0123456789");
        if (text != NULL &&
            (digits == 0 || digits > 4 || text[digits] != '=' || text[digits + 1] == '\0')) {
            return;
        }
        if (text != NULL) {
            vector_push(scratch, &positions, (uint32_t)strtoul(text, NULL, 10));
            vector_push(scratch, &leaves, node);
        }
    }
    if (leaves.count < 2 || numbers_make_set(positions.items, positions.count) < leaves.count) {
        return;
    }
    for (uint32_t i = 0; i < leaves.count; i++) {
        Term *leaf = tree + (leaves.items[i] - tree);
        char *end = NULL;
        leaf->flags = (uint16_t)(1 + strtoul(symbol_text(context, leaf->symbol), &end, 10));
        leaf->symbol = symbol_of(context, end + 1);
    }
}

static Value read_tree(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    Yield yield = {0};
    yield_of_bracketed_text(scratch, string_argument(call, 0), NOWHERE, LABELS_AS_WRITTEN, &yield);
    const Term *tree = tree_of_yield(scratch, &yield, NO_SYMBOL);
    if (tree[1].symbol == NO_SYMBOL) {
        vm_fail(call->vm, "a tree looks like (S (NP owls) (VP hoot))");
    }
    Term *read = with_categories(call->vm, scratch, tree);
    read_positions(scratch, read);
    const Value value = term_value(call->vm, read);
    arena_close(scratch);
    return value;
}

static const BuiltinDefinition definitions[] = {
    {"automaton(arcs, finals, start?)", make_automaton,
     "An arc is `[from, word, to]`, perhaps with a weight; the word `\"\"` reads nothing. `finals` "
     "is a list, or a map to weights. The start is the first arc's unless given.",
     PURE},
    {"lattice(text)", lattice, "The automaton of a lattice in PLF.", PURE},
    {"read_automaton(path)", read_automaton, "An automaton from a file in OpenFst's text form.",
     CONFINED},
    {"automaton_parts(automaton)", parts_of, "A map with its `arcs`, `finals` and `start`.", PURE},
    {"read_tree(text)", read_tree, "The tree that a string like `(S (NP owls) (VP hoot))` spells.",
     PURE},
};

DEFINE_TOPIC(automaton_topic, "Automata", definitions);
