/* Reads the statements of TDL files: environments, inclusions, definitions and options. */
#include "lang/delphin/tdl.h"

#include <unistd.h>

/* Files that include each other twice would double at each step. */
enum { DEEPEST_INCLUSION = 50, FILE_LIMIT = 5000 };

typedef struct {
    Tdl *tdl;
    TextCursor cursor;
    Numbers environments;  /* each a Status; the last is the one at hand */
    bool is_configuration; /* its inclusions of grammar files wait until all options are known */
} FileReader;

static void read_source(Tdl *tdl, const Source *source, Status status);

/* A submission must not learn even whether a file outside it exists. */
static bool is_there(const Tdl *tdl, const char *path) {
    return tdl->context->readable != NULL ? is_readable(tdl->context, path)
                                          : access(path, F_OK) == 0;
}

const Source *tdl_open(Tdl *tdl, const char *name, Location location) {
    const char *path = path_beside(tdl->scratch, location.source->path, name);
    if (!is_there(tdl, path)) {
        diagnose(tdl->context, location,
                 tdl->context->readable != NULL ? "%s is not one of the submission's own files"
                                                : "there is no file %s",
                 path);
        return NULL;
    }
    if (tdl->depth > DEEPEST_INCLUSION || ++tdl->file_count > FILE_LIMIT) {
        fail(tdl->context, FAILURE_ERROR, location,
             tdl->depth > DEEPEST_INCLUSION ? "this file includes itself"
                                            : "a grammar can have at most 5000 files");
    }
    return source_read(tdl->grammar->arena, strcmp(path, "-") == 0 ? "./-" : path);
}

static void include(Tdl *tdl, Inclusion inclusion) {
    const char *name = inclusion.path;
    const char *with_ending = format_string(tdl->scratch, "%s.tdl", name);
    const bool is_whole =
        path_has_ending(name, ".tdl") ||
        (!is_there(tdl, path_beside(tdl->scratch, inclusion.location.source->path, with_ending)) &&
         strchr(strrchr(name, '/') != NULL ? strrchr(name, '/') : name, '.') != NULL);
    const Source *source = tdl_open(tdl, is_whole ? name : with_ending, inclusion.location);
    tdl->lacks_files |= source == NULL && inclusion.status <= STATUS_INSTANCE;
    if (source != NULL) {
        tdl->depth++;
        read_source(tdl, source, inclusion.status);
        tdl->depth--;
    }
}

static bool takes_word(TextCursor *cursor, const char *word) {
    tdl_skip_space(cursor);
    const bool is_next = strncasecmp(cursor->at, word, strlen(word)) == 0;
    cursor->at += is_next ? strlen(word) : 0;
    return is_next;
}

static bool ends_statement(TextCursor *cursor) {
    return takes_word(cursor, ".") || tdl_expected(cursor, "'.'");
}

static bool read_inclusion(FileReader *reader) {
    TextCursor *cursor = &reader->cursor;
    tdl_skip_space(cursor);
    const Location location = cursor_location(cursor);
    const Symbol name = *cursor->at == '"' ? tdl_read_string(cursor) : NO_SYMBOL;
    if (name == NO_SYMBOL) {
        return tdl_expected(cursor, "a file's name in quotes");
    }
    const Inclusion inclusion = {symbol_text(cursor->context, name), location,
                                 (Status)vector_last(&reader->environments)};
    if (reader->is_configuration && inclusion.status != STATUS_CONFIGURATION) {
        vector_push(cursor->scratch, &reader->tdl->inclusions, inclusion);
    } else {
        include(reader->tdl, inclusion);
    }
    return ends_statement(cursor);
}

static Status read_status(TextCursor *cursor) {
    static const char *const names[] = {
        [STATUS_ENTRY] = "lex-entry",
        [STATUS_GENERIC_ENTRY] = "generic-lex-entry",
        [STATUS_RULE] = "rule",
        [STATUS_LEXICAL_RULE] = "lex-rule",
        [STATUS_TOKEN_RULE] = "token-mapping-rule",
        [STATUS_FILTER] = "lexical-filtering-rule",
        [STATUS_OUTPUT_RULE] = "post-generation-mapping-rule",
    };
    tdl_skip_space(cursor);
    const Location location = cursor_location(cursor);
    const Slice name = symbol_slice(cursor->context, tdl_read_name(cursor, IN_LOWER_CASE));
    for (Status status = STATUS_ENTRY; status < COUNT_OF(names); status++) {
        if (slice_equals(name, names[status])) {
            return status;
        }
    }
    warn(cursor->context, location,
         "instances of this status are not used; those of lex-entry, rule and lex-rule are");
    return STATUS_INSTANCE;
}

static bool read_environment(FileReader *reader, bool begins) {
    TextCursor *cursor = &reader->cursor;
    Status status = takes_word(cursor, ":type")       ? STATUS_TYPE
                    : takes_word(cursor, ":instance") ? STATUS_INSTANCE
                                                      : STATUS_CONFIGURATION;
    if (status == STATUS_CONFIGURATION && !takes_word(cursor, ":config")) {
        return tdl_expected(cursor, ":type or :instance");
    }
    if (!begins && reader->environments.count == 1) {
        return cursor_complain(cursor, "this file has no :begin for this :end");
    }
    if (!begins) {
        reader->environments.count--;
        return ends_statement(cursor);
    }
    status =
        status == STATUS_INSTANCE && takes_word(cursor, ":status") ? read_status(cursor) : status;
    vector_push(cursor->scratch, &reader->environments, status);
    return ends_statement(cursor);
}

/* A value without quotes can have dots in it, so only one before white space ends the option. */
static bool read_values(TextCursor *cursor, Symbols *values) {
    for (tdl_skip_space(cursor); cursor->at < cursor->end && !tdl_begins_definition(*cursor);
         tdl_skip_space(cursor)) {
        const char *start = cursor->at;
        if (*start == '"') {
            const Symbol string = tdl_read_string(cursor);
            vector_push(cursor->scratch, values, string);
            if (string == NO_SYMBOL) {
                return false;
            }
            continue;
        }
        cursor->at += strcspn(start, " \t\r\n;");
        if (cursor->at == start) {
            return tdl_expected(cursor, "a value");
        }
        const bool is_last = cursor->at[-1] == '.';
        cursor->at -= is_last;
        if (cursor->at > start) {
            const Symbol value = cursor_symbol(cursor, start);
            vector_push(cursor->scratch, values, value);
        }
        if (cursor_takes(cursor, ".")) {
            break;
        }
    }
    return true;
}

static bool read_option(FileReader *reader, Symbol name, Location location) {
    Tdl *tdl = reader->tdl;
    Option option = {.location = location};
    if (!read_values(&reader->cursor, &option.values)) {
        return false;
    }
    *table_at(&tdl->option_numbers, symbol_in_lower_case(tdl->context, name), 0) =
        tdl->options.count;
    vector_push(tdl->scratch, &tdl->options, option);
    return true;
}

const Definition *tdl_find(const Tdl *tdl, Symbol name, bool is_type) {
    const uint32_t number =
        table_get(&tdl->latest, is_type ? name : symbol_in_lower_case(tdl->context, name), is_type);
    return number == NONE ? NULL : &tdl->definitions.items[number];
}

static void add_definition(Tdl *tdl, Definition definition) {
    const bool is_type = definition.status == STATUS_TYPE;
    /* A trigger rule, or a mapping rule, is never called by its name. */
    if (!definition.is_addendum && definition.status < STATUS_TOKEN_RULE) {
        uint32_t *latest = table_at(&tdl->latest,
                                    is_type ? definition.name
                                            : symbol_in_lower_case(tdl->context, definition.name),
                                    is_type);
        if (*latest != NONE) {
            const Location earlier = tdl->definitions.items[*latest].location;
            tdl->definitions.items[*latest].is_replaced = definition.replaces = true;
            warn(tdl->context, definition.location, "this replaces the definition of %s at %s:%u",
                 symbol_text(tdl->context, definition.name), earlier.source->name,
                 locate(earlier).line);
        }
        *latest = tdl->definitions.count;
    }
    vector_push(tdl->scratch, &tdl->definitions, definition);
}

static bool read_definition(FileReader *reader) {
    TextCursor *cursor = &reader->cursor;
    Definition definition = {.location = cursor_location(cursor),
                             .status = (Status)vector_last(&reader->environments)};
    definition.name =
        tdl_read_name(cursor, definition.status == STATUS_TYPE ? IN_LOWER_CASE : AS_WRITTEN);
    if (definition.name == NO_SYMBOL) {
        return tdl_expected(cursor, "the name that is defined");
    }
    definition.is_addendum = takes_word(cursor, ":+");
    const bool has_sign = definition.is_addendum || takes_word(cursor, ":=") ||
                          takes_word(cursor, ":<") || tdl_expected(cursor, "':='");
    if (definition.status == STATUS_CONFIGURATION) {
        return has_sign && read_option(reader, definition.name, definition.location);
    }
    tdl_skip_space(cursor);
    definition.affix = *cursor->at == '%' ? cursor_location(cursor) : NOWHERE;
    if (has_sign && (*cursor->at != '%' || tdl_read_affix(reader->tdl, cursor, NO_SYMBOL))) {
        definition.term = tdl_read_body(reader->tdl, cursor);
    }
    add_definition(reader->tdl, definition);
    return definition.term != NULL;
}

static bool read_statement(FileReader *reader) {
    TextCursor *cursor = &reader->cursor;
    if (*cursor->at == '%') {
        return tdl_read_letter_set(reader->tdl, cursor);
    }
    if (*cursor->at != ':') {
        return read_definition(reader);
    }
    return takes_word(cursor, ":include") ? read_inclusion(reader)
           : takes_word(cursor, ":begin") ? read_environment(reader, true)
           : takes_word(cursor, ":end")   ? read_environment(reader, false)
                                          : tdl_expected(cursor, ":begin, :end or :include");
}

/* Goes on at the next line that begins a statement. Where a dot is missing, that has the error. */
static void recover(TextCursor *cursor, const char *statement) {
    while (cursor->at > statement && cursor->at[-1] != '\n') {
        cursor->at--;
    }
    for (; cursor->at < cursor->end; cursor->at += cursor->at < cursor->end) {
        cursor_skip_blanks(cursor);
        if (cursor->at > statement &&
            (tdl_begins_definition(*cursor) || cursor_sees(cursor, ":begin") ||
             cursor_sees(cursor, ":end") || cursor_sees(cursor, ":include") ||
             cursor_sees(cursor, "%(") || cursor_sees(cursor, "#|"))) {
            break;
        }
        cursor_skip_line(cursor);
    }
    cursor->has_failed = false;
}

static void read_source(Tdl *tdl, const Source *source, Status status) {
    FileReader reader = {tdl, text_cursor_create(tdl->scratch, source),
                         .is_configuration = status == STATUS_CONFIGURATION};
    vector_push(tdl->scratch, &reader.environments, status);
    for (TextCursor *cursor = &reader.cursor; tdl_skip_space(cursor), cursor->at < cursor->end;) {
        const char *start = cursor->at;
        if (!read_statement(&reader)) {
            recover(cursor, start);
        }
    }
}

static void include_option(Tdl *tdl, const char *name, Status status) {
    const Option *option = tdl_option(tdl, name);
    for (uint32_t i = 0; option != NULL && i < option->values.count; i++) {
        include(tdl, (Inclusion){symbol_text(tdl->context, option->values.items[i]),
                                 option->location, status});
    }
}

static void choose_names(Tdl *tdl) {
    Context *context = tdl->context;
    tdl->list = tdl_option_name(tdl, "list-type", "list");
    tdl->cons = tdl_option_name(tdl, "cons-type", "cons");
    tdl->null = tdl_option_name(tdl, "null-type", "null");
    tdl->diff_list = tdl_option_name(tdl, "diff-list-type", "diff-list");
    tdl->top = tdl_option_name(tdl, "top-type", "*top*");
    tdl->first = symbol_of(context, "FIRST");
    tdl->rest = symbol_of(context, "REST");
    tdl->start = symbol_of(context, "LIST");
    tdl->last = symbol_of(context, "LAST");
}

void tdl_read_configuration(Tdl *tdl, const Source *source) {
    Context *context = tdl->context;
    choose_names(tdl); /* the configuration can have definitions of its own */
    read_source(tdl, source, STATUS_CONFIGURATION);
    if (tdl_option(tdl, "grammar-top") == NULL) {
        const char *usual = path_beside(tdl->scratch, source->path, "ace/config.tdl");
        fail(context, FAILURE_ERROR, NOWHERE,
             "%s sets no grammar-top, so it is not a configuration for ACE; try %s", source->name,
             is_there(tdl, usual) ? usual : "the grammar's ace/config.tdl");
    }
    choose_names(tdl);
    include_option(tdl, "grammar-top", STATUS_TYPE);
    for (uint32_t i = 0; i < tdl->inclusions.count; i++) {
        include(tdl, tdl->inclusions.items[i]);
    }
    include_option(tdl, "generation-trigger-rules", STATUS_TRIGGER);
    include_option(tdl, "idiom-rules", STATUS_IDIOM);
}
