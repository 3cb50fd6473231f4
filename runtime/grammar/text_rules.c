#include "runtime/grammar/text_rules.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/index.h"
#include "runtime/grammar/lattice_mapping.h"

#include <utf8proc.h>

/* A repeat whose rules always apply would never end. */
enum { ROUND_LIMIT = 1000, GROWTH_LIMIT = 100 };

static void add_rewrite(Arena *arena, Rewrites *rewrites, Setting setting) {
    Context *context = arena_context(arena);
    const uint32_t own = rewrites->count;
    Rewrite rewrite = {setting.kind, .location = setting.location};
    if (setting.kind != SETTING_REPEAT) {
        rewrite.pattern = regex_compile(
            arena, symbol_slice(context, setting_part(&setting, 0)->symbol), setting.location);
    }
    if (setting.kind == SETTING_REPLACE || setting.kind == SETTING_JOIN) {
        rewrite.replacement = symbol_slice(context, setting_part(&setting, 1)->symbol);
    }
    vector_push(arena, rewrites, rewrite);
    for_each_child (part, term_arguments(setting.term)) {
        const SettingKind kind = setting.kind == SETTING_REPEAT
                                     ? setting_kind(arena, part, setting.location)
                                     : SETTING_COUNT;
        if (kind >= SETTING_REPLACE && kind <= SETTING_REPEAT) {
            add_rewrite(arena, rewrites, (Setting){kind, part, setting.location});
        } else if (kind != SETTING_COUNT) {
            diagnose(context, setting.location, "only replace, protect and repeat can be repeated");
        }
    }
    rewrites->items[own].size = rewrites->count - own;
}

/* NULL where there is no setting, or it has no argument. */
static const Regex *pattern_of(Arena *arena, const Setting *setting) {
    if (setting == NULL || setting->term->size == 1) {
        return NULL;
    }
    return regex_compile(arena,
                         symbol_slice(arena_context(arena), setting_part(setting, 0)->symbol),
                         setting->location);
}

TextRules text_rules_create(Arena *arena, const Settings *settings) {
    TextRules rules = {.ignores_case = last_setting(settings, SETTING_IGNORE_CASE) != NULL,
                       .capitalises = last_setting(settings, SETTING_CAPITALISE) != NULL};
    for (uint32_t i = 0; i < settings->count; i++) {
        const Setting *setting = &settings->items[i];
        if (setting->kind >= SETTING_REPLACE && setting->kind <= SETTING_JOIN) {
            add_rewrite(arena, setting->kind == SETTING_JOIN ? &rules.after : &rules.before,
                        *setting);
        }
    }
    rules.split = pattern_of(arena, last_setting(settings, SETTING_SPLIT));
    rules.capitalised = pattern_of(arena, last_setting(settings, SETTING_CAPITALISE));
    return rules;
}

/* What one byte of a text that is being rewritten stands for. */
typedef struct {
    uint32_t from, to;
    bool is_protected, is_tied; /* the second: to the byte before, in one protected stretch */
} Origin;

typedef struct {
    Text text;
    VECTOR(Origin) origins;
} Draft;

typedef struct {
    Arena *arena;
    Draft now, next;
    size_t longest;
} Rewriter;

static void copy_part(Rewriter *rewriter, Slice part) {
    const size_t first = (size_t)(part.start - rewriter->now.text.items);
    text_append(&rewriter->next.text, part);
    for (size_t i = 0; i < part.length; i++) {
        vector_push(rewriter->arena, &rewriter->next.origins,
                    rewriter->now.origins.items[first + i]);
    }
}

/* New text stands for what lies between the groups around it, which it replaces. */
static void add_replacement(Rewriter *rewriter, const RegexMatch *match, Slice replacement) {
    const char *base = rewriter->now.text.items;
    const Origin *origins = rewriter->now.origins.items;
    size_t done = (size_t)(match->groups[0].start - base);
    while (replacement.length > 0) {
        bool is_group = false;
        const Slice piece = replacement_next(&replacement, match, &is_group);
        if (is_group) {
            copy_part(rewriter, piece);
            done = piece.length > 0 ? (size_t)(piece.start + piece.length - base) : done;
            continue;
        }
        size_t end = match->next;
        for (Slice rest = replacement; rest.length > 0 && end == match->next;) {
            const Slice later = replacement_next(&rest, match, &is_group);
            end = is_group && later.length > 0 ? (size_t)(later.start - base) : end;
        }
        text_append(&rewriter->next.text, piece);
        vector_push(rewriter->arena, &rewriter->next.origins,
                    (Origin){origins[done].from,
                             end > done ? origins[end - 1].to : origins[done].from, false, false});
    }
}

/* Whether the bytes from `first` on in the new draft have all that was protected in the match. */
static bool keeps_protected(const Rewriter *rewriter, Slice matched, uint32_t first) {
    const Origin *old = rewriter->now.origins.items + (matched.start - rewriter->now.text.items);
    const Draft *next = &rewriter->next;
    int64_t lost = 0;
    for (size_t i = 0; i < matched.length; i++) {
        lost += old[i].is_protected;
    }
    for (uint32_t i = first; i <= next->origins.count; i++) {
        const Origin *own =
            i < next->origins.count ? &next->origins.items[i] : &old[matched.length];
        lost -= i < next->origins.count && own->is_protected;
        if (own->is_tied && (i == 0 || !next->origins.items[i - 1].is_protected)) {
            return false;
        }
    }
    return lost == 0;
}

/* The last origin is for the end of the text. */
static void finish_draft(Rewriter *rewriter) {
    const Draft old = rewriter->now;
    vector_push(rewriter->arena, &rewriter->next.origins, vector_last(&old.origins));
    rewriter->now = rewriter->next;
    rewriter->next = old;
    rewriter->next.text.count = rewriter->next.origins.count = 0;
}

static bool apply_rule(Rewriter *rewriter, const Rewrite *rule) {
    const Slice text = text_slice(&rewriter->now.text);
    Draft *next = &rewriter->next;
    const char *done = text.start;
    bool has_applied = false;
    for (RegexMatch match = {.count = 0}; regex_next(rule->pattern, text, &match);) {
        const Slice matched = match.groups[0];
        Origin *origins = rewriter->now.origins.items + (matched.start - text.start);
        if (rule->kind == SETTING_PROTECT) {
            for (size_t i = 0; i < matched.length; i++) {
                origins[i].is_protected = true;
                origins[i].is_tied |= i > 0;
            }
            continue;
        }
        copy_part(rewriter, (Slice){done, (size_t)(matched.start - done)});
        const uint32_t first = next->text.count;
        add_replacement(rewriter, &match, rule->replacement);
        if (!keeps_protected(rewriter, matched, first)) {
            next->text.count = next->origins.count = first;
            copy_part(rewriter, matched);
        }
        done = text.start + match.next;
        has_applied = true;
        if (next->text.count > rewriter->longest) {
            fail(arena_context(rewriter->arena), FAILURE_LIMIT, rule->location,
                 "this rule makes the text more than %d times as long", GROWTH_LIMIT);
        }
    }
    if (has_applied) {
        copy_part(rewriter, (Slice){done, (size_t)(text.start + text.length - done)});
        has_applied = !slice_equals(text_slice(&next->text), text.start);
        finish_draft(rewriter);
    }
    return has_applied;
}

static bool apply_rules(Rewriter *rewriter, const Rewrite *rule, const Rewrite *end) {
    bool has_changed = false;
    for (; rule < end; rule += rule->size) {
        if (rule->kind != SETTING_REPEAT) {
            has_changed |= apply_rule(rewriter, rule);
        }
        for (uint32_t round = 0;
             rule->size > 1 && apply_rules(rewriter, rule + 1, rule + rule->size); round++) {
            has_changed = true;
            if (round == ROUND_LIMIT) {
                fail(arena_context(rewriter->arena), FAILURE_LIMIT, rule->location,
                     "these rules still change the text after %d rounds", ROUND_LIMIT);
            }
        }
    }
    return has_changed;
}

static void add_tokens(Rewriter *rewriter, Slice piece, TextTokens *tokens) {
    for (Slice word; slice_next_word(&piece, &word);) {
        const Origin *origins =
            rewriter->now.origins.items + (word.start - rewriter->now.text.items);
        const Slice normal = normalise(rewriter->arena, word, NOWHERE);
        vector_push(
            rewriter->arena, tokens,
            (TextToken){symbol_intern(arena_context(rewriter->arena), normal.start, normal.length),
                        origins[0].from, origins[word.length - 1].to, NO_SYMBOL});
    }
}

TextTokens tokenise(Arena *arena, const TextRules *rules, Slice text) {
    Rewriter rewriter = {arena,
                         {.text = {.arena = arena}},
                         {.text = {.arena = arena}},
                         GROWTH_LIMIT * (text.length + 10)};
    text_append(&rewriter.now.text, text);
    for (uint32_t i = 0, characters = 0; i <= text.length; i++) {
        characters += i == text.length || (text.start[i] & 0xC0) != 0x80;
        vector_push(arena, &rewriter.now.origins,
                    (Origin){characters - 1, characters - (i == text.length), false, false});
    }
    if (rules->before.count > 0) {
        apply_rules(&rewriter, rules->before.items, rules->before.items + rules->before.count);
    }
    text = text_slice(&rewriter.now.text);
    TextTokens tokens = {0};
    const char *done = text.start;
    for (RegexMatch match = {.count = 0};
         rules->split != NULL && regex_next(rules->split, text, &match);) {
        if (!rewriter.now.origins.items[match.groups[0].start - text.start].is_protected) {
            add_tokens(&rewriter, (Slice){done, (size_t)(match.groups[0].start - done)}, &tokens);
            done = text.start + match.next;
        }
    }
    add_tokens(&rewriter, (Slice){done, (size_t)(text.start + text.length - done)}, &tokens);
    return tokens;
}

void finish_sentence(const TextRules *rules, Text *text, uint32_t start) {
    if (text->count == start ||
        (rules->after.count == 0 && !rules->capitalises && rules->mapping == NULL)) {
        return;
    }
    Arena *scratch = arena_open(arena_context(text->arena));
    Slice rest = slice_of(arena_string(scratch, text->items + start, text->count - start));
    rest = rules->mapping == NULL ? rest : map_words(scratch, rules->mapping, rest);
    for (uint32_t i = 0; i < rules->after.count; i++) {
        Text joined = {.arena = scratch};
        regex_replace(&joined, rules->after.items[i].pattern, rest,
                      rules->after.items[i].replacement);
        rest = text_slice(&joined);
    }
    text->count = start;
    const bool gets_capital = rules->capitalised == NULL
                                  ? rules->capitalises
                                  : regex_next(rules->capitalised, rest, &(RegexMatch){.count = 0});
    /* An opening quote or bracket is passed over. */
    for (bool seeks = gets_capital; seeks && rest.length > 0;) {
        const int32_t character = slice_next_character(&rest);
        seeks = is_punctuation(character) || is_white_space(character);
        text_add_character(text, utf8proc_totitle(character));
    }
    text_append(text, rest);
    arena_close(scratch);
}
