#include "runtime/term/mrs.h"

bool is_mrs(const Term *bag) {
    for_each_child (member, bag) {
        if (member->kind == TERM_STRUCTURE && member[1].symbol == SYMBOL_MRS) {
            return bag->kind == TERM_BAG;
        }
    }
    return false;
}

MrsMember mrs_member(const Context *context, const Term *member) {
    static const char *const on_handles[] = {"qeq", "leq", "geq", "lheq", "outscopes"};
    const Term *arguments = term_arguments(member);
    if (arguments == NULL) {
        return term_name(member) == SYMBOL_MRS ? MEMBER_TOP : MEMBER_RELATION;
    }
    if (arguments->size == 2) {
        return MEMBER_VARIABLE;
    }
    for (size_t i = 0; i < COUNT_OF(on_handles); i++) {
        if (strcmp(symbol_text(context, term_name(member)), on_handles[i]) == 0) {
            return MEMBER_HCONS;
        }
    }
    return MEMBER_ICONS;
}

Symbol mrs_predicate_key(Context *context, Symbol predicate) {
    const size_t ending = strlen("_rel");
    predicate = symbol_in_lower_case(context, predicate);
    const Slice name = symbol_slice(context, predicate);
    return name.length > ending && strcmp(name.start + name.length - ending, "_rel") == 0
               ? symbol_intern(context, name.start, name.length - ending)
               : predicate;
}

typedef struct {
    Text *text;
    const Context *context;
    const Term *mrs;
    Table variables; /* by name: the offset of its member, until it has been written */
} MrsPrinter;

static void print_constant(const MrsPrinter *printer, const Term *constant) {
    if (constant->kind != TERM_CONSTANT) {
        term_print(printer->text, constant);
        return;
    }
    const Slice name = symbol_slice(printer->context, constant->symbol);
    /* The name of a greatest lower bound has spaces, and could not be read again without quotes. */
    const bool has_space = memchr(name.start, ' ', name.length) != NULL;
    const char *quote = constant->flags == TERM_CLOSED || has_space ? "\"" : "";
    text_add(printer->text, quote);
    for (size_t i = 0; i < name.length; i++) {
        text_add(printer->text,
                 quote[0] != '\0' && strchr("\"\\", name.start[i]) != NULL ? "\\" : "");
        text_append(printer->text, (Slice){name.start + i, 1});
    }
    text_add(printer->text, quote);
}

static void print_value(MrsPrinter *printer, const Term *value) {
    text_add(printer->text, " ");
    print_constant(printer, value);
    uint32_t *offset = table_at(&printer->variables, value->symbol, value->flags);
    const Term *variable = *offset == NONE ? NULL : printer->mrs + *offset;
    *offset = NONE;
    if (variable == NULL || term_child_count(variable) == 2) {
        return;
    }
    text_format(printer->text, " [ %s", symbol_text(printer->context, term_name(variable)));
    for_each_child (property, variable) {
        if (property->kind == TERM_FEATURE) {
            text_format(printer->text, " %s: ", symbol_text(printer->context, property->symbol));
            print_constant(printer, property + 1);
        }
    }
    text_add(printer->text, " ]");
}

/* Features are kept in alphabetical order, but SimpleMRS has these first, and BODY last. */
static uint32_t role_rank(const char *role) {
    return strcmp(role, "LTOP") == 0 || strcmp(role, "LBL") == 0 ? 0
           : strcmp(role, "BODY") == 0                           ? 2
                                                                 : 1;
}

static void print_roles(MrsPrinter *printer, const Term *member) {
    for (uint32_t rank = 0; rank <= 2; rank++) {
        for_each_child (role, member) {
            const char *name = symbol_text(printer->context, role->symbol);
            if (role->kind == TERM_FEATURE && role->symbol != SYMBOL_SPAN &&
                role_rank(name) == rank) {
                text_format(printer->text, " %s:", name);
                print_value(printer, role + 1);
            }
        }
    }
}

static void print_member(MrsPrinter *printer, const Term *member, MrsMember kind) {
    if (kind == MEMBER_TOP) {
        print_roles(printer, member);
    } else if (kind == MEMBER_RELATION) {
        const Term *span = term_feature(member, SYMBOL_SPAN);
        text_add(printer->text, " [ ");
        print_constant(printer, member + (member->kind == TERM_STRUCTURE));
        if (span != NULL) {
            text_format(printer->text, "<%s>", symbol_text(printer->context, span->symbol));
        }
        print_roles(printer, member);
        text_add(printer->text, " ]");
    } else {
        for_each_child (end, term_arguments(member)) {
            if (end > term_arguments(member) + 1) {
                text_format(printer->text, " %s", symbol_text(printer->context, term_name(member)));
            }
            print_value(printer, end);
        }
    }
}

void mrs_print(Text *text, const Term *mrs) {
    static const char *const openings[] = {"[", " RELS: <", " > HCONS: <", " > ICONS: <"};
    MrsPrinter printer = {text, arena_context(text->arena), mrs, {.arena = text->arena}};
    for_each_child (member, mrs) {
        if (mrs_member(printer.context, member) == MEMBER_VARIABLE) {
            *table_at(&printer.variables, term_arguments(member)[1].symbol, 0) =
                (uint32_t)(member - mrs);
        }
    }
    for (MrsMember kind = MEMBER_TOP; kind < MEMBER_VARIABLE; kind++) {
        text_add(text, openings[kind]);
        for_each_child (member, mrs) {
            if (mrs_member(printer.context, member) == kind) {
                print_member(&printer, member, kind);
            }
        }
    }
    text_add(text, " > ]");
}

static void add_unnamed(TermBuilder *builder, const Table *variables, const Term *term) {
    if (term->kind == TERM_CONSTANT && table_get(variables, term->symbol, term->flags) != NONE) {
        term_add_leaf(builder, TERM_VARIABLE, term->symbol);
    } else if (term->kind != TERM_FEATURE || term->symbol != SYMBOL_SPAN) {
        const uint32_t mark = term_open_like(builder, term);
        for_each_child (child, term) {
            add_unnamed(builder, variables, child);
        }
        term_close(builder, mark);
    }
}

const Term *mrs_without_names(Arena *arena, const Term *mrs) {
    Context *context = arena_context(arena);
    Table variables = {.arena = arena};
    TermBuilder builder = {.arena = arena};
    for_each_child (member, mrs) {
        if (mrs_member(context, member) == MEMBER_VARIABLE) {
            *table_at(&variables, term_arguments(member)[1].symbol, 0) = true;
        }
    }
    term_open(&builder, TERM_BAG, NO_SYMBOL);
    for_each_child (member, mrs) {
        const uint32_t name = builder.count + (member->kind == TERM_STRUCTURE);
        const Symbol key = term_name(member) == SYMBOL_MRS
                               ? SYMBOL_LABEL
                               : mrs_predicate_key(context, term_name(member));
        add_unnamed(&builder, &variables, member);
        builder.items[name] = (Term){TERM_CONSTANT, 0, key, 1};
    }
    term_close(&builder, 0);
    return builder.items;
}
