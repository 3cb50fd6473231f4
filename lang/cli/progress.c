/* A progress bar on a terminal, for work that has taken long enough to need one. */
#include "lang/cli/cli.h"

#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, QUIET_MILLISECONDS = 500 };

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void show_progress(Invocation *invocation, uint32_t done, uint32_t total) {
    if (done == 0) {
        invocation->progress_start = isatty(STDERR_FILENO) ? milliseconds() : 0;
    }
    const int64_t elapsed =
        invocation->progress_start == 0 ? 0 : milliseconds() - invocation->progress_start;
    if (elapsed < QUIET_MILLISECONDS || done == 0 || done >= total) {
        return;
    }
    const int filled = (int)((uint64_t)done * BAR_WIDTH / total);
    fflush(stdout);
    fprintf(stderr, "\r[%.*s%*s] %u/%u, about %.0f s left\x1b[K", filled,
            "##############################", BAR_WIDTH - filled, "", done, total,
            (double)elapsed / done * (total - done) / 1000);
    invocation->shows_progress = true;
}

void hide_progress(Invocation *invocation) {
    if (invocation->shows_progress) {
        fputs("\r\x1b[K", stderr);
        invocation->shows_progress = false;
    }
}
