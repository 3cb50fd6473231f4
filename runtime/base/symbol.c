#include "runtime/base/symbol.h"

#include <stdarg.h>
#include <string.h>

void symbols_create(Context *context) {
    static const char *const reserved[] = {"\xFF",       "\xFF<>",  "\xFF|", "+",      "-",
                                           "<>",         "()",      "(+)",   "{}",     "{+}",
                                           "(any word)", "(label)", "(mrs)", "(span)", "++"};
    static_assert(COUNT_OF(reserved) == FIRST_FREE_SYMBOL, "symbol.h has one for each");
    context->symbols = arena_new(context->permanent, Interner);
    context->symbols->arena = context->permanent;
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        symbol_of(context, reserved[i]);
    }
}

Symbol symbol_intern(Context *context, const char *text, size_t length) {
    return intern(context->symbols, text, length);
}

Symbol symbol_of(Context *context, const char *text) {
    return symbol_intern(context, text, strlen(text));
}

Symbol symbol_format(Context *context, const char *format, ...) {
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return symbol_of(context, text);
}

Symbol symbol_find(const Context *context, const char *text, size_t length) {
    const uint32_t found = interner_find(context->symbols, text, length);
    return found == NONE ? NO_SYMBOL : found;
}

static void close_arena(void *arena) {
    arena_close(arena);
}

static void close_passing(void *symbols) {
    arena_close(((Interner *)symbols)->contents);
}

void symbols_forget_passing(Context *context) {
    enum { FEWEST_FORGOTTEN = 4096 };
    Interner *symbols = context->symbols;
    const uint32_t lasting = context->lasting_symbols;
    if (lasting > 0 && symbols->entries.count - lasting < FEWEST_FORGOTTEN + lasting / 4) {
        return;
    }
    Arena *next = arena_open(context);
    if (lasting > 0) {
        context->epoch++;
        interner_truncate(symbols, lasting);
        arena_close(symbols->contents);
    } else if (symbols->contents != NULL) {
        arena_defer(context->permanent, close_arena, symbols->contents);
    } else {
        arena_defer(context->permanent, close_passing, symbols);
    }
    arena_keep(next);
    symbols->contents = next;
    context->lasting_symbols = symbols->entries.count;
}
