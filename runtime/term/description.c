#include "runtime/term/description.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/suggest.h"
#include "runtime/term/snapshot.h"

bool is_description(const Types *types, const Term *structure) {
    if (types == NULL) {
        return false;
    }
    const Term *arguments = term_after(structure + 1);
    const bool has_only_arguments = arguments < term_after(structure) &&
                                    arguments->kind == TERM_ARGUMENTS &&
                                    term_after(arguments) == term_after(structure);
    return type_named(types, term_name(structure)) != TOP_TYPE ||
           (!has_only_arguments && arguments < term_after(structure));
}

Describer describer_create(Arena *arena, ProgramStore *store) {
    Describer describer = {arena_context(arena), matcher_create(arena, store, 1),
                           program_compiler_create(arena, store), .can_declare = false};
    describer.matcher.heap.growing_choices = &store->choices;
    return describer;
}

void describer_clear(Describer *describer) {
    heap_clear(&describer->matcher.heap);
    if (describer->compiler.registers.count > 0) {
        table_clear(&describer->compiler.registers);
    }
}

static bool refuse_name(Describer *describer, Location location, Symbol name, bool is_feature) {
    const Heap *heap = &describer->matcher.heap;
    const char *advice = is_feature ? advise_on_feature(heap->arena, heap->types, name)
                                    : advise_on_type(heap->arena, heap->types, TOP_TYPE, name);
    if (is_feature && advice[0] == '\0' && describer->can_declare) {
        advice = "; a type declares a feature with a colon, and = only gives it a value";
    }
    diagnose(describer->context, locate_name(describer->context, location, name),
             "there is no %s '%s'%s", is_feature ? "feature" : "type",
             symbol_text(describer->context, name), advice);
    return false;
}

static bool check_arguments(Describer *describer, const Term *structure, Location location) {
    const Types *types = describer->matcher.heap.types;
    const Term *given = term_arguments(structure);
    const Type *type = &types->items[type_named(types, term_name(structure))];
    if (given == NULL || (type == &types->items[types->string] && given->size == 2 &&
                          given[1].kind == TERM_CONSTANT)) {
        return true;
    }
    const uint32_t count = type->arguments == NULL ? 0 : type->arguments->size - 1;
    if (type->arguments == NULL || term_child_count(given) != count) {
        diagnose(describer->context, locate_name(describer->context, location, type->name),
                 "the type %s has %u argument%s, not %u",
                 type->name == NO_SYMBOL ? "_" : symbol_text(describer->context, type->name), count,
                 count == 1 ? "" : "s", term_child_count(given));
        return false;
    }
    return true;
}

static bool check_structure(Describer *describer, const Term *structure, Location location) {
    const Term *name = structure + 1;
    if (name->kind == TERM_CONSTANT &&
        type_named(describer->matcher.heap.types, name->symbol) == TOP_TYPE) {
        return refuse_name(describer, location, name->symbol, false);
    }
    if (name->kind != TERM_CONSTANT && (name->kind != TERM_VARIABLE || name->symbol != NO_SYMBOL)) {
        diagnose(describer->context, location,
                 "features belong to one named type; to add them to a variable, write ?x & [...]");
        return false;
    }
    return check_arguments(describer, structure, location);
}

static bool check_choice(Describer *describer, const Term *choice, Location location) {
    const Types *types = describer->matcher.heap.types;
    for_each_child (member, choice) {
        const Type *type = &types->items[type_named(types, member->symbol)];
        if (member->kind != TERM_CONSTANT || type->features.count > 0) {
            diagnose(describer->context, location,
                     choice->flags == TERM_NEGATED
                         ? "only a value without features can be negated"
                         : "a type cannot have alternatives with features; give it subtypes");
            return false;
        }
        if (choice->flags == TERM_NEGATED && type == &types->items[TOP_TYPE]) {
            return refuse_name(describer, location, member->symbol, false);
        }
    }
    return true;
}

/* Elsewhere a name that is no type is a string, but as a feature's type it is a slip. */
static bool check_declared(Describer *describer, const Term *feature, Location location) {
    const Term *value = feature + 1;
    return feature->flags != TERM_DECLARED || value->kind != TERM_CONSTANT ||
           value->flags == TERM_CLOSED ||
           type_named(describer->matcher.heap.types, value->symbol) != TOP_TYPE ||
           refuse_name(describer, location, value->symbol, false);
}

/* Unification would just drop a mistyped alternative, so each is tried on its own. */
static bool check_alternatives(Describer *describer, const Term *feature, Location location) {
    Heap *heap = &describer->matcher.heap;
    const TypeId introducer = feature_introducer(heap->types, feature->symbol);
    bool holds = true;
    if (feature[1].kind != TERM_CHOICE || feature[1].flags == TERM_NEGATED ||
        heap->types->items[introducer].constraint.count == 0) {
        return true;
    }
    for_each_child (member, feature + 1) {
        if (member->kind != TERM_CONSTANT) {
            continue;
        }
        const HeapMark mark = heap_mark(heap);
        const Address node = heap_add_type(heap, introducer);
        if (!unify_description(describer, heap_find_feature(heap, node, feature->symbol), member)) {
            report_clash(describer, node, member, location);
            holds = false;
        }
        heap_undo(heap, mark);
    }
    return holds;
}

bool check_names(Describer *describer, const Term *term, Location location) {
    const Types *types = describer->matcher.heap.types;
    bool is_usable = true;
    for_each_node (node, term) {
        if (node->kind == TERM_FEATURE) {
            const TypeId introducer = feature_introducer(types, node->symbol);
            is_usable &= introducer != TOP_TYPE
                             ? !types->items[introducer].is_faulty &&
                                   check_declared(describer, node, location) &&
                                   check_alternatives(describer, node, location)
                             : refuse_name(describer, location, node->symbol, true);
        } else if (node->kind == TERM_CONSTANT && node->flags != TERM_CLOSED) {
            is_usable &= !types->items[type_named(types, node->symbol)].is_faulty;
        } else if (node->kind == TERM_STRUCTURE && is_description(types, node)) {
            is_usable &= check_structure(describer, node, location);
        } else if (node->kind == TERM_CHOICE) {
            is_usable &= check_choice(describer, node, location);
        }
    }
    return is_usable;
}

bool unify_description(Describer *describer, Address subject, const Term *term) {
    const NumberSlice code = program_code(&describer->compiler, term);
    matcher_reserve(&describer->matcher, describer->compiler.registers.count);
    return program_run(&describer->matcher, code, subject);
}

Symbol name_of_part(const Heap *heap, Address header, uint32_t offset) {
    Context *context = arena_context(heap->arena);
    const Cell cell = heap->cells.items[header];
    if (cell_tag(cell) == CELL_NODE) {
        return heap->types->items[node_type(cell)].features.items[offset - 1];
    }
    if (offset >= features_offset(cell)) {
        return (offset - features_offset(cell)) % 2 == 0
                   ? NO_SYMBOL
                   : cell_payload(heap->cells.items[header + offset - 1]);
    }
    return offset == 1 ? NO_SYMBOL
           : heap_name(heap, header) == SYMBOL_LIST_CELL
               ? symbol_of(context, offset == 2 ? "first" : "rest")
               : symbol_format(context, "argument %u", offset - 1);
}

Address follow_parts(Heap *heap, Address address, NumberSlice path) {
    for (uint32_t i = 0; i < path.count && address != NONE; i++) {
        const Address header = heap_resolve(heap, address);
        const Cell cell = heap->cells.items[header];
        address = heap_find_feature(heap, header, path.items[i]);
        for (uint32_t j = 1; cell_tag(cell) == CELL_HEADER && j < structure_size(cell); j++) {
            address = name_of_part(heap, header, j) == path.items[i] ? header + j : address;
        }
    }
    return address;
}

uint32_t clash_penalty(const Heap *heap, const Cell *cells) {
    uint32_t penalty = PENALTY_VALUES;
    for (uint32_t i = 0; i < 2; i++) {
        const Type *type = &heap->types->items[cell_type(heap->types, cells[i])];
        if (is_structure(cells[i]) || type->features.count > 0) {
            return PENALTY_SHAPES;
        }
        penalty = type->name == SYMBOL_PLUS || type->name == SYMBOL_MINUS ? PENALTY_SIGNS : penalty;
    }
    return penalty;
}

bool find_clash_path(Heap *heap, Address root, Symbols *path) {
    typedef struct {
        Address address;
        uint32_t parent;
        Symbol feature;
    } Step;
    VECTOR(Step) steps = {0};
    uint64_t *seen = bits_create(heap->arena, heap->cells.count);
    vector_push(heap->arena, &steps, (Step){root, NONE, NO_SYMBOL});
    path->count = 0;
    for (uint32_t next = 0; next < steps.count; next++) {
        const Address address = heap_resolve(heap, steps.items[next].address);
        const Cell cell = heap->cells.items[address];
        if (address == heap->clash.places[0] || address == heap->clash.places[1]) {
            for (uint32_t step = next; step != 0; step = steps.items[step].parent) {
                vector_push(heap->arena, path, steps.items[step].feature);
            }
            numbers_reverse(path);
            return true;
        }
        const uint32_t size =
            is_structure(cell) && bits_add(seen, address) ? structure_size(cell) : 0;
        for (uint32_t i = 1; i < size; i++) {
            vector_push(heap->arena, &steps,
                        (Step){address + i, next, name_of_part(heap, address, i)});
        }
    }
    return false;
}

bool find_path(Heap *heap, Address root, Address value, Symbols *path) {
    heap->clash.places[0] = heap->clash.places[1] = heap_resolve(heap, value);
    return find_clash_path(heap, root, path);
}

void text_add_path(Text *text, NumberSlice path) {
    for (uint32_t i = 0; i < path.count && path.items[i] != NO_SYMBOL; i++) {
        text_add(text, i == 0 ? "" : ".");
        text_add(text, symbol_text(arena_context(text->arena), path.items[i]));
    }
}

const char *describe_cell(const Heap *heap, Cell cell) {
    Context *context = arena_context(heap->arena);
    Text text = {.arena = heap->arena};
    const TypeId type = cell_type(heap->types, cell);
    if (cell_tag(cell) == CELL_CHOICE) {
        const NumberSlice members = heap_choices(heap, cell);
        text_add(&text, members.count == 0 ? "a negation of all its values" : "");
        for (uint32_t i = 0; i < members.count; i++) {
            text_format(&text, "%s%s", i == 0 ? "" : "|", symbol_text(context, members.items[i]));
        }
    } else if (cell_symbol(cell) == SYMBOL_EMPTY_LIST) {
        text_add(&text, "<>");
    } else if (cell_symbol(cell) != NO_SYMBOL && type == heap->types->string) {
        text_add_quoted(
            &text, symbol_slice(context, string_text(context, heap->types, cell_symbol(cell))));
    } else {
        text_add(&text, type == TOP_TYPE ? "a list or a plain term"
                                         : symbol_text(context, heap->types->items[type].name));
    }
    return text_string(&text);
}

const char *describe_last_clash(Arena *arena, Heap *heap, Address root) {
    Symbols path = {0};
    Text text = {.arena = arena};
    if (heap->types == NULL || !find_clash_path(heap, root, &path)) {
        return NULL;
    }
    if (path.count > 0 && path.items[0] != NO_SYMBOL) {
        text_add(&text, "at ");
        text_add_path(&text, numbers_slice(&path));
        text_add(&text, ", ");
    }
    text_format(&text, "%s does not unify with %s", describe_cell(heap, heap->clash.cells[0]),
                describe_cell(heap, heap->clash.cells[1]));
    return text_string(&text);
}

/* A feature that the term puts on a value of the wrong type clashes as its introducer. */
static Symbol find_misplaced(const Types *types, const Term *term, TypeId type) {
    Symbol found = NO_SYMBOL;
    for_each_node (node, term) {
        if (node->kind == TERM_CONSTANT && type_named(types, node->symbol) == type) {
            return NO_SYMBOL;
        }
        if (node->kind == TERM_FEATURE && feature_introducer(types, node->symbol) == type) {
            found = node->symbol;
        }
    }
    return found;
}

/* "; write a.f" where one feature of the type has a value that `misplaced` belongs on. */
static const char *advise_on_path(const Heap *heap, TypeId owner, Symbol misplaced) {
    const Context *context = arena_context(heap->arena);
    const Type *type = &heap->types->items[owner];
    for (uint32_t i = 0; i < type->features.count && type->constraint.count > 0; i++) {
        const Heap constraint = type_constraint(heap->types, owner);
        if (type_subsumes(heap->types, feature_introducer(heap->types, misplaced),
                          heap_type(&constraint, CONSTRAINT_ROOT + 1 + i))) {
            return format_string(heap->arena, "; did you mean '%s.%s'?",
                                 symbol_text(context, type->features.items[i]),
                                 symbol_text(context, misplaced));
        }
    }
    return "";
}

/* The values that are near to the written one, or else all that could stand there, if few. */
static const char *advise_on_value(const Heap *heap, Cell wanted, Symbol written) {
    enum { MOST_LISTED = 8 };
    const Context *context = arena_context(heap->arena);
    const TypeId general = cell_type(heap->types, wanted);
    if (cell_tag(wanted) == CELL_CHOICE) {
        const NumberSlice members = heap_choices(heap, wanted);
        Suggester suggester = suggester_start(symbol_slice(context, written));
        for (uint32_t i = 0; i < members.count; i++) {
            suggester_offer(&suggester, symbol_slice(context, members.items[i]));
        }
        return suggester_advice(&suggester, heap->arena);
    }
    const char *advice = advise_on_type(heap->arena, heap->types, general, written);
    if (advice[0] != '\0' || cell_tag(wanted) != CELL_TYPE) {
        return advice;
    }
    Text values = {.arena = heap->arena};
    uint32_t count = 0;
    for_each_subtype (type, heap->types->items[general].subtypes) {
        if (cell_tag(heap->types->items[type].leaf) == CELL_ATOM && count++ < MOST_LISTED) {
            text_format(&values, "%s%s", count == 1 ? ", whose values are " : "|",
                        symbol_text(context, heap->types->items[type].name));
        }
    }
    return count <= MOST_LISTED ? text_string(&values) : "";
}

void report_clash(Describer *describer, Address subject, const Term *term, Location location) {
    Context *context = describer->context;
    Heap *heap = &describer->matcher.heap;
    const Cell *cells = heap->clash.cells;
    const TypeId sides[] = {cell_type(heap->types, cells[0]), cell_type(heap->types, cells[1])};
    Symbols path = {0};
    Text place = {.arena = heap->arena};
    if (find_clash_path(heap, subject, &path) && path.count > 0 && path.items[0] != NO_SYMBOL) {
        text_add(&place, "at ");
        text_add_path(&place, numbers_slice(&path));
        text_add(&place, ", ");
    }
    const Symbol misplaced = find_misplaced(heap->types, term, sides[1]);
    if (misplaced != NO_SYMBOL && cell_tag(cells[1]) == CELL_TYPE) {
        const bool has_owner = type_is_written(&heap->types->items[sides[1]]);
        diagnose(
            context, locate_name(context, location, misplaced), "%s%s has no feature '%s'%s%s%s",
            text_string(&place), describe_cell(heap, cells[0]), symbol_text(context, misplaced),
            has_owner ? ", which belongs to " : "", has_owner ? describe_cell(heap, cells[1]) : "",
            advise_on_path(heap, sides[0], misplaced));
        return;
    }
    const Symbol written = cell_symbol(cells[1]) != NO_SYMBOL ? cell_symbol(cells[1])
                           : sides[1] != TOP_TYPE             ? heap->types->items[sides[1]].name
                                                              : NO_SYMBOL;
    const char *advice = written == NO_SYMBOL || sides[0] == sides[1]
                             ? ""
                             : advise_on_value(heap, cells[0], written);
    if (sides[1] == heap->types->string && sides[0] != sides[1] && advice[0] == '\0' &&
        cell_tag(cells[0]) != CELL_CHOICE) {
        advice = advise_on_type(heap->arena, heap->types, TOP_TYPE, written);
    }
    diagnose(context, written == NO_SYMBOL ? location : locate_name(context, location, written),
             "%s%s does not unify with %s%s", text_string(&place), describe_cell(heap, cells[1]),
             describe_cell(heap, cells[0]), advice);
}

bool describe_or_report(Describer *describer, Address subject, const Term *term,
                        Location location) {
    if (!check_names(describer, term, location)) {
        return false;
    }
    if (!unify_description(describer, subject, term)) {
        report_clash(describer, subject, term, location);
        return false;
    }
    return true;
}
