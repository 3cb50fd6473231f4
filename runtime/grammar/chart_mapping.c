#include "runtime/grammar/chart_mapping.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/source.h"
#include "runtime/grammar/tagger.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    Describer describer;
    const Setting *tokens;
    MappingRule rule;
    Numbers roots;
} MappingReader;

static Heap *heap_of(MappingReader *reader) {
    return &reader->describer.matcher.heap;
}

/* Reads `I1`, `C2`, `O1`, `^` or `$`. Gives NONE for anything else. */
static uint32_t read_item(const MappingRule *rule, const char **at) {
    *at += strspn(*at, " ");
    const char kind = **at;
    if (kind == '^' || kind == '$') {
        ++*at;
        return kind == '^' ? LATTICE_START : LATTICE_END;
    }
    if (kind == '\0' || strchr("CIO", kind) == NULL) {
        return NONE;
    }
    char *after = NULL;
    const unsigned long number = strtoul(*at + 1, &after, 10);
    const uint32_t first = kind == 'I' ? 0 : kind == 'C' ? rule->first_context : rule->first_output;
    const uint32_t end = kind == 'I'   ? rule->first_context
                         : kind == 'C' ? rule->first_output
                                       : rule->item_count;
    *at = after + strspn(after, " ");
    return number >= 1 && number <= end - first ? first + (uint32_t)number - 1 : NONE;
}

/* As in `I1<I2<I3, O1@I1`. */
static bool read_positions(MappingReader *reader, const char *at) {
    for (at += strspn(at, ", "); *at != '\0'; at += strspn(at, ", ")) {
        uint32_t left = read_item(&reader->rule, &at);
        do {
            const char sign = *at;
            if (left == NONE || sign == '\0' || strchr("<>@", sign) == NULL) {
                return false;
            }
            const Placement placement = sign == '@'     ? PLACED_WITH
                                        : at[1] == sign ? PLACED_BEFORE
                                                        : PLACED_JUST_BEFORE;
            at += placement == PLACED_BEFORE ? 2 : 1;
            const uint32_t right = read_item(&reader->rule, &at);
            vector_push(
                reader->arena, &reader->rule.positions,
                (PositionTest){sign == '>' ? right : left, sign == '>' ? left : right, placement});
            left = right;
        } while (left == NONE || (*at != '\0' && *at != ',' && *at != ' '));
    }
    return true;
}

/* Reads `I1:+FORM:1` or `lc(I1:+FORM:1)`, which ends at `end`. */
static bool read_reference(MappingReader *reader, const char *at, const char *end,
                           TemplatePiece *piece) {
    Heap *heap = heap_of(reader);
    piece->letter_case = strncmp(at, "lc(", 3) == 0   ? CASE_LOWER
                         : strncmp(at, "uc(", 3) == 0 ? CASE_UPPER
                                                      : CASE_KEPT;
    at += piece->letter_case == CASE_KEPT ? 0 : 3;
    const uint32_t item = read_item(&reader->rule, &at);
    const char *colon = item < reader->rule.first_output && *at == ':'
                            ? memchr(at + 1, ':', (size_t)(end - at))
                            : NULL;
    const Address value =
        colon == NULL
            ? NONE
            : heap_find_path(heap, reader->roots.items[item],
                             path_of_text(heap->arena, (Slice){at + 1, (size_t)(colon - at - 1)}));
    for (uint32_t i = 0; value != NONE && i < reader->rule.patterns.count; i++) {
        const StringPattern *pattern = &reader->rule.patterns.items[i];
        if (pattern->regex != NULL &&
            heap_resolve(heap, pattern->address) == heap_resolve(heap, value)) {
            piece->pattern = i;
            piece->group = (uint32_t)strtoul(colon + 1, NULL, 10);
            return true;
        }
    }
    return false;
}

static bool read_template(MappingReader *reader, uint32_t target) {
    const char *at =
        symbol_text(reader->describer.context, reader->rule.patterns.items[target].text);
    while (*at != '\0') {
        const char *opening = strstr(at, "${");
        const char *end = opening == NULL ? at + strlen(at)
                          : opening > at  ? opening
                                          : strchr(at, '}');
        if (end == NULL) {
            return false;
        }
        TemplatePiece piece = {target, NONE, .text = {at, (size_t)(end - at)}};
        if (opening == at && !read_reference(reader, at + 2, end++, &piece)) {
            return false;
        }
        vector_push(reader->arena, &reader->rule.pieces, piece);
        at = end;
    }
    return true;
}

static Address find_part(MappingReader *reader, Address root, const char *name,
                         const char *otherwise) {
    return heap_find_path(heap_of(reader), root,
                          setting_path(heap_of(reader)->arena, reader->tokens, name, otherwise));
}

static void add_tests(MappingReader *reader, uint32_t pattern) {
    Heap *heap = heap_of(reader);
    MappingRule *rule = &reader->rule;
    Symbols path = {0};
    for (uint32_t item = 0; item < rule->first_output; item++) {
        if (find_path(heap, reader->roots.items[item], rule->patterns.items[pattern].address,
                      &path)) {
            const Symbol *kept = arena_copy(reader->arena, path.items, path.count * sizeof *kept);
            vector_push(reader->arena, &rule->tests,
                        (PatternTest){item, pattern, {kept, path.count}});
        }
    }
}

static void add_rule(MappingReader *reader, const Setting *setting, MappingRules *rules) {
    Context *context = reader->describer.context;
    Heap *heap = heap_of(reader);
    MappingRule *rule = &reader->rule;
    *rule = (MappingRule){.location = setting->location};
    const Address root =
        describe_with_patterns(reader->arena, &reader->describer, setting_part(setting, 0),
                               setting->location, &rule->patterns);
    if (root == NONE) {
        return;
    }
    reader->roots.count = 0;
    list_typed_elements(heap, find_part(reader, root, "input", "+INPUT"), &reader->roots);
    rule->first_context = reader->roots.count;
    list_typed_elements(heap, find_part(reader, root, "context", "+CONTEXT"), &reader->roots);
    rule->first_output = reader->roots.count;
    list_typed_elements(heap, find_part(reader, root, "output", "+OUTPUT"), &reader->roots);
    rule->item_count = reader->roots.count;
    const char *positions =
        heap_string(heap, find_part(reader, root, "position", "+POSITION")).start;
    if (rule->first_output == 0 || rule->item_count > MOST_MAPPED ||
        (setting->kind == SETTING_FILTER_ENTRIES && rule->item_count > rule->first_output)) {
        diagnose(context, setting->location,
                 "a mapping rule has from 1 to %d items, some of them context or input; a filter "
                 "has no output",
                 MOST_MAPPED);
        return;
    }
    if (positions != NULL && !read_positions(reader, positions)) {
        diagnose(context, setting->location,
                 "the positions \"%s\" are not like \"I1<I2, O1@I1\", or name an item that the "
                 "rule lacks",
                 positions);
        return;
    }
    for (uint32_t i = 0; i < rule->patterns.count; i++) {
        vector_push(heap->arena, &reader->roots, rule->patterns.items[i].address);
        if (rule->patterns.items[i].regex != NULL) {
            add_tests(reader, i);
        } else if (!read_template(reader, i)) {
            diagnose(context, setting->location,
                     "in \"%s\", a ${...} must name a regular expression's item, path and group, "
                     "as in ${I1:+FORM:1}",
                     symbol_text(context, rule->patterns.items[i].text));
            return;
        }
    }
    const Slice jump = heap_string(heap, find_part(reader, root, "jump", "+JUMP"));
    rule->jump = jump.length == 0 ? NO_SYMBOL : symbol_of(context, jump.start);
    rule->name = term_child_count(term_arguments(setting->term)) > 1
                     ? setting_part(setting, 1)->symbol
                     : NO_SYMBOL;
    rule->snapshot = keep_snapshot(reader->arena, heap, &reader->roots);
    vector_push(reader->arena, rules, *rule);
}

const ChartMapping *chart_mapping_create(Arena *arena, const Settings *settings,
                                         ProgramStore *store, const Tagger *ready_tagger) {
    Context *context = arena_context(arena);
    const Setting *own = last_setting(settings, SETTING_TOKENS);
    if (own == NULL) {
        return NULL;
    }
    check_setting_features(
        context, own,
        " type null form id from to tags probabilities list last word tagger context input "
        "output position jump constant predicate ");
    const NumberSlice list = setting_path(arena, own, "list", "TOKENS.+LIST");
    const NumberSlice last = setting_path(arena, own, "last", "TOKENS.+LAST");
    const TypeId token = type_named(store->types, setting_symbol(context, own, "type", "token"));
    if (token == TOP_TYPE || list.count == 0 || last.count == 0 || list.items[0] != last.items[0]) {
        diagnose(context, own->location,
                 "tokens need a type that the grammar has, and an entry's list and last token "
                 "under one feature");
        return NULL;
    }
    ChartMapping *mapping = arena_new(arena, ChartMapping);
    *mapping = (ChartMapping){
        .store = store,
        .token = token,
        .null = type_named(store->types, setting_symbol(context, own, "null", "null")),
        .form = setting_path(arena, own, "form", "+FORM"),
        .id = setting_path(arena, own, "id", ""),
        .from = setting_path(arena, own, "from", ""),
        .to = setting_path(arena, own, "to", ""),
        .tags = setting_path(arena, own, "tags", ""),
        .probabilities = setting_path(arena, own, "probabilities", ""),
        .word = setting_path(arena, own, "word", "STEM"),
        .constant = setting_path(arena, own, "constant", ""),
        .predicate = setting_path(arena, own, "predicate", ""),
        .entry_feature = list.items[0],
        .list = {list.items + 1, list.count - 1},
        .last = {last.items + 1, last.count - 1},
    };
    Arena *scratch = arena_open(context);
    const Symbol tagger = setting_symbol(context, own, "tagger", "");
    mapping->tagger = ready_tagger;
    if (ready_tagger == NULL && symbol_length(context, tagger) > 0) {
        const char *file = own->location.source == NULL ? "" : own->location.source->path;
        mapping->tagger =
            tagger_read(arena, path_beside(scratch, file, symbol_text(context, tagger)));
    }
    for_each_setting (setting, settings, SETTING_GENERIC) {
        const Regex *pattern = regex_compile(
            arena, symbol_slice(context, setting_part(setting, 1)->symbol), setting->location);
        vector_push(arena, &mapping->generics,
                    (GenericEntry){setting_part(setting, 0)->symbol, pattern});
    }
    MappingReader reader = {arena, describer_create(scratch, store), .tokens = own};
    for_each_setting (setting, settings, SETTING_MAP_TOKENS) {
        add_rule(&reader, setting, &mapping->token_rules);
    }
    for_each_setting (setting, settings, SETTING_FILTER_ENTRIES) {
        add_rule(&reader, setting, &mapping->entry_rules);
    }
    for_each_setting (setting, settings, SETTING_MAP_WORDS) {
        add_rule(&reader, setting, &mapping->word_rules);
    }
    arena_close(scratch);
    return mapping;
}
