/* Reading lines for the REPL: through libedit on a terminal, and plainly from anything else. */
#include "lang/cli/repl.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef HAVE_LIBEDIT
#include <histedit.h>
#endif

enum { HISTORY_SIZE = 2000, COMPLETIONS_SHOWN = 60 };

struct Terminal {
    Invocation *invocation;
    bool is_interactive;
#ifdef HAVE_LIBEDIT
    EditLine *editor;
    History *history;
    const char *history_path;
    const char *prompt;
#endif
    Text line; /* where there is no editor */
    bool was_return;
};

/* Any kind of line end will do. */
static const char *read_plainly(Terminal *terminal) {
    terminal->line.count = 0;
    int byte = getchar();
    for (byte = terminal->was_return && byte == '\n' ? getchar() : byte;
         byte != EOF && byte != '\n' && byte != '\r'; byte = getchar()) {
        text_append(&terminal->line, (Slice){&(char){(char)byte}, 1});
    }
    terminal->was_return = byte == '\r';
    text_add(&terminal->line, "\n");
    return byte == EOF && terminal->line.count == 1 ? NULL : text_string(&terminal->line);
}

#ifdef HAVE_LIBEDIT
static Terminal *terminal_of(EditLine *editor) {
    void *terminal = NULL;
    el_get(editor, EL_CLIENTDATA, &terminal);
    return terminal;
}

static const char *give_prompt(EditLine *editor) {
    return terminal_of(editor)->prompt;
}

typedef struct {
    Terminal *terminal;
    unsigned char action;
} Completion;

static void find_completions(void *data) {
    Completion *completion = data;
    Terminal *terminal = completion->terminal;
    Vm *vm = terminal->invocation->vm;
    const LineInfo *line = el_line(terminal->editor);
    const Value typed =
        string_value(vm, (Slice){line->buffer, (size_t)(line->cursor - line->buffer)});
    const Value found = call_library(vm, "repl", "complete", &typed, 1);
    const char *addition = map_field(vm, found, "addition").string->text;
    const List *choices = map_field(vm, found, "choices").list;
    if (addition[0] != '\0') {
        el_insertstr(terminal->editor, addition);
        completion->action = CC_REFRESH;
    } else if (choices->count > 1) {
        for (uint32_t i = 0; i < choices->count && i < COMPLETIONS_SHOWN; i++) {
            printf("%s%s", i == 0 ? "\n" : "  ", choices->items[i].string->text);
        }
        printf(choices->count > COMPLETIONS_SHOWN ? "  ...\n" : "\n");
        completion->action = CC_REDISPLAY;
    }
}

/* No failure may unwind through the editor. */
static unsigned char complete(EditLine *editor, int key) {
    (void)key;
    Completion completion = {terminal_of(editor), CC_REFRESH_BEEP};
    protect(completion.terminal->invocation->context, find_completions, &completion);
    return completion.action;
}

static void close_terminal(void *resource) {
    Terminal *terminal = resource;
    if (terminal->editor != NULL) {
        el_end(terminal->editor);
    }
    if (terminal->history != NULL) {
        history_end(terminal->history);
    }
}

static void start_editor(Terminal *terminal, Arena *arena) {
    arena_defer(arena, close_terminal, terminal);
    /* libedit drops what the locale cannot spell, and vlot's text is UTF-8 in any locale. */
    if (setlocale(LC_CTYPE, "C.UTF-8") == NULL) {
        setlocale(LC_CTYPE, "en_US.UTF-8");
    }
    terminal->editor = el_init("vlot", stdin, stdout, stderr);
    terminal->history = history_init();
    if (terminal->editor == NULL || terminal->history == NULL) {
        fail(arena_context(arena), FAILURE_LIMIT, NOWHERE,
             "there is not enough memory for the editor");
    }
    HistEvent event;
    history(terminal->history, &event, H_SETSIZE, HISTORY_SIZE);
    history(terminal->history, &event, H_SETUNIQUE, 1);
    if (getenv("HOME") != NULL) {
        terminal->history_path = format_string(arena, "%s/.vlot_history", getenv("HOME"));
        history(terminal->history, &event, H_LOAD, terminal->history_path);
    }
    el_set(terminal->editor, EL_CLIENTDATA, terminal);
    el_set(terminal->editor, EL_EDITOR, "emacs");
    el_set(terminal->editor, EL_PROMPT_ESC, give_prompt, '\1');
    el_set(terminal->editor, EL_HIST, history, terminal->history);
    el_wset(terminal->editor, EL_ADDFN, L"complete", L"Complete a name",
            complete); /* el_set would leak */
    el_set(terminal->editor, EL_BIND, "^I", "complete", NULL);
    el_set(terminal->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(terminal->editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(terminal->editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    el_source(terminal->editor, NULL);
}

static const char *read_typed(Terminal *terminal, const char *prompt) {
    int length = 0;
    terminal->prompt = prompt;
    el_resize(terminal->editor);
    const char *line = el_gets(terminal->editor, &length);
    if (line == NULL || length <= 0) {
        puts(terminal->invocation->context->is_interrupted ? "^C" : "");
        return NULL;
    }
    HistEvent event;
    if (line[strspn(line, " \t\r\n")] != '\0') {
        char *kept = strndup(line, strcspn(line, "\n"));
        history(terminal->history, &event, H_ENTER, kept == NULL ? "" : kept);
        free(kept);
        if (terminal->history_path != NULL) {
            history(terminal->history, &event, H_SAVE, terminal->history_path);
        }
    }
    return line;
}
#else
static void start_editor(Terminal *terminal, Arena *arena) {
    (void)terminal, (void)arena;
    puts("This vlot was built without libedit, so it has no history and Tab does not complete.");
}

/* The byte 1 marks a prompt's colours for libedit. */
static const char *read_typed(Terminal *terminal, const char *prompt) {
    for (; *prompt != '\0'; prompt++) {
        if (*prompt != '\1') {
            putchar(*prompt);
        }
    }
    fflush(stdout);
    const char *line = read_plainly(terminal);
    if (line == NULL) {
        clearerr(stdin);
        puts("");
    }
    return line;
}
#endif

Terminal *terminal_open(Invocation *invocation) {
    Arena *arena = invocation->context->permanent;
    Terminal *terminal = arena_new(arena, Terminal);
    terminal->invocation = invocation;
    terminal->line.arena = arena;
    terminal->is_interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    if (terminal->is_interactive) {
        start_editor(terminal, arena);
    }
    return terminal;
}

bool terminal_is_interactive(const Terminal *terminal) {
    return terminal->is_interactive;
}

const char *terminal_read(Terminal *terminal, const char *prompt) {
    return terminal->is_interactive ? read_typed(terminal, prompt) : read_plainly(terminal);
}
