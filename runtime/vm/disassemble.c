/* Shows the bytecode of a module. */
#include "runtime/base/source.h"
#include "runtime/vm/vm.h"

#include <ctype.h>

enum { CONSTANT_LENGTH = 70 };

static const struct {
    const char *name, *operands;
} opcodes[] = {
#define X(name, operands) {#name, operands},
    OPCODES(X)
#undef X
};

static const char *function_name(const Vm *vm, const Function *function) {
    return function->name == NO_SYMBOL ? "(unnamed)" : symbol_text(vm->context, function->name);
}

static void print_wide(Vm *vm, Text *text, const Module *module, char kind, uint32_t operand) {
    if (kind == 'k' || kind == 'c') {
        Text constant = {.arena = text->arena};
        value_show(vm, &constant, module->constants.items[operand]);
        text_shorten(&constant, CONSTANT_LENGTH);
        text_add(text, text_string(&constant));
    } else if (kind == 'g') {
        text_add(text, symbol_text(vm->context, module->global_names.items[operand]));
    } else if (kind == 'f') {
        text_format(text, "function %u", operand);
    } else {
        text_format(text, "-> %u", operand);
    }
}

static void print_instruction(Vm *vm, Text *text, const Module *module, Instruction instruction) {
    for (const char *letter = opcodes[instruction.opcode].name; *letter != '\0'; letter++) {
        text_add_character(text, tolower(*letter));
    }
    const unsigned narrow[] = {instruction.first, instruction.second, instruction.third};
    const char *kinds = opcodes[instruction.opcode].operands;
    for (size_t i = 0; i < COUNT_OF(narrow) && kinds[i] != '\0'; i++) {
        text_add(text, i == 0 ? " " : ", ");
        if (kinds[i] == 'r' || kinds[i] == 'n') {
            text_format(text, "%s%u", kinds[i] == 'r' ? "r" : "", narrow[i]);
        } else {
            print_wide(vm, text, module, kinds[i], kinds[i] == 'c' ? narrow[i] : instruction.wide);
        }
    }
    text_add(text, "\n");
}

void module_disassemble(Vm *vm, Text *text, const Module *module) {
    for (uint32_t number = 0; number < module->functions.count; number++) {
        const Function *function = module->functions.items[number];
        text_format(text, "function %u, %s: %u parameters, %u registers, %u upvalues\n", number,
                    function_name(vm, function), function->parameters.count,
                    function->register_count, function->captures.count);
        for (uint32_t i = 0; i < function->code.count; i++) {
            const Location location = {function->source, function->offsets.items[i]};
            text_format(text, "  %4u  line %-4u ", i, locate(location).line);
            print_instruction(vm, text, module, function->code.items[i]);
        }
    }
}
