#include "runtime/grammar/patterns.h"

#include "runtime/base/diagnostic.h"
#include "runtime/term/snapshot.h"

typedef struct {
    Arena *arena;
    Context *context;
    Location location;
    TermBuilder builder;
    StringPatterns *patterns;
} PatternFinder;

static Symbol variable_for(Context *context, uint32_t number) {
    return symbol_format(context, "(pattern %u)", number);
}

static void add_without_patterns(PatternFinder *finder, const Term *term) {
    const Term *arguments = term->kind == TERM_STRUCTURE ? term_arguments(term) : NULL;
    const bool is_regex = arguments != NULL && term->size == 4 &&
                          arguments[1].kind == TERM_CONSTANT &&
                          strcmp(symbol_text(finder->context, term_name(term)), "regex") == 0;
    if (is_regex || (term->kind == TERM_CONSTANT &&
                     strstr(symbol_text(finder->context, term->symbol), "${") != NULL)) {
        const Symbol text = is_regex ? arguments[1].symbol : term->symbol;
        term_add_leaf(&finder->builder, TERM_VARIABLE,
                      variable_for(finder->context, finder->patterns->count));
        const Regex *regex = is_regex
                                 ? regex_compile(finder->arena, symbol_slice(finder->context, text),
                                                 finder->location)
                                 : NULL;
        vector_push(finder->arena, finder->patterns, (StringPattern){NONE, regex, text});
        return;
    }
    const uint32_t mark = term_open_like(&finder->builder, term);
    for_each_child (child, term) {
        add_without_patterns(finder, child);
    }
    term_close(&finder->builder, mark);
}

Address describe_with_patterns(Arena *arena, Describer *describer, const Term *term,
                               Location location, StringPatterns *patterns) {
    Heap *heap = &describer->matcher.heap;
    PatternFinder finder = {arena, describer->context, location, {.arena = heap->arena}, patterns};
    add_without_patterns(&finder, term);
    describer_clear(describer);
    const Address root = heap_add_variable(heap);
    if (!describe_or_report(describer, root, finder.builder.items, location)) {
        return NONE;
    }
    for (uint32_t i = 0; i < patterns->count; i++) {
        const uint32_t number =
            table_get(&describer->compiler.registers, variable_for(finder.context, i), 0);
        patterns->items[i].address = number == NONE ? root : describer->matcher.registers[number];
    }
    if (!heap_is_acyclic(heap)) {
        diagnose(finder.context, location, "a value here would contain itself");
        return NONE;
    }
    return root;
}

void list_typed_elements(Heap *heap, Address list, Numbers *elements) {
    const Symbol first = symbol_of(arena_context(heap->arena), "FIRST");
    const Symbol rest = symbol_of(arena_context(heap->arena), "REST");
    for (Address element; list != NONE && (element = heap_find_feature(heap, list, first)) != NONE;
         list = heap_find_feature(heap, list, rest)) {
        vector_push(heap->arena, elements, element);
    }
}

Address put_first(Heap *heap, Address list, Address element) {
    Context *context = arena_context(heap->arena);
    const Address first =
        list == NONE ? NONE : heap_require_feature(heap, list, symbol_of(context, "FIRST"));
    return first != NONE && heap_unify(heap, first, element)
               ? heap_require_feature(heap, list, symbol_of(context, "REST"))
               : NONE;
}

NumberSlice keep_snapshot(Arena *arena, Heap *heap, const Numbers *roots) {
    Numbers *snapshot = &heap->pairs; /* which is idle between unifications */
    snapshot_take(heap, roots->items, roots->count, snapshot);
    return (NumberSlice){arena_copy(arena, snapshot->items, snapshot->count * sizeof(Cell)),
                         snapshot->count};
}

Slice heap_string(const Heap *heap, Address address) {
    Context *context = arena_context(heap->arena);
    const Cell cell = address == NONE ? 0 : heap_value(heap, address);
    return cell_tag(cell) == CELL_ATOM && cell_type(heap->types, cell) == heap->types->string
               ? symbol_slice(context, string_text(context, heap->types, cell_payload(cell)))
               : (Slice){NULL, 0};
}
