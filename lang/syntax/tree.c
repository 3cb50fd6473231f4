#include "lang/syntax/parser.h"
#include "runtime/base/diagnostic.h"

const Syntax *syntax_child(const Syntax *node, uint32_t position) {
    const Syntax *child = node->first;
    for (; position > 0; position--) {
        child = child->next;
    }
    return child;
}

uint32_t syntax_child_count(const Syntax *node) {
    uint32_t count = 0;
    for_each_syntax (child, node) {
        count++;
    }
    return count;
}

Chain chain_add(Chain chain, Syntax *node) {
    if (chain.first == NULL) {
        return (Chain){node, node};
    }
    chain.last->next = node;
    return (Chain){chain.first, node};
}

Syntax *syntax_leaf(Reader *reader, SyntaxKind kind, Span span, Symbol symbol) {
    Syntax *node = arena_allocate(reader->arena, sizeof *node);
    *node = (Syntax){.kind = (uint8_t)kind, .offset = span.start, .symbol = symbol};
    return node;
}

Syntax *syntax_over(Reader *reader, SyntaxKind kind, Span span, Chain children) {
    Syntax *node = syntax_leaf(reader, kind, span, NO_SYMBOL);
    node->first = children.first;
    for_each_syntax (child, node) {
        node->depth = child->depth >= node->depth ? (uint16_t)(child->depth + 1) : node->depth;
    }
    /* A level of brackets in a term is up to three nodes. */
    if (node->depth > 3 * NESTING_LIMIT + 10) {
        fail(reader->context, FAILURE_LIMIT, reader_place(reader, span.start),
             "this is nested more than %d levels deep, or is a chain of more than %d operators",
             NESTING_LIMIT, 3 * NESTING_LIMIT);
    }
    return node;
}

Syntax *syntax_node(Reader *reader, SyntaxKind kind, Span span, size_t count,
                    Syntax *const *children) {
    Chain chain = {NULL, NULL};
    for (size_t i = 0; i < count; i++) {
        chain = chain_add(chain, children[i] != NULL
                                     ? children[i]
                                     : syntax_leaf(reader, SYNTAX_NOTHING, span, NO_SYMBOL));
    }
    return syntax_over(reader, kind, span, chain);
}

const Syntax *parse_source(Arena *arena, const Source *source, SyntaxGoal goal) {
    static const int first_tokens[] = {TOKEN_GOAL_FILE, TOKEN_GOAL_TERM, TOKEN_GOAL_BAG,
                                       TOKEN_GOAL_FILE};
    Reader *reader = arena_new(arena, Reader);
    *reader = (Reader){
        .context = arena_context(arena),
        .arena = arena,
        .source = source,
        .string = {.arena = arena},
        .first_token = first_tokens[goal],
        .starts_declaring = goal == GOAL_DECLARATIONS,
    };
    scanner_open(reader);
    syntax_parse(reader);
    fail_if_diagnosed(reader->context); /* a parse that recovered still returns 0 */
    return reader->result;
}
