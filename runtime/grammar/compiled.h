/*
 * A grammar as the chart sees it; only its shelf of memos ever changes.
 *
 * The rules' daughters form a trie of dotted rules, so that rules with a common prefix share their
 * work. Each dotted rule has the bytecode that matches one daughter. A rule hangs from the dotted
 * rule of its last daughter, with the bytecode that builds its mother and predicates.
 *
 * Names are numbered densely as keys: first categories, then helper categories, then the lexical
 * keys of lexical.h, then words. Types that can unify share one key.
 */
#ifndef VLOT_GRAMMAR_COMPILED_H
#define VLOT_GRAMMAR_COMPILED_H

#include "runtime/base/index.h"
#include "runtime/grammar/grammar.h"
#include "runtime/grammar/mrs_layout.h"
#include "runtime/grammar/packing.h"
#include "runtime/grammar/quick_check.h"
#include "runtime/grammar/spelling.h"
#include "runtime/grammar/text_rules.h"

enum {
    KEY_ANY,         /* of a category whose name is not known */
    DOTTED_ROOT = 0, /* no daughter has been matched yet */
    DOTTED_GOAL = 1, /* matches the start category; it is not in the trie */
    GOAL_RULE = 0,
};

typedef uint32_t KeyId;
typedef uint32_t DottedId;
typedef uint32_t RuleId;

/* A row of daughters that some rules begin with. It has the bytecode that matches the last one. */
typedef struct {
    DottedId parent;
    KeyId key;
    ProgramId program;
    YieldId yield;    /* over the row before it and its own daughter; see yield_of_step */
    RuleId some_rule; /* that passes through here, for messages */
    bool is_apart;    /* the daughter need not begin where that row's first component ends */
    bool is_promotion;
    bool can_wait; /* it has a first daughter with types, and its rules have more; see postponing.c
                    */
    bool is_spanning; /* all its rules are */
    bool is_bare;     /* a word or just a name: its key decides, and no bytecode need run */
} DottedRule;

/* What a rule does once all its daughters are matched. */
typedef struct {
    const Rule *declaration; /* NULL for the goal */
    const Term *predicates;  /* a BAG, with sorts spelt out; with MRS, only what an input needs */
    double score;
    DottedId last_dotted;
    KeyId key; /* the mother's */
    ProgramId mother;
    uint32_t first_program; /* of its predicates, in `predicate_programs` */
    uint32_t predicate_count;
    ProgramId test, shared, appends;  /* each gathers some values, or is NONE */
    ProgramId own;                    /* likewise the lists that it adds to an MRS */
    uint32_t family, family_size;     /* the rules of an entry with companions */
    Symbol first_word, rarest_symbol; /* what an input must have for the rule to be of use */
    bool is_helper, is_promotion;
    bool is_parse_only;
    bool is_spanning;  /* in parsing, it must cover the whole input */
    bool is_idiomatic; /* one of its own predicates is */
    bool carries;      /* some part of it is left out under the restrictor */
    bool is_bare;      /* the mother is just a name, and there is nothing else to do */
} CompiledRule;

enum {
    NAME_IS_STRUCTURE = 1, /* it is a category, or is written with brackets */
    NAME_IS_WRITTEN = 2,   /* as a constant, so it cannot be an index */
};

typedef struct {
    uint32_t category_key, word_key; /* KEY_ANY where it has none */
    uint32_t flags;
} NameUse;

/* What parses with a grammar leave for the next one; the latest first. See runtime/chart/memo.c. */
enum { SHELF_SIZE = 4 };
typedef struct {
    struct {
        Arena *arena; /* which closes with the grammar's */
        struct Memo *memo;
    } slots[SHELF_SIZE];
} Shelf;

Shelf *shelf_create(Arena *arena);

typedef struct CompiledGrammar {
    const Grammar *source;
    const Term *start;
    Numbers goals[2]; /* the programs of the start's alternatives, for parsing and for generation */
    /* A twin with the shorter programs of a coarse search, and the same numbers; or NULL. */
    struct CompiledGrammar *restricted;
    const MrsLayout *mrs; /* these may be NULL */
    Packing *packing;
    const struct ChartMapping *mapping;
    const struct MrsPatterns *triggers, *idioms;
    const Regex *idiomatic; /* which the keys of some predicates match; NULL where `idioms` is */
    Table rule_predicates;  /* then the keys of those that rules add, and not entries */
    VECTOR(NumberSlice) dependencies; /* two paths for each; see `set depends` */
    TextRules text;
    Spelling spelling;
    Table unasked; /* the names of the predicates that generation may add */
    VECTOR(CompiledRule) rules;
    VECTOR(DottedRule) dotted_rules;
    ProgramStore store;
    Numbers predicate_programs;
    uint32_t register_count;
    Interner yields;       /* empty unless some rule has a gap, or changes the order */
    uint64_t *gapped_keys; /* those of several components; NULL in a grammar without yields */

    NameUse *names; /* by symbol */
    uint32_t name_count;
    Symbols keys;
    uint32_t first_helper_key, first_lexical_key, first_word_key;
    KeyId *lexical_keys; /* by a category's key; KEY_ANY where it has none */
    Index cased_words;   /* where case is ignored: by a word in lower case, those that are not */
    Index
        longer_entries;  /* by a word in that form: the lexical entries that have it among others */
    bool has_open_names; /* some category's name is a variable or a choice */
    bool has_one_key;    /* the same, in a grammar with types */
    bool needs_rule;     /* an entry alone is no sentence */
    bool has_predicates, has_companions, has_spanning_rules;
    bool has_tests;    /* or appends */
    bool has_formulas; /* values that formula.h reduces */

    Index children,
        completions;      /* by dotted rule: the dotted rules that follow, and the rules that end */
    Index live_registers; /* by dotted rule: those that later dotted rules and rules read */
    Index mothers;        /* by dotted rule: the keys of the rules that pass through it */
    Index first_dotted;   /* by key */

    Table open_places;  /* by a predicate's name and an argument's position: those where an open
                           entry has its word */
    uint64_t *nullable; /* keys that may cover no words */
    Index corner_of, corners;            /* by key: what it can begin, and what it can begin with */
    const struct Boundaries *boundaries; /* in their place, where there are gaps; may be NULL */
    Index rules_by_symbol;               /* by `rarest_symbol` */
    /* The rules that the start leads to by names alone, and their dotted rules. No other can be of
     * use. */
    uint64_t *reachable_rules, *reachable_dotted;
    QuickCheck quick_check;
    Numbers waiting_dotted; /* those that can wait */
    Shelf *memos;
} CompiledGrammar;

/* The result lives in `arena`, and refers to `source`. */
CompiledGrammar *grammar_compile(Arena *arena, const Grammar *source);

static inline bool has_gaps(const CompiledGrammar *grammar) {
    return grammar->gapped_keys != NULL;
}

static inline bool has_meanings(const CompiledGrammar *grammar) {
    return grammar->has_predicates || grammar->mrs != NULL;
}

static inline bool has_lexical_level(const CompiledGrammar *grammar) {
    return grammar->first_word_key > grammar->first_lexical_key;
}

static inline bool is_lexical_key(const CompiledGrammar *grammar, KeyId key) {
    return key >= grammar->first_lexical_key && key < grammar->first_word_key;
}

/* Whether a token can be something other than the word with its spelling. */
static inline bool needs_lookup(const CompiledGrammar *grammar) {
    return has_lexical_level(grammar) || grammar->text.ignores_case;
}

static inline bool is_idiomatic_key(const CompiledGrammar *grammar, Symbol key) {
    return regex_next(grammar->idiomatic, symbol_slice(arena_context(grammar->source->arena), key),
                      &(RegexMatch){.count = 0});
}

static inline NameUse name_use(const CompiledGrammar *grammar, Symbol symbol) {
    return symbol < grammar->name_count ? grammar->names[symbol] : (NameUse){0};
}

static inline NumberSlice program_of(const CompiledGrammar *grammar, uint32_t program) {
    return interned_numbers(&grammar->store.programs, program);
}

static inline NumberSlice predicate_program(const CompiledGrammar *grammar,
                                            const CompiledRule *rule, uint32_t position) {
    return program_of(grammar, grammar->predicate_programs.items[rule->first_program + position]);
}

/* Appends the dotted rules of the rule's daughters, in order. */
void list_dotted_rules(Arena *arena, const CompiledGrammar *grammar, const CompiledRule *rule,
                       Numbers *steps);

/* Appends the constants that are a predicate's name and arguments, unless it can be unasked. */
void list_predicate_symbols(Arena *arena, const CompiledGrammar *grammar, const Term *predicate,
                            Symbols *symbols);

/* Fills in the indexes that follow from the rules and steps. */
void build_indexes(CompiledGrammar *grammar, Arena *arena, Arena *scratch);

/* In survey.c. The twin gets the same. */
void choose_quick_check(CompiledGrammar *whole, Arena *arena, Arena *scratch);

/* In rehearsal.c. */
void learn_type_tests(const CompiledGrammar *grammar, Arena *arena);

void grammar_disassemble(Text *text, const CompiledGrammar *grammar);

#endif
