#include "runtime/train/rule_weights.h"

#include "runtime/forest/product.h"
#include "runtime/forest/semiring.h"

#include <math.h>

struct RuleFitter {
    Provenance provenance;
    Arena *arena;
    Transducer *transducer;
    double *scores;           /* by rule */
    VECTOR(Forest *) forests; /* each label is a rule's number, and `value` the rest of the score */
};

static const char *describe(const Provenance *provenance, uint32_t label, Arena *arena,
                            Location *location) {
    const Transducer *transducer = ((const RuleFitter *)provenance)->transducer;
    if (label == NONE) {
        return NULL;
    }
    Text text = {.arena = arena};
    *location = transducer->rules.items[label]->location;
    sync_print_rule(&text, transducer->source, transducer->rules.items[label]);
    return text_string(&text);
}

/* A state that was never used keeps its weights. */
static void set_weights(Arena *scratch, const RuleFitter *fitter, const double *counts) {
    const RuleList *rules = &fitter->transducer->rules;
    double *totals = arena_array(scratch, double, symbol_count(arena_context(scratch)));
    for (uint32_t i = 0; i < rules->count; i++) {
        totals[term_name(rules->items[i]->mother)] += counts[i];
    }
    for (uint32_t i = 0; i < rules->count; i++) {
        const double total = totals[term_name(rules->items[i]->mother)];
        fitter->scores[i] = total > 0 ? log(counts[i] / total) : fitter->scores[i];
    }
}

RuleFitter *rule_fitter_create(Arena *arena, Transducer *transducer) {
    static const ProvenanceClass class = {.describe = describe};
    const RuleList *rules = &transducer->rules;
    RuleFitter *fitter = arena_new(arena, RuleFitter);
    *fitter = (RuleFitter){
        {.class = &class}, arena, transducer, .scores = arena_array(arena, double, rules->count)};
    double *weights = arena_array(arena, double, rules->count);
    for (uint32_t i = 0; i < rules->count; i++) {
        fitter->scores[i] = rules->items[i]->score;
        weights[i] = exp(fitter->scores[i]);
    }
    set_weights(arena, fitter, weights);
    return fitter;
}

void rule_fitter_write(const RuleFitter *fitter, Grammar *grammar) {
    for (uint32_t i = 0; i < fitter->transducer->rules.count; i++) {
        Rule rule = *fitter->transducer->rules.items[i];
        rule.has_weight = false;
        rule.score = fitter->scores[i];
        grammar_add(grammar, &rule);
    }
}

bool rule_fitter_add(RuleFitter *fitter, const Automaton *source, const Automaton *target) {
    ForestBuilder builder = {.arena = arena_open(arena_context(fitter->arena))};
    const Forest *all =
        translate(builder.arena,
                  &(TranslationSettings){.main = fitter->transducer, .max_span = NONE}, source);
    const Forest *forced =
        product_with_automaton(builder.arena, all, target, (Factor){SIDE_OUTPUT, NO_SYMBOL, 1});
    const Translation *translation = translation_of(all);
    for (uint32_t i = 0; i < forest_edge_count(forced); i++) {
        Edge edge = forced->edges[i];
        const Edge *base = base_edge(forced, &edge);
        const RuleUse *use =
            base == NULL || base->label == NONE ? NULL : &translation->uses.items[base->label];
        edge.label = use == NULL ? NONE : use->rule;
        edge.own.value +=
            base == NULL || base->own.vector == 0
                ? 0
                : (float)vector_last(&translation->vectors.items[base->own.vector - 1]).value;
        forest_add_edge(&builder, edge, forced->tails + edge.first_tail);
    }
    const bool is_derived = forced->node_count > 0;
    if (is_derived) {
        Forest *forest = forest_finish(fitter->arena, &builder, forced->root);
        forest->provenance = &fitter->provenance;
        vector_push(fitter->arena, &fitter->forests, forest);
    }
    arena_close(builder.arena);
    return is_derived;
}

double rule_fitter_round(RuleFitter *fitter) {
    Arena *arena = arena_open(arena_context(fitter->arena));
    double *counts = arena_array(arena, double, fitter->transducer->rules.count);
    double likelihood = 0;
    for (uint32_t i = 0; i < fitter->forests.count; i++) {
        const Forest *forest = fitter->forests.items[i];
        for (Edge *edge = forest->edges; edge < forest->edges + forest_edge_count(forest); edge++) {
            edge->score = edge->own.value + (edge->label == NONE ? 0 : fitter->scores[edge->label]);
        }
        Arena *scratch = arena_open(forest->context);
        const Posteriors posteriors = forest_posteriors(scratch, forest);
        likelihood += posteriors.log_total;
        for (uint32_t j = 0; j < forest_edge_count(forest); j++) {
            if (forest->edges[j].label != NONE) {
                counts[forest->edges[j].label] += posteriors.uses[j];
            }
        }
        arena_close(scratch);
    }
    set_weights(arena, fitter, counts);
    arena_close(arena);
    return likelihood;
}
