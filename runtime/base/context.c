#include "runtime/base/context.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/symbol.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A huge block is larger than the scripts' stack, of which most is never touched. */
enum { MOST_SPARE = 32 << 20, HUGE_BLOCK = 20 << 20 };

struct Guard {
    struct Guard *outer;
    uint64_t arenas_opened;
    jmp_buf landing;
};

static void set_up(void *data) {
    Context *context = data;
    context->permanent = arena_open(context);
    arena_keep(context->permanent);
    symbols_create(context);
}

Context *context_create(void) {
    Context *context = calloc(1, sizeof *context);
    if (context == NULL) {
        return NULL;
    }
    context->limits = (Limits){
        .items = 2000000,
        .steps = 2000000000,
        .depth = 1000,
        .memory = UINT64_C(1500) << 20,
    };
    context->messages = stderr;
    context->work_left = UINT64_MAX;
    if (!protect(context, set_up, context)) {
        context_destroy(context);
        return NULL;
    }
    return context;
}

void context_destroy(Context *context) {
    arenas_close_since(context, 0);
    arena_close(context->permanent);
    for (size_t class = 0; class < SIZE_CLASSES; class ++) {
        while (context->spare_blocks[class] != NULL) {
            void *block = context->spare_blocks[class];
            context->spare_blocks[class] = *(void **)block;
            free(block);
        }
    }
    free(context);
}

bool protect(Context *context, void (*body)(void *data), void *data) {
    struct Guard guard = {.outer = context->guard, .arenas_opened = context->arenas_opened};
    context->guard = &guard;
    if (setjmp(guard.landing) != 0) {
        context->guard = guard.outer;
        return false;
    }
    body(data);
    context->guard = guard.outer;
    return true;
}

void unwind(Context *context) {
    context->failure.errors = context->failure.excused = 0;
    context->failure.has_no_echoes = false;
    context->epoch++;
    /* Closed before the jump, while the frames that their clean-ups may refer to still exist. */
    arenas_close_since(context, context->guard->arenas_opened);
    longjmp(context->guard->landing, 1);
}

bool succeeds_within_share(Context *context, uint32_t share, void (*body)(void *data), void *data) {
    const Limits whole = context->limits;
    const uint64_t used = context->memory_used > context->memory_exempt
                              ? context->memory_used - context->memory_exempt
                              : 0;
    context->limits.items /= share;
    context->limits.steps /= share;
    context->limits.memory =
        used < whole.memory ? used + (whole.memory - used) / share : whole.memory;
    const bool is_done = protect(context, body, data);
    context->limits = whole;
    if (!is_done && context->failure.kind != FAILURE_LIMIT) {
        unwind(context);
    }
    return is_done;
}

void memory_require(Context *context, size_t size) {
    if (size > context->limits.memory ||
        (context->memory_used > context->memory_exempt &&
         context->memory_used - context->memory_exempt > context->limits.memory - size)) {
        fail(context, FAILURE_LIMIT, NOWHERE,
             "the memory limit of %" PRIu64 " MB was reached (--max-memory raises it)",
             context->limits.memory >> 20);
    }
}

static size_t class_of(size_t size) {
    return (size + SIZE_STEP - 1) / SIZE_STEP;
}

static void release(Context *context, void *block, size_t size) {
    if (block == NULL || class_of(size) >= SIZE_CLASSES || context->spare_size > MOST_SPARE) {
        free(block);
        return;
    }
    *(void **)block = context->spare_blocks[class_of(size)];
    context->spare_blocks[class_of(size)] = block;
    context->spare_size += class_of(size) * SIZE_STEP;
}

static void *resize(Context *context, void *block, size_t old_size, size_t new_size) {
    const size_t class = class_of(new_size);
    void *spare = class < SIZE_CLASSES ? context->spare_blocks[class] : NULL;
    if (spare == NULL) {
        return realloc(block, class < SIZE_CLASSES ? class * SIZE_STEP : new_size);
    }
    context->spare_blocks[class] = *(void **)spare;
    context->spare_size -= class * SIZE_STEP;
    if (block != NULL) {
        memcpy(spare, block, old_size < new_size ? old_size : new_size);
        release(context, block, old_size);
    }
    return spare;
}

/* Large tables are read at random, and small pages then cost a second miss for each access. */
static void prefer_huge_pages(char *block, size_t size) {
#ifdef MADV_HUGEPAGE
    const size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise(block - before, size + before, MADV_HUGEPAGE);
#else
    (void)block, (void)size;
#endif
}

void *memory_resize(Context *context, void *block, size_t old_size, size_t new_size) {
    if (new_size == 0) {
        release(context, block, old_size);
        context->memory_used -= old_size;
        return NULL;
    }
    if (new_size > old_size) {
        memory_require(context, new_size - old_size);
    }
    void *resized = resize(context, block, old_size, new_size);
    if (resized == NULL) {
        fail_on_memory(context);
    }
    context->memory_used += new_size - old_size;
    if (new_size >= HUGE_BLOCK) {
        prefer_huge_pages(resized, new_size);
    }
    return resized;
}

void fail_on_memory(Context *context) {
    fail(context, FAILURE_LIMIT, NOWHERE, "the system has no more memory to give");
}

void fail_on_work(Context *context) {
    if (context->is_interrupted) {
        fail(context, FAILURE_INTERRUPT, NOWHERE, "stopped");
    }
    context->work_left = 0;
    fail(context, FAILURE_LIMIT, NOWHERE,
         "this was cut off for running too long; is it a loop without an end? (--max-steps raises "
         "the limit)");
}

void fail_on_steps(Context *context) {
    fail(context, FAILURE_LIMIT, NOWHERE,
         "the search was cut off after %" PRIu64 " steps (--max-steps raises the limit)",
         context->limits.steps);
}
