#include "runtime/base/progress.h"

#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, QUIET_MILLISECONDS = 500 };

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void show_progress(Context *context, uint32_t done, uint32_t total) {
    if (done == 0) {
        context->progress_start =
            context->messages != NULL && context->relay == NULL && isatty(fileno(context->messages))
                ? milliseconds()
                : 0;
    }
    const int64_t elapsed =
        context->progress_start == 0 ? 0 : milliseconds() - context->progress_start;
    if (elapsed < QUIET_MILLISECONDS || done == 0 || done >= total || context->messages == NULL) {
        hide_progress(context);
        return;
    }
    const int filled = (int)((uint64_t)done * BAR_WIDTH / total);
    fflush(stdout);
    fprintf(context->messages, "\r[%.*s%*s] %u of %u, about %.0f s left\x1b[K", filled,
            "##############################", BAR_WIDTH - filled, "", done, total,
            (double)elapsed / done * (total - done) / 1000);
    context->shows_progress = true;
}

void hide_progress(Context *context) {
    if (context->shows_progress && context->messages != NULL) {
        fputs("\r\x1b[K", context->messages);
    }
    context->shows_progress = false;
}
