/* Writes an imported grammar as vlot, so that it has the same derivations. */
#include "lang/import/import.h"

#include "runtime/base/diagnostic.h"
#include "runtime/grammar/flatten.h"

typedef struct {
    Arena *arena;
    Table categories, inner_names; /* the names of structures, at the top of a rule and below it */
    Table constants;
    bool has_nameless;
} Exporter;

static void survey(Exporter *exporter, const Term *category) {
    *table_at(&exporter->categories, term_name(category), 0) = 1;
    for (const Term *node = category + 1; node < term_after(category); node++) {
        if (node->kind == TERM_CONSTANT) {
            *table_at(&exporter->constants, node->symbol, 0) = 1;
        } else if (node->kind == TERM_STRUCTURE) {
            *table_at(&exporter->inner_names, term_name(node), 0) = 1;
            exporter->has_nameless = exporter->has_nameless || term_name(node) == NO_SYMBOL;
        }
    }
}

/* In vlot a bare name would match a structure of that name, where a closed constant does not. */
static Symbol name_for_constant(const Exporter *exporter, Symbol name) {
    if (table_get(&exporter->inner_names, name, 0) == NONE &&
        (!exporter->has_nameless || table_get(&exporter->categories, name, 0) == NONE)) {
        return name;
    }
    Context *context = arena_context(exporter->arena);
    Text primed = {.arena = exporter->arena};
    text_add(&primed, symbol_text(context, name));
    do {
        text_add(&primed, "'");
        name = symbol_of(context, text_string(&primed));
    } while (table_get(&exporter->constants, name, 0) != NONE ||
             table_get(&exporter->categories, name, 0) != NONE);
    return name;
}

static void print_category(const Exporter *exporter, Text *text, const Term *category) {
    Term *copy = arena_copy(exporter->arena, category, category->size * sizeof *category);
    for (Term *node = copy; node < term_after(copy); node++) {
        if (node->kind == TERM_CONSTANT && node->flags == TERM_CLOSED) {
            node->symbol = name_for_constant(exporter, node->symbol);
        }
    }
    term_print(text, copy);
}

static void print_daughters(const Exporter *exporter, Text *text, const Term *daughters) {
    text_add(text, daughters->size == 1 ? " ()" : "");
    for_each_child (daughter, daughters) {
        Text part = {.arena = exporter->arena};
        print_category(exporter, &part, daughter);
        const char first = text_string(&part)[0];
        text_add(text, first == '[' && daughter != daughters + 1 ? ", " : " ");
        text_add(text, text_string(&part));
        text_add(text,
                 first == '"' && daughter->kind == TERM_CONSTANT ? "[]" : ""); /* else a word */
    }
}

static void print_declaration(const Exporter *exporter, Text *text, const Rule *declaration) {
    if (declaration->solver != NULL) {
        fail(arena_context(text->arena), FAILURE_ERROR, declaration->location,
             "this rule has a goal that needs the sentence, which vlot's own notation cannot say");
    }
    if (declaration->refusal != NULL) {
        return;
    }
    text_add(text, "  ");
    if (declaration->is_entry) {
        const Term *word = open_word(declaration->daughters);
        (word != NULL ? term_print
                      : print_words_quoted)(text, word != NULL ? word : declaration->daughters);
        text_add(text, ": ");
        print_category(exporter, text, declaration->mother);
    } else {
        text_add(text, "rule ");
        print_category(exporter, text, declaration->mother);
        text_add(text, " ->");
        print_daughters(exporter, text, declaration->daughters);
    }
    if (declaration->has_weight) {
        text_add(text, " @ ");
        text_add_real(text, declaration->weight);
    }
    text_add(text, "\n");
}

void export_grammar(Text *text, const Grammar *grammar) {
    if (grammar->types.count > 0) {
        export_tdl(text, grammar);
        return;
    }
    Arena *arena = arena_open(arena_context(text->arena));
    Exporter exporter = {arena, {.arena = arena}, {.arena = arena}, {.arena = arena}, false};
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        survey(&exporter, grammar->rules.items[i]->mother);
        for_each_child (daughter, grammar->rules.items[i]->daughters) {
            survey(&exporter, daughter);
        }
    }
    text_add(text, "grammar converted {\n  start ");
    print_category(&exporter, text, grammar_flatten(arena, grammar).start);
    for (uint32_t i = 0; i < grammar->defaults.count; i++) {
        text_add(text, "\n  default ");
        term_print(text, grammar->defaults.items[i].term);
    }
    text_add(text, "\n");
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const Rule *declaration = grammar->rules.items[i];
        const bool begins_block =
            i == 0 || declaration->is_entry != grammar->rules.items[i - 1]->is_entry;
        text_add(text, begins_block ? "\n" : "");
        print_declaration(&exporter, text, declaration);
    }
    text_add(text, "}\n");
    arena_close(arena);
}
