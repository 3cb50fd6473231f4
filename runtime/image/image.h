/*
 * An *image* is a compiled grammar as one block of memory, with its declarations and all symbols.
 * Its pointers are right for one address, so where that is free, opening it only maps the file.
 *
 * Programs and snapshots have symbols' numbers in them. The compiled part is therefore of use only
 * to a context that takes its symbols from the image. Any other compiles the declarations again.
 */
#ifndef VLOT_IMAGE_IMAGE_H
#define VLOT_IMAGE_IMAGE_H

#include "runtime/grammar/compiled.h"

#define IMAGE_ENDING ".vlotc"

typedef struct Image Image;

/* Fails on a grammar with tests, since those belong to a script that is running. */
void image_write(const CompiledGrammar *grammar, const char *path);

/* The file stays mapped until the arena closes. A context without symbols takes the image's. */
Image *image_open(Arena *arena, const char *path);

/*
 * Gives a new grammar the declarations; this can be done once. Returns them compiled, or NULL if
 * the context has other symbols.
 */
CompiledGrammar *image_load(Image *image, Grammar *grammar);

#endif
