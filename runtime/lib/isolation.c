/*
 * Runs other people's code. Each job gets a process of its own, so a crash or a limit costs only
 * that job, and nothing that it changes is seen by the next. Inside, `confine` gives up the rights
 * to write and to read elsewhere, for good.
 */
#include "runtime/base/progress.h"
#include "runtime/base/workers.h"
#include "runtime/lib/json.h"
#include "runtime/lib/library.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ANSWER_LIMIT = 16 << 20, /* in bytes */
    SEARCHES_OF_WORK = 2,    /* a job's work in all, in searches that use all their steps */
    /* Steps end a job long before. This is for any work that they fail to count. */
    STEPS_PER_CPU_SECOND = 10000000,
    LEAST_CPU_SECONDS = 60,
};

typedef struct {
    pid_t process; /* 0 where there is no job */
    uint32_t job;
    Text answer;
} Worker;

typedef struct {
    const Call *call;
    const List *jobs;
    List *results;
    Worker workers[MOST_JOBS];
    struct pollfd pipes[MOST_JOBS];
    uint32_t worker_count, started, finished;
    Text answer; /* in a job's own process */
} Pool;

static Value error_result(Vm *vm, const char *message) {
    const Value result = map_value(vm);
    map_set_field(vm, result.map, "error", string_value(vm, slice_of(message)));
    return result;
}

static void do_job(void *data) {
    Pool *pool = data;
    Vm *vm = pool->call->vm;
    const Value value = vm_call(vm, pool->call->arguments[1], &pool->jobs->items[pool->started], 1);
    const Value result = map_value(vm);
    map_set_field(vm, result.map, "value", value);
    value_write_json(vm, &pool->answer, result, false);
}

static void describe_failure(void *data) {
    Pool *pool = data;
    Vm *vm = pool->call->vm;
    pool->answer.count = 0;
    value_write_json(vm, &pool->answer, error_result(vm, vm->context->failure.report), false);
}

/* Limits count from here, so that they do not depend on the jobs before. */
static _Noreturn void become_worker(Pool *pool, int output) {
    Vm *vm = pool->call->vm;
    Context *context = vm->context;
    const int nothing = open("/dev/null", O_RDWR);
    if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(nothing, STDOUT_FILENO) < 0 ||
        dup2(nothing, STDERR_FILENO) < 0) {
        _exit(EXIT_FAILURE);
    }
    for (uint32_t i = 0; i < pool->worker_count; i++) {
        close(pool->pipes[i].fd);
    }
    const rlim_t seconds = LEAST_CPU_SECONDS + context->limits.steps / STEPS_PER_CPU_SECOND;
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    collect_garbage(vm);
    context->memory_exempt = context->memory_used;
    context->work_left = context->limits.steps < UINT64_MAX / SEARCHES_OF_WORK
                             ? SEARCHES_OF_WORK * context->limits.steps
                             : UINT64_MAX;
    context->messages = NULL;
    vm->is_silent = true;
    if (!protect(context, do_job, pool)) {
        context->limits.memory = context->work_left = UINT64_MAX;
        protect(context, describe_failure, pool);
    }
    FILE *stream = fdopen(output, "w");
    const bool is_sent =
        stream != NULL &&
        fwrite(pool->answer.items, 1, pool->answer.count, stream) == pool->answer.count &&
        fflush(stream) == 0;
    _exit(is_sent ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void start_job(Pool *pool, uint32_t number) {
    int ends[2];
    if (pipe(ends) != 0) {
        vm_fail(pool->call->vm, "cannot start a process: %s", strerror(errno));
    }
    Worker *worker = &pool->workers[number];
    pool->pipes[number] = (struct pollfd){ends[0], POLLIN, 0};
    fflush(NULL);
    const pid_t process = fork();
    if (process == 0) {
        become_worker(pool, ends[1]);
    }
    const int error = errno;
    close(ends[1]);
    if (process < 0) {
        vm_fail(pool->call->vm, "cannot start a process: %s", strerror(error));
    }
    worker->process = process;
    worker->job = pool->started++;
    worker->answer.count = 0;
}

/* Returns the process's status. */
static int end_process(Pool *pool, uint32_t number) {
    int status = 0;
    close(pool->pipes[number].fd);
    pool->pipes[number].fd = -1;
    while (pool->workers[number].process != 0 &&
           waitpid(pool->workers[number].process, &status, 0) < 0 && errno == EINTR) {
    }
    pool->workers[number].process = 0;
    return status;
}

static void stop_workers(void *resource) {
    Pool *pool = resource;
    for (uint32_t i = 0; i < pool->worker_count; i++) {
        if (pool->workers[i].process != 0) {
            kill(pool->workers[i].process, SIGKILL);
        }
        end_process(pool, i);
    }
}

static void finish_job(Pool *pool, uint32_t number) {
    Vm *vm = pool->call->vm;
    Worker *worker = &pool->workers[number];
    const int status = end_process(pool, number);
    const char *problem = worker->answer.count > ANSWER_LIMIT        ? "its report is too large"
                          : WIFSIGNALED(status)                      ? strsignal(WTERMSIG(status))
                          : status != 0 || worker->answer.count == 0 ? "it gave no answer"
                                                                     : NULL;
    if (problem != NULL) {
        worker->answer.count = 0;
        text_format(&worker->answer, "the process was stopped: %s", problem);
    }
    pool->results->items[worker->job] = problem != NULL
                                            ? error_result(vm, text_string(&worker->answer))
                                            : value_read_json(vm, text_slice(&worker->answer));
    pool->finished++;
}

static void receive(Pool *pool, uint32_t number) {
    char buffer[1 << 16];
    Text *answer = &pool->workers[number].answer;
    const ssize_t size = read(pool->pipes[number].fd, buffer, sizeof buffer);
    text_append(answer, (Slice){buffer, size > 0 ? (size_t)size : 0});
    if (size == 0 || (size < 0 && errno != EINTR) || answer->count > ANSWER_LIMIT) {
        finish_job(pool, number);
    }
}

static Value isolate(const Call *call) {
    Vm *vm = call->vm;
    if (call->arguments[0].type != VALUE_LIST) {
        fail_on_argument(call, 0, "a list");
    }
    const int64_t wanted =
        is_given(call->arguments[2]) ? integer_argument(call, 2) : sysconf(_SC_NPROCESSORS_ONLN);
    Arena *scratch = arena_open(vm->context);
    Pool *pool = arena_new(scratch, Pool);
    pool->call = call;
    pool->jobs = call->arguments[0].list;
    pool->results = list_value(vm).list;
    pool->worker_count = (uint32_t)(wanted < 1 ? 1 : wanted > MOST_JOBS ? MOST_JOBS : wanted);
    pool->answer.arena = scratch;
    for (uint32_t i = 0; i < pool->worker_count; i++) {
        pool->workers[i].answer.arena = scratch;
        pool->pipes[i].fd = -1;
    }
    arena_defer(scratch, stop_workers, pool);
    while (pool->results->count < pool->jobs->count) {
        list_push(vm, pool->results, NIL);
    }
    for (show_progress(vm->context, 0, pool->jobs->count); pool->finished < pool->jobs->count;
         show_progress(vm->context, pool->finished, pool->jobs->count)) {
        for (uint32_t i = 0; i < pool->worker_count && pool->started < pool->jobs->count; i++) {
            if (pool->workers[i].process == 0) {
                start_job(pool, i);
            }
        }
        const bool is_ready = poll(pool->pipes, pool->worker_count, -1) > 0;
        for (uint32_t i = 0; i < pool->worker_count && is_ready; i++) {
            if (pool->pipes[i].fd >= 0 && pool->pipes[i].revents != 0) {
                receive(pool, i);
            }
        }
    }
    const Value results = object_value(&pool->results->object);
    arena_close(scratch);
    return results;
}

static Value confine(const Call *call) {
    Context *context = call->vm->context;
    const char *path = path_argument(call, 0);
    char resolved[PATH_MAX];
    if (realpath(path, resolved) == NULL) {
        vm_fail(call->vm, "cannot read %s: %s", path, strerror(errno));
    }
    context->readable = arena_string(context->permanent, resolved, strlen(resolved));
    return NIL;
}

static const BuiltinDefinition definitions[] = {
    {"isolate(values, function, jobs?)", isolate,
     "Calls the function on each value, each in its own process with its own limits. Each result "
     "is a map "
     "with `value`, which went through JSON, or with `error`.",
     UNCONFINED},
    {"confine(path)", confine,
     "From now on nothing can be written, and only this file or folder can be read.", UNCONFINED},
};

DEFINE_TOPIC(isolation_topic, "Isolation", definitions);
