/*
 * Reads a DELPH-IN grammar, from its configuration for ACE, into ordinary declarations. The formats
 * are defined by TdlRFC, ReppTop, RmrsVpm and AceConfiguration in the DELPH-IN documentation.
 *
 * files.c and terms.c collect the definitions. declare.c then makes the types, since only they can
 * tell a rule's daughters and an entry's words, and turns each instance into a rule or a setting.
 */
#ifndef VLOT_DELPHIN_TDL_H
#define VLOT_DELPHIN_TDL_H

#include "lang/import/cursor.h"
#include "runtime/grammar/grammar.h"

/* What the definitions in an environment are. */
typedef enum {
    STATUS_CONFIGURATION,
    STATUS_TYPE,
    STATUS_INSTANCE, /* such as a root or a label */
    STATUS_ENTRY,
    STATUS_GENERIC_ENTRY,
    STATUS_RULE,
    STATUS_LEXICAL_RULE,
    STATUS_TOKEN_RULE,
    STATUS_FILTER,
    STATUS_OUTPUT_RULE,
    STATUS_TRIGGER,
    STATUS_IDIOM,
} Status;

typedef struct {
    Symbol name;      /* a type's is in lower case */
    const Term *term; /* NULL if it could not be read */
    Location location;
    Location affix; /* of its %prefix or %suffix, if it has one */
    Status status;
    bool is_addendum;
    bool is_declared;           /* a rule that had no errors */
    bool is_replaced, replaces; /* a name that is defined again has only its last definition */
} Definition;

/* One line of the configuration. */
typedef struct {
    Symbols values;
    Location location;
} Option;

/* A file that waits to be read. */
typedef struct {
    const char *path;
    Location location;
    Status status;
} Inclusion;

typedef struct {
    Context *context;
    Arena *scratch;
    Grammar *grammar;
    VECTOR(Option) options;
    Table option_numbers;
    VECTOR(Inclusion) inclusions;
    VECTOR(Definition) definitions;
    Table latest; /* by a name in lower case, and by whether it is a type's: its last definition */
    uint32_t file_count, depth;
    bool lacks_files; /* with names that others use */
    /* The names that lists are made of. */
    Symbol list, cons, null, diff_list, first, rest, start, last, top;
    TermBuilder builder;
} Tdl;

/* In terms.c. */
void tdl_skip_space(TextCursor *cursor);
typedef enum { AS_WRITTEN, IN_LOWER_CASE, IN_UPPER_CASE } LetterCase;
Symbol tdl_read_name(TextCursor *cursor, LetterCase letter_case);
Symbol tdl_read_string(TextCursor *cursor);
bool tdl_begins_definition(TextCursor cursor);
bool tdl_expected(TextCursor *cursor,
                  const char *what); /* as cursor_expected, but quotes a whole name */
Symbol tdl_feature_name(Context *context, Symbol name);

/* Reads what follows `:=`, up to the final dot. Returns NULL after a diagnosis. */
const Term *tdl_read_body(Tdl *tdl, TextCursor *cursor);

/* In files.c. The second returns NULL after a diagnosis; the name is beside the location's file. */
void tdl_read_configuration(Tdl *tdl, const Source *source);
const Source *tdl_open(Tdl *tdl, const char *name, Location location);

/* The definition that counts for this name, or NULL. */
const Definition *tdl_find(const Tdl *tdl, Symbol name, bool is_type);

/* In options.c. The first gives NULL, and the others `otherwise`, for an option that is not set. */
const Option *tdl_option(const Tdl *tdl, const char *name);
Symbol tdl_option_name(const Tdl *tdl, const char *name, const char *otherwise);
const char *tdl_option_path(const Tdl *tdl, const char *name, const char *otherwise);
bool tdl_is_enabled(const Tdl *tdl, const char *name);

/* These add the settings that follow from the options: that which the types need, and the rest. */
void tdl_declare_meanings(Tdl *tdl);
void tdl_declare_options(Tdl *tdl);

/* A setting is built in `tdl->builder`: begun, given its arguments, and then added. */
void tdl_begin_setting(Tdl *tdl, SettingKind kind);
void tdl_add_setting(Tdl *tdl, SettingKind kind, Location location);
void tdl_set(Tdl *tdl, SettingKind kind, Location location, const Symbol *names, uint32_t count);

/* In affixes.c. The cursor is at a `%`. Without a rule, an affix is only checked. */
bool tdl_read_letter_set(Tdl *tdl, TextCursor *cursor);
bool tdl_read_affix(Tdl *tdl, TextCursor *cursor, Symbol rule);
void tdl_read_irregular_forms(Tdl *tdl, const Source *source);

void tdl_read_repp(Tdl *tdl, const Source *source);
void tdl_read_semi(Tdl *tdl, const Source *source);
void tdl_read_vpm(Tdl *tdl, const Source *source);

static inline Location location_in(const Source *source, const char *at) {
    return (Location){source, (uint32_t)(at - source->text.start)};
}

#endif
