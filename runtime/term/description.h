/*
 * A *description* is a term as it is written in a grammar with types. It says only some of what is
 * true of a structure; the constraints of its types say the rest.
 */
#ifndef VLOT_TERM_DESCRIPTION_H
#define VLOT_TERM_DESCRIPTION_H

#include "runtime/term/program.h"

/* In constraints.c. Makes the types, if any are declared, and gives them to the store. It diagnoses
 * what is wrong, and goes on. */
const Types *types_create(Arena *arena, ProgramStore *store, const TypeDeclarations *declarations);

/* Whether a STRUCTURE is typed. Others, such as `f(a, b)`, are as in a grammar without types. */
bool is_description(const Types *types, const Term *structure);

/* Puts descriptions on a heap, while a grammar is compiled, and reports those that are wrong. */
typedef struct {
    Context *context;
    Matcher matcher;
    ProgramCompiler compiler;
    bool can_declare; /* the term is a type's, in which a colon would declare a feature */
} Describer;

/* `store` has the types. It takes any new sets of atoms. */
Describer describer_create(Arena *arena, ProgramStore *store);

/* Empties the heap, and forgets the variables. */
void describer_clear(Describer *describer);

/* Diagnoses each name that the types lack. Returns false if the term cannot be used. */
bool check_names(Describer *describer, const Term *term, Location location);

/* Unifies the subject with a term whose names are right. */
bool unify_description(Describer *describer, Address subject, const Term *term);

/* Both of those, with a diagnosis where the term does not hold. */
bool describe_or_report(Describer *describer, Address subject, const Term *term, Location location);

/* Diagnoses the heap's last clash, which is somewhere in `subject`. */
void report_clash(Describer *describer, Address subject, const Term *term, Location location);

/* What a path calls the cell at this offset of a structure; NO_SYMBOL if that is no value. */
Symbol name_of_part(const Heap *heap, Address header, uint32_t offset);

/* The value at a path of such names, or NONE. It passes on an address of NONE. */
Address follow_parts(Heap *heap, Address address, NumberSlice path);

/* How far two values that clash are from a slip: least for `sg` and `pl`, most for two shapes. */
enum { PENALTY_VALUES = 2, PENALTY_SIGNS = 3, PENALTY_SHAPES = 5 };
uint32_t clash_penalty(const Heap *heap, const Cell *cells);

/* The features on a shortest way from `root` to the heap's last clash. False if there is none. */
bool find_clash_path(Heap *heap, Address root, Symbols *path);

bool find_path(Heap *heap, Address root, Address value, Symbols *path);

/* The last clash in words, if it is somewhere in a typed `root`; else NULL. */
const char *describe_last_clash(Arena *arena, Heap *heap, Address root);

void text_add_path(Text *text, NumberSlice path);
const char *describe_cell(const Heap *heap, Cell cell);

#endif
