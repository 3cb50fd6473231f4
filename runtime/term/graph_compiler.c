#include "runtime/term/graph_compiler.h"

#include "runtime/term/snapshot.h"

#include <assert.h>

/* Gives the slots of a node in turn, as positions from 1, with the late features last; then 0. */
static uint32_t next_slot(const GraphCompiler *graph, Cell node, uint32_t *turn) {
    const NumberSlice features = graph->heap->types->items[node_type(node)].features;
    while (*turn < 2 * features.count) {
        const bool is_late = *turn >= features.count;
        const uint32_t position = (*turn)++ - (is_late ? features.count : 0);
        if ((table_get(graph->late_features, features.items[position], 0) != NONE) == is_late) {
            return position + 1;
        }
    }
    return 0;
}

static Symbol feature_at(const Heap *heap, Cell node, uint32_t slot) {
    return heap->types->items[node_type(node)].features.items[slot - 1];
}

/* The cell that a value's own instruction asks for. */
static Cell leaf_of_value(Cell cell) {
    return cell_tag(cell) == CELL_NODE ? make_cell(CELL_TYPE, node_type(cell)) : cell;
}

typedef struct {
    GraphCompiler *graph;
    Heap *known;     /* what the programs so far have made sure of */
    Address *places; /* there, by an address in the rule's heap that has been seen */
} Survey;

static void survey_daughter(Survey *survey, Address slot, Address known, uint32_t levels_left) {
    GraphCompiler *graph = survey->graph;
    const Address address = heap_resolve(graph->heap, slot);
    const Cell cell = graph->heap->cells.items[address];
    if (levels_left == 0) {
        fail_on_depth(graph->heap);
    }
    if (cell_tag(cell) != CELL_ATOM && !bits_add(graph->is_seen, address)) {
        if (heap_resolve(survey->known, known) !=
            heap_resolve(survey->known, survey->places[address])) {
            bits_add(graph->joins, slot);
            bits_add(graph->has_register, address);
            heap_unify(survey->known, known, survey->places[address]);
        }
        return;
    }
    survey->places[address] = known;
    const Cell leaf = leaf_of_value(cell);
    if (cell_tag(cell) != CELL_REFERENCE &&
        leaf != leaf_of_value(heap_value(survey->known, known))) {
        bits_add(graph->narrows, slot);
        if (cell_tag(leaf) == CELL_TYPE || cell_tag(leaf) == CELL_ATOM) {
            heap_unify_cell(survey->known, known, leaf);
        }
    }
    for (uint32_t i = 1; cell_tag(cell) == CELL_HEADER && i < structure_size(cell); i++) {
        survey_daughter(survey, address + i, heap_add_variable(survey->known), levels_left - 1);
    }
    for (uint32_t turn = 0, i;
         cell_tag(cell) == CELL_NODE && (i = next_slot(graph, cell, &turn)) > 0;) {
        const Address part =
            heap_find_feature(survey->known, known, feature_at(graph->heap, cell, i));
        survey_daughter(survey, address + i, part != NONE ? part : heap_add_variable(survey->known),
                        levels_left - 1);
    }
}

static void survey_other(GraphCompiler *graph, Address address, uint32_t levels_left) {
    address = heap_resolve(graph->heap, address);
    const Cell cell = graph->heap->cells.items[address];
    if (levels_left == 0) {
        fail_on_depth(graph->heap);
    }
    if (cell_tag(cell) != CELL_ATOM && !bits_add(graph->is_seen, address)) {
        bits_add(graph->has_register, address);
        return;
    }
    for (uint32_t i = 1; is_structure(cell) && i < structure_size(cell); i++) {
        survey_other(graph, address + i, levels_left - 1);
    }
}

GraphCompiler graph_compiler_create(Arena *arena, ProgramCompiler *compiler, const Heap *heap,
                                    Heap *scratch, const Table *late_features,
                                    NumberSlice daughters, NumberSlice others) {
    const uint32_t count = heap->cells.count;
    GraphCompiler graph = {compiler,
                           heap,
                           late_features,
                           bits_create(arena, count),
                           bits_create(arena, count),
                           bits_create(arena, count),
                           bits_create(arena, count),
                           {0}};
    Survey survey = {&graph, scratch, arena_allocate(arena, count * sizeof(Address))};
    heap_clear(scratch);
    for (uint32_t i = 0; i < daughters.count; i++) {
        if (daughters.items[i] != NONE) {
            survey_daughter(&survey, daughters.items[i], heap_add_variable(scratch),
                            depth_limit(heap));
        }
    }
    for (uint32_t i = 0; i < others.count; i++) {
        if (others.items[i] != NONE) {
            survey_other(&graph, others.items[i], depth_limit(heap));
        }
    }
    graph.is_seen = bits_create(arena, count);
    return graph;
}

/* Emits the instruction that pushes the parts of a structure without a type, and gives the first.
 */
static uint32_t enter_untyped(GraphCompiler *graph, Address header) {
    ProgramCompiler *compiler = graph->compiler;
    const Cell shape = graph->heap->cells.items[header];
    const bool is_list = heap_name(graph->heap, header) == SYMBOL_LIST_CELL;
    const bool is_name = shape == make_header(OPEN_ARITY, 0);
    program_emit(compiler, is_list ? MATCH_LIST : is_name ? MATCH_NAME : MATCH_STRUCTURE, 0);
    if (!is_list && !is_name) {
        assert(header_features(shape) == 0); /* in a grammar with types, those are nodes */
        vector_push(compiler->arena, &compiler->code, shape);
    }
    return is_list ? 2 : 1;
}

/* Returns false, and emits nothing, if the daughter has nothing to say at this slot. */
static bool describe(GraphCompiler *graph, Address slot, bool is_root) {
    ProgramCompiler *compiler = graph->compiler;
    Numbers *code = &compiler->code;
    const Address address = heap_resolve(graph->heap, slot);
    const Cell cell = graph->heap->cells.items[address];
    if (cell_tag(cell) != CELL_ATOM && !bits_add(graph->is_seen, address)) {
        return bits_has(graph->joins, slot) && !program_emit_register(compiler, address, IN_HEAP);
    }
    const uint32_t start = code->count;
    if (bits_has(graph->narrows, slot) && cell_tag(cell) != CELL_HEADER) {
        program_emit(compiler, MATCH_BOTH, 0);
        program_emit_leaf(compiler, leaf_of_value(cell));
    }
    if (bits_has(graph->has_register, address)) {
        program_emit(compiler, MATCH_BOTH, 0);
        program_emit_register(compiler, address, IN_HEAP);
    }
    if (cell_tag(cell) == CELL_HEADER) {
        for (uint32_t i = enter_untyped(graph, address); i < structure_size(cell); i++) {
            if (!describe(graph, address + i, false)) {
                program_emit(compiler, MATCH_SKIP, 0);
            }
        }
        return true;
    }
    uint32_t last = code->count - 2; /* the instruction that keeps the subject for what follows */
    for (uint32_t turn = 0, i;
         cell_tag(cell) == CELL_NODE && (i = next_slot(graph, cell, &turn)) > 0;) {
        const uint32_t mark = code->count;
        const Symbol feature = feature_at(graph->heap, cell, i);
        program_emit(compiler, MATCH_PART, feature);
        if (describe(graph, address + i, false)) {
            last = mark;
            numbers_append(compiler->arena, &graph->asked, &feature, is_root);
        } else {
            code->count = mark;
        }
    }
    if (code->count > start && code->items[last] == MATCH_BOTH) {
        code->items[last] = vector_pop(code);
    } else if (code->count > start) {
        code->items[last] += (uint32_t)(MATCH_FEATURE - MATCH_PART);
    }
    return code->count > start;
}

ProgramId program_of_daughter(GraphCompiler *graph, Address daughter) {
    ProgramCompiler *compiler = graph->compiler;
    compiler->code.count = graph->asked.count = 0;
    if (!describe(graph, daughter, true)) {
        program_emit(compiler, MATCH_SKIP, 0);
    }
    if (bits_has(graph->has_register, heap_resolve(graph->heap, daughter))) {
        vector_push(compiler->arena, &graph->asked, NO_SYMBOL);
    }
    return intern_numbers(&compiler->store->programs, &compiler->code);
}

static void compile_part(GraphCompiler *graph, Address address) {
    ProgramCompiler *compiler = graph->compiler;
    address = heap_resolve(graph->heap, address);
    const Cell cell = graph->heap->cells.items[address];
    if (bits_has(graph->has_register, address)) {
        const bool has_more = bits_add(graph->is_seen, address) && cell_tag(cell) != CELL_REFERENCE;
        if (has_more) {
            program_emit(compiler, MATCH_BOTH, 0);
        }
        program_emit_register(compiler, address, IN_HEAP);
        if (!has_more) {
            return;
        }
    }
    uint32_t first = 1;
    if (cell_tag(cell) == CELL_NODE) {
        program_emit(compiler, MATCH_NODE, node_type(cell));
    } else if (cell_tag(cell) == CELL_HEADER) {
        first = enter_untyped(graph, address);
    } else if (cell_tag(cell) == CELL_REFERENCE) {
        program_emit(compiler, MATCH_SKIP, 0);
    } else {
        program_emit_leaf(compiler, cell);
    }
    for (uint32_t i = first; is_structure(cell) && i < structure_size(cell); i++) {
        compile_part(graph, address + i);
    }
}

ProgramId program_of_graph(GraphCompiler *graph, Address address) {
    graph->compiler->code.count = 0;
    compile_part(graph, address);
    return intern_numbers(&graph->compiler->store->programs, &graph->compiler->code);
}
