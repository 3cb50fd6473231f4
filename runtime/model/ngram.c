#include "runtime/model/ngram.h"

#include "runtime/base/diagnostic.h"

#include <math.h>

enum { FIRST_SLOTS = 64 };

/* As in KenLM, for a model without <unk>. */
#define UNKNOWN_LOGPROB (-100.0F)

const char *const unit_names[UNIT_TOTAL] = {"words", "tags", "characters"};

NgramModel *ngram_create(Arena *arena, uint32_t order, Unit unit) {
    Context *context = arena_context(arena);
    NgramModel *model = arena_new(arena, NgramModel);
    *model = (NgramModel){arena, order, unit, .slots = arena_array(arena, GramSlot, FIRST_SLOTS),
                          .mask = FIRST_SLOTS - 1};
    vector_push(arena, &model->grams, (Gram){0});
    model->unknown = ngram_add_word(model, symbol_of(context, "<unk>"));
    model->start = ngram_add_word(model, symbol_of(context, "<s>"));
    model->end = ngram_add_word(model, symbol_of(context, "</s>"));
    return model;
}

uint32_t ngram_add_word(NgramModel *model, Symbol word) {
    while (model->words.count <= word) {
        vector_push(model->arena, &model->words, EMPTY_GRAM);
    }
    if (model->words.items[word] == EMPTY_GRAM) {
        model->words.items[word] = model->grams.count;
        vector_push(model->arena, &model->grams,
                    (Gram){.word = word, .length = 1, .is_blank = true});
    }
    return model->words.items[word];
}

static void grow_slots(NgramModel *model) {
    const size_t old_count = (size_t)model->mask + 1;
    GramSlot *slots = arena_array(model->arena, GramSlot, 2 * old_count);
    model->mask = 2 * model->mask + 1;
    for (const GramSlot *old = model->slots; old < model->slots + old_count; old++) {
        uint32_t at = old->check & model->mask;
        while (old->gram != EMPTY_GRAM && slots[at].gram != EMPTY_GRAM) {
            at = (at + 1) & model->mask;
        }
        if (old->gram != EMPTY_GRAM) {
            slots[at] = *old;
        }
    }
    arena_release(model->arena, model->slots, old_count * sizeof *slots);
    model->slots = slots;
}

uint32_t ngram_add(NgramModel *model, uint32_t prefix, uint32_t word) {
    const uint32_t known = prefix == EMPTY_GRAM ? word : gram_slot(model, prefix, word)->gram;
    if (known != EMPTY_GRAM) {
        return known;
    }
    const uint32_t suffix = ngram_add(model, model->grams.items[prefix].suffix, word);
    if (model->grams.count > model->mask / 2) {
        grow_slots(model);
    }
    const uint32_t number = model->grams.count;
    Gram *grams = model->grams.items;
    grams[prefix].extends_right = grams[suffix].extends_left = true;
    const Gram gram = {prefix, word, suffix, .length = (uint8_t)(grams[prefix].length + 1),
                       .is_blank = true};
    vector_push(model->arena, &model->grams, gram);
    *gram_slot(model, prefix, word) = (GramSlot){(uint32_t)gram_hash(prefix, word), number};
    return number;
}

void ngram_finish(NgramModel *model) {
    Gram *grams = model->grams.items;
    for (uint32_t i = 1; i < model->grams.count; i++) {
        Gram *gram = &grams[i];
        if (gram->is_blank && gram->length > 1) {
            gram->logprob = grams[gram->prefix].backoff + grams[gram->suffix].logprob;
        } else if (gram->is_blank) {
            gram->logprob = i == model->unknown ? UNKNOWN_LOGPROB : grams[model->unknown].logprob;
        }
        const bool matters =
            gram->length < model->order && (gram->extends_right || gram->backoff != 0);
        gram->state = matters ? i : grams[gram->suffix].state;
        gram->estimate = grams[gram->prefix].estimate + fmaxf(gram->logprob, UNKNOWN_LOGPROB);
    }
}

void append_units(Arena *arena, Unit unit, Symbol word, Symbols *units) {
    Context *context = arena_context(arena);
    vector_push(arena, units, unit == UNIT_CHARACTERS ? symbol_of(context, WORD_MARK) : word);
    for (Slice rest = symbol_slice(context, word); unit == UNIT_CHARACTERS && rest.length > 0;) {
        const char *start = rest.start;
        slice_next_character(&rest);
        vector_push(arena, units, symbol_intern(context, start, (size_t)(rest.start - start)));
    }
}

void append_line_units(Arena *arena, Unit unit, Slice line, Location start, Symbols *units) {
    Slice rest = slice_trim(normalise(arena, line, start));
    Slice word;
    for (bool is_first = true; slice_next_word(&rest, &word); is_first = false) {
        if (!(is_first && slice_equals(word, "<s>")) &&
            !(rest.length == 0 && slice_equals(word, "</s>"))) {
            append_units(arena, unit, symbol_intern(arena_context(arena), word.start, word.length),
                         units);
        }
    }
}

void gram_print(Text *text, const NgramModel *model, const Gram *gram) {
    if (gram->length > 1) {
        gram_print(text, model, &model->grams.items[gram->prefix]);
        text_add(text, " ");
    }
    text_append(text, symbol_slice(arena_context(model->arena), gram_symbol(model, gram)));
}

double ngram_score(const NgramModel *model, uint32_t *state, const Symbols *units, Arena *arena,
                   WordScores *scores) {
    double sum = 0;
    for (uint32_t i = 0; i < units->count; i++) {
        const uint32_t word = ngram_word(model, units->items[i]);
        double logprob = 0;
        const Gram *gram = ngram_step(model, *state, word, &logprob);
        *state = gram->state;
        sum += logprob;
        if (scores != NULL) {
            while (gram->is_blank && gram->length > 1) {
                gram = &model->grams.items[gram->suffix];
            }
            vector_push(arena, scores,
                        (WordScore){units->items[i], logprob, gram, word == model->unknown});
        }
    }
    return sum;
}

double ngram_score_sentence(const NgramModel *model, const Symbols *units, Arena *arena,
                            WordScores *scores) {
    uint32_t state = model->grams.items[model->start].state;
    Symbol end = model->grams.items[model->end].word;
    const double sum = ngram_score(model, &state, units, arena, scores);
    return sum + ngram_score(model, &state, &(Symbols){&end, 1, 1}, arena, scores);
}
