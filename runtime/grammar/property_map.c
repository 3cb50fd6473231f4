#include "runtime/grammar/property_map.h"

#include "runtime/base/diagnostic.h"

enum { MOST_PROPERTIES = 16 }; /* on one side of one mapping */

static bool is_list_of_names(const Term *list, uint32_t count) {
    bool is_right = list->kind == TERM_LIST && list->flags == 0 && list->size <= MOST_PROPERTIES &&
                    (count == NONE || list->size - 1 == (count == 0 ? 1 : count));
    for (uint32_t i = 1; i < list->size; i++) {
        is_right = is_right && list[i].kind == TERM_CONSTANT;
    }
    return is_right;
}

bool check_property_map(Context *context, const Setting *setting) {
    const Term *parts = term_arguments(setting->term);
    const Term *inner = parts + 1;
    const Term *outer = term_after(inner);
    bool is_right = outer < term_after(parts) && is_list_of_names(inner, NONE) &&
                    is_list_of_names(outer, NONE) && (inner->size == 1) == (outer->size == 1);
    for (const Term *rule = is_right ? term_after(outer) : outer;
         is_right && rule < term_after(parts); rule = term_after(rule)) {
        const Term *sides = term_arguments(rule);
        is_right = sides != NULL && symbol_length(context, term_name(rule)) == 2 &&
                   strstr("<> >> << == => <=", symbol_text(context, term_name(rule))) != NULL &&
                   term_child_count(sides) == 2 && is_list_of_names(sides + 1, inner->size - 1) &&
                   is_list_of_names(term_after(sides + 1), outer->size - 1);
    }
    if (!is_right) {
        diagnose(context, setting->location,
                 "a mapping has two lists of properties, and then rules with a value for each");
    }
    return is_right;
}

typedef struct {
    const Context *context;
    const MrsLayout *layout; /* NULL for the grammar's own values */
    const Types *types;
    const MrsVariable *variable;
    bool is_outward;
    Symbol values[MOST_PROPERTIES]; /* that are mapped; NO_SYMBOL for an absent one */
} PropertyMapper;

static const Term *side_of(const PropertyMapper *mapper, const Term *pair, bool is_source) {
    return is_source == mapper->is_outward ? pair + 1 : term_after(pair + 1);
}

static bool fits(const PropertyMapper *mapper, Symbol pattern, Symbol value, bool is_exact) {
    const Slice text = symbol_slice(mapper->context, pattern);
    if (slice_equals(text, "*") || slice_equals(text, "!")) {
        return (value != NO_SYMBOL) == (text.start[0] == '*');
    }
    if (text.start[0] == '[' && text.length > 2) {
        return name_subsumes(mapper->layout, mapper->types,
                             symbol_find(mapper->context, text.start + 1, text.length - 2),
                             mapper->variable->sort);
    }
    return is_exact ? pattern == value
                    : name_subsumes(mapper->layout, mapper->types, pattern, value);
}

/* The values of the first rule that fits, or NULL. */
static const Term *find_values(const PropertyMapper *mapper, const Term *parts) {
    for (const Term *rule = term_child(parts, 2); rule < term_after(parts);
         rule = term_after(rule)) {
        const char *sign = symbol_text(mapper->context, term_name(rule));
        const Term *source = side_of(mapper, term_arguments(rule), true);
        bool does_fit = mapper->is_outward ? sign[1] == '>' || strcmp(sign, "==") == 0
                                           : sign[0] == '<' || strcmp(sign, "==") == 0;
        for (uint32_t i = 1; i < source->size && does_fit; i++) {
            does_fit = fits(mapper, source[i].symbol, mapper->values[i], strchr(sign, '=') != NULL);
        }
        if (does_fit) {
            return side_of(mapper, term_arguments(rule), false);
        }
    }
    return NULL;
}

static Symbol value_of(const MrsVariable *variable, Symbol property) {
    for (uint32_t i = 0; i < variable->properties.count; i++) {
        if (variable->properties.items[i].key == property) {
            return variable->properties.items[i].value;
        }
    }
    return NO_SYMBOL;
}

MrsVariable map_properties(Arena *arena, const MrsLayout *layout, const Types *types,
                           const MrsVariable *variable, bool is_outward) {
    const Settings *map = &layout->properties;
    if (map->count == 0) {
        return *variable;
    }
    MrsVariable mapped = {variable->sort, {0}};
    for (uint32_t i = 0; i < map->count; i++) {
        PropertyMapper mapper = {arena_context(arena), is_outward ? NULL : layout, types, variable,
                                 is_outward,           {0, variable->sort}};
        const Term *parts = term_arguments(map->items[i].term);
        const Term *sources = side_of(&mapper, parts, true);
        const Term *targets = side_of(&mapper, parts, false);
        for (uint32_t j = 1; j < sources->size; j++) {
            mapper.values[j] = value_of(variable, sources[j].symbol);
        }
        const Term *values = find_values(&mapper, parts);
        for (uint32_t j = 1; values != NULL && j < values->size; j++) {
            const char *text = symbol_text(mapper.context, values[j].symbol);
            const Symbol value = strcmp(text, "*") == 0 ? mapper.values[j] : values[j].symbol;
            if (value == NO_SYMBOL || text[0] == '!' || text[0] == '[') {
                continue;
            }
            if (targets->size == 1) {
                mapped.sort = value;
            } else if (value_of(&mapped, targets[j].symbol) == NO_SYMBOL) {
                vector_push(arena, &mapped.properties, (Pair){targets[j].symbol, value});
            }
        }
    }
    return mapped;
}
