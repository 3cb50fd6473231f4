/* Joins the runtime to the compiler and the readers, which it cannot include itself. */
#ifndef VLOT_EMBED_INTERPRETER_H
#define VLOT_EMBED_INTERPRETER_H

#include "runtime/lib/library.h"

/* Sets `*vm` before it opens the library, so that the caller can destroy it after any failure. */
void interpreter_open(Context *context, Vm **vm);

/* Adds what the REPL needs to an interpreter that has just been opened. */
void session_open(Vm *vm);

#endif
