/* Says which properties of an MRS keep it from having a sentence, by generating without them. */
#include "runtime/diagnose/miss.h"
#include "runtime/term/mrs.h"

/* The MRS without the nodes that are marked, each of which is a property of a variable. */
static const Term *without_properties(Arena *arena, const Term *mrs, const bool *is_dropped) {
    TermBuilder builder = {.arena = arena};
    term_open_like(&builder, mrs);
    for_each_child (member, mrs) {
        const uint32_t mark = term_open_like(&builder, member);
        for_each_child (part, member) {
            if (!is_dropped[part - mrs]) {
                term_add(&builder, part);
            }
        }
        term_close(&builder, mark);
    }
    term_close(&builder, 0);
    return builder.items;
}

static bool has_sentence(const Analysis *failed, const bool *is_dropped, Context *context) {
    Arena *scratch = arena_open(context);
    const bool has_one =
        analyse(scratch, failed->grammar, INPUT_MEANING,
                without_properties(scratch, failed->input, is_dropped), &failed->options)
            ->forest->node_count > 0;
    arena_close(scratch);
    return has_one;
}

const char *find_unsupplied(Arena *arena, const Analysis *analysis) {
    Context *context = arena_context(arena);
    const Term *mrs = analysis->input;
    const Obstacles obstacles = find_obstacles(arena, analysis);
    if (obstacles.count > 0 && obstacles.items[0].is_unknown) {
        return obstacles.items[0].message;
    }
    bool *is_dropped = arena_array(arena, bool, mrs->size);
    for_each_child (member, mrs) {
        for_each_child (part, member) {
            is_dropped[part - mrs] =
                part->kind == TERM_FEATURE && mrs_member(context, member) == MEMBER_VARIABLE;
        }
    }
    if (!has_sentence(analysis, is_dropped, context)) {
        return obstacles.count > 0 ? obstacles.items[0].message
                                   : "each relation can be said, but no sentence joins them so, "
                                     "whatever the properties; "
                                     "a word without meaning may lack its trigger rule";
    }
    Text missing = {.arena = arena};
    for_each_child (member, mrs) {
        for_each_child (part, member) {
            if (!is_dropped[part - mrs]) {
                continue;
            }
            is_dropped[part - mrs] = false;
            is_dropped[part - mrs] = !has_sentence(analysis, is_dropped, context);
            if (is_dropped[part - mrs]) {
                text_format(&missing, "%s%s [ %s: %s ]", missing.count == 0 ? "" : " and ",
                            symbol_text(context, term_arguments(member)[1].symbol),
                            symbol_text(context, part->symbol),
                            symbol_text(context, part[1].symbol));
            }
        }
    }
    return format_string(arena, "nothing supplies %s; the rest has a sentence",
                         text_string(&missing));
}
