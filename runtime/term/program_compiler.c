/* Makes the programs of program.h from Terms. */
#include "runtime/base/diagnostic.h"
#include "runtime/term/description.h"
#include "runtime/term/formula.h"
#include "runtime/term/snapshot.h"

#include <stdlib.h>

ProgramStore program_store_create(Arena *arena) {
    return (ProgramStore){{.arena = arena}, {.arena = arena}, NULL};
}

ProgramCompiler program_compiler_create(Arena *arena, ProgramStore *store) {
    return (ProgramCompiler){.arena = arena, .store = store, .registers = {.arena = arena}};
}

void program_emit(ProgramCompiler *compiler, MatchOpcode opcode, uint32_t operand) {
    vector_push(compiler->arena, &compiler->code, operand << OPCODE_BITS | opcode);
}

static void compile(ProgramCompiler *compiler, const Term *term);

bool program_emit_register(ProgramCompiler *compiler, uint32_t name, RegisterKind kind) {
    uint32_t *number = table_at(&compiler->registers, name, kind);
    const bool is_first = *number == NONE;
    if (is_first) {
        *number = compiler->registers.count - 1;
    }
    program_emit(compiler, is_first ? MATCH_FIRST : MATCH_VALUE, *number);
    return is_first;
}

static const Types *types_of(const ProgramCompiler *compiler) {
    return compiler->ignores_types ? NULL : compiler->store->types;
}

void program_emit_leaf(ProgramCompiler *compiler, Cell cell) {
    if (cell_tag(cell) == CELL_ATOM || cell_tag(cell) == CELL_CHOICE) {
        program_emit(compiler, cell_tag(cell) == CELL_ATOM ? MATCH_CONSTANT : MATCH_CHOICE,
                     cell_payload(cell));
    } else {
        program_emit(compiler, MATCH_LEAF, cell);
    }
}

static void emit_string(ProgramCompiler *compiler, Symbol text) {
    program_emit(compiler, MATCH_CONSTANT,
                 string_symbol(arena_context(compiler->arena), types_of(compiler), text));
}

static void compile_constant(ProgramCompiler *compiler, const Term *constant) {
    const TypeId type = type_named(types_of(compiler), constant->symbol);
    if (type == TOP_TYPE || constant->flags == TERM_CLOSED) {
        emit_string(compiler, constant->symbol);
    } else {
        program_emit_leaf(compiler, compiler->store->types->items[type].leaf);
    }
}

/* Whether an atomic type is among the alternatives, or is another value of the same kind. */
static bool is_chosen(const Types *types, const Term *choice, TypeId atom) {
    bool is_named = false;
    bool is_related = false;
    for_each_child (member, choice) {
        const TypeId named = type_named(types, member->symbol);
        is_named |= named != TOP_TYPE && type_subsumes(types, named, atom);
        for (TypeId above = named; above != TOP_TYPE;
             above = types->items[above].parents.items[0]) {
            is_related |= type_subsumes(types, above, atom);
        }
    }
    return choice->flags == TERM_NEGATED ? is_related && !is_named : is_named;
}

static void compile_choice(ProgramCompiler *compiler, const Term *choice) {
    const Types *types = types_of(compiler);
    Numbers *code = &compiler->code;
    const uint32_t start = code->count;
    bool has_types = false;
    for_each_child (member, choice) {
        has_types |= type_named(types, member->symbol) != TOP_TYPE;
        if (type_named(types, member->symbol) == TOP_TYPE && choice->flags != TERM_NEGATED) {
            vector_push(compiler->arena, code, member->symbol);
        }
    }
    for (TypeId type = 0; has_types && type < types->count; type++) {
        if (cell_tag(types->items[type].leaf) == CELL_ATOM && is_chosen(types, choice, type)) {
            vector_push(compiler->arena, code, types->items[type].name);
        }
    }
    const uint32_t count = numbers_make_set(code->items + start, code->count - start);
    const uint32_t operand =
        count == 1 ? code->items[start]
                   : intern(&compiler->store->choices, code->items + start, count * sizeof(Symbol));
    code->count = start;
    program_emit(compiler, count == 1 ? MATCH_CONSTANT : MATCH_CHOICE, operand);
}

/* What the first of the type's declarations that has the feature says of its value, or NONE. */
static TypeId declared_type(const Types *types, TypeId type, Symbol feature) {
    const TypeDeclarations *declarations = &types->items[type].declarations;
    for (uint32_t i = 0; i < declarations->count; i++) {
        const Term *value = term_feature(declarations->items[i]->constraint, feature);
        if (value != NULL) {
            return type_named(types, term_name(value));
        }
    }
    return NONE;
}

/* A spliced word can be spelt like a type. Where only a string can stand, it is that string. */
static bool is_string_by_place(const Types *types, Symbol feature, const Term *value) {
    const TypeId named = value->kind == TERM_CONSTANT ? type_named(types, value->symbol) : TOP_TYPE;
    if (named == TOP_TYPE || type_meet(types, named, types->string) != NONE) {
        return false;
    }
    const TypeId introducer = feature_introducer(types, feature);
    if (introducer == TOP_TYPE || type_is_written(&types->items[introducer])) {
        return declared_type(types, introducer, feature) == types->string;
    }
    /* Several types declare the feature, and they must agree. */
    for_each_subtype (type, types->items[introducer].subtypes) {
        const TypeId declared = declared_type(types, type, feature);
        if (type != introducer && declared != NONE && declared != types->string) {
            return false;
        }
    }
    return true;
}

static void compile_feature(ProgramCompiler *compiler, Symbol feature, const Term *value) {
    program_emit(compiler, MATCH_PART, feature);
    if (is_string_by_place(types_of(compiler), feature, value)) {
        emit_string(compiler, value->symbol);
    } else {
        compile(compiler, value);
    }
}

/* The type comes first, so that the node is expanded once. */
static void compile_description(ProgramCompiler *compiler, const Term *term) {
    const Types *types = types_of(compiler);
    const Type *type = &types->items[type_named(types, term_name(term))];
    if (type == &types->items[types->string] && term_arguments(term) != NULL) {
        emit_string(compiler, term_arguments(term)[1].symbol);
        return;
    }
    program_emit(compiler, MATCH_BOTH, 0);
    compile(compiler, term + 1);
    for_each_child (part, term) {
        if (part->kind == TERM_FEATURE) {
            compile_feature(compiler, part->symbol, part + 1);
        } else if (part->kind == TERM_ARGUMENTS) {
            const Term *feature = type->arguments + 1;
            for_each_child (argument, part) {
                compile_feature(compiler, feature++->symbol, argument);
            }
        }
    }
    program_emit(compiler, MATCH_SKIP, 0);
}

static int compare_features(const void *left, const void *right) {
    const Symbol first = (*(const Term *const *)left)->symbol;
    const Symbol second = (*(const Term *const *)right)->symbol;
    return (first > second) - (first < second);
}

static void compile_structure(ProgramCompiler *compiler, const Term *term) {
    Terms *features = &compiler->features;
    const uint32_t start = features->count;
    const Term *arguments = term_arguments(term);
    for_each_child (part, term) {
        if (part->kind == TERM_FEATURE) {
            vector_push(compiler->arena, features, part);
        }
    }
    const uint32_t count = features->count - start;
    const uint32_t arity = arguments == NULL ? OPEN_ARITY : term_child_count(arguments);
    if (count > FEATURE_LIMIT || (arguments != NULL && arity > ARGUMENT_LIMIT)) {
        fail(arena_context(compiler->arena), FAILURE_LIMIT, NOWHERE,
             "a structure can have at most %d arguments and %d features", ARGUMENT_LIMIT,
             FEATURE_LIMIT);
    }
    if (count > 1) {
        stable_sort(features->items + start, count, sizeof *features->items, compare_features);
    }
    if (count == 0 && arguments == NULL) {
        program_emit(compiler, MATCH_NAME, 0);
    } else {
        program_emit(compiler, MATCH_STRUCTURE, 0);
        vector_push(compiler->arena, &compiler->code, make_header(arity, count));
    }
    for (uint32_t i = start; i < start + count; i++) {
        vector_push(compiler->arena, &compiler->code,
                    make_cell(CELL_ATOM, features->items[i]->symbol));
    }
    compile(compiler, term + 1);
    if (arguments != NULL) {
        for_each_child (argument, arguments) {
            compile(compiler, argument);
        }
    }
    for (uint32_t i = start; i < start + count; i++) {
        compile(compiler, features->items[i] + 1);
    }
    features->count = start;
}

/* Puts `link` before each child, or before all but the last. */
static void compile_chain(ProgramCompiler *compiler, const Term *term, MatchOpcode link,
                          bool links_last) {
    for_each_child (child, term) {
        if (links_last || term_after(child) != term_after(term)) {
            program_emit(compiler, link, 0);
        }
        compile(compiler, child);
    }
}

static void compile(ProgramCompiler *compiler, const Term *term) {
    if (compiler->carried != NULL &&
        bits_has(compiler->carried, (uint32_t)(term - compiler->root))) {
        program_emit(compiler, MATCH_CARRIED, 0);
    }
    switch (term->kind) {
    case TERM_VARIABLE:
        if (term->symbol == NO_SYMBOL) {
            program_emit(compiler, MATCH_SKIP, 0);
        } else {
            program_emit_register(compiler, term->symbol, IN_TERM);
        }
        break;
    case TERM_CHOICE:
        compile_choice(compiler, term);
        break;
    case TERM_STRUCTURE:
        if (is_description(types_of(compiler), term)) {
            compile_description(compiler, term);
            break;
        }
        if (is_formula(term)) {
            program_emit(compiler, MATCH_FORMULA, 0);
        }
        compile_structure(compiler, term);
        if (is_formula(term)) {
            program_emit(compiler, MATCH_COMPARE, 0);
        }
        break;
    case TERM_BOTH:
        compile_chain(compiler, term, MATCH_BOTH, false);
        break;
    case TERM_LIST:
        compile_chain(compiler, term, MATCH_LIST, (term->flags & TERM_HAS_TAIL) == 0);
        if ((term->flags & TERM_HAS_TAIL) == 0) {
            program_emit(compiler, MATCH_CONSTANT, SYMBOL_EMPTY_LIST);
        }
        break;
    case TERM_CONSTANT:
        compile_constant(compiler, term);
        break;
    default:
        program_emit(compiler, MATCH_CONSTANT, term->symbol);
    }
}

ProgramId program_compile(ProgramCompiler *compiler, const Term *term, const uint64_t *carried) {
    compiler->root = term;
    compiler->carried = carried;
    compiler->code.count = 0;
    compile(compiler, term);
    return intern_numbers(&compiler->store->programs, &compiler->code);
}

NumberSlice program_code(ProgramCompiler *compiler, const Term *term) {
    compiler->carried = NULL;
    compiler->code.count = 0;
    compile(compiler, term);
    return numbers_slice(&compiler->code);
}
