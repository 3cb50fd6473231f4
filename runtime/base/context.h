/*
 * The one handle that all of vlot's state hangs from: memory account, limits, symbols and the
 * current failure. There are no mutable globals, so each thread can have its own.
 *
 * A failure unwinds to the nearest `protect`, which closes every arena opened since. Code between
 * the two therefore checks no return codes and cannot leak.
 */
#ifndef VLOT_BASE_CONTEXT_H
#define VLOT_BASE_CONTEXT_H

#include <assert.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define NONE UINT32_MAX
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

typedef struct Arena Arena;
typedef struct Interner Interner;
typedef struct Source Source;

/* A place in a source, as a byte offset. Lines and columns are worked out only for messages. */
typedef struct {
    const Source *source; /* NULL where no place is known */
    uint32_t offset;
} Location;

#define NOWHERE ((Location){NULL, 0})

/* The budgets that the `--max-...` options set. Reaching one is a FAILURE_LIMIT. */
typedef struct {
    uint64_t items;  /* in one chart */
    uint64_t steps;  /* of one search; counted, not timed, so that load changes no result */
    uint64_t depth;  /* of one term; each list element counts as a level */
    uint64_t memory; /* in bytes, for the whole context */
} Limits;

enum {
    /* Terms are walked recursively; this many levels fit in an 8 MB stack, sanitizers included. */
    LARGEST_DEPTH = 10000,
    /* Of brackets and blocks in a file, and of values inside values. */
    NESTING_LIMIT = 1000,
    /* Later errors in one run are mostly echoes of the first. */
    ERROR_LIMIT = 20,
    /* The same, for a reader that can go on after an error without causing more. */
    MOST_ERRORS = 100,
};

#if defined(__SANITIZE_ADDRESS__)
#define UNDER_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define UNDER_ASAN
#endif
#endif

/* Small blocks are kept for reuse by size. Not under ASan, which must see each one freed. */
#ifdef UNDER_ASAN
enum { SIZE_STEP = 16, SIZE_CLASSES = 1 };
#else
enum { SIZE_STEP = 16, SIZE_CLASSES = 25 };
#endif

typedef enum {
    FAILURE_ERROR,     /* bad input or a wrong call */
    FAILURE_LIMIT,     /* a budget ran out */
    FAILURE_ASSERTION, /* a script's own check */
    FAILURE_INTERRUPT, /* the user pressed Ctrl-C; scripts cannot catch this */
    FAILURE_EXIT,      /* a script asked to stop; scripts cannot catch this either */
} FailureKind;

/*
 * Where a diagnostic points, and where its parts stand in the text that reports it. The text begins
 * with the file's name. This outlives the source, which a failure may close.
 */
typedef struct {
    uint32_t line, column, end_column; /* from 1, and the end is exclusive; 0 without a place */
    uint32_t file_length, message_start, message_length;
} Mark;

/*
 * The error that is unwinding, or was last caught. It can hold several diagnosed errors. The
 * buffers are fixed so that running out of memory can still be reported.
 */
typedef struct {
    FailureKind kind;
    bool located;         /* whether `report` already names a place */
    bool wants_more;      /* a syntax error at the very end of the text */
    bool traced;          /* whether `report` already has the script's stack trace */
    uint32_t errors;      /* diagnosed, and not yet raised */
    bool has_no_echoes;   /* so that MOST_ERRORS are shown */
    uint32_t excused;     /* so many of those do not yet make `fail_if_diagnosed` fail */
    char message[1024];   /* the first error, without its place */
    char report[49152];   /* all that the user is shown */
    uint32_t place_count; /* the errors in `report`; 0 where a script throws a report again */
    struct {
        Location location;
        uint32_t start; /* in `report` */
        Mark mark;
    } places[MOST_ERRORS + 1];
} Failure;

/* One independent instance of vlot. Nearly every function reaches it, often through an arena. */
typedef struct Context {
    Limits limits;
    size_t memory_used;
    size_t memory_exempt; /* bytes that were in use before the limit began to count */
    uint64_t work_left;   /* steps for all further work; unlimited unless a caller lowers it */
    volatile sig_atomic_t is_interrupted; /* while this is set, `spend_work` fails */
    void *spare_blocks[SIZE_CLASSES];
    size_t spare_size;
    Arena *permanent;
    Arena *newest_open; /* arenas that a failure would close */
    uint64_t arenas_opened;
    Interner *symbols;
    uint32_t lasting_symbols; /* how many cannot be forgotten; 0 for all */
    uint64_t epoch; /* rises when symbols are forgotten or a failure unwinds, which spoils caches */
    struct Guard *guard; /* the innermost `protect` */
    Failure failure;
    FILE *messages; /* warnings go here; NULL drops them */
    /* If set, this gets the output and the messages in place of their streams. */
    void (*relay)(void *data, bool is_message, const char *text, size_t length);
    void *relay_data;
    struct Warnings *warnings; /* if set, they are collected here instead */
    int64_t progress_start;    /* when the progress bar's clock started; 0 for no bar */
    bool shows_progress;
    const char *readable; /* if set, the one file or folder that may be read; a real path */
    const char *encoding; /* of the files that are read; NULL for UTF-8 */
    Interner *inputs;     /* see inputs.h; may be NULL */
} Context;

/* Returns NULL when memory is short. */
Context *context_create(void);
void context_destroy(Context *context);

/* Runs `body`, and returns false if it failed; `context->failure` then says why. */
bool protect(Context *context, void (*body)(void *data), void *data);

/*
 * Runs optional work with each budget divided by `share`. Returns false if the work reached a
 * limit; any other failure unwinds as usual.
 */
bool succeeds_within_share(Context *context, uint32_t share, void (*body)(void *data), void *data);

/* Unwinds with the failure that `context->failure` holds. */
_Noreturn void unwind(Context *context);

/* The accounted allocator. A new size of 0 frees, and never fails. */
void *memory_resize(Context *context, void *block, size_t old_size, size_t new_size);

_Noreturn void fail_on_memory(Context *context);

/* Fails unless `size` more bytes fit, for memory that a library is about to allocate. */
void memory_require(Context *context, size_t size);

/* Charges steps to `work_left`. This is also where a long loop notices Ctrl-C. */
_Noreturn void fail_on_work(Context *context);
static inline void spend_work(Context *context, uint64_t steps) {
    if (steps > context->work_left || context->is_interrupted) {
        fail_on_work(context);
    }
    context->work_left -= steps;
}

/* As `spend_work`, and also adds to `spent`, one search's count, which `limits.steps` bounds. */
_Noreturn void fail_on_steps(Context *context);
static inline void spend_steps(Context *context, uint64_t *spent, uint64_t steps) {
    spend_work(context, steps);
    *spent += steps;
    if (*spent > context->limits.steps) {
        fail_on_steps(context);
    }
}

#endif
