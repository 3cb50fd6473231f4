/* Parses or generates from one line, and says what stands in the way. */
#include "lang/cli/cli.h"
#include "runtime/diagnose/miss.h"
#include "runtime/lib/forests.h"

#include <string.h>

/* Finds a word, or a predicate by its name, so that the caret can point at it. */
static Location locate_part(const Line *line, const Term *part) {
    const Symbol symbol = part->kind == TERM_WORD ? part->symbol : term_name(part);
    const Slice name = symbol_slice(line->invocation->context, symbol);
    const char *text = line->source->text.start;
    const char *whole =
        part->kind == TERM_STRUCTURE ? strstr(text, term_string(line->arena, part)) : NULL;
    for (const char *found = whole != NULL ? whole : strstr(text, name.start);
         found != NULL && name.length > 0; found = strstr(found + 1, name.start)) {
        if ((found == text || strchr(" \t,", found[-1]) != NULL) &&
            strchr(" \t\r,(", found[name.length]) != NULL) {
            return (Location){line->source, (uint32_t)(found - text)};
        }
    }
    return (Location){line->source, 0};
}

typedef struct {
    Line *line;
    const Analysis *analysis;
    const char *message;
} Explanation;

static void find_explanation(void *data) {
    Explanation *explanation = data;
    const SearchOptions options = search_options(explanation->line->invocation->vm);
    explanation->message =
        explanation->analysis->kind == INPUT_MEANING
            ? find_unsupplied(explanation->line->arena, explanation->analysis)
            : find_nearest_miss(explanation->line->arena, explanation->analysis, &options, false)
                  .message;
}

/* The answer, that there is no parse, stands even if the search for the reason fails. */
static void explain_failure(Line *line, const Analysis *analysis) {
    Explanation explanation = {line, analysis, "the search for the reason was cut off"};
    const bool is_parse = analysis->kind == INPUT_SENTENCE;
    if (is_parse) {
        protect(line->invocation->context, find_explanation, &explanation);
    } else {
        succeeds_within_share(line->invocation->context, 100, find_explanation, &explanation);
    }
    if (line->object != NULL) {
        set_text_field(line->invocation->vm, line->object, "why", explanation.message);
    }
    note_on_line(line, "no %s: %s", is_parse ? "parse" : "sentence", explanation.message);
}

static void report_obstacles(Line *line, const Analysis *analysis) {
    Vm *vm = line->invocation->vm;
    Obstacles obstacles = find_obstacles(line->arena, analysis);
    const bool explains_mrs =
        analysis->kind == INPUT_MEANING && analysis->grammar->mrs != NULL && line->object == NULL;
    if (explains_mrs && obstacles.count > 0 && !obstacles.items[0].is_unknown) {
        obstacles.count = 0; /* a property may be what keeps those relations unsaid */
    }
    List *unknown = line->object == NULL ? NULL : add_json_list(line, "unknown");
    for (uint32_t i = 0; i < obstacles.count; i++) {
        const Term *part = obstacles.items[i].part;
        warn(vm->context, locate_part(line, part), "%s", obstacles.items[i].message);
        if (unknown != NULL && obstacles.items[i].is_unknown) {
            list_push(vm, unknown,
                      part->kind == TERM_WORD
                          ? symbol_value(vm, part->symbol)
                          : string_value(vm, slice_of(term_string(line->arena, part))));
        }
    }
    if (analysis->forest->node_count > 0 || obstacles.count > 0 ||
        has_option(line->invocation, OPTION_COUNT) || analysis->input->size == 1) {
        return;
    }
    if (analysis->is_of_lattice) {
        note_on_line(line, "no path of this lattice has a parse");
    } else if (analysis->kind == INPUT_SENTENCE || explains_mrs) {
        explain_failure(line, analysis);
    } else if (line->object == NULL) {
        note_on_line(line, "no sentence");
    }
}

static void report_dropped_marks(Line *line, const Analysis *analysis) {
    if (analysis->dropped_marks.count == 0) {
        return;
    }
    List *marks = line->object == NULL ? NULL : add_json_list(line, "left_out");
    for (uint32_t i = 0; marks != NULL && i < analysis->dropped_marks.count; i++) {
        list_push(line->invocation->vm, marks,
                  symbol_value(line->invocation->vm, analysis->dropped_marks.items[i]));
    }
    note_on_line(line, "%s", describe_dropped_marks(line->arena, analysis));
}

static bool reads_lattices(const Invocation *invocation) {
    static const char *const forms[] = {"text", "lattice"};
    return choice_option(invocation, OPTION_INPUT, forms, COUNT_OF(forms)) == 1;
}

const Analysis *analyse_line(Line *line) {
    const InputKind kind = line->kind;
    Invocation *invocation = line->invocation;
    SearchOptions options = search_options(invocation->vm);
    options.filters = invocation->filters;
    options.costs = invocation->costs;
    options.beam = (uint32_t)bounded_option(invocation, OPTION_CHART_BEAM, 0, 1, INT32_MAX);
    const Source *source = line->source;
    Arena *arena = line->arena;
    const Analysis *analysis =
        reads_lattices(invocation) && slice_trim(source->text).length > 0
            ? analyse_lattice(arena, line->grammar,
                              automaton_read_lattice(arena, source, slice_trim(source->text)),
                              &options)
            : analyse(arena, line->grammar, kind,
                      kind == INPUT_MEANING
                          ? invocation->vm->frontend.read_term(arena, source, TERM_BAG)
                          : term_of_text(arena, source->text, (Location){source, 0}),
                      &options);
    report_dropped_marks(line, analysis);
    const bool is_done = give_count(line, analysis->forest);
    report_obstacles(line, analysis);
    return is_done ? NULL : analysis;
}

void analyse_lines(Invocation *invocation, InputKind kind, uint64_t wanted,
                   void (*answer)(Line *line)) {
    start_interpreter(invocation);
    reads_lattices(invocation); /* a wrong name is refused once, before any line */
    const CompiledGrammar *grammar = open_grammar(invocation);
    Ranking *ranking = open_ranking(invocation, grammar);
    ranking->lists_derivations |= kind == INPUT_SENTENCE; /* all parses have the same text */
    if (ranking->weights != NULL) {
        check_grammar_weights(grammar->source, ranking->weights, ranking->ngrams != NULL);
    }
    if (has_option(invocation, OPTION_PROFILE) && jobs_option(invocation) > 1) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE,
             "--profile counts in one process; leave out --jobs");
    }
    if (has_option(invocation, OPTION_PROFILE)) {
        invocation->costs =
            arena_array(invocation->context->permanent, RuleCost, grammar->rules.count);
    }
    answer_lines((Line){.invocation = invocation,
                        .kind = kind,
                        .grammar = grammar,
                        .job = ranking,
                        .wanted = wanted},
                 answer);
    note_pruning(invocation);
    if (invocation->costs != NULL) {
        print_profile(invocation, grammar);
    }
}
