/*
 * Terms compiled to bytecode, in the manner of Warren's abstract machine. A program unifies a term
 * on the heap with the term that it was compiled from. Run on an unbound variable, it builds that
 * term, so one program serves for matching and for building.
 *
 * Each instruction takes the next term off a stack, and a structure pushes its parts. Registers
 * hold the variables, numbered by first use. Programs are interned, so equal ones have one number.
 *
 * With types, a program from a Term is a *description*: it names types and features, and the
 * unifier adds their constraints. graph_compiler.h makes programs that have those in them already.
 */
#ifndef VLOT_TERM_PROGRAM_H
#define VLOT_TERM_PROGRAM_H

#include "runtime/term/heap.h"

#define MATCH_OPCODES(X)                                                                           \
    X(SKIP, "skip")           /* anything */                                                       \
    X(CARRIED, "carried")     /* under a restrictor, give the next instruction a new variable */   \
    X(FIRST, "first")         /* the first use of a register: remember the term */                 \
    X(VALUE, "value")         /* a later use: unify with what was remembered */                    \
    X(CONSTANT, "constant")   /* unify with an atom */                                             \
    X(CHOICE, "choice")       /* unify with a set of atoms */                                      \
    X(BOTH, "both")           /* give the term to the next two instructions */                     \
    X(FORMULA, "formula")     /* build the next term apart, and then compare the two */            \
    X(COMPARE, "compare")     /* the end of that term */                                           \
    X(NAME, "name")           /* a bare name: push the term's name */                              \
    X(LEAF, "leaf")           /* unify with a cell that is a type, or is hidden */                 \
    X(TEMPLATE, "template")   /* so many words follow: a snapshot; push its roots but the first */ \
    X(FEATURE, "feature")     /* narrow to a type that has the feature; push its value */          \
    X(PART, "part")           /* the same, and keep the term for the instruction after */          \
    X(LIST, "list")           /* push the first element and the rest */                            \
    X(STRUCTURE, "structure") /* a header and its features follow; push name, arguments, values */

typedef enum {
#define X(name, text) MATCH_##name,
    MATCH_OPCODES(X)
#undef X
} MatchOpcode;

/*
 * Gives the number of arguments and the feature names of the program's outermost structure. Returns
 * false if the program does not begin with a structure.
 */
bool program_outline(NumberSlice program, uint32_t *arguments, NumberSlice *features);

typedef uint32_t ProgramId;

/* All the programs of a grammar, and the sets of atoms that they name. */
typedef struct {
    Interner programs;
    Interner choices;
    const Types *types; /* may be NULL */
} ProgramStore;

ProgramStore program_store_create(Arena *arena);

/*
 * Compiles Terms to programs. Terms that are compiled one after another, such as the parts of one
 * rule, share their registers until `registers` is cleared.
 */
typedef struct {
    Arena *arena;
    ProgramStore *store;
    Table registers; /* from a variable's name to its register */
    Numbers code;
    Terms features;
    const Term *root;        /* the term that is being compiled */
    const uint64_t *carried; /* the nodes of `root` that a restrictor leaves out, or NULL */
    bool ignores_types;      /* for predicates, whose names and constants stand for themselves */
} ProgramCompiler;

ProgramCompiler program_compiler_create(Arena *arena, ProgramStore *store);

/* Returns the program's number in the store. `carried` may be NULL. */
ProgramId program_compile(ProgramCompiler *compiler, const Term *term, const uint64_t *carried);

/* The same without keeping it. The code lasts until the next is compiled. */
NumberSlice program_code(ProgramCompiler *compiler, const Term *term);

/* For graph_compiler.c. The last returns whether this is the register's first use. */
typedef enum { IN_TERM, IN_HEAP } RegisterKind; /* it is named by a symbol, or by an address */
void program_emit(ProgramCompiler *compiler, MatchOpcode opcode, uint32_t operand);
void program_emit_leaf(ProgramCompiler *compiler, Cell cell);
bool program_emit_register(ProgramCompiler *compiler, uint32_t name, RegisterKind kind);

/* Appends the registers that the program reads. */
void program_list_reads(NumberSlice program, Arena *arena, Numbers *registers);

/*
 * Parts of structures that a matcher skips. Parsing again with a part ignored shows whether that
 * part caused a failure.
 */
typedef struct {
    Symbol feature;
    bool arguments, all_features;
} Ignored;

/*
 * The machine that runs programs. Its stack has the addresses of the subterms that are still to be
 * matched, and its registers have the addresses of the rule's variables.
 */
typedef struct {
    Heap heap;
    Numbers stack;
    Address *registers;
    uint32_t register_count;
    Address template; /* where the program at hand has loaded one, or NONE */
    Ignored ignored;
    bool restricts; /* apply the restrictor: skip the values that rules only pass upward */
} Matcher;

Matcher matcher_create(Arena *arena, const ProgramStore *store, uint32_t register_count);
void matcher_reserve(Matcher *matcher, uint32_t register_count);
bool program_run(Matcher *matcher, NumberSlice program, Address subject);

/* Runs the program on a new variable. Returns NONE if the term contradicts itself. */
Address program_build(Matcher *matcher, NumberSlice program);

/* Gives each register that the program would set a new variable. */
void program_clear_registers(Matcher *matcher, NumberSlice program);

/* For program_compiler.c and program.c: an instruction has its opcode in the low bits. */
enum { OPCODE_BITS = 4 };

void program_disassemble(Text *text, const ProgramStore *store, uint32_t program);

#endif
