/* Threads, on a system that has them. */
#ifndef VLOT_OS_THREAD_H
#define VLOT_OS_THREAD_H

#include <stdbool.h>

#ifdef HAVE_THREADS
#include <pthread.h>

enum { HAS_THREADS = true };
typedef pthread_t Thread;

static inline bool thread_start(Thread *thread, void *(*run)(void *data), void *data) {
    return pthread_create(thread, NULL, run, data) == 0;
}

static inline void thread_join(Thread thread) {
    pthread_join(thread, NULL);
}
#else
enum { HAS_THREADS = false };
typedef int Thread;

static inline bool thread_start(const Thread *thread, void *(*run)(void *data), void *data) {
    (void)thread, (void)run, (void)data;
    return false;
}

static inline void thread_join(Thread thread) {
    (void)thread;
}
#endif

#endif
