/* Each worker claims the next task that is free, and sends frames through a pipe of its own. */
#include "runtime/os/pool.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#ifdef HAVE_PROCESSES

/* Workers that are ahead wait when this much of what they sent is held for them. */
enum { MOST_HELD = 32 << 20, READ_SIZE = 1 << 16 };

/* An isolated task's result has at most so many bytes. It is tried again if its process is killed,
 * as the system does when memory is short. */
enum { LARGEST_RESULT = 16 << 20, ATTEMPTS = 3 };

typedef enum { FRAME_OUTPUT, FRAME_MESSAGE, FRAME_RESULT, FRAME_FAILURE } FrameKind;

typedef struct {
    uint32_t task, kind, size;
} Frame;

typedef struct {
    pid_t process;
    int pipe; /* -1 once it has ended */
    Text held;
    uint32_t taken;          /* of those bytes */
    uint32_t task, attempts; /* where tasks are isolated */
} Worker;

typedef struct {
    Context *context;
    const Tasks *tasks;
    atomic_uint *claimed; /* in shared memory */
    Worker workers[MOST_JOBS];
    uint32_t worker_count;
    uint32_t task; /* whose turn it is, or how many isolated ones are done; in a worker, its own */
    FILE *frames;  /* in a worker */
} Pool;

static void send_frame(Pool *pool, FrameKind kind, const void *bytes, size_t size) {
    const Frame frame = {pool->task, kind, (uint32_t)size};
    if (fwrite(&frame, sizeof frame, 1, pool->frames) != 1 ||
        fwrite(bytes, 1, size, pool->frames) != size ||
        (kind != FRAME_OUTPUT && fflush(pool->frames) != 0)) {
        _exit(EXIT_FAILURE);
    }
}

static void relay(void *data, bool is_message, const char *text, size_t length) {
    Pool *pool = data;
    if (pool->tasks->lose == NULL) {
        send_frame(pool, is_message ? FRAME_MESSAGE : FRAME_OUTPUT, text, length);
    }
}

static void work_on_tasks(void *data) {
    Pool *pool = data;
    const Tasks *tasks = pool->tasks;
    Text result = {.arena = arena_open(pool->context)};
    for (bool is_done = false; !is_done && pool->task < tasks->task_count;) {
        result.count = 0;
        tasks->work(tasks->data, pool->task, &result);
        const Slice bytes = text_slice(&result);
        send_frame(pool, FRAME_RESULT, bytes.start, bytes.length);
        is_done = tasks->lose != NULL;
        pool->task = is_done ? pool->task : atomic_fetch_add(pool->claimed, 1);
    }
}

static _Noreturn void become_worker(Pool *pool, const Worker *own, int pipe) {
    Context *context = pool->context;
    const bool is_isolated = pool->tasks->lose != NULL;
    pool->task = is_isolated ? own->task : atomic_fetch_add(pool->claimed, 1);
    for (uint32_t i = 0; i < pool->worker_count; i++) {
        close(pool->workers[i].pipe);
    }
    pool->frames = fdopen(pipe, "wb");
    if (pool->frames == NULL ||
        (is_isolated && dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) < 0)) {
        _exit(EXIT_FAILURE);
    }
    context->relay = relay;
    context->relay_data = pool;
    context->shows_progress = false;
    if (!protect(context, work_on_tasks, pool)) {
        send_frame(pool, FRAME_FAILURE, &context->failure, sizeof context->failure);
    }
    _exit(EXIT_SUCCESS);
}

static void require(const Pool *pool, bool has_succeeded) {
    if (!has_succeeded) {
        fail(pool->context, FAILURE_LIMIT, NOWHERE, "cannot start another job: %s",
             strerror(errno));
    }
}

/* As `fork`, for a process that the system ends when this one ends, however it does. */
static pid_t fork_worker(void) {
    const pid_t parent = getpid();
    fflush(NULL);
    const pid_t process = fork();
#ifdef __linux__
    /* The parent can have gone before the request was made. */
    if (process == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)) {
        _exit(EXIT_FAILURE);
    }
#endif
    return process;
}

static void start_worker(Pool *pool, Worker *worker) {
    int ends[2];
    require(pool, pipe(ends) == 0);
    worker->pipe = ends[0];
    worker->held.count = 0;
    worker->attempts++;
    worker->process = fork_worker();
    if (worker->process == 0) {
        become_worker(pool, worker, ends[1]);
    }
    close(ends[1]);
    require(pool, worker->process > 0);
}

static void dismiss(void *resource) {
    const Pool *pool = resource;
    for (const Worker *worker = pool->workers; worker < pool->workers + pool->worker_count;
         worker++) {
        if (worker->process > 0) {
            kill(worker->process, SIGKILL);
            while (waitpid(worker->process, NULL, 0) < 0 && errno == EINTR) {
            }
        }
        close(worker->pipe);
    }
    if (pool->claimed != MAP_FAILED) {
        munmap(pool->claimed, sizeof *pool->claimed);
    }
}

static void take_frame(Pool *pool, FrameKind kind, Slice bytes) {
    Context *context = pool->context;
    if (kind == FRAME_RESULT) {
        pool->tasks->take(pool->tasks->data, pool->task++, bytes);
        return;
    }
    if (kind == FRAME_FAILURE) {
        memcpy(&context->failure, bytes.start, sizeof context->failure);
        unwind(context);
    }
    (kind == FRAME_MESSAGE ? write_message : write_output)(context, bytes);
}

/* Returns false unless the worker's first frame has come whole. */
static bool peek(const Worker *worker, Frame *frame) {
    const size_t size = worker->held.count - worker->taken;
    if (size >= sizeof *frame) {
        memcpy(frame, worker->held.items + worker->taken, sizeof *frame);
    }
    return size >= sizeof *frame && size - sizeof *frame >= frame->size;
}

static bool take_due_frames(Pool *pool) {
    bool has_taken = false;
    for (Worker *worker = pool->workers; worker < pool->workers + pool->worker_count; worker++) {
        Text *held = &worker->held;
        for (Frame frame; peek(worker, &frame) && frame.task == pool->task; has_taken = true) {
            take_frame(pool, frame.kind,
                       (Slice){held->items + worker->taken + sizeof frame, frame.size});
            worker->taken += (uint32_t)sizeof frame + frame.size;
        }
        if (worker->taken > held->count / 2) {
            held->count -= worker->taken;
            memmove(held->items, held->items + worker->taken, held->count);
            worker->taken = 0;
        }
    }
    return has_taken;
}

/* Hands over what an isolated task came to, and gives its worker the next one. */
static void end_isolated_task(Pool *pool, Worker *worker, int status) {
    const Tasks *tasks = pool->tasks;
    const bool is_too_large = worker->held.count > LARGEST_RESULT;
    const int signal = WIFSIGNALED(status) && !is_too_large ? WTERMSIG(status) : 0;
    Frame frame;
    if (signal == 0 || signal == SIGXCPU || worker->attempts == ATTEMPTS) {
        if (status == 0 && !is_too_large && peek(worker, &frame) && frame.kind == FRAME_RESULT) {
            tasks->take(tasks->data, worker->task,
                        (Slice){worker->held.items + sizeof frame, frame.size});
        } else {
            tasks->lose(tasks->data, worker->task,
                        is_too_large  ? "its report is too large"
                        : signal != 0 ? strsignal(signal)
                                      : "it gave no answer");
        }
        worker->task = pool->worker_count + pool->task++;
        worker->attempts = 0;
    }
    if (worker->task < tasks->task_count) {
        start_worker(pool, worker);
    }
}

static void receive(Pool *pool, Worker *worker) {
    Text *held = &worker->held;
    vector_reserve(held->arena, held, READ_SIZE);
    const ssize_t size = read(worker->pipe, held->items + held->count, READ_SIZE);
    const bool is_isolated = pool->tasks->lose != NULL;
    held->count += size > 0 ? (uint32_t)size : 0;
    if ((size > 0 || (size < 0 && errno == EINTR)) &&
        !(is_isolated && held->count > LARGEST_RESULT)) {
        return;
    }
    int status = 0;
    close(worker->pipe);
    while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR) {
    }
    worker->pipe = worker->process = -1;
    if (is_isolated) {
        end_isolated_task(pool, worker, status);
    } else if (status != 0) {
        fail(pool->context, FAILURE_LIMIT, NOWHERE, "one of the jobs was stopped: %s",
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it could not send its results");
    }
}

static void await_frames(Pool *pool) {
    struct pollfd pipes[MOST_JOBS];
    for (uint32_t i = 0; i < pool->worker_count; i++) {
        const Worker *worker = &pool->workers[i];
        const bool must_wait =
            pool->tasks->lose == NULL &&
            worker->held.count - worker->taken > MOST_HELD / pool->worker_count &&
            peek(worker, &(Frame){0});
        pipes[i] = (struct pollfd){must_wait ? -1 : worker->pipe, POLLIN, 0};
    }
    const bool is_ready = poll(pipes, pool->worker_count, -1) > 0;
    spend_work(pool->context, 0); /* it may have been interrupted */
    for (uint32_t i = 0; i < pool->worker_count && is_ready; i++) {
        if (pipes[i].revents != 0) {
            receive(pool, &pool->workers[i]);
        }
    }
}

static void run_on_workers(Arena *arena, const Tasks *tasks) {
    Pool *pool = arena_new(arena, Pool);
    *pool = (Pool){.context = arena_context(arena), .tasks = tasks, .claimed = MAP_FAILED};
    arena_defer(arena, dismiss, pool);
    pool->claimed = mmap(NULL, sizeof *pool->claimed, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(pool, pool->claimed != MAP_FAILED);
    while (pool->worker_count < tasks->jobs && pool->worker_count < tasks->task_count &&
           pool->worker_count < MOST_JOBS) {
        Worker *worker = &pool->workers[pool->worker_count];
        *worker = (Worker){.pipe = -1, .held = {.arena = arena}, .task = pool->worker_count++};
        start_worker(pool, worker);
    }
    while (pool->task < tasks->task_count) {
        if (tasks->lose != NULL || !take_due_frames(pool)) {
            await_frames(pool);
        }
    }
}
#else
static void run_on_workers(Arena *arena, const Tasks *tasks) {
    fail_without(arena_context(arena), "processes",
                 tasks->lose != NULL ? "isolate a job" : "run several jobs");
}
#endif

void run_tasks(Context *context, const Tasks *tasks) {
    Text result = {.arena = arena_open(context)};
    if ((tasks->jobs > 1 && tasks->task_count > 1) || tasks->lose != NULL) {
        run_on_workers(result.arena, tasks);
    } else {
        for (uint32_t task = 0; task < tasks->task_count; task++) {
            result.count = 0;
            tasks->work(tasks->data, task, &result);
            tasks->take(tasks->data, task, text_slice(&result));
        }
    }
    arena_close(result.arena);
}
