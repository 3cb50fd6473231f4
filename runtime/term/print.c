/* Writes terms in the notation that the scanner reads. */
#include "runtime/term/mrs.h"

#include <string.h>
#include <utf8proc.h>

static bool is_name_character(int32_t code_point) {
    const utf8proc_category_t category = utf8proc_category(code_point);
    return code_point == '_' ||
           (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO);
}

static bool is_decimal(const char *text) {
    static const char digits[] = "0123456789";
    text += *text == '-';
    const size_t whole = strspn(text, digits);
    const size_t fraction = text[whole] == '.' ? strspn(text + whole + 1, digits) : 0;
    return whole > 0 && text[whole + (fraction > 0 ? fraction + 1 : 0)] == '\0';
}

static bool needs_quotes(Slice name) {
    if (is_decimal(name.start)) {
        return false;
    }
    if (slice_equals(name, "_") || slice_equals(name, "where")) {
        return true;
    }
    while (name.length > 0 && name.start[name.length - 1] == '\'') {
        name.length--;
    }
    bool needed = name.length == 0;
    while (name.length > 0 && !needed) {
        needed = !is_name_character(slice_next_character(&name));
    }
    return needed;
}

static void print_name(Text *text, Symbol symbol) {
    const Slice name = symbol_slice(arena_context(text->arena), symbol);
    if (needs_quotes(name)) {
        text_add_quoted(text, name);
    } else {
        text_append(text, name);
    }
}

static void print_children(Text *text, const Term *term, const char *separator) {
    for_each_child (child, term) {
        text_add(text, child == term + 1 ? "" : separator);
        term_print(text, child);
    }
}

static void print_between(Text *text, const char *opening, const Term *term, const char *closing) {
    text_add(text, opening);
    term_print(text, term);
    text_add(text, closing);
}

static void print_enclosed(Text *text, const Term *term, bool needs_brackets) {
    print_between(text, needs_brackets ? "(" : "", term, needs_brackets ? ")" : "");
}

static bool is_append(const Term *term) {
    return term->kind == TERM_STRUCTURE && term[1].kind == TERM_CONSTANT &&
           term[1].symbol == SYMBOL_APPEND && term->size > 2 && term[2].kind == TERM_ARGUMENTS &&
           term[2].size == term->size - 2 && term_child_count(term + 2) == 2;
}

static void print_choice(Text *text, const Term *choice) {
    const bool is_enclosed = choice->flags == TERM_NEGATED && choice->size > 2;
    text_add(text, is_enclosed ? "!(" : choice->flags == TERM_NEGATED ? "!" : "");
    for_each_child (member, choice) {
        text_add(text, member == choice + 1 ? "" : "|");
        print_enclosed(text, member, member->kind == TERM_BOTH || is_append(member));
    }
    text_add(text, is_enclosed ? ")" : "");
}

static void print_feature(Text *text, const Term *feature) {
    const Term *value = feature + 1;
    if (feature->flags == TERM_DECLARED) {
        print_name(text, feature->symbol);
        print_between(text, ": ", value, "");
    } else if (value->kind == TERM_CONSTANT &&
               (value->symbol == SYMBOL_PLUS || value->symbol == SYMBOL_MINUS)) {
        text_add(text, value->symbol == SYMBOL_PLUS ? "+" : "-");
        print_name(text, feature->symbol);
    } else {
        print_name(text, feature->symbol);
        print_between(text, "=", value, "");
    }
}

static void print_structure(Text *text, const Term *term) {
    const Term *name = term + 1;
    const Term *part = term_after(name);
    const Term *end = term_after(term);
    const bool has_arguments = part < end && part->kind == TERM_ARGUMENTS;
    const bool is_nameless = name->kind == TERM_VARIABLE && name->symbol == NO_SYMBOL;
    if (is_append(term)) {
        for_each_child (list, part) {
            text_add(text, list == part + 1 ? "" : " ++ ");
            print_enclosed(text, list,
                           list->kind == TERM_BOTH || (list == part + 1 && is_append(list)));
        }
        return;
    }
    if (name->kind == TERM_CHOICE || name->kind == TERM_BOTH) {
        print_between(text, "(", name, ")");
    } else if (!is_nameless || has_arguments) {
        term_print(text, name);
    }
    if (has_arguments) {
        print_between(text, "(", part, ")");
        part = term_after(part);
    }
    if (part < end || !has_arguments) {
        text_add(text, "[");
        for (const Term *feature = part; feature < end; feature = term_after(feature)) {
            text_add(text, feature == part ? "" : ", ");
            print_feature(text, feature);
        }
        text_add(text, "]");
    }
}

static void print_list(Text *text, const Term *list) {
    text_add(text, "<");
    for_each_child (element, list) {
        const bool is_tail =
            (list->flags & TERM_HAS_TAIL) != 0 && term_after(element) == term_after(list);
        const bool is_loose =
            element->kind == TERM_CHOICE || element->kind == TERM_BOTH || is_append(element);
        text_add(text, element == list + 1 ? "" : is_tail ? " | " : ", ");
        print_enclosed(text, element, is_loose);
    }
    text_add(text, ">");
}

/* A tree is as deep as its sentence is long, so this does not recurse. */
static void print_tree(Text *text, const Term *tree) {
    Context *context = arena_context(text->arena);
    Terms ends = {0};
    const Term *node = tree;
    do {
        text_add(text, node == tree ? "" : " ");
        if (node->kind == TERM_TREE) {
            vector_push(text->arena, &ends, term_after(node));
            text_add(text, "(");
            node++;
        }
        if (node->kind == TERM_WORD && node->flags != 0) { /* as in the discbracket format */
            text_format(text, "%u=", node->flags - 1U);
        }
        /* Labels such as VP/NP stand without quotes, as they do in treebanks. */
        if ((node->kind == TERM_WORD || node->kind == TERM_CONSTANT) &&
            symbol_length(context, node->symbol) > 0 &&
            strpbrk(symbol_text(context, node->symbol), "()\" \t\n") == NULL) {
            text_append(text, symbol_slice(context, node->symbol));
        } else {
            term_print(text, node);
        }
        for (node = term_after(node); ends.count > 0 && vector_last(&ends) == node; ends.count--) {
            text_add(text, ")");
        }
    } while (ends.count > 0);
}

static void print_group(Text *text, const Term *group) {
    static const char *const closings[] = {")", ")?", ")+", ")*"};
    text_add(text, "(");
    print_children(text, group, " | ");
    text_add(text, closings[group->flags]);
}

void term_print(Text *text, const Term *term) {
    const Context *context = arena_context(text->arena);
    switch ((TermKind)term->kind) {
    case TERM_VARIABLE:
        text_add(text, term->symbol == NO_SYMBOL ? "_" : "?");
        text_add(text, term->symbol == NO_SYMBOL ? "" : symbol_text(context, term->symbol));
        break;
    case TERM_CONSTANT:
        if (term->flags == TERM_VERBATIM) {
            text_append(text, symbol_slice(context, term->symbol));
        } else {
            print_name(text, term->symbol);
        }
        break;
    case TERM_WORD:
        text_add_quoted(text, symbol_slice(context, term->symbol));
        break;
    case TERM_CHOICE:
        print_choice(text, term);
        break;
    case TERM_BOTH:
        print_children(text, term, " & ");
        break;
    case TERM_ARGUMENTS:
    case TERM_BAG:
        is_mrs(term) ? mrs_print(text, term) : print_children(text, term, ", ");
        break;
    case TERM_SEQUENCE:
        text_add(text, term->size == 1 ? "()" : "");
        print_children(text, term, " ");
        break;
    case TERM_STRUCTURE:
        print_structure(text, term);
        break;
    case TERM_FEATURE:
        print_feature(text, term);
        break;
    case TERM_LIST:
        print_list(text, term);
        break;
    case TERM_TREE:
        print_tree(text, term);
        break;
    case TERM_GROUP:
        print_group(text, term);
        break;
    case TERM_HEAD:
        print_between(text, "^", term + 1, "");
        break;
    case TERM_LINK:
        text_format(text, "?%s", symbol_text(context, term->symbol));
        break;
    case TERM_GAP:
        text_add(text, "~");
        break;
    case TERM_HOLE:
        text_format(text, "$%u", term->symbol);
        break;
    }
}

void term_print_words(Text *text, const Term *words) {
    for_each_child (word, words) {
        text_add(text, word == words + 1 ? "" : " ");
        text_append(text, symbol_slice(arena_context(text->arena), word->symbol));
    }
}

const char *term_string(Arena *arena, const Term *term) {
    Text text = {.arena = arena};
    term_print(&text, term);
    return text_string(&text);
}
