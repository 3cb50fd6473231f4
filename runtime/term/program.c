/* Runs the programs of program.h, and lists them. */
#include "runtime/term/program.h"

#include "runtime/term/snapshot.h"

#include <assert.h>

static MatchOpcode opcode_of(uint32_t instruction) {
    return (MatchOpcode)(instruction & ((1U << OPCODE_BITS) - 1));
}

static uint32_t operand_of(uint32_t instruction) {
    return instruction >> OPCODE_BITS;
}

static const uint32_t *next_instruction(const uint32_t *code) {
    const MatchOpcode opcode = opcode_of(*code);
    return code + 1 +
           (opcode == MATCH_STRUCTURE  ? 1 + header_features(code[1])
            : opcode == MATCH_TEMPLATE ? operand_of(*code)
                                       : 0);
}

void program_list_reads(NumberSlice program, Arena *arena, Numbers *registers) {
    const uint32_t *end = program.items + program.count;
    for (const uint32_t *code = program.items; code < end; code = next_instruction(code)) {
        if (opcode_of(*code) == MATCH_VALUE) {
            vector_push(arena, registers, operand_of(*code));
        }
    }
}

bool program_outline(NumberSlice program, uint32_t *arguments, NumberSlice *features) {
    if (opcode_of(program.items[0]) != MATCH_STRUCTURE) {
        return false;
    }
    *arguments = header_arguments(program.items[1]);
    *features = (NumberSlice){program.items + 2, header_features(program.items[1])};
    return true;
}

Matcher matcher_create(Arena *arena, const ProgramStore *store, uint32_t register_count) {
    return (Matcher){
        .heap = heap_create(arena, &store->choices, store->types),
        .registers = arena_array(arena, Address, register_count),
        .register_count = register_count,
    };
}

void matcher_reserve(Matcher *matcher, uint32_t register_count) {
    if (register_count > matcher->register_count) {
        Address *more = arena_array(matcher->heap.arena, Address, 2 * register_count);
        memcpy(more, matcher->registers, matcher->register_count * sizeof *more);
        matcher->registers = more;
        matcher->register_count = 2 * register_count;
    }
}

/* A part that is left alone is matched against a new variable instead. */
static void detach_parts(Matcher *matcher, Cell shape, const Cell *features) {
    const Ignored ignored = matcher->ignored;
    const uint32_t arguments = header_arguments(shape);
    for (uint32_t i = 0; i < arguments + header_features(shape); i++) {
        const bool is_ignored =
            i < arguments
                ? ignored.arguments
                : ignored.all_features || cell_payload(features[i - arguments]) == ignored.feature;
        if (is_ignored) {
            matcher->stack.items[matcher->stack.count - 2 - i] = heap_add_variable(&matcher->heap);
        }
    }
}

static bool enter_structure(Matcher *matcher, Address subject, Cell shape, const Cell *features) {
    const Address header = heap_widen(&matcher->heap, subject, shape, features, 1);
    if (header == NONE) {
        return false;
    }
    const Cell *cells = matcher->heap.cells.items;
    Numbers *stack = &matcher->stack;
    vector_reserve(matcher->heap.arena, stack, structure_size(shape));
    Address at = header + structure_size(cells[header]) - 2;
    for (uint32_t i = header_features(shape); i > 0; i--) {
        while (cells[at] != features[i - 1]) {
            at -= 2;
        }
        stack->items[stack->count++] = at + 1;
    }
    for (uint32_t i = features_offset(shape) - 1; i > 0; i--) {
        stack->items[stack->count++] = header + i;
    }
    if (features != NULL && (matcher->ignored.feature != NO_SYMBOL || matcher->ignored.arguments ||
                             matcher->ignored.all_features)) {
        detach_parts(matcher, shape, features);
    }
    return true;
}

static bool enter_list(Matcher *matcher, Address subject) {
    Heap *heap = &matcher->heap;
    if (cell_tag(heap_value(heap, subject)) == CELL_REFERENCE) {
        const Address header = heap_widen(heap, subject, make_header(2, 0), NULL, 1);
        heap->cells.items[header + 1] = make_cell(CELL_ATOM, SYMBOL_LIST_CELL);
    } else if (heap_name(heap, subject) != SYMBOL_LIST_CELL) {
        const Address parts[] = {heap_add_variable(heap), heap_add_variable(heap)};
        if (heap->types == NULL ||
            !heap_unify(heap, subject, heap_add_structure(heap, SYMBOL_LIST_CELL, parts, 2))) {
            return false;
        }
    }
    const Address header = heap_resolve(heap, subject);
    vector_push(heap->arena, &matcher->stack, header + 3);
    vector_push(heap->arena, &matcher->stack, header + 2);
    return true;
}

static bool is_list(const Heap *heap, Address subject) {
    const Symbol name = heap_name(heap, subject);
    return name == SYMBOL_LIST_CELL || name == SYMBOL_EMPTY_LIST;
}

static bool enter_name(Matcher *matcher, Address subject) {
    const CellTag tag = cell_tag(heap_value(&matcher->heap, subject));
    if (tag == CELL_HEADER || tag == CELL_REFERENCE) {
        return enter_structure(matcher, subject, make_header(OPEN_ARITY, 0), NULL);
    }
    vector_push(matcher->heap.arena, &matcher->stack, subject);
    return true;
}

static bool ignores(const Matcher *matcher, Symbol feature) {
    return matcher->ignored.all_features || matcher->ignored.feature == feature;
}

/* A template is only ever built on a new variable, so it can be part of no cycle. */
static bool load_template(Matcher *matcher, Address subject, NumberSlice snapshot) {
    Heap *heap = &matcher->heap;
    assert(heap->cells.items[subject] == make_cell(CELL_REFERENCE, subject));
    matcher->template = snapshot_load(heap, snapshot);
    heap->cells.items[subject] = make_cell(CELL_REFERENCE, matcher->template);
    vector_reserve(heap->arena, &matcher->stack, snapshot.items[0]);
    for (uint32_t root = snapshot.items[0] - 1; root > 0; root--) {
        matcher->stack.items[matcher->stack.count++] = heap_resolve(heap, matcher->template + root);
    }
    return true;
}

static inline bool enter_feature(Matcher *matcher, Address subject, Symbol feature) {
    Heap *heap = &matcher->heap;
    const Address node = heap_resolve(heap, subject);
    const Cell cell = heap->cells.items[node];
    const uint32_t position =
        cell_tag(cell) == CELL_NODE
            ? type_feature_position(&heap->types->items[node_type(cell)], feature)
            : NONE;
    const Address value = ignores(matcher, feature) ? heap_add_variable(heap)
                          : position != NONE        ? node + 1 + position
                                                    : heap_require_feature(heap, node, feature);
    vector_push(heap->arena, &matcher->stack, value);
    return value != NONE;
}

static bool execute(Matcher *matcher, const uint32_t *code, Address subject) {
    Heap *heap = &matcher->heap;
    const uint32_t operand = operand_of(*code);
    switch (opcode_of(*code)) {
    case MATCH_SKIP:
        return true;
    case MATCH_CARRIED: {
        const Address next = matcher->restricts ? heap_add_variable(heap) : subject;
        vector_push(heap->arena, &matcher->stack, next);
        return true;
    }
    case MATCH_FIRST:
        matcher->registers[operand] = subject;
        return true;
    case MATCH_VALUE:
        if (subject >= matcher->template) { /* a hole, which is new and is filled only once */
            heap->cells.items[subject] = heap_pointer(heap, matcher->registers[operand]);
            return true;
        }
        return heap_unify(heap, matcher->registers[operand], subject);
    case MATCH_CONSTANT:
        return heap->cells.items[subject] == make_cell(CELL_ATOM, operand) ||
               heap_unify_cell(heap, subject, make_cell(CELL_ATOM, operand));
    case MATCH_CHOICE:
        return heap_unify_cell(heap, subject, make_cell(CELL_CHOICE, operand));
    case MATCH_BOTH:
        vector_push(heap->arena, &matcher->stack, subject);
        vector_push(heap->arena, &matcher->stack, subject);
        return true;
    case MATCH_FORMULA: {
        const Address built = heap_add_variable(heap);
        numbers_append(heap->arena, &matcher->stack, (Address[]){subject, built, built}, 3);
        return true;
    }
    case MATCH_COMPARE:
        return heap_unify(heap, vector_pop(&matcher->stack), subject);
    case MATCH_NAME:
        return !is_list(heap, subject) && enter_name(matcher, subject);
    case MATCH_LEAF:
        return heap_unify_cell(heap, subject, operand);
    case MATCH_TEMPLATE:
        return load_template(matcher, subject, (NumberSlice){code + 1, operand});
    case MATCH_PART:
        vector_push(heap->arena, &matcher->stack, subject);
        return enter_feature(matcher, subject, operand);
    case MATCH_FEATURE:
        return enter_feature(matcher, subject, operand);
    case MATCH_LIST:
        return enter_list(matcher, subject);
    case MATCH_STRUCTURE:
        return !is_list(heap, subject) && enter_structure(matcher, subject, code[1], code + 2);
    }
    return false;
}

bool program_run(Matcher *matcher, NumberSlice program, Address subject) {
    matcher->stack.count = 0;
    matcher->template = NONE;
    for (const uint32_t *code = program.items; execute(matcher, code, subject);
         code = next_instruction(code)) {
        if (matcher->stack.count == 0) {
            return true;
        }
        subject = vector_pop(&matcher->stack);
    }
    return false;
}

Address program_build(Matcher *matcher, NumberSlice program) {
    const Address subject = heap_add_variable(&matcher->heap);
    return program_run(matcher, program, subject) ? subject : NONE;
}

void program_clear_registers(Matcher *matcher, NumberSlice program) {
    const uint32_t *end = program.items + program.count;
    for (const uint32_t *code = program.items; code < end; code = next_instruction(code)) {
        if (opcode_of(*code) == MATCH_FIRST) {
            matcher->registers[operand_of(*code)] = heap_add_variable(&matcher->heap);
        }
    }
}

static void print_symbol(Text *text, const char *before, Symbol symbol) {
    const TermKind kind = symbol == SYMBOL_EMPTY_LIST ? TERM_LIST : TERM_CONSTANT;
    text_add(text, before);
    term_print(text, &(Term){(uint16_t)kind, 0, symbol, 1});
}

static void print_operands(Text *text, const ProgramStore *store, const uint32_t *code) {
    const MatchOpcode opcode = opcode_of(*code);
    if (opcode == MATCH_FIRST || opcode == MATCH_VALUE) {
        text_format(text, " v%u", operand_of(*code));
    } else if (opcode == MATCH_LEAF) {
        print_symbol(text, " ",
                     store->types->items[cell_type(store->types, operand_of(*code))].name);
    } else if (opcode == MATCH_TEMPLATE) {
        text_format(text, " of %u cells", operand_of(*code) - 1);
    } else if (opcode == MATCH_CONSTANT || opcode == MATCH_FEATURE || opcode == MATCH_PART) {
        print_symbol(text, " ", operand_of(*code));
    } else if (opcode == MATCH_CHOICE) {
        const NumberSlice members = interned_numbers(&store->choices, operand_of(*code));
        for (uint32_t i = 0; i < members.count; i++) {
            print_symbol(text, i == 0 ? " " : "|", members.items[i]);
        }
    } else if (opcode == MATCH_STRUCTURE) {
        if (header_arity(code[1]) != OPEN_ARITY) {
            text_format(text, " /%u", header_arity(code[1]));
        }
        for (uint32_t i = 0; i < header_features(code[1]); i++) {
            print_symbol(text, " ", cell_payload(code[2 + i]));
        }
    }
}

void program_disassemble(Text *text, const ProgramStore *store, uint32_t program) {
    static const char *const names[] = {
#define X(name, spelling) spelling,
        MATCH_OPCODES(X)
#undef X
    };
    const NumberSlice words = interned_numbers(&store->programs, program);
    for (const uint32_t *code = words.items; code < vector_end(&words);
         code = next_instruction(code)) {
        text_format(text, "    %s", names[opcode_of(*code)]);
        print_operands(text, store, code);
        text_add(text, "\n");
    }
}
