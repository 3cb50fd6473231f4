/* The lints that look at the declarations of types. */
#include "runtime/base/diagnostic.h"
#include "runtime/base/suggest.h"
#include "runtime/diagnose/lint.h"

static void count_features(Table *uses, const Term *term) {
    for_each_node (node, term) {
        if (node->kind == TERM_FEATURE) {
            uint32_t *count = table_at(uses, node->symbol, 0);
            *count = *count == NONE ? 1 : *count + 1;
        }
    }
}

typedef struct {
    Arena *scratch;
    const Types *types;
    const TypeDeclaration *declaration;
    Table feature_uses;
} TypeLinter;

/* In TDL, any unknown feature at the top of a type is taken as a new one. Names such as ARG3 and
 * ARG4 are near each other on purpose. */
static void lint_feature(void *data, const Term *part) {
    const TypeLinter *linter = data;
    Context *context = arena_context(linter->scratch);
    if (part->kind != TERM_FEATURE || table_get(&linter->feature_uses, part->symbol, 0) != 1 ||
        strpbrk(symbol_text(context, part->symbol), "0123456789") != NULL) {
        return;
    }
    const TypeId own = type_named(linter->types, linter->declaration->name);
    const NumberSlice features = linter->types->items[own].features;
    Suggester near = suggester_start(symbol_slice(context, part->symbol));
    for (uint32_t i = 0; i < features.count; i++) {
        if (feature_introducer(linter->types, features.items[i]) != own) {
            suggester_offer(&near, symbol_slice(context, features.items[i]));
        }
    }
    if (near.count > 0 && near.distance < 2) {
        warn(context, locate_name(context, linter->declaration->location, part->symbol),
             "this makes a new feature '%s', which nothing else uses%s",
             symbol_text(context, part->symbol), suggester_advice(&near, linter->scratch));
    }
}

static void lint_variables(const TypeLinter *linter, Table *uses) {
    Context *context = arena_context(linter->scratch);
    const TypeDeclaration *type = linter->declaration;
    table_clear(uses);
    count_variables(uses, type->constraint);
    for_each_node (node, type->constraint) {
        if (node->kind == TERM_VARIABLE && table_get(uses, node->symbol, 0) == 1 &&
            symbol_text(context, node->symbol)[0] != '_') {
            warn(context, locate_name(context, type->location, node->symbol),
                 "%s%s is used only once in the type %s, so it joins nothing",
                 type->infers_features ? "#" : "?", symbol_text(context, node->symbol),
                 symbol_text(context, type->name));
        }
    }
}

void lint_types(Arena *scratch, const CompiledGrammar *grammar) {
    const Grammar *source = grammar->source;
    TypeLinter linter = {scratch, grammar->store.types, .feature_uses = {.arena = scratch}};
    Table variable_uses = {.arena = scratch};
    for (uint32_t i = 0; i < source->types.count; i++) {
        count_features(&linter.feature_uses, source->types.items[i]->constraint);
    }
    for (uint32_t i = 0; source->types.count > 0 && i < source->rules.count; i++) {
        count_features(&linter.feature_uses, source->rules.items[i]->mother);
    }
    for (uint32_t i = 0; i < source->types.count; i++) {
        linter.declaration = source->types.items[i];
        if (linter.declaration->infers_features) {
            visit_outermost(linter.declaration->constraint, lint_feature, &linter);
        }
        lint_variables(&linter, &variable_uses);
    }
}
