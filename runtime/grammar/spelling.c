#include "runtime/grammar/spelling.h"

#include "runtime/base/diagnostic.h"

#include <stdlib.h>

enum { DEFAULT_AFFIXES = 20, AFFIX_LIMIT = 255 };

typedef struct {
    Arena *arena;
    Context *context;
    Spelling *spelling;
    Table letters; /* by a set's name */
    const Setting *setting;
    SpellingChange change;
    Symbols set_names; /* of the change at hand */
} ChangeReader;

static Symbol folded(const Spelling *spelling, Context *context, Symbol word) {
    return spelling->ignores_case ? symbol_in_lower_case(context, word) : word;
}

/* Returns the set's byte, or 0. */
static char read_set(ChangeReader *reader, Slice *rest) {
    const char *end = memchr(rest->start, '}', rest->length);
    const Symbol name =
        end == NULL ? NO_SYMBOL
                    : symbol_intern(reader->context, rest->start, (size_t)(end - rest->start));
    const Symbol letters = table_get(&reader->letters, name, 0);
    uint32_t number = 0;
    while (number < reader->set_names.count && reader->set_names.items[number] != name) {
        number++;
    }
    if (letters == NONE || number == MOST_LETTER_SETS) {
        diagnose(reader->context, reader->setting->location,
                 letters == NONE
                     ? "a pattern has a set of letters that is not declared; write, for "
                       "{v}: set letters(v, \"aeiou\")"
                     : "a spelling change can have at most 8 sets of letters");
        return 0;
    }
    if (number == reader->set_names.count) {
        vector_push(reader->arena, &reader->set_names, name);
    }
    reader->change.sets[number] = folded(reader->spelling, reader->context, letters);
    *rest = (Slice){end + 1, rest->length - (size_t)(end + 1 - rest->start)};
    return (char)(number + 1);
}

/* Returns a bit for each set that it has, and bit 0 for its star. */
static uint32_t read_pattern(ChangeReader *reader, Symbol written, SpellingPattern *pattern) {
    Text text = {.arena = reader->arena};
    uint32_t parts = 0;
    uint32_t star = 0;
    for (Slice rest = symbol_slice(reader->context, written); rest.length > 0;) {
        int32_t character = slice_next_character(&rest);
        if (character == '*' && (parts & 1) == 0) {
            parts |= 1;
            star = text.count;
        } else if (character == '{') {
            const char set = read_set(reader, &rest);
            text_append(&text, (Slice){&set, 1});
            parts |= 1U << set;
        } else if (character == '*' || character <= MOST_LETTER_SETS) {
            diagnose(
                reader->context, reader->setting->location,
                "a pattern has one star at most, and no control character; \\* is a plain star");
        } else {
            character =
                character == '\\' && rest.length > 0 ? slice_next_character(&rest) : character;
            text_add_character(&text, reader->spelling->ignores_case ? to_lower_case(character)
                                                                     : character);
        }
    }
    const Slice whole = text_slice(&text);
    *pattern = (SpellingPattern){{whole.start, star}, {whole.start + star, whole.length - star}};
    return parts;
}

static void add_irregular(ChangeReader *reader, AffixId affix) {
    Spelling *spelling = reader->spelling;
    const Symbol stem = symbol_of(reader->context, reader->change.stem.tail.start);
    const Symbol form = symbol_of(reader->context, reader->change.form.tail.start);
    uint32_t *of_stem = table_at(&spelling->by_stem, stem, affix);
    uint32_t *of_form = table_at(&spelling->by_form, form, 0);
    vector_push(reader->arena, &spelling->irregulars,
                (Irregular){affix, stem, form, *of_stem, *of_form});
    *of_stem = *of_form = spelling->irregulars.count - 1;
}

static void read_change(ChangeReader *reader) {
    Spelling *spelling = reader->spelling;
    const Symbol rule = setting_part(reader->setting, 0)->symbol;
    if (affix_of(spelling, rule) == NONE) {
        /* No word of a sentence begins with a space. */
        const Symbol word =
            symbol_of(reader->context,
                      format_string(reader->arena, " (%s)", symbol_text(reader->context, rule)));
        *table_at(&spelling->numbers, rule, 0) = spelling->affixes.count;
        *table_at(&spelling->numbers, word, 0) = spelling->affixes.count;
        vector_push(reader->arena, &spelling->affixes,
                    (Affix){rule, word, reader->setting->location, {0}, NONE});
    }
    const AffixId affix = affix_of(spelling, rule);
    reader->set_names.count = 0;
    const uint32_t parts =
        read_pattern(reader, setting_part(reader->setting, 1)->symbol, &reader->change.stem);
    if (parts !=
            read_pattern(reader, setting_part(reader->setting, 2)->symbol, &reader->change.form) ||
        (parts > 0 && (parts & 1) == 0)) {
        diagnose(reader->context, reader->setting->location,
                 "the two sides of a spelling change need the same star and sets of letters, as in "
                 "\"*{c}y\" -> \"*{c}ies\"; an irregular form has neither");
    } else if (parts == 0) {
        add_irregular(reader, affix);
    } else {
        vector_push(reader->arena, &spelling->affixes.items[affix].changes, reader->change);
    }
}

Spelling spelling_create(Arena *arena, const Settings *settings) {
    Context *context = arena_context(arena);
    Spelling spelling = {.affix_sets = {.arena = arena},
                         .numbers = {.arena = arena},
                         .by_stem = {.arena = arena},
                         .by_form = {.arena = arena},
                         .most_affixes = DEFAULT_AFFIXES,
                         .ignores_case = last_setting(settings, SETTING_IGNORE_CASE) != NULL,
                         .is_lenient = last_setting(settings, SETTING_LENIENT_SPELLING) != NULL};
    ChangeReader reader = {arena, context, &spelling, .letters = {.arena = arena}};
    for_each_setting (setting, settings, SETTING_MOST_AFFIXES) {
        char *end = NULL;
        const unsigned long most =
            strtoul(symbol_text(context, setting_part(setting, 0)->symbol), &end, 10);
        if (*end != '\0' || most > AFFIX_LIMIT) {
            diagnose(context, setting->location, "a word can have from 0 to %d affixes",
                     AFFIX_LIMIT);
        }
        spelling.most_affixes = (uint32_t)most;
    }
    for_each_setting (setting, settings, SETTING_LETTERS) {
        *table_at(&reader.letters, setting_part(setting, 0)->symbol, 0) =
            setting_part(setting, 1)->symbol;
    }
    for_each_setting (setting, settings, SETTING_SPELL) {
        reader.setting = setting;
        read_change(&reader);
    }
    return spelling;
}

/* A word that is being matched against a pattern, from both ends. */
typedef struct {
    const Context *context;
    const SpellingChange *change;
    Slice rest;
    Slice letters[MOST_LETTER_SETS];
} Fitting;

static bool take_letter(Fitting *fitting, uint32_t set, bool is_last) {
    Slice *rest = &fitting->rest;
    size_t length = 1;
    while (length < rest->length &&
           (rest->start[is_last ? rest->length - length : length] & 0xC0) == 0x80) {
        length++;
    }
    const Slice letter = {is_last ? rest->start + rest->length - length : rest->start, length};
    const Slice allowed = fitting->letters[set].length > 0
                              ? fitting->letters[set]
                              : symbol_slice(fitting->context, fitting->change->sets[set]);
    fitting->letters[set] = letter;
    *rest = (Slice){rest->start + (is_last ? 0 : length), rest->length - length};
    return memmem(allowed.start, allowed.length, letter.start, letter.length) != NULL;
}

static inline bool take_end(Fitting *fitting, Slice pattern, bool is_last) {
    Slice *rest = &fitting->rest;
    for (size_t i = 0; i < pattern.length; i++) {
        const unsigned char wanted =
            (unsigned char)pattern.start[is_last ? pattern.length - 1 - i : i];
        if (rest->length == 0) {
            return false;
        }
        if (wanted <= MOST_LETTER_SETS) {
            if (!take_letter(fitting, wanted - 1U, is_last)) {
                return false;
            }
        } else if ((unsigned char)rest->start[is_last ? rest->length - 1 : 0] != wanted) {
            return false;
        } else {
            *rest = (Slice){rest->start + !is_last, rest->length - 1};
        }
    }
    return true;
}

static void add_filled(Text *text, const Fitting *fitting, Slice pattern) {
    for (const char *at = pattern.start; at < pattern.start + pattern.length; at++) {
        const unsigned char byte = (unsigned char)*at;
        text_append(text, byte <= MOST_LETTER_SETS ? fitting->letters[byte - 1] : (Slice){at, 1});
    }
}

/* `cased` is the word as it is written, which has the same length. Gives NO_SYMBOL for no fit. */
static Symbol apply_change(Text *scratch, const SpellingChange *change, bool is_forward, Slice word,
                           const char *cased) {
    Context *context = arena_context(scratch->arena);
    const SpellingPattern *from = is_forward ? &change->stem : &change->form;
    const SpellingPattern *to = is_forward ? &change->form : &change->stem;
    /* Most changes fail on the last byte, unless that stands for a set of letters. */
    if (from->tail.length > 0 && word.length > 0 &&
        (unsigned char)from->tail.start[from->tail.length - 1] > MOST_LETTER_SETS &&
        from->tail.start[from->tail.length - 1] != word.start[word.length - 1]) {
        return NO_SYMBOL;
    }
    Fitting fitting = {context, change, .rest = word};
    if (!take_end(&fitting, from->head, false) || !take_end(&fitting, from->tail, true)) {
        return NO_SYMBOL;
    }
    for (size_t i = 0; i < MOST_LETTER_SETS; i++) {
        if (fitting.letters[i].length > 0) {
            fitting.letters[i].start = cased + (fitting.letters[i].start - word.start);
        }
    }
    scratch->count = 0;
    add_filled(scratch, &fitting, to->head);
    text_append(scratch, (Slice){cased + (fitting.rest.start - word.start), fitting.rest.length});
    add_filled(scratch, &fitting, to->tail);
    return scratch->count == 0 ? NO_SYMBOL : symbol_intern(context, scratch->items, scratch->count);
}

/* An entry of several words is irregular where its last word is. This gives all before that. */
static Slice leading_words(Slice words) {
    return (Slice){words.start, length_through_last(words, ' ')};
}

static Symbol after_words(Text *scratch, Slice leading, Symbol last) {
    Context *context = arena_context(scratch->arena);
    scratch->count = 0;
    text_append(scratch, leading);
    text_append(scratch, symbol_slice(context, last));
    return symbol_intern(context, scratch->items, scratch->count);
}

/* The first of the chain for a stem or a form; `leading` becomes what comes before that. */
static uint32_t find_irregular(const Context *context, const Table *chains, Symbol word,
                               uint32_t key, Slice *leading) {
    const Slice words = symbol_slice(context, word);
    const uint32_t whole = table_get(chains, word, key);
    *leading = whole != NONE ? (Slice){words.start, 0} : leading_words(words);
    return leading->length == 0 ? whole
                                : table_get(chains,
                                            symbol_find(context, words.start + leading->length,
                                                        words.length - leading->length),
                                            key);
}

void inflect(Arena *arena, const Spelling *spelling, AffixId affix, Symbol stem, Symbols *forms) {
    Context *context = arena_context(arena);
    const Symbol small = folded(spelling, context, stem);
    const Slice word = symbol_slice(context, small);
    const char *cased =
        symbol_text(context, symbol_length(context, stem) == word.length ? stem : small);
    Text scratch = {.arena = arena};
    Slice leading;
    const uint32_t first = find_irregular(context, &spelling->by_stem, small, affix, &leading);
    for (uint32_t i = first; i != NONE; i = spelling->irregulars.items[i].next_of_stem) {
        const Symbol form = after_words(&scratch, (Slice){cased, leading.length},
                                        spelling->irregulars.items[i].form);
        forms->count -= spelling->is_lenient && i != first; /* the chain goes backwards */
        vector_push(arena, forms, form);
    }
    const Affix *own = &spelling->affixes.items[affix];
    for (uint32_t i = own->changes.count; first == NONE && i-- > 0;) {
        const Symbol form = apply_change(&scratch, &own->changes.items[i], true, word, cased);
        if (form != NO_SYMBOL) {
            vector_push(arena, forms, form);
            return;
        }
    }
}

static bool is_regular_form(Arena *arena, const Spelling *spelling, Pair found, Symbol form) {
    Slice leading;
    if (spelling->is_lenient) {
        return find_irregular(arena_context(arena), &spelling->by_stem, found.value, found.key,
                              &leading) == NONE;
    }
    Symbols forms = {0};
    inflect(arena, spelling, found.key, found.value, &forms);
    return numbers_contain(&forms, form);
}

void uninflect(Arena *arena, const Spelling *spelling, Symbol form, uint32_t among, Pairs *stems) {
    const NumberSlice affixes = among == NONE ? (NumberSlice){NULL, spelling->affixes.count}
                                              : interned_numbers(&spelling->affix_sets, among);
    Context *context = arena_context(arena);
    const Slice word = symbol_slice(context, form);
    Text scratch = {.arena = arena};
    Slice leading;
    for (uint32_t i = find_irregular(context, &spelling->by_form, form, 0, &leading); i != NONE;
         i = spelling->irregulars.items[i].next_of_form) {
        const Irregular *irregular = &spelling->irregulars.items[i];
        const Pair found = {irregular->affix, after_words(&scratch, leading, irregular->stem)};
        vector_push(arena, stems, found);
    }
    for (uint32_t place = 0; place < affixes.count; place++) {
        const AffixId affix = among == NONE ? place : affixes.items[place];
        const Affix *own = &spelling->affixes.items[affix];
        for (uint32_t i = 0; i < own->changes.count; i++) {
            const Pair found = {
                affix, apply_change(&scratch, &own->changes.items[i], false, word, word.start)};
            if (found.value != NO_SYMBOL && is_regular_form(arena, spelling, found, form)) {
                vector_push(arena, stems, found);
            }
        }
    }
}
