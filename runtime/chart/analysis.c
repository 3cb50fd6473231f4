/* Runs a chart on an input. */
#include "runtime/base/diagnostic.h"
#include "runtime/chart/chart.h"
#include "runtime/chart/tokens.h"

typedef struct {
    Arena *arena;
    Analysis *analysis;
    Chart *chart;
} Search;

static void keep_predicates(const Search *search) {
    Analysis *analysis = search->analysis;
    const Terms *members = &search->chart->combiner->input->members;
    for (uint32_t i = 0; i < members->count; i++) {
        vector_push(search->arena, &analysis->predicates,
                    term_copy(search->arena, members->items[i]));
    }
    analysis->were_said = bits_create(search->arena, members->count);
    for (uint32_t i = 0; i < analysis->matches.count; i++) {
        if (analysis->matches.items[i] != NONE) {
            bits_add(analysis->were_said, analysis->matches.items[i]);
        }
    }
}

static void run_search(void *data) {
    const Search *search = data;
    Analysis *analysis = search->analysis;
    Chart *chart = search->chart;
    chart->coverage->fill(chart);
    ItemId goal = chart_add_goal(chart);
    const bool is_mended = analysis->options.most_penalty > 0;
    goal = goal == NONE && is_mended ? chart_mend(chart) : goal;
    if (chart->is_traced) {
        trace_items(chart, goal);
    }
    analysis->steps = chart->combiner->steps;
    analysis->forest = chart_extract(chart, search->arena, goal);
    analysis->forest->provenance = &analysis->provenance;
    if (!is_mended) {
        analysis->forest = forest_refined(search->arena, analysis, analysis->forest);
    }
    if (analysis->forest->node_count == 0 && !is_mended && analysis->kind == INPUT_SENTENCE &&
        !analysis->is_of_lattice) {
        chart_find_fragments(chart, search->arena, goal);
    }
    RuleCost *costs = chart->combiner->options->costs;
    for (EdgeId i = 0; costs != NULL && i < forest_edge_count(analysis->forest); i++) {
        const RuleId rule = rule_of_edge(analysis, &analysis->forest->edges[i]);
        costs[rule == NONE ? GOAL_RULE : rule].uses++;
    }
    if (needs_lookup(analysis->grammar)) {
        analysis->forest = forest_spelt(search->arena, analysis, analysis->forest);
    }
    analysis->forest->provenance = &analysis->provenance;
    if (chart->is_pruned) {
        analysis->forest->method =
            format_string(search->arena, "chart beam %u", analysis->options.beam);
        analysis->forest->is_pruned = true;
    }
    if (analysis->kind == INPUT_MEANING) {
        keep_predicates(search);
    }
}

/* Whole categories may be asked for later, and that needs the same options. */
static SearchOptions keep_options(Arena *arena, const SearchOptions *options) {
    SearchOptions kept = *options;
    kept.trace = NULL;
    kept.costs = NULL;
    kept.vocabulary = NULL;
    if (options->omissions != NULL) {
        Omissions *omissions = arena_new(arena, Omissions);
        for (uint32_t i = 0; i < options->omissions->count; i++) {
            const Omission *own = &options->omissions->items[i];
            vector_push(arena, omissions, (Omission){term_copy(arena, own->predicate), own->cost});
        }
        kept.omissions = omissions;
    }
    return kept;
}

static Chart *open_chart(Combiner *combiner, const TextTokens *tokens, const Automaton *lattice) {
    const InputKind kind = combiner->analysis->kind;
    if (kind != INPUT_SENTENCE) {
        return chart_create(combiner->arena, combiner,
                            kind == INPUT_NONE ? &length_coverage : &bag_coverage, 1);
    }
    const InputLattice input = lattice != NULL
                                   ? (InputLattice){.automaton = lattice}
                                   : lattice_of_tokens(combiner->arena, combiner->grammar, tokens);
    return chart_of_tokens(combiner, &input);
}

/* A sentence is given as its tokens, or as a lattice. */
typedef struct {
    InputKind kind;
    const Term *term;
    const TextTokens *tokens;
    const Automaton *lattice;
} SearchInput;

/* A test must see its values. A beam or a record of the chart must have only true items. */
static Precision first_precision(const CompiledGrammar *grammar, InputKind kind,
                                 const SearchOptions *options) {
    if (grammar->restricted == NULL || grammar->has_tests ||
        (options->filters & FILTER_RESTRICTOR) == 0) {
        return (Precision){.shown = ~(Doubts)MEMBER_DOUBT};
    }
    return (Precision){.is_coarse = (kind == INPUT_SENTENCE || kind == INPUT_MEANING) &&
                                    options->trace == NULL && options->beam == 0 &&
                                    options->most_penalty == 0};
}

static Analysis *search_chart(Arena *arena, const CompiledGrammar *grammar, SearchInput input,
                              const SearchOptions *options) {
    Context *context = arena_context(arena);
    Analysis *analysis = arena_new(arena, Analysis);
    *analysis =
        (Analysis){.provenance = {&analysis_class, has_gaps(grammar) ? &grammar->yields : NULL,
                                  &grammar->text},
                   .grammar = grammar,
                   .options = keep_options(arena, options),
                   .kind = input.kind,
                   .input = term_copy(arena, input.term),
                   .is_of_lattice = input.lattice != NULL};
    Arena *scratch = arena_open(context);
    Input *bag = input_create(scratch, grammar, input.kind, analysis->input, options->omissions);
    analysis->has_other_meanings = options->omissions != NULL || bag->open_names.count > 0 ||
                                   grammar->unasked.count > 0 || bag->mrs != NULL;
    const Precision precision = first_precision(grammar, input.kind, options);
    analysis->precision = precision;
    Search search = {arena, analysis,
                     open_chart(combiner_create(scratch, arena, analysis, bag, options, precision),
                                input.tokens, input.lattice)};
    if (!protect(context, run_search, &search)) {
        if (context->failure.kind == FAILURE_LIMIT) {
            chart_blame_budget(search.chart);
        }
        unwind(context);
    }
    arena_close(scratch);
    if (analysis->merged_carried_values && (options->filters & FILTER_RESTRICTOR) != 0) {
        SearchOptions whole = *options;
        whole.filters &= ~(unsigned)FILTER_RESTRICTOR;
        return search_chart(arena, grammar, input, &whole);
    }
    return analysis;
}

static const Term *words_of_tokens(Arena *arena, const TextTokens *tokens) {
    TermBuilder words = {.arena = arena};
    term_open(&words, TERM_SEQUENCE, NO_SYMBOL);
    for (uint32_t i = 0; i < tokens->count; i++) {
        term_add_leaf(&words, TERM_WORD, tokens->items[i].word);
    }
    term_close(&words, 0);
    return words.items;
}

/* The first tokenisation that has a result counts. If none has, the likeliest is explained. */
Analysis *analyse(Arena *arena, const CompiledGrammar *grammar, InputKind kind, const Term *input,
                  const SearchOptions *options) {
    if (kind == INPUT_MEANING || kind == INPUT_NONE) {
        return search_chart(arena, grammar, (SearchInput){kind, .term = input}, options);
    }
    const Tokenisations attempts = list_tokenisations(arena, grammar, input);
    Analysis *chosen = NULL;
    for (uint32_t i = 0;
         i < attempts.count &&
         (chosen == NULL || (chosen->forest->node_count == 0 && options->trace == NULL));
         i++) {
        const Tokenisation *attempt = &attempts.items[i];
        Analysis *analysis = search_chart(
            arena, grammar,
            (SearchInput){kind, words_of_tokens(arena, &attempt->tokens), &attempt->tokens, NULL},
            options);
        analysis->dropped_marks = attempt->dropped;
        chosen = chosen == NULL || analysis->forest->node_count > 0 ? analysis : chosen;
    }
    return chosen;
}

const char *describe_dropped_marks(Arena *arena, const Analysis *analysis) {
    Text marks = {.arena = arena};
    Interner seen = {.arena = arena};
    for (uint32_t i = 0; i < analysis->dropped_marks.count; i++) {
        const Symbol mark = analysis->dropped_marks.items[i];
        if (interner_add(&seen, &mark, sizeof mark)) {
            text_format(&marks, "%s'%s'", marks.count == 0 ? "" : " or ",
                        symbol_text(arena_context(arena), mark));
        }
    }
    return marks.count == 0 ? NULL
                            : format_string(arena, "the grammar has no %s, so that was left out",
                                            text_string(&marks));
}

Analysis *analyse_lattice(Arena *arena, const CompiledGrammar *grammar, const Automaton *automaton,
                          const SearchOptions *options) {
    const Automaton *lattice = automaton_as_lattice(arena, automaton);
    TermBuilder words = {.arena = arena};
    term_open(&words, TERM_SEQUENCE, NO_SYMBOL);
    for (uint32_t i = 0; i < lattice->arcs.count; i++) {
        if (lattice->arcs.items[i].label != EMPTY_LABEL) {
            term_add_leaf(&words, TERM_WORD, token_value(lattice->arcs.items[i].label));
        }
    }
    term_close(&words, 0);
    return search_chart(arena, grammar, (SearchInput){INPUT_SENTENCE, words.items, NULL, lattice},
                        options);
}
