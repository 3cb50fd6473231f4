/* Feature templates as values, and ranking with them. */
#include "runtime/lib/forests.h"
#include "runtime/lib/grammars.h"
#include "runtime/lib/models.h"
#include "runtime/vm/number.h"

#include <math.h>
#include <unistd.h>

enum { DEFAULT_RERANKED = 1000, MOST_ANCESTORS = 6 };

typedef struct {
    Templates templates;
    Symbols names; /* of the features' heads */
    Location location;
} TemplateSet;

static const HandleClass templates_class = {"set of templates", NULL, NULL};

static Value declare_templates(const Call *call) {
    Arena *arena = arena_open(call->vm->context);
    TemplateSet *set = arena_new(arena, TemplateSet);
    set->location = frame_location(&vector_last(&call->vm->frames));
    const Value value = handle_value(call->vm, &templates_class, arena, set, NIL);
    value.handle->name = symbol_argument(call, 0);
    vector_last(&call->vm->frames).closure->function->module->last_templates = value;
    return value;
}

static void add_name(Arena *arena, TemplateSet *set, Symbol name) {
    if (!numbers_contain(&set->names, name)) {
        vector_push(arena, &set->names, name);
    }
}

static Value declare_template(const Call *call) {
    enum { SET, KIND, FOOTPRINT, FUNCTION, MODEL, HEIGHTS, HEADS };
    const Value *arguments = call->arguments;
    Handle *handle = arguments[SET].handle;
    TemplateSet *set = handle->data;
    Template template = {(TemplateKind)arguments[KIND].integer,
                         NO_SYMBOL,
                         (Footprint)arguments[FOOTPRINT].integer,
                         arguments[FUNCTION],
                         arguments[MODEL],
                         0};
    Value height;
    for_each_value (call->vm, height, arguments[HEIGHTS]) {
        if (height.type != VALUE_INTEGER || height.integer < 0 || height.integer > MOST_ANCESTORS) {
            vm_fail(call->vm, "a template can see from 0 to %d ancestors, not %s", MOST_ANCESTORS,
                    describe_value(call->vm, height));
        }
        template.height =
            height.integer > template.height ? (uint32_t)height.integer : template.height;
    }
    for (uint32_t i = HEADS; i < call->count; i++) {
        template.name = symbol_argument(call, i);
        add_name(handle->arena, set, template.name);
    }
    list_push(call->vm, handle->held, template.function);
    list_push(call->vm, handle->held, template.model);
    vector_push(handle->arena, &set->templates, template);
    return NIL;
}

static Value use_templates(const Call *call) {
    Handle *handle = call->arguments[0].handle;
    if (!is_given(call->arguments[1]) || call->arguments[1].object == &handle->object) {
        return NIL;
    }
    const TemplateSet *other = handle_argument(call, 1, &templates_class)->data;
    TemplateSet *set = handle->data;
    list_push(call->vm, handle->held, call->arguments[1]);
    for (uint32_t i = 0; i < other->templates.count; i++) {
        vector_push(handle->arena, &set->templates, other->templates.items[i]);
    }
    for (uint32_t i = 0; i < other->names.count; i++) {
        add_name(handle->arena, set, other->names.items[i]);
    }
    return NIL;
}

static Value add_feature(const Call *call) {
    Vm *vm = call->vm;
    const Value value = call->arguments[0];
    if (is_given(value)) {
        collector_add_parts(vm->collector, call->arguments + 1, call->count - 1,
                            value.type == VALUE_BOOLEAN ? value.boolean : number_argument(call, 0));
    }
    return NIL;
}

static Value begin_group(const Call *call) {
    return boolean_value(collector_begin_group(call->vm->collector, call->arguments, call->count));
}

static Value end_group(const Call *call) {
    collector_end_group(call->vm->collector);
    return NIL;
}

static Value numbered(const Call *call) {
    const Value pairs = list_value(call->vm);
    Value element;
    for_each_value (call->vm, element, call->arguments[0]) {
        const Value pair = list_value(call->vm);
        list_push(call->vm, pair.list, integer_value(pairs.list->count + 1));
        list_push(call->vm, pair.list, element);
        list_push(call->vm, pairs.list, pair);
    }
    return pairs;
}

static const NgramModel *model_of(Value value) {
    return is_handle(value, &ngram_class) ? value.handle->data : NULL;
}

Ranker ranker_of(Vm *vm, Value templates, Weights *table) {
    if (!is_handle(templates, &templates_class)) {
        vm_fail(vm, "templates are declared with `features NAME { ... }`; this is %s",
                describe_type(vm, templates));
    }
    return (Ranker){vm,
                    ((const TemplateSet *)templates.handle->data)->templates,
                    model_of,
                    table,
                    NIL,
                    AFFORDABLE_SEARCH,
                    .reranked = DEFAULT_RERANKED};
}

Ranker ranker_of_model(Vm *vm, Arena *arena, Value model) {
    if (model.type != VALUE_MAP) {
        Ranker ranker = ranker_of(vm, model, weights_create(arena));
        ranker.is_unweighted = true;
        return ranker;
    }
    return ranker_of(vm, map_field(vm, model, "templates"),
                     weights_of_value(vm, arena, map_field(vm, model, "weights")));
}

static Value rank(const Call *call) {
    enum { FOREST, MODEL, INPUT, BEAM, RERANK };
    Vm *vm = call->vm;
    const Forest *forest = forest_argument(call, FOREST);
    Arena *arena = arena_open(vm->context);
    Ranker ranker = ranker_of_model(vm, arena, call->arguments[MODEL]);
    const Value beam = call->arguments[BEAM];
    ranker.input = is_given(call->arguments[INPUT]) ? call->arguments[INPUT] : NIL;
    ranker.beam = !is_given(beam)                               ? AFFORDABLE_SEARCH
                  : beam.type == VALUE_REAL && isinf(beam.real) ? EXACT_SEARCH
                                                                : beam_argument(call, BEAM);
    ranker.reranked =
        is_given(call->arguments[RERANK]) ? beam_argument(call, RERANK) : ranker.reranked;
    const Value ranked =
        forest_value(vm, arena, forest_rank(arena, forest, &ranker), call->arguments[FOREST]);
    list_push(vm, ranked.handle->held,
              call->arguments[MODEL].type == VALUE_MAP
                  ? map_field(vm, call->arguments[MODEL], "weights")
                  : NIL);
    return ranked;
}

const HandleClass ranking_class = {"ranking", NULL, NULL};

static Value option_of(Vm *vm, Map *options, const char *name) {
    return map_get(vm, options, string_value(vm, slice_of(name)));
}

static uint32_t length_of(Vm *vm, Map *options, const char *name) {
    const Value length = option_of(vm, options, name);
    if (is_given(length) &&
        (length.type != VALUE_INTEGER || length.integer < 1 || length.integer > INT32_MAX)) {
        vm_fail(vm, "`%s` is a whole number from 1, not %s", name, describe_value(vm, length));
    }
    return is_given(length) ? (uint32_t)length.integer : NONE;
}

Handle *ranking_value(Vm *vm, Value options, bool may_read) {
    Arena *arena = arena_open(vm->context);
    Ranking *ranking = arena_new(arena, Ranking);
    Handle *handle = handle_value(vm, &ranking_class, arena, ranking, NIL).handle;
    *ranking = (Ranking){
        .is_exact = is_true(vm, option_of(vm, options.map, "exact")),
        .lists_derivations = is_true(vm, option_of(vm, options.map, "derivations")),
        .beam = length_of(vm, options.map, "beam"),
        .reranked = length_of(vm, options.map, "rerank"),
        .summed = length_of(vm, options.map, "sum"),
    };
    if (ranking->is_exact + (ranking->beam != NONE) + (ranking->reranked != NONE) > 1) {
        fail(vm->context, FAILURE_ERROR, vm_location(vm),
             "give only one of --beam, --exact and --rerank");
    }
    const Value weights = option_of(vm, options.map, "weights");
    const Value ngrams = option_of(vm, options.map, "lm");
    Value model = option_of(vm, options.map, "model");
    list_push(vm, handle->held, weights);
    list_push(vm, handle->held, ngrams);
    if (is_given(weights)) {
        ranking->weights = weights.type == VALUE_STRING && may_read
                               ? weights_read(arena, source_read(arena, weights.string->text))
                               : weights_of_value(vm, arena, weights);
    }
    ranking->ngrams = ngrams.type == VALUE_STRING && may_read
                          ? ngram_read(arena, ngrams.string->text)
                          : model_of(ngrams);
    if (is_given(ngrams) && ranking->ngrams == NULL) {
        vm_fail(vm, "`lm` is an n-gram model, not %s", describe_type(vm, ngrams));
    }
    if (model.type == VALUE_STRING && may_read) {
        list_push(vm, vm->kept, object_value(&handle->object));
        model = call_library(vm, "ranking", "read_for_ranking", &model, 1);
        vm->kept->count--;
    }
    if (is_given(model)) {
        const Ranker ranker = ranker_of_model(vm, arena, model);
        ranking->trained = arena_copy(arena, &ranker, sizeof ranker);
        const bool is_map = model.type == VALUE_MAP;
        list_push(vm, handle->held, is_map ? map_field(vm, model, "templates") : model);
        list_push(vm, handle->held, is_map ? map_field(vm, model, "weights") : NIL);
    }
    return handle;
}

Value own_model(Vm *vm, const CompiledGrammar *grammar) {
    const Setting *setting = last_setting(&grammar->source->settings, SETTING_MODEL);
    if (setting == NULL) {
        return NIL;
    }
    Arena *scratch = arena_open(vm->context);
    const Source *source = setting->location.source;
    const char *path = path_beside(scratch, source == NULL ? "" : source->path,
                                   symbol_text(vm->context, setting_part(setting, 0)->symbol));
    const bool is_there =
        vm->context->readable != NULL ? is_readable(vm->context, path) : access(path, F_OK) == 0;
    if (!is_there) {
        warn(vm->context, setting->location, "there is no file %s, so no model ranks the results",
             path);
    }
    const Value found = is_there ? string_value(vm, slice_of(path)) : NIL;
    arena_close(scratch);
    return found;
}

static Value model_path(const Call *call) {
    return own_model(call->vm, grammar_argument(call, 0));
}

static Value open_ranking(const Call *call) {
    map_argument(call, 0);
    return object_value(&ranking_value(call->vm, call->arguments[0], true)->object);
}

static Handle *ranking_argument(const Call *call, uint32_t position) {
    return call->arguments[position].type == VALUE_MAP
               ? ranking_value(call->vm, call->arguments[position], false)
               : handle_argument(call, position, &ranking_class);
}

static Value ranked(const Call *call) {
    Vm *vm = call->vm;
    const Forest *forest = forest_argument(call, 0);
    const uint32_t wanted = is_given(call->arguments[2]) ? beam_argument(call, 2) : 0;
    Handle *ranking = ranking_argument(call, 1);
    list_push(vm, vm->kept, object_value(&ranking->object));
    Arena *arena = arena_open(vm->context);
    const Value result = forest_value(
        vm, arena, forest_ranked(arena, forest, ranking->data, wanted), call->arguments[0]);
    list_push(vm, result.handle->held, vector_pop(vm->kept));
    return result;
}

static Value unit_of_scores(const Call *call) {
    return real_value(score_unit(ranking_argument(call, 0)->data));
}

static Value describe_templates(const Call *call) {
    Vm *vm = call->vm;
    const Handle *handle = handle_argument(call, 0, &templates_class);
    const TemplateSet *set = handle->data;
    const Value description = map_value(vm);
    const Value names = list_value(vm);
    for (uint32_t i = 0; i < set->names.count; i++) {
        list_push(vm, names.list, symbol_value(vm, set->names.items[i]));
    }
    map_set_field(vm, description.map, "name", symbol_value(vm, handle->name));
    set_text_field(vm, description.map, "file", set->location.source->path);
    map_set_field(vm, description.map, "heads", names);
    map_set_field(vm, description.map, "reranks", boolean_value(templates_rerank(&set->templates)));
    return description;
}

static Value load_templates(const Call *call) {
    const char *path = path_argument(call, 0);
    /* Where the library asks, a model or an option has named the file, and not the user's script.
     */
    const bool is_users_call =
        !vector_last(&call->vm->frames).closure->function->module->is_library;
    const Module *module = load_script(
        call->vm, path, has_trusted_caller(call) && (call->vm->trusts_files || is_users_call));
    const bool is_named = is_given(call->arguments[1]);
    const Value found =
        is_named ? module_find(module, symbol_argument(call, 1)) : module->last_templates;
    if (!is_handle(found, &templates_class)) {
        vm_fail(call->vm, "%s declares no features%s%s", path, is_named ? " named " : "",
                is_named ? call->arguments[1].string->text : "");
    }
    return found;
}

static const BuiltinDefinition definitions[] = {
    {"%templates(name)", declare_templates, NULL, CONFINED},
    {"%template(set, ...)", declare_template, NULL, CONFINED},
    {"%use templates(set, other)", use_templates, NULL, CONFINED},
    {"%feature(value, ...)", add_feature, NULL, PURE},
    {"%begin group(...)", begin_group, NULL, PURE},
    {"%end group()", end_group, NULL, PURE},
    {"%numbered(values)", numbered, NULL, PURE},
    {"rank(forest, model, input?, beam?, rerank?)", rank,
     "The forest with a model's scores. A model is a map with `templates` and `weights`; templates "
     "alone give all their features, and no score. The beam can be `inf`.",
     CONFINED},
    {"open_ranking(options)", open_ranking,
     "What the command line's options ask for, given as a map: `weights`, `lm`, `model`, `beam`, "
     "`exact`, `rerank`, `sum` and `derivations`. The first three are values or paths.",
     CONFINED},
    {"model_path(grammar)", model_path,
     "The file of the model that the grammar names with `set model`, or nil. It warns if the file "
     "is not there.",
     CONFINED},
    {"ranked(forest, ranking, best?)", ranked,
     "The forest as the command line ranks it. The ranking is an open one, or its map without "
     "paths. With `best`, an exact search proves only so many results.",
     CONFINED},
    {"score_unit(ranking)", unit_of_scores,
     "The natural log that a score of 1 stands for. It is log(10) for `lm` without `weights`.",
     CONFINED},
    {"describe_templates(templates)", describe_templates,
     "A map with their `name`, `file` and `heads`, and whether one `reranks`.", PURE},
    {"load_templates(path, name?)", load_templates, "A script's last `features`, unless named.",
     CONFINED},
};

DEFINE_TOPIC(ranking_topic, "Ranking", definitions);
