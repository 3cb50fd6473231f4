/* `--help` and the man page, both from the commands' own descriptions. */
#include "lang/cli/cli.h"

#define PURPOSE "write a grammar once, then parse, generate and translate with it"
#define ABOUT_GRAMMARS                                                                             \
    "GRAMMAR is a file with one of the endings " GRAMMAR_ENDINGS                                   \
    ";\nor `dutch` or `english`, which come with vlot."

static void print_option(unsigned option) {
    const OptionText *text = &option_texts[option];
    const int width = printf("  %s %s", text->name, text->value == NULL ? "" : text->value);
    printf("%*s%s\n", 23 - width, "", text->help);
}

static void for_common_options(void (*print)(unsigned option)) {
    for (unsigned i = OPTION_ENCODING; i < OPTION_TOTAL; i++) {
        print(i);
    }
}

static void for_own_options(const Command *command, void (*print)(unsigned option)) {
    for (const Option *own = command->options; *own != NO_OPTION; own++) {
        print(*own);
    }
}

void print_overview(void) {
    printf("vlot: " PURPOSE ".\n\n  vlot %s\n      %s\n", script_command.operands,
           script_command.summary);
    for (size_t i = 0; commands[i] != NULL; i++) {
        printf("  vlot %s %s\n      %.*s\n", commands[i]->name, commands[i]->operands,
               (int)strcspn(commands[i]->summary, "\n"), commands[i]->summary);
    }
    puts("\n" ABOUT_GRAMMARS
         "\nEvery command takes these options; `vlot COMMAND --help` gives its own.");
    for_common_options(print_option);
}

void print_command_help(const Command *command) {
    printf("usage: vlot %s %s\n\n%s\n\n", command->name, command->operands, command->summary);
    for_own_options(command, print_option);
    for_common_options(print_option);
    printf("\nExample:\n  %s\n", command->example);
}

/* Without the escapes, roff would set other characters than those that must be typed. */
static void print_roff(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    for (Slice rest = slice_of(text); rest.length > 0;) {
        const int32_t character = slice_next_character(&rest);
        const char *escape = character == '-'    ? "\\-"
                             : character == '\'' ? "\\(aq"
                             : character == '`'  ? "\\(ga"
                             : character == '\\' ? "\\e"
                             : character == '\n' ? "\n\\&"
                                                 : NULL;
        if (escape != NULL) {
            fputs(escape, stdout);
        } else {
            printf(character < 0x80 ? "%c" : "\\[u%04X]", (unsigned)character);
        }
    }
    fputs(after, stdout);
}

static void print_roff_option(unsigned option) {
    print_roff(".TP\n\\fB", option_texts[option].name, "\\fR");
    if (option_texts[option].value != NULL) {
        print_roff(" \\fI", option_texts[option].value, "\\fR");
    }
    print_roff("\n", option_texts[option].help, "\n");
}

void print_man_page(void) {
    puts(".TH VLOT 1 \"\" \"" PACKAGE_STRING "\"\n.SH NAME\nvlot \\- " PURPOSE "\n"
         ".SH SYNOPSIS\n.B vlot\n.br\n.B vlot\n.IR FILE .vlot\n.RI [ ARGUMENT ...]\n.br\n"
         ".B vlot\n.I COMMAND\n.RI [ OPTION ...]\n.RI [ OPERAND ...]\n"
         ".SH DESCRIPTION\nvlot is a small language for grammars.\n"
         "Alone, it starts a REPL; given a script, it runs that.");
    print_roff("", ABOUT_GRAMMARS, "\nEvery command takes these options.\n");
    for_common_options(print_roff_option);
    puts(".SH COMMANDS");
    for (size_t i = 0; commands[i] != NULL; i++) {
        printf(".SS vlot %s%s%s\n", commands[i]->name, commands[i]->operands[0] == '\0' ? "" : " ",
               commands[i]->operands);
        print_roff("", commands[i]->summary, "\n");
        for_own_options(commands[i], print_roff_option);
        print_roff(".PP\nExample:\n.IP\n.na\n.nh\n", commands[i]->example, "\n.hy\n.ad\n");
    }
    puts(".SH EXIT STATUS\n"
         ".TP\n0\nDone, also where an input has no result.\n"
         ".TP\n1\nAn assertion failed, or a grammar failed its check.\n"
         ".TP\n2\nA wrong call, a bad file or line, or an error in a script.\n"
         ".TP\n3\nA limit was reached.\n"
         ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf set, the REPL uses no colour.\n"
         ".SH SEE ALSO\nThe manual and the examples are installed in\n.IR share/doc/vlot ;\nbegin "
         "with\n.IR README.md .");
}
