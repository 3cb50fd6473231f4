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

/* A snapshot that is being written. */
typedef struct {
    GraphCompiler *graph;
    Numbers cells;
    Table copies;    /* by an address in the rule's heap: the cell that leads to its copy */
    Pairs registers; /* each such an address, and its copy's */
} Template;

/* Returns what belongs in the cell at `slot`. What an earlier part has becomes a hole. */
static Cell copy_part(Template *template, Address address, Address slot) {
    GraphCompiler *graph = template->graph;
    Arena *arena = template->copies.arena;
    address = heap_resolve(graph->heap, address);
    const Cell cell = graph->heap->cells.items[address];
    const bool has_register = bits_has(graph->has_register, address);
    const Cell known = has_register ? table_get(&template->copies, address, 0) : NONE;
    if (cell_tag(cell) == CELL_ATOM || known != NONE) {
        return known != NONE ? known : cell;
    }
    const bool is_new = bits_add(graph->is_seen, address);
    const Address copy = is_new && is_structure(cell) ? template->cells.count : slot;
    if (has_register) {
        *table_at(&template->copies, address, 0) = make_cell(CELL_REFERENCE, copy);
        vector_push(arena, &template->registers, (Pair){address, copy});
    }
    if (copy == slot) {
        return is_new && cell_tag(cell) != CELL_REFERENCE ? cell : make_cell(CELL_REFERENCE, slot);
    }
    numbers_append(arena, &template->cells, &graph->heap->cells.items[address],
                   structure_size(cell));
    for (uint32_t i = 1; i < structure_size(cell); i++) {
        const Cell part = copy_part(template, address + i, copy + i);
        template->cells.items[copy + i] = part;
    }
    return make_cell(CELL_REFERENCE, copy);
}

ProgramId program_of_graph(GraphCompiler *graph, Address address) {
    ProgramCompiler *compiler = graph->compiler;
    Arena *scratch = arena_open(arena_context(compiler->arena));
    Template template = {graph, .copies = {.arena = scratch}};
    vector_push(scratch, &template.cells, 0);
    const Cell root = copy_part(&template, address, 0);
    template.cells.items[0] = root;

    /* The roots come first in a snapshot: the part itself, and then the values of registers. */
    const uint32_t roots = 1 + template.registers.count;
    const Cell shift = make_cell(CELL_REFERENCE, roots);
    compiler->code.count = 0;
    program_emit(compiler, MATCH_TEMPLATE, 1 + roots + template.cells.count);
    numbers_append(compiler->arena, &compiler->code, (uint32_t[]){roots, shift}, 2);
    for (uint32_t i = 0; i < template.registers.count; i++) {
        vector_push(compiler->arena, &compiler->code,
                    make_cell(CELL_REFERENCE, template.registers.items[i].value) + shift);
    }
    for (uint32_t i = 0; i < template.cells.count; i++) {
        const Cell cell = template.cells.items[i];
        vector_push(compiler->arena, &compiler->code,
                    cell + (cell_tag(cell) == CELL_REFERENCE ? shift : 0));
    }
    for (uint32_t i = 0; i < template.registers.count; i++) {
        program_emit_register(compiler, template.registers.items[i].key, IN_HEAP);
    }
    arena_close(scratch);
    return intern_numbers(&compiler->store->programs, &compiler->code);
}
