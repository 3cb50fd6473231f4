#include "runtime/grammar/tagger.h"

#include "runtime/base/diagnostic.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_TAGS = 200 }; /* the table of transitions has the cube of this */

/* The file is a row of fields with white space between. */
typedef struct {
    Arena *arena;
    const Source *source;
    Slice rest, field;
    Tagger *tagger;
} ModelReader;

static _Noreturn void refuse(const ModelReader *reader, const char *expected) {
    const char *at = reader->field.length > 0 ? reader->field.start : reader->rest.start;
    fail(arena_context(reader->arena), FAILURE_ERROR,
         (Location){reader->source, (uint32_t)(at - reader->source->text.start)},
         "in this model of a tagger, expected %s", expected);
}

static Slice take_field(ModelReader *reader) {
    if (!slice_next_word(&reader->rest, &reader->field)) {
        reader->field.length = 0;
        refuse(reader, "more");
    }
    return reader->field;
}

static void take_keyword(ModelReader *reader, const char *keyword) {
    if (!slice_equals(take_field(reader), keyword)) {
        refuse(reader, format_string(reader->arena, "'%s'", keyword));
    }
}

static uint32_t take_number(ModelReader *reader, uint32_t limit) {
    char *end = NULL;
    const unsigned long number = strtoul(take_field(reader).start, &end, 10);
    if (end != reader->field.start + reader->field.length) {
        refuse(reader, "a whole number");
    }
    if (number >= limit) {
        refuse(reader, format_string(reader->arena, "a number below %u", limit));
    }
    return (uint32_t)number;
}

static float take_score(ModelReader *reader) {
    char *end = NULL;
    const float score = strtof(take_field(reader).start, &end);
    if (end != reader->field.start + reader->field.length || !isfinite(score)) {
        refuse(reader, "the log of a probability");
    }
    return score;
}

static void read_tags(ModelReader *reader) {
    Tagger *tagger = reader->tagger;
    take_keyword(reader, "tags");
    const uint32_t count = take_number(reader, MOST_TAGS + 1);
    if (count == 0) {
        refuse(reader, "at least one tag");
    }
    tagger->priors = arena_array(reader->arena, float, count);
    for (uint32_t tag = 0; tag < count; tag++) {
        take_number(reader, count);
        const Slice name = normalise(reader->arena, take_field(reader), NOWHERE);
        const Symbol symbol = symbol_intern(arena_context(reader->arena), name.start, name.length);
        vector_push(reader->arena, &tagger->tags, symbol);
        take_number(reader, NONE);
        tagger->priors[tag] = take_score(reader);
    }
}

/* The model's words have no punctuation. As in ACE, case counts only in the last six bytes. */
static Slice key_of_word(Text *key, Slice word) {
    key->count = 0;
    for (const char *at = word.start; at < word.start + word.length; at++) {
        text_append(key, (Slice){at, strchr(".?![]\",'|{}()\\/", *at) == NULL});
    }
    for (uint32_t i = 0; i + 6 < key->count; i++) {
        key->items[i] = (char)tolower((unsigned char)key->items[i]);
    }
    return text_slice(key);
}

static void read_words(ModelReader *reader) {
    Tagger *tagger = reader->tagger;
    Text buffer = {.arena = reader->arena};
    take_keyword(reader, "words");
    for (uint32_t left = take_number(reader, NONE); left > 0; left--) {
        take_number(reader, NONE);
        const Slice quoted = take_field(reader);
        if (quoted.length < 2 || quoted.start[0] != '"' || quoted.start[quoted.length - 1] != '"') {
            refuse(reader, "a word in quotes");
        }
        const Slice key = key_of_word(&buffer, quoted);
        const bool is_new = interner_add(&tagger->words, key.start, key.length);
        numbers_append(reader->arena, &tagger->first_emissions, &tagger->emissions.count, is_new);
        take_number(reader, NONE);
        for (uint32_t lines = take_number(reader, tagger->tags.count + 1); lines > 0; lines--) {
            take_keyword(reader, ">");
            const uint32_t tag = take_number(reader, tagger->tags.count);
            take_field(reader);
            const Emission emission = {tag, take_score(reader) - tagger->priors[tag]};
            vector_push(reader->arena, &tagger->emissions, emission);
            tagger->emissions.count -= !is_new;
        }
    }
    vector_push(reader->arena, &tagger->first_emissions, tagger->emissions.count);
}

static float *transition(const Tagger *tagger, uint32_t earlier, uint32_t last, uint32_t next) {
    const size_t count = tagger->tags.count;
    return &tagger->transitions[(earlier * count + last) * count + next];
}

/* A transition that the file lacks is as good as impossible, but every sentence gets its tags. */
static void read_transitions(ModelReader *reader) {
    const uint32_t count = reader->tagger->tags.count;
    const uint64_t size = (uint64_t)count * count * count;
    reader->tagger->transitions = arena_array(reader->arena, float, size);
    for (uint32_t i = 0; i < count * count * count; i++) {
        reader->tagger->transitions[i] = -1000;
    }
    take_keyword(reader, "hmm");
    take_keyword(reader, "states");
    for (uint32_t left = take_number(reader, count * count + 1); left > 0; left--) {
        take_keyword(reader, "state");
        const uint32_t next = take_number(reader, count);
        const uint32_t last = take_number(reader, count);
        for (uint32_t lines = take_number(reader, count + 1); lines > 0; lines--) {
            take_keyword(reader, ">");
            const uint32_t earlier = take_number(reader, count);
            *transition(reader->tagger, earlier, last, next) = take_score(reader);
        }
    }
}

const Tagger *tagger_read(Arena *arena, const char *path) {
    Arena *scratch = arena_open(arena_context(arena));
    const Source *source = source_read(scratch, path);
    ModelReader reader = {arena, source, source->text, .tagger = arena_new(arena, Tagger)};
    reader.tagger->words.arena = arena;
    read_tags(&reader);
    read_words(&reader);
    read_transitions(&reader);
    arena_close(scratch);
    return reader.tagger;
}

typedef VECTOR(Emission) Emissions;

/* The format has no model of unknown words. These weights for Penn's tags are those of ACE. */
static void guess_tags(Arena *arena, const Tagger *tagger, Slice word, bool is_first,
                       Emissions *emissions) {
    const bool is_name = word.length > 0 && word.start[0] >= 'A' && word.start[0] <= 'Z';
    const float name = is_name && is_first ? 1 : 0;
    const float inner = is_name && !is_first ? 1 : 0;
    const float plural = is_name && word.start[word.length - 1] == 's' ? 1 : 0;
    const struct {
        const char *ending, *tag;
        float weight;
    } guesses[] = {
        {"", "NN", 1.5F},
        {"", "JJ", 0.75F},
        {"", "RB", 0.25F},
        {"", "VB", 0.5F},
        {"", "NNPS", plural * (2 * name + 19 * inner)},
        {"", "NNP", (1 - plural) * (2 * name + 22 * inner) + 2 * name + 17 * inner},
        {"ly", "RB", 3},
        {"ed", "VBN", 2},
        {"ed", "VBD", 2},
        {"ed", "JJ", 1.5F},
        {"ing", "VBG", 5},
        {"ing", "JJ", 2},
        {"s", "NNS", 4},
        {"s", "VBZ", 3},
    };
    for (uint32_t tag = 0; tag < tagger->tags.count; tag++) {
        const char *own = symbol_text(arena_context(arena), tagger->tags.items[tag]);
        float weight = 0;
        for (size_t i = 0; i < COUNT_OF(guesses); i++) {
            const size_t length = strlen(guesses[i].ending);
            if (strcmp(own, guesses[i].tag) == 0 && word.length > length &&
                memcmp(word.start + word.length - length, guesses[i].ending, length) == 0) {
                weight += guesses[i].weight;
            }
        }
        if (weight > 0) {
            vector_push(arena, emissions, (Emission){tag, logf(weight) - tagger->priors[tag]});
        }
    }
}

/* Where the model says nothing, any tag will do. */
static Emissions list_emissions(Arena *arena, const Tagger *tagger, Symbol token, bool is_first) {
    const Slice word = symbol_slice(arena_context(arena), token);
    const Slice key = key_of_word(&(Text){.arena = arena}, word);
    const uint32_t known = interner_find(&tagger->words, key.start, key.length);
    Emissions emissions = {0};
    if (known == NONE) {
        guess_tags(arena, tagger, word, is_first, &emissions);
    } else {
        const uint32_t *first = &tagger->first_emissions.items[known];
        emissions = (Emissions){tagger->emissions.items + first[0], first[1] - first[0], 0};
    }
    if (emissions.count == 0) {
        emissions = (Emissions){arena_array(arena, Emission, tagger->tags.count), 0, 0};
        for (; emissions.count < tagger->tags.count; emissions.count++) {
            emissions.items[emissions.count].tag = emissions.count;
        }
    }
    return emissions;
}

/* The best way to end in two tags at one token. */
typedef struct {
    uint32_t last, own;
    uint32_t before; /* the step at the token before */
    double score;
} TagStep;

/* Viterbi's algorithm. The steps of one token are in the order of their own tags. */
const Symbol *tag_tokens(Arena *arena, const Tagger *tagger, const TextTokens *tokens) {
    VECTOR(TagStep) steps = {0};
    vector_push(arena, &steps, (TagStep){0, 0, NONE, 0});
    uint32_t first = 0;
    for (uint32_t position = 0; position < tokens->count; position++) {
        const Emissions emissions =
            list_emissions(arena, tagger, tokens->items[position].word, position == 0);
        const uint32_t end = steps.count;
        spend_work(arena_context(arena), (uint64_t)emissions.count * (end - first));
        for (const Emission *next = emissions.items; next != vector_end(&emissions); next++) {
            for (uint32_t i = first; i < end; i++) {
                const TagStep from = steps.items[i];
                const TagStep step = {from.own, next->tag, i,
                                      from.score + next->score +
                                          *transition(tagger, from.last, from.own, next->tag)};
                if (i == first || from.own != steps.items[i - 1].own) {
                    vector_push(arena, &steps, step);
                } else if (step.score >= vector_last(&steps).score) {
                    vector_last(&steps) = step;
                }
            }
        }
        first = end;
    }
    uint32_t best = first;
    for (uint32_t i = first; i < steps.count; i++) {
        best = steps.items[i].score > steps.items[best].score ? i : best;
    }
    Symbol *tags = arena_array(arena, Symbol, tokens->count);
    for (uint32_t position = tokens->count; position-- > 0; best = steps.items[best].before) {
        tags[position] = tagger->tags.items[steps.items[best].own];
    }
    return tags;
}
