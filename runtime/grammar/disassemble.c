/* Shows each rule with the bytecode that runs for it. */
#include "runtime/grammar/compiled.h"

static void print_part(Text *text, const CompiledGrammar *grammar, const char *title,
                       uint32_t program) {
    if (program != NONE) {
        text_format(text, "  %s:\n", title);
        program_disassemble(text, &grammar->store, program);
    }
}

static void print_dotted(Text *text, const CompiledGrammar *grammar, const CompiledRule *rule) {
    Numbers path = {0};
    list_dotted_rules(text->arena, grammar, rule, &path);
    for (uint32_t at = 0; at < path.count; at++) {
        const uint32_t number = path.items[at];
        const DottedRule *dotted = &grammar->dotted_rules.items[number];
        text_format(text, "  step %u, match %s", number,
                    dotted->key >= grammar->first_word_key ? "word" : "daughter");
        const NumberSlice live = index_get(&grammar->live_registers, number);
        for (uint32_t i = 0; at + 1 < path.count && i < live.count; i++) {
            text_format(text, "%s v%u", i == 0 ? ", keep" : "", live.items[i]);
        }
        text_add(text, ":\n");
        program_disassemble(text, &grammar->store, dotted->program);
    }
}

void grammar_disassemble(Text *text, const CompiledGrammar *grammar) {
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        if (i == GOAL_RULE) {
            text_add(text, "start");
        } else {
            text_add(text, rule->is_helper ? "a group in " : "");
            rule_print(text, rule->declaration);
        }
        text_add(text, "\n");
        print_dotted(text, grammar, rule);
        print_part(text, grammar, "build mother", rule->mother);
        print_part(text, grammar, "gather for test", rule->test);
        print_part(text, grammar, "share with companions", rule->shared);
        print_part(text, grammar, "append", rule->appends);
        print_part(text, grammar, "say", rule->own);
        for (uint32_t j = 0; j < rule->predicate_count; j++) {
            print_part(text, grammar, "say",
                       grammar->predicate_programs.items[rule->first_program + j]);
        }
    }
}
