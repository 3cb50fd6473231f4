/*
 * Cuts typed text into tokens. A grammar that says how is obeyed. For any other, a token that it
 * lacks is tried in pieces at its punctuation, and with a small first letter.
 */
#include "runtime/chart/tokens.h"

enum { LONGEST_SPLIT = 200 }; /* in bytes */

/* An open class takes any token, so there it is not sure that one must change. */
typedef enum { LOWER_ALL, LOWER_FIRST, LOWER_NONE, DROP_NONE, ATTEMPT_COUNT } Attempt;

typedef struct {
    Arena *arena;
    Context *context;
    const CompiledGrammar *grammar;
    Attempt attempt;
    Tokenisation result;
    bool has_word; /* other than a mark */
} Splitter;

static bool is_known(const Splitter *splitter, Symbol token) {
    Symbols stems = {0};
    if (name_use(splitter->grammar, token).word_key == KEY_ANY && needs_lookup(splitter->grammar)) {
        list_stems(splitter->arena, splitter->grammar, token, &stems);
        return stems.count > 0;
    }
    return name_use(splitter->grammar, token).word_key != KEY_ANY;
}

static Symbol with_small_initial(const Splitter *splitter, Slice word) {
    Text small = {.arena = splitter->arena};
    text_add_character(&small, to_lower_case(slice_next_character(&word)));
    text_append(&small, word);
    return symbol_intern(splitter->context, small.items, small.count);
}

/* The piece as the grammar has it, or NO_SYMBOL. */
static Symbol find_piece(const Splitter *splitter, Slice piece) {
    const Symbol typed = symbol_intern(splitter->context, piece.start, piece.length);
    if (is_known(splitter, typed)) {
        return typed;
    }
    if (splitter->attempt > LOWER_FIRST ||
        (splitter->attempt == LOWER_FIRST && splitter->has_word)) {
        return NO_SYMBOL;
    }
    const Symbol lowered = with_small_initial(splitter, piece);
    return lowered != typed && is_known(splitter, lowered) ? lowered : NO_SYMBOL;
}

/* The length of the mark that the text begins with, or 0. */
static size_t mark_length(Slice text) {
    const char *start = text.start;
    return is_punctuation(slice_next_character(&text)) ? (size_t)(text.start - start) : 0;
}

static size_t piece_length(Slice text) {
    Slice rest = text;
    while (rest.length > 0 && mark_length(rest) == 0) {
        slice_next_character(&rest);
    }
    return rest.start > text.start ? (size_t)(rest.start - text.start) : mark_length(text);
}

static void add_token(Splitter *splitter, Symbol word) {
    vector_push(splitter->arena, &splitter->result.tokens, (TextToken){.word = word});
    splitter->has_word |= mark_length(symbol_slice(splitter->context, word)) == 0;
}

static void add_mark(Splitter *splitter, Slice mark) {
    const Symbol symbol = symbol_intern(splitter->context, mark.start, mark.length);
    if (is_known(splitter, symbol)) {
        add_token(splitter, symbol);
    } else {
        vector_push(splitter->arena, &splitter->result.dropped, symbol);
    }
}

/* Takes the longest known pieces in turn. Returns false, and adds nothing, if a word is left. */
static bool add_pieces(Splitter *splitter, Slice text) {
    const Splitter before = *splitter;
    while (text.length > 0) {
        Symbol longest = NO_SYMBOL;
        size_t taken = mark_length(text);
        for (size_t length = 0; length < text.length;) {
            length += piece_length((Slice){text.start + length, text.length - length});
            const Symbol found = find_piece(splitter, (Slice){text.start, length});
            taken = found != NO_SYMBOL ? length : taken;
            longest = found != NO_SYMBOL ? found : longest;
        }
        if (longest != NO_SYMBOL) {
            add_token(splitter, longest);
        } else if (taken > 0 && splitter->attempt != DROP_NONE) {
            add_mark(splitter, (Slice){text.start, taken});
        } else {
            break;
        }
        text = (Slice){text.start + taken, text.length - taken};
    }
    if (text.length > 0 || splitter->result.tokens.count == before.result.tokens.count) {
        splitter->result.tokens.count = before.result.tokens.count;
        splitter->result.dropped.count = before.result.dropped.count;
        splitter->has_word = before.has_word;
        return false;
    }
    return true;
}

static bool comes_off(const Splitter *splitter, Slice mark) {
    return mark_length(mark) > 0 &&
           (splitter->attempt != DROP_NONE ||
            is_known(splitter, symbol_intern(splitter->context, mark.start, mark_length(mark))));
}

/* A word that the grammar lacks gives up only the marks around it. */
static void add_unknown(Splitter *splitter, Slice text) {
    Slices pieces = {0};
    for (size_t at = 0; at < text.length; at += vector_last(&pieces).length) {
        vector_push(
            splitter->arena, &pieces,
            (Slice){text.start + at, piece_length((Slice){text.start + at, text.length - at})});
    }
    uint32_t first = 0;
    uint32_t end = pieces.count;
    while (first < end && comes_off(splitter, pieces.items[first])) {
        first++;
    }
    while (end > first && comes_off(splitter, pieces.items[end - 1])) {
        end--;
    }
    if (first == end) { /* marks alone are a word like any other */
        first = 0;
        end = pieces.count;
    }
    for (uint32_t i = 0; i < pieces.count; i++) {
        const Slice last = pieces.items[end - 1];
        if (i == first) {
            add_token(splitter,
                      symbol_intern(splitter->context, pieces.items[i].start,
                                    (size_t)(last.start + last.length - pieces.items[i].start)));
        } else if (i < first || i >= end) {
            add_mark(splitter, pieces.items[i]);
        }
    }
}

static Tokenisation split_words(Splitter splitter, const Term *words) {
    for_each_child (word, words) {
        const Slice text = symbol_slice(splitter.context, word->symbol);
        if (words->flags != TERM_RAW || text.length > LONGEST_SPLIT ||
            is_known(&splitter, word->symbol)) {
            add_token(&splitter, word->symbol);
        } else if (!add_pieces(&splitter, text)) {
            add_unknown(&splitter, text);
        }
    }
    uint32_t characters = 0;
    for (uint32_t i = 0; splitter.grammar->mapping != NULL && i < splitter.result.tokens.count;
         i++) {
        TextToken *token = &splitter.result.tokens.items[i];
        token->from = characters;
        token->to = characters +
                    (uint32_t)slice_character_count(symbol_slice(splitter.context, token->word));
        characters = token->to + 1;
    }
    return splitter.result;
}

/*
 * A grammar that capitalises its sentences must be able to read them. The first word has both its
 * spellings in one chart, so an open class takes it only if the grammar has neither.
 */
static void add_uncapitalised(Splitter splitter, TextTokens *tokens) {
    for (TextToken *token = tokens->items; token != vector_end(tokens); token++) {
        const Slice typed = symbol_slice(splitter.context, token->word);
        if (mark_length(typed) == typed.length) {
            continue;
        }
        const Symbol small = with_small_initial(&splitter, typed);
        const bool is_as_typed = !is_known(&splitter, small);
        const Symbol other = is_as_typed ? small : token->word;
        if (small != token->word &&
            (needs_lookup(splitter.grammar) || is_known(&splitter, other))) {
            token->variant = other;
        }
        token->word = is_as_typed ? token->word : small;
        return;
    }
}

Tokenisations list_tokenisations(Arena *arena, const CompiledGrammar *grammar, const Term *words) {
    Tokenisations all = {0};
    if (words->flags == TERM_RAW && declares_tokens(&grammar->text)) {
        Text text = {.arena = arena};
        term_print_words(&text, words);
        vector_push(arena, &all,
                    (Tokenisation){tokenise(arena, &grammar->text, text_slice(&text)), {0}});
        if (grammar->text.capitalises && !grammar->text.ignores_case) {
            add_uncapitalised(
                (Splitter){arena, arena_context(arena), grammar, .attempt = LOWER_ALL},
                &all.items[0].tokens);
        }
        return all;
    }
    const bool has_open_class = name_use(grammar, SYMBOL_ANY_WORD).word_key != KEY_ANY;
    for (Attempt attempt = 0; attempt < (has_open_class ? ATTEMPT_COUNT : 1); attempt++) {
        const Tokenisation next = split_words(
            (Splitter){arena, arena_context(arena), grammar, .attempt = attempt}, words);
        const TextTokens *last = all.count == 0 ? NULL : &vector_last(&all).tokens;
        if (last == NULL || last->count != next.tokens.count ||
            (last->count > 0 &&
             memcmp(last->items, next.tokens.items, last->count * sizeof(TextToken)) != 0)) {
            vector_push(arena, &all, next);
        }
    }
    return all;
}
