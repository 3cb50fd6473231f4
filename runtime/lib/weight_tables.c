/* The weights of a trained model, which can be millions, and their file. */
#include "runtime/base/lines.h"
#include "runtime/base/save.h"
#include "runtime/lib/models.h"
#include "runtime/rank/mem.h"
#include "runtime/vm/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MODEL_TITLE "vlot model "
enum { MODEL_VERSION = 1 };

typedef struct {
    Weights *table;
    VECTOR(float) effects;
} WeightTable;

static const HandleClass table_class = {"table of weights", NULL, NULL};

static WeightTable *create_table(Arena *arena) {
    return arena_copy(arena, &(WeightTable){weights_create(arena), {0}}, sizeof(WeightTable));
}

static void set_weight(WeightTable *weights, Slice name, double weight, double effect) {
    Weights *table = weights->table;
    const uint32_t feature = feature_number(table, name);
    if (feature == weights->effects.count) {
        vector_push(table->names.arena, &weights->effects, (float)effect);
    }
    table->weights.items[feature] = weight;
}

static Value table_value(Vm *vm, WeightTable *weights) {
    weights->table->is_open = false;
    return handle_value(vm, &table_class, weights->table->names.arena, weights, NIL);
}

Value fitted_table(Vm *vm, const Weights *features, const double *weights, const double *effects) {
    WeightTable *kept = create_table(arena_open(vm->context));
    for (uint32_t i = 0; i < features->weights.count; i++) {
        if (weights[i] != 0) {
            set_weight(kept, feature_name(features, i), weights[i], effects[i]);
        }
    }
    return table_value(vm, kept);
}

static void set_weights(Vm *vm, WeightTable *weights, Value map) {
    Value name;
    for_each_value (vm, name, map) {
        const Value weight = map_get(vm, map.map, name);
        if (name.type != VALUE_STRING || !is_number(weight) || !isfinite(number_as_real(weight))) {
            vm_fail(vm, "weights are a map from features' names to numbers, as in {tm: 0.5}");
        }
        set_weight(weights, string_slice(name.string), number_as_real(weight), 0);
    }
}

static const WeightTable *weight_table_of(Vm *vm, Arena *arena, Value weights) {
    if (is_handle(weights, &table_class)) {
        return weights.handle->data;
    }
    if (weights.type != VALUE_MAP) {
        vm_fail(vm, "weights are a map, or a table from training, not %s",
                describe_type(vm, weights));
    }
    WeightTable *table = create_table(arena);
    set_weights(vm, table, weights);
    table->table->is_open = false;
    for (const Location place = vm_location(vm);
         table->table->locations.count < weights.map->count;) {
        vector_push(arena, &table->table->locations, place);
    }
    return table;
}

Weights *weights_of_value(Vm *vm, Arena *arena, Value weights) {
    return weight_table_of(vm, arena, weights)->table;
}

static Value with_weights(const Call *call) {
    Arena *arena = arena_open(call->vm->context);
    const WeightTable *old = weight_table_of(call->vm, arena, call->arguments[0]);
    WeightTable *weights = create_table(arena);
    map_argument(call, 1);
    for (uint32_t i = 0; i < old->effects.count; i++) {
        set_weight(weights, feature_name(old->table, i), old->table->weights.items[i],
                   old->effects.items[i]);
    }
    set_weights(call->vm, weights, call->arguments[1]);
    return table_value(call->vm, weights);
}

static Value find_weight(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    Weights *table = weights_of_value(call->vm, scratch, call->arguments[0]);
    const uint32_t feature = feature_number(table, string_argument(call, 1));
    const Value weight = real_value(feature == NONE ? 0 : table->weights.items[feature]);
    arena_close(scratch);
    return weight;
}

static int compare_effects(const void *left, const void *right, void *data) {
    const float *effects = data;
    const uint32_t first = *(const uint32_t *)left;
    const uint32_t second = *(const uint32_t *)right;
    if (effects[first] != effects[second]) {
        return effects[first] > effects[second] ? -1 : 1;
    }
    return first < second ? -1 : 1;
}

static const uint32_t *order_by_effect(Arena *arena, const WeightTable *weights) {
    uint32_t *order = arena_array(arena, uint32_t, weights->effects.count);
    for (uint32_t i = 0; i < weights->effects.count; i++) {
        order[i] = i;
    }
    stable_sort_with(order, weights->effects.count, sizeof *order, compare_effects,
                     weights->effects.items);
    return order;
}

static Value list_weights(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    const WeightTable *weights = weight_table_of(vm, scratch, call->arguments[0]);
    const uint32_t *order = order_by_effect(scratch, weights);
    const uint32_t wanted = length_argument(call, 1);
    const Value list = list_value(vm);
    for (uint32_t i = 0; i < weights->effects.count && i < wanted; i++) {
        const Value row = map_value(vm);
        map_set_field(vm, row.map, "name",
                      string_value(vm, feature_name(weights->table, order[i])));
        map_set_field(vm, row.map, "weight", real_value(weights->table->weights.items[order[i]]));
        map_set_field(vm, row.map, "effect", real_value(weights->effects.items[order[i]]));
        list_push(vm, list.list, row);
    }
    arena_close(scratch);
    return list;
}

static Value count_weights(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    const uint32_t count = weight_table_of(call->vm, scratch, call->arguments[0])->effects.count;
    arena_close(scratch);
    return integer_value(count);
}

/* White space other than inner spaces would not survive a line, so it is written in hex. */
static void write_name(Text *text, Slice name) {
    for (size_t i = 0; i < name.length; i++) {
        const unsigned char byte = (unsigned char)name.start[i];
        if (byte < ' ' || byte == '\\' || (byte == ' ' && (i == 0 || i + 1 == name.length))) {
            text_format(text, "\\%02x", byte);
        } else {
            vector_push(text->arena, text, (char)byte);
        }
    }
}

static Value write_table(const Call *call) {
    Text text = begin_text(call->vm);
    const WeightTable *weights = weight_table_of(call->vm, text.arena, call->arguments[2]);
    const uint32_t *order = order_by_effect(text.arena, weights);
    text_format(&text, MODEL_TITLE "%d\n%s\n", MODEL_VERSION, string_argument(call, 1).start);
    for (uint32_t i = 0; i < weights->effects.count; i++) {
        text_format(&text, "%.9g\t%.3g\t", weights->table->weights.items[order[i]],
                    (double)weights->effects.items[order[i]]);
        write_name(&text, feature_name(weights->table, order[i]));
        text_add(&text, "\n");
    }
    text_add(&text, "end\n");
    save_file(call->vm->context, path_argument(call, 0), text_slice(&text));
    arena_close(text.arena);
    return NIL;
}

static bool is_hex_digit(char byte) {
    return byte != '\0' && strchr("0123456789abcdef", byte) != NULL;
}

static Slice read_name(LineReader *lines, Text *text) {
    while (lines->rest.length > 0 &&
           strchr(" \t\r", lines->rest.start[lines->rest.length - 1]) != NULL) {
        lines->rest.length--;
    }
    const char *end = lines->rest.start + lines->rest.length;
    if (!next_field(lines)) {
        fail_on_field(lines, "a line has a weight, an effect and a feature's name");
    }
    text->count = 0;
    for (const char *at = lines->field.start; at < end; at++) {
        const bool is_escape =
            at[0] == '\\' && end - at > 2 && is_hex_digit(at[1]) && is_hex_digit(at[2]);
        vector_push(text->arena, text,
                    is_escape ? (char)strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    return normalise(text->arena, text_slice(text), field_location(lines));
}

static void read_title(LineReader *lines) {
    const size_t length = strlen(MODEL_TITLE);
    if (!next_line(lines) || strncmp(lines->rest.start, MODEL_TITLE, length) != 0) {
        fail_on_field(lines, "this is not a model: its first line is not '" MODEL_TITLE "%d'",
                      MODEL_VERSION);
    }
    if (strtol(lines->rest.start + length, NULL, 10) != MODEL_VERSION) {
        fail_on_field(lines, "this model is from a later vlot; this one reads version %d",
                      MODEL_VERSION);
    }
}

static void advance(LineReader *lines) {
    if (!next_line(lines)) {
        fail_on_field(lines, "the model is cut off: it has no line 'end'");
    }
}

static Value read_table(const Call *call) {
    Vm *vm = call->vm;
    WeightTable *weights = create_table(arena_open(vm->context));
    Text name = begin_text(vm);
    const Source *source = source_read(name.arena, path_argument(call, 0));
    LineReader lines = {name.arena, source, .field = {source->text.start, 0}};
    read_title(&lines);
    advance(&lines);
    const Value parts = list_value(vm);
    list_push(vm, parts.list,
              string_value(vm, normalise(name.arena, lines.rest, field_location(&lines))));
    for (advance(&lines); !slice_equals(slice_trim(lines.rest), "end"); advance(&lines)) {
        double numbers[2] = {0};
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            if (!next_field(&lines) || !read_real(lines.field, &numbers[i]) || isinf(numbers[i])) {
                fail_on_field(&lines, "a line has a weight, an effect and a feature's name");
            }
        }
        const uint32_t before = weights->effects.count;
        set_weight(weights, read_name(&lines, &name), numbers[0], numbers[1]);
        if (weights->effects.count == before) {
            fail_on_field(&lines, "this feature has a weight already");
        }
    }
    if (next_line(&lines)) {
        fail_on_field(&lines, "the model has ended before this");
    }
    arena_close(name.arena);
    list_push(vm, parts.list, table_value(vm, weights));
    return parts;
}

static Value read_mem(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    uint32_t height = 0;
    const Weights *table = mem_read(scratch, source_read(scratch, path_argument(call, 0)), &height);
    const Value parts = list_value(vm);
    list_push(vm, parts.list, integer_value(height));
    list_push(vm, parts.list,
              fitted_table(vm, table, table->weights.items,
                           arena_array(scratch, double, table->weights.count)));
    arena_close(scratch);
    return parts;
}

static const BuiltinDefinition definitions[] = {
    {"weight_of(weights, feature)", find_weight, "Its weight in a table or a map, or 0.", PURE},
    {"weight_count(weights)", count_weights, "How many features have a weight.", PURE},
    {"strongest(weights, how_many?)", list_weights,
     "The most effective features first, as maps with `name`, `weight` and `effect`.", PURE},
    {"with_weights(weights, changes)", with_weights,
     "A new table, with the map's weights in place of the old.", PURE},
    {"write_weight_table(path, header, weights)", write_table,
     "Writes a model's file; `ranking.save` makes its header line.", PRIVILEGED},
    {"read_weight_table(path)", read_table,
     "The header line and the table of a model's file; `ranking.read` finds its templates too.",
     CONFINED},
    {"read_mem(path)", read_mem,
     "The most ancestors that a feature has, and the table, of one of ACE's models. `ranking.read` "
     "adds the templates.",
     CONFINED},
};

DEFINE_TOPIC(weight_table_topic, "Weights", definitions);
