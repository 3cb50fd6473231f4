/* Names and words, interned. They last as long as the context, unless they are forgotten. */
#ifndef VLOT_BASE_SYMBOL_H
#define VLOT_BASE_SYMBOL_H

#include "runtime/base/table.h"

/* The number of an interned string, so that equal texts are equal symbols. */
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
    /* The name of an open entry's one daughter, whose argument is the word. */
    SYMBOL_ANY_WORD,
    /* For runtime/term/mrs.h: the feature that holds a variable's label in generation, the name of
     * the member with the top, and the feature with a predication's characters. */
    SYMBOL_LABEL,
    SYMBOL_MRS,
    SYMBOL_SPAN,
    SYMBOL_APPEND, /* the name of `a ++ b` */
    FIRST_FREE_SYMBOL,
};

void symbols_create(Context *context);
Symbol symbol_intern(Context *context, const char *text, size_t length);
Symbol symbol_of(Context *context, const char *text);
Symbol symbol_format(Context *context, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns NO_SYMBOL for a text that was never interned. */
Symbol symbol_find(const Context *context, const char *text, size_t length);

/*
 * Call this between independent inputs, to keep memory flat over a batch. The first call, and the
 * first after `symbols_keep`, marks all symbols so far as lasting. Later calls forget the newer
 * symbols, once there are enough of them to be worth the time.
 */
void symbols_forget_passing(Context *context);

/* Protects all symbols so far from being forgotten, as compiled code and grammars need. */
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
