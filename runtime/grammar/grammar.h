/*
 * A grammar as it was declared. Every reader, vlot's own and those for other tools' files, ends in
 * these calls. compiled.h turns the result into the tables that the chart runs on.
 */
#ifndef VLOT_GRAMMAR_GRAMMAR_H
#define VLOT_GRAMMAR_GRAMMAR_H

#include "runtime/grammar/settings.h"
#include "runtime/grammar/yield.h"
#include "runtime/term/types.h"

typedef struct {
    Symbol name;
    double value;
} NamedValue;

typedef VECTOR(NamedValue) NamedValues;

typedef enum { GOALS_FAIL, GOALS_HOLD, GOALS_WAIT } GoalVerdict;

typedef struct {
    GoalVerdict verdict;
    const Term *parts; /* a SEQUENCE: the goals with the values that they give, and a LIST of those
                          that wait */
    uint64_t steps;
} GoalAnswer;

/*
 * Runs the goals of a DCG. A goal is a test that can give values to its variables, and that can be
 * tried before they are ground. `goals` is a LIST with a LIST of them for each rule.
 */
typedef struct GoalSolver {
    GoalAnswer (*solve)(const struct GoalSolver *solver, Arena *arena, const Term *goals,
                        bool is_final);
} GoalSolver;

/*
 * A rule's yields, end to end: its first side, its second, and the alignment of their words. That
 * has pairs of positions among each side's words; if it is empty, all are aligned with all.
 */
typedef struct {
    const YieldToken *tokens; /* NULL for a rule that says its daughters in their order */
    uint32_t ends[3];
} RuleYields;

/* A rule or a lexicon entry, with one right side. A synchronous rule is one with two yields. */
typedef struct {
    const Term *mother;
    const Term *daughters; /* a SEQUENCE */
    RuleYields yields;
    const Term *predicates;     /* a BAG, or NULL */
    const Term *test_variables; /* a SEQUENCE, or NULL where there is no test */
    void *test;                 /* belongs to whoever runs tests */
    const GoalSolver *solver;   /* if set, the test's "variables" are goals for it */
    const char *refusal; /* if set, the rule stands for one that could not be read, and must not be
                            reachable */
    Symbol test_text;    /* equal for equal tests; NO_SYMBOL where that cannot be told */
    Symbol name;
    Location location;
    double weight; /* as written */
    double score;  /* its log; a reader can give just this, for a weight too small to write */
    const NamedValue *values;
    uint32_t value_count;
    uint8_t part; /* 0 for the entry itself, then each companion */
    bool has_weight : 1;
    bool is_entry : 1;
    bool is_lexical : 1;   /* it makes an entry from an entry */
    bool is_hidden : 1;    /* an importer's or the compiler's own, which no tree shows */
    bool is_assembled : 1; /* from spliced terms, which may have variables that it does not need */
    bool is_stray : 1;     /* an empty alternative that may be only a `|` too many */
    bool joins_previous : 1; /* an entry and its companions stand together, as a family */
} Rule;

typedef VECTOR(const Rule *) RuleList;

enum { PART_LIMIT = 16, ALIGNMENT = 2 };

/* A side, or the ALIGNMENT. */
static inline NumberSlice rule_yield(const Rule *rule, uint32_t part) {
    const uint32_t start = part == 0 ? 0 : rule->yields.ends[part - 1];
    return (NumberSlice){start == 0 ? rule->yields.tokens : rule->yields.tokens + start,
                         rule->yields.ends[part] - start};
}

/* A feature that a file gives without a name has this before its position, as in cdec. */
#define UNNAMED_FEATURE "PhraseModel_"

typedef enum { GRAMMAR_PLAIN, GRAMMAR_SYNCHRONOUS, GRAMMAR_OF_TREES } GrammarKind;

typedef struct {
    const Term *term;
    Location location;
} PlacedTerm;

typedef struct {
    Symbol name;
    PlacedTerm members; /* a CONSTANT or a CHOICE */
} Sort;

typedef struct Grammar {
    Arena *arena;
    GrammarKind kind;
    Symbol name;
    Location location;
    uint64_t version; /* rises with every change */
    RuleList rules;
    Table used_names;  /* of the rules that `use` brought, and that no own rule has replaced yet */
    Interner replaced; /* the addresses of those that one has, here or in a grammar that is used */
    Interner shared_terms; /* of synchronous rules, which have few different ones */
    VECTOR(Sort) sorts;
    VECTOR(PlacedTerm) defaults;
    TypeDeclarations types;
    const Types *ready_types; /* made from just those by an importer that needed them; or NULL */
    const struct Tagger *ready_tagger; /* from an image, which needs no other file; or NULL */
    Settings settings;
    Symbols head_features;
    PlacedTerm start; /* its term is NULL where none was declared */
    enum { START_AT_FIRST_RULE, START_AT_FIRST_LINE, START_AT_FIRST_NAME } start_convention;
    bool keeps_duplicates;   /* a rule that stands twice is two rules, as in cdec */
    bool has_unquoted_words; /* so a mistyped category has become a word */
    bool merges_equal_trees; /* as NLTK does, where two rules give the same tree */
    Symbol quiet_feature;    /* an importer's own feature, which trees show only where it matters */
} Grammar;

Grammar *grammar_create(Arena *arena, Symbol name, Location location);

/* Fails on a term that cannot stand in its place, or on an impossible weight. */
void rule_check(Context *context, const Rule *declaration);

static inline bool is_word_daughter(const Term *daughter) {
    return daughter->kind == TERM_WORD ||
           (daughter->kind == TERM_STRUCTURE && daughter[1].symbol == SYMBOL_ANY_WORD);
}

/* The variable of an open entry, which stands for any word that the grammar does not have; else
 * NULL. */
const Term *open_word(const Term *daughters);

/* Whether it has words, and no other daughters. */
bool rule_is_lexical(const Rule *declaration);

/* These copy their terms. A declaration must be one that would pass its check. */
void grammar_add(Grammar *grammar, const Rule *declaration);
void grammar_add_sort(Grammar *grammar, Symbol name, PlacedTerm members);
void grammar_add_default(Grammar *grammar, PlacedTerm category);
void grammar_add_type(Grammar *grammar, const TypeDeclaration *declaration);
void grammar_add_setting(Grammar *grammar, Setting setting);
void grammar_add_head_feature(Grammar *grammar, Symbol feature);
void grammar_set_start(Grammar *grammar, PlacedTerm start);

/* In type_declaration.c: `type own: supertypes = subtypes`. The last two may be NULL. */
void grammar_declare_type(Grammar *grammar, PlacedTerm own, const Term *supertypes,
                          const Term *subtypes);

/* Brings in what `other` has now. A rule that is added later replaces those with its name. Its
 * declarations are shared, so it must outlive `grammar`. */
void grammar_use(Grammar *grammar, const Grammar *other, Location location);

/* The number of declarations in the family that begins at `first`; 1 without companions. */
uint32_t grammar_family_size(const Grammar *grammar, uint32_t first);

/* Writes a SEQUENCE of words as one string. */
void print_words_quoted(Text *text, const Term *words);

/* Writes the declaration in vlot's notation, without its test and weight. */
void rule_print(Text *text, const Rule *declaration);

/* In rule_yield.c. The first takes names and gaps out of the rule's daughters, and sets its yield
 * from the SEQUENCE after its `=`, or NULL. The second writes the daughters with that yield. */
void rule_read_yield(Arena *arena, Rule *rule, const Term *yield);
void rule_print_yield(Text *text, const Rule *rule);

/* In sync_sides.c: sets the daughters and yields of a synchronous rule from its two SEQUENCEs. */
void rule_read_sides(Arena *arena, Rule *rule, const Term *left, const Term *right);

/* In sync_text.c: these write a rule without its name and weights, and a whole grammar. */
void sync_print_rule(Text *text, const Grammar *grammar, const Rule *rule);
void sync_print(Text *text, const Grammar *grammar);

/* For messages: the rule's name, or the start of its text. */
const char *rule_describe(Arena *arena, const Rule *declaration);

#endif
