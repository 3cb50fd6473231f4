/*
 * Copies a compiled grammar into an image. Each `keep_...` is given a part that is in the image
 * already, and copies what that points to. A field that is added to a grammar must be added here.
 */
#include "runtime/base/diagnostic.h"
#include "runtime/base/save.h"
#include "runtime/grammar/boundaries.h"
#include "runtime/image/layout.h"

#include <assert.h>
#include <stdio.h>

typedef struct {
    Arena *arena;
    char *bytes;
    size_t size, capacity;
    Interner originals; /* each an address and a size */
    Numbers copies;     /* by original: where it is in the image */
    Numbers pointers, symbols, terms, regexes;
} Writer;

static uint32_t offset_of(const Writer *writer, const void *place) {
    assert((const char *)place >= writer->bytes &&
           (const char *)place <= writer->bytes + writer->size);
    return (uint32_t)((const char *)place - writer->bytes);
}

static void *add_block(Writer *writer, const void *data, size_t size) {
    const size_t taken = (size + 1 + 7) & ~(size_t)7; /* a text needs its zero byte */
    if (writer->size + taken > writer->capacity) {
        fail(arena_context(writer->arena), FAILURE_LIMIT, NOWHERE,
             "this grammar is too large for an image");
    }
    char *copy = memset(writer->bytes + writer->size, 0, taken);
    writer->size += taken;
    return size == 0 ? copy : memcpy(copy, data, size);
}

/* Points a field of the image at a copy of what it points to. Returns whether the copy is new. */
static bool keep_bytes(Writer *writer, void *field, size_t size) {
    const void *target;
    memcpy((void *)&target, field, sizeof target);
    if (target == NULL) {
        return false;
    }
    const uint32_t number =
        intern(&writer->originals, (uintptr_t[]){(uintptr_t)target, size}, 2 * sizeof(uintptr_t));
    const bool is_new = number == writer->copies.count;
    if (is_new) {
        vector_push(writer->arena, &writer->copies,
                    offset_of(writer, add_block(writer, target, size)));
    }
    target = writer->bytes + writer->copies.items[number];
    memcpy(field, (const void *)&target, sizeof target);
    vector_push(writer->arena, &writer->pointers, offset_of(writer, field));
    return is_new;
}

#define KEEP(field, count) keep_bytes(writer, (void *)&(field), (size_t)(count) * sizeof *(field))
#define KEEP_ITEMS(vector) KEEP((vector).items, (vector).count)
#define KEEP_BITS(field, count) KEEP(field, (count) / 64 + 1)

/* Keeps a vector, and goes through its items unless another field shares them. */
#define for_each_kept(Type, item, vector)                                                          \
    for (Type *item = KEEP_ITEMS(vector) ? (Type *)(vector).items : NULL;                          \
         (item) != NULL && (item) < (Type *)(vector).items + (vector).count; (item)++)

static void keep_string(Writer *writer, const char **string) {
    KEEP(*string, *string == NULL ? 0 : strlen(*string));
}

static void keep_table(Writer *writer, Table *table) {
    table->arena = NULL;
    KEEP(table->slots, table->capacity);
}

static void keep_index(Writer *writer, Index *index) {
    KEEP(index->values, index->starts == NULL ? 0 : index->starts[index->key_count]);
    KEEP(index->starts, index->key_count + 1);
}

static void keep_interner(Writer *writer, Interner *interner) {
    interner->arena = interner->contents = NULL;
    KEEP(interner->slots, interner->capacity);
    for_each_kept(Interned, entry, interner->entries) {
        keep_bytes(writer, (void *)&entry->data, entry->size);
    }
}

static void keep_location(Writer *writer, Location *location) {
    if (KEEP(location->source, 1)) {
        Source *source = (Source *)location->source;
        keep_string(writer, &source->name);
        keep_string(writer, &source->path);
        KEEP(source->text.start, source->text.length);
        KEEP_ITEMS(source->line_starts);
        KEEP_ITEMS(source->line_numbers);
    }
}

static void keep_symbol(Writer *writer, const Symbol *symbol) {
    vector_push(writer->arena, &writer->symbols, offset_of(writer, symbol));
}

static void keep_term(Writer *writer, const Term **term) {
    if (*term != NULL && KEEP(*term, (*term)->size)) {
        vector_push(writer->arena, &writer->terms, offset_of(writer, *term));
    }
}

static void keep_placed(Writer *writer, PlacedTerm *placed) {
    keep_term(writer, &placed->term);
    keep_location(writer, &placed->location);
}

static void keep_regex(Writer *writer, const Regex **field) {
    if (KEEP(*field, 1)) {
        Regex *regex = (Regex *)*field;
        *regex = (Regex){regex->pattern, regex->location, NULL, NULL};
        KEEP(regex->pattern.start, regex->pattern.length);
        keep_location(writer, &regex->location);
        vector_push(writer->arena, &writer->regexes, offset_of(writer, regex));
    }
}

static void keep_rule(Writer *writer, const Rule **field) {
    if (!KEEP(*field, 1)) {
        return;
    }
    Rule *rule = (Rule *)*field;
    if (rule->test_variables != NULL) {
        fail(arena_context(writer->arena), FAILURE_ERROR, rule->location,
             "an image cannot hold this rule, since its test runs in a script or in Prolog");
    }
    rule->solver = NULL;
    keep_term(writer, &rule->mother);
    keep_term(writer, &rule->daughters);
    keep_term(writer, &rule->predicates);
    KEEP(rule->yields.tokens, rule->yields.ends[ALIGNMENT]);
    keep_string(writer, &rule->refusal);
    keep_symbol(writer, &rule->name);
    keep_location(writer, &rule->location);
    for (uint32_t i = KEEP(rule->values, rule->value_count) ? 0 : rule->value_count;
         i < rule->value_count; i++) {
        keep_symbol(writer, &rule->values[i].name);
    }
}

static void keep_declarations(Writer *writer, TypeDeclarations *declarations) {
    for_each_kept(const TypeDeclaration *, field, *declarations) {
        if (KEEP(*field, 1)) {
            TypeDeclaration *declaration = (TypeDeclaration *)*field;
            keep_symbol(writer, &declaration->name);
            keep_term(writer, &declaration->constraint);
            keep_term(writer, &declaration->arguments);
            keep_location(writer, &declaration->location);
        }
    }
}

/* A model stays in its own file, which the image must find from any folder. */
static const Source *with_whole_path(Writer *writer, const Source *source) {
    Source *copy = arena_copy(writer->arena, source, sizeof *source);
    const char *path = path_made_absolute(writer->arena, source->path);
    copy->path = path == NULL ? source->path : path;
    return copy;
}

static void keep_settings(Writer *writer, Settings *settings) {
    for_each_kept(Setting, setting, *settings) {
        if (setting->kind == SETTING_MODEL && setting->location.source != NULL) {
            setting->location.source = with_whole_path(writer, setting->location.source);
        }
        keep_term(writer, &setting->term);
        keep_location(writer, &setting->location);
    }
}

static void keep_types(Writer *writer, const Types **field) {
    if (!KEEP(*field, 1)) {
        return;
    }
    Types *types = (Types *)*field;
    KEEP(types->names, types->name_count);
    for_each_kept(Type, type, *types) {
        KEEP(type->subtypes.words, type->subtypes.end - type->subtypes.first);
        KEEP_ITEMS(type->features);
        KEEP_ITEMS(type->constraint);
        KEEP_ITEMS(type->parents);
        keep_term(writer, &type->arguments);
        keep_declarations(writer, &type->declarations);
    }
}

static void keep_tagger(Writer *writer, const Tagger **field) {
    if (!KEEP(*field, 1)) {
        return;
    }
    Tagger *tagger = (Tagger *)*field;
    const size_t count = tagger->tags.count;
    for_each_kept(Symbol, tag, tagger->tags) {
        keep_symbol(writer, tag);
    }
    KEEP(tagger->priors, count);
    KEEP(tagger->transitions, count * count * count);
    keep_interner(writer, &tagger->words);
    KEEP_ITEMS(tagger->first_emissions);
    KEEP_ITEMS(tagger->emissions);
}

static void keep_declared(Writer *writer, Grammar *grammar) {
    grammar->arena = NULL;
    grammar->used_names = (Table){0};
    grammar->replaced = grammar->shared_terms = (Interner){0};
    keep_symbol(writer, &grammar->name);
    keep_symbol(writer, &grammar->quiet_feature);
    keep_location(writer, &grammar->location);
    keep_placed(writer, &grammar->start);
    keep_declarations(writer, &grammar->types);
    keep_types(writer, &grammar->ready_types);
    keep_tagger(writer, &grammar->ready_tagger);
    keep_settings(writer, &grammar->settings);
    for_each_kept(const Rule *, rule, grammar->rules) {
        keep_rule(writer, rule);
    }
    for_each_kept(Sort, sort, grammar->sorts) {
        keep_symbol(writer, &sort->name);
        keep_placed(writer, &sort->members);
    }
    for_each_kept(PlacedTerm, category, grammar->defaults) {
        keep_placed(writer, category);
    }
    for_each_kept(Symbol, feature, grammar->head_features) {
        keep_symbol(writer, feature);
    }
}

static void keep_store(Writer *writer, ProgramStore *store) {
    keep_interner(writer, &store->programs);
    keep_interner(writer, &store->choices);
    keep_types(writer, &store->types);
}

static void keep_mapping_rules(Writer *writer, MappingRules *rules) {
    for_each_kept(MappingRule, rule, *rules) {
        KEEP_ITEMS(rule->snapshot);
        KEEP_ITEMS(rule->positions);
        keep_location(writer, &rule->location);
        for_each_kept(StringPattern, pattern, rule->patterns) {
            keep_regex(writer, &pattern->regex);
        }
        for_each_kept(PatternTest, test, rule->tests) {
            KEEP_ITEMS(test->path);
        }
        for_each_kept(TemplatePiece, piece, rule->pieces) {
            KEEP(piece->text.start, piece->text.length);
        }
    }
}

static void keep_mapping(Writer *writer, const ChartMapping **field) {
    if (!KEEP(*field, 1)) {
        return;
    }
    ChartMapping *mapping = (ChartMapping *)*field;
    NumberSlice *paths[] = {&mapping->form,     &mapping->id,        &mapping->from,
                            &mapping->to,       &mapping->tags,      &mapping->probabilities,
                            &mapping->constant, &mapping->predicate, &mapping->list,
                            &mapping->last,     &mapping->word};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        KEEP_ITEMS(*paths[i]);
    }
    if (KEEP(mapping->store, 1)) {
        keep_store(writer, (ProgramStore *)mapping->store);
    }
    for_each_kept(GenericEntry, entry, mapping->generics) {
        keep_regex(writer, &entry->pattern);
    }
    keep_tagger(writer, &mapping->tagger);
    keep_mapping_rules(writer, &mapping->token_rules);
    keep_mapping_rules(writer, &mapping->entry_rules);
    keep_mapping_rules(writer, &mapping->word_rules);
}

static void keep_rewrites(Writer *writer, Rewrites *rewrites) {
    for_each_kept(Rewrite, rewrite, *rewrites) {
        keep_regex(writer, &rewrite->pattern);
        KEEP(rewrite->replacement.start, rewrite->replacement.length);
        keep_location(writer, &rewrite->location);
    }
}

static void keep_text(Writer *writer, TextRules *text, Spelling *spelling) {
    keep_rewrites(writer, &text->before);
    keep_rewrites(writer, &text->after);
    keep_regex(writer, &text->split);
    keep_regex(writer, &text->capitalised);
    keep_mapping(writer, &text->mapping);
    for_each_kept(Affix, affix, spelling->affixes) {
        keep_location(writer, &affix->location);
        for_each_kept(SpellingChange, change, affix->changes) {
            Slice *parts[] = {&change->stem.head, &change->stem.tail, &change->form.head,
                              &change->form.tail};
            for (size_t i = 0; i < COUNT_OF(parts); i++) {
                KEEP(parts[i]->start, parts[i]->length);
            }
        }
    }
    KEEP_ITEMS(spelling->irregulars);
    keep_interner(writer, &spelling->affix_sets);
    keep_table(writer, &spelling->numbers);
    keep_table(writer, &spelling->by_stem);
    keep_table(writer, &spelling->by_form);
}

static void keep_patterns(Writer *writer, const MrsPatterns **field) {
    if (!KEEP(*field, 1)) {
        return;
    }
    for_each_kept(MrsPattern, pattern, *(MrsPatterns *)*field) {
        KEEP_ITEMS(pattern->relations);
        KEEP_ITEMS(pattern->needs);
        for_each_kept(RelationTest, test, pattern->tests) {
            KEEP_ITEMS(test->path);
            keep_regex(writer, &test->regex);
        }
    }
}

static void keep_meanings(Writer *writer, CompiledGrammar *grammar) {
    keep_patterns(writer, &grammar->triggers);
    keep_patterns(writer, &grammar->idioms);
    keep_regex(writer, &grammar->idiomatic);
    keep_table(writer, &grammar->rule_predicates);
    keep_table(writer, &grammar->unasked);
    keep_table(writer, &grammar->open_places);
    if (!KEEP(grammar->mrs, 1)) {
        return;
    }
    MrsLayout *layout = (MrsLayout *)grammar->mrs;
    KEEP_ITEMS(layout->path);
    KEEP_ITEMS(layout->rule_path);
    KEEP_ITEMS(layout->hook);
    for (MrsList list = 0; list < MRS_LISTS; list++) {
        KEEP_ITEMS(layout->lists[list]);
    }
    keep_table(writer, &layout->hidden_roles);
    keep_settings(writer, &layout->properties);
    keep_index(writer, &layout->subnames);
}

static void keep_filters(Writer *writer, CompiledGrammar *grammar) {
    const Types *types = grammar->store.types;
    keep_bytes(writer, (void *)&grammar->quick_check.paths, grammar->quick_check.size);
    if (KEEP(grammar->quick_check.tests, 1)) {
        TypeTests *tests = grammar->quick_check.tests;
        tests->rows = NULL;
        tests->has_row = NULL;
        keep_types(writer, &tests->types);
        KEEP_ITEMS(tests->paths);
        KEEP_ITEMS(tests->tests);
    }
    if (KEEP(grammar->packing, 1)) {
        KEEP(grammar->packing->class_numbers, types->count);
        KEEP(grammar->packing->hidden.positions, types->count);
        KEEP(grammar->packing->hidden.cells, types->name_count);
        for_each_kept(RootClass, class, grammar->packing->classes) {
            KEEP_ITEMS(class->features);
        }
    }
    for_each_kept(NumberSlice, path, grammar->dependencies) {
        KEEP_ITEMS(*path);
    }
    if (KEEP(grammar->boundaries, 1)) {
        Boundaries *boundaries = (Boundaries *)grammar->boundaries;
        KEEP(boundaries->first_piece, grammar->keys.count + grammar->dotted_rules.count + 1);
        keep_index(writer, &boundaries->begins);
        keep_index(writer, &boundaries->follows);
        keep_index(writer, &boundaries->ends);
    }
}

static void keep_compiled(Writer *writer, CompiledGrammar **field) {
    if (!KEEP(*field, 1)) {
        return;
    }
    CompiledGrammar *grammar = *field;
    grammar->source = NULL;
    grammar->memos = NULL;
    keep_term(writer, &grammar->start);
    keep_store(writer, &grammar->store);
    keep_interner(writer, &grammar->yields);
    for_each_kept(CompiledRule, rule, grammar->rules) {
        keep_rule(writer, &rule->declaration);
        keep_term(writer, &rule->predicates);
    }
    KEEP_ITEMS(grammar->dotted_rules);
    Numbers *lists[] = {&grammar->goals[0], &grammar->goals[1], &grammar->predicate_programs,
                        &grammar->keys, &grammar->waiting_dotted};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        KEEP_ITEMS(*lists[i]);
    }
    Index *indexes[] = {&grammar->cased_words,    &grammar->longer_entries, &grammar->children,
                        &grammar->completions,    &grammar->live_registers, &grammar->mothers,
                        &grammar->first_dotted,   &grammar->corner_of,      &grammar->corners,
                        &grammar->rules_by_symbol};
    for (size_t i = 0; i < COUNT_OF(indexes); i++) {
        keep_index(writer, indexes[i]);
    }
    KEEP(grammar->names, grammar->name_count);
    KEEP(grammar->lexical_keys, grammar->first_lexical_key);
    KEEP_BITS(grammar->gapped_keys, grammar->keys.count);
    KEEP_BITS(grammar->nullable, grammar->first_word_key);
    KEEP_BITS(grammar->reachable_rules, grammar->rules.count);
    KEEP_BITS(grammar->reachable_dotted, grammar->dotted_rules.count);
    keep_mapping(writer, &grammar->mapping);
    keep_text(writer, &grammar->text, &grammar->spelling);
    keep_meanings(writer, grammar);
    keep_filters(writer, grammar);
    keep_compiled(writer, &grammar->restricted);
}

static Offsets add_offsets(Writer *writer, const Numbers *offsets) {
    return (Offsets){
        offset_of(writer, add_block(writer, offsets->items, offsets->count * sizeof(uint32_t))),
        offsets->count};
}

void image_write(const CompiledGrammar *grammar, const char *path) {
    Context *context = arena_context(grammar->source->arena);
    /* Each block of the image is a copy of one that is in use, so this is room enough. */
    const size_t capacity = context->memory_used + context->memory_used / 4;
    Arena *arena = arena_open(context);
    Writer *writer =
        &(Writer){arena, arena_allocate(arena, capacity), 0,
                  capacity < UINT32_MAX ? capacity : UINT32_MAX, .originals = {.arena = arena}};
    Grammar declared = *grammar->source;
    declared.ready_tagger = grammar->mapping == NULL ? NULL : grammar->mapping->tagger;
    ImageHeader *header = add_block(
        writer,
        &(ImageHeader){IMAGE_TITLE, PACKAGE_VERSION, image_layout(), .names = *context->symbols,
                       .declared = &declared, .compiled = (CompiledGrammar *)grammar},
        sizeof *header);
    keep_interner(writer, &header->names);
    KEEP(header->declared, 1);
    keep_declared(writer, header->declared);
    header->symbols = add_offsets(writer, &writer->symbols);
    header->terms = add_offsets(writer, &writer->terms);
    keep_compiled(writer, &header->compiled);
    header->regexes = add_offsets(writer, &writer->regexes);
    header->pointers = add_offsets(writer, &writer->pointers);
    header->size = writer->size;
    move_pointers(writer->bytes, IMAGE_ADDRESS - (uintptr_t)writer->bytes);
    for (size_t at = CHECKED_FROM; at < writer->size; at += IMAGE_BLOCK) {
        header->checksum =
            hash_mix(header->checksum,
                     hash_bytes(writer->bytes + at,
                                writer->size - at < IMAGE_BLOCK ? writer->size - at : IMAGE_BLOCK));
    }
    save_file(context, path, (Slice){writer->bytes, writer->size});
    arena_close(arena);
}
