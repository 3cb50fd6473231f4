/* Names and words, interned. They last as long as the context, unless they are forgotten. */
#ifndef VLOT_BASE_SYMBOL_H
#define VLOT_BASE_SYMBOL_H

#include "runtime/base/table.h"

typedef uint32_t Symbol;
typedef Numbers Symbols;

/* The first three cannot be spelt in UTF-8, so no user's name is one of them. */
enum {
    NO_SYMBOL,
    SYMBOL_EMPTY_LIST,
    SYMBOL_LIST_CELL,
    SYMBOL_PLUS,
    SYMBOL_MINUS,
    /* The names of the structures that runtime/term/formula.h describes. */
    SYMBOL_LOGIC,
    SYMBOL_TUPLE,
    SYMBOL_JOINED_TUPLE,
    SYMBOL_SET,
    SYMBOL_JOINED_SET,
    SYMBOL_ANY_WORD, /* the one daughter of an open entry has this name, and the word as its
                        argument */
};

void symbols_create(Context *context);
Symbol symbol_intern(Context *context, const char *text, size_t length);
Symbol symbol_of(Context *context, const char *text);
Symbol symbol_format(Context *context, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns NO_SYMBOL for a text that was never interned. */
Symbol symbol_find(const Context *context, const char *text, size_t length);

/*
 * For the time between two independent inputs. When there are enough of them, it forgets the
 * symbols that were made since it was first called, or since anything was compiled.
 */
void symbols_forget_passing(Context *context);

/* All symbols so far must last. */
static inline void symbols_keep(Context *context) {
    context->lasting_symbols = 0;
}

static inline const char *symbol_text(const Context *context, Symbol symbol) {
    return context->symbols->entries.items[symbol].data;
}

static inline uint32_t symbol_length(const Context *context, Symbol symbol) {
    return context->symbols->entries.items[symbol].size;
}

static inline uint32_t symbol_count(const Context *context) {
    return context->symbols->entries.count;
}

#endif
