/* The listener. A GPU is sampled from the process's first queue on it until the runtime ends. The
 * runtime delivers samples only when its buffer is full, so a thread flushes them, and a kill loses
 * little.
 */
#include "code_objects.h"
#include "queues.h"
#include "session.h"

#include <skopa/util/clock.h>

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#define FLUSH_INTERVAL (100 * SKOPA_MILLISECOND)

struct gpu_module gpu_module;

static _Atomic pid_t process;                            /* whose runtime is running, or 0 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the sessions */
static struct session *sessions;
static bool has_code_objects;

static pthread_t flusher;
static bool has_flusher;
static sem_t flusher_must_end;
static atomic_bool is_exiting;

/* A handler that called exit under the lock would wait for itself. */
static sigset_t enter(void)
{
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    (void)pthread_mutex_lock(&lock);
    return before;
}

static void leave(const sigset_t *before)
{
    (void)pthread_mutex_unlock(&lock);
    (void)pthread_sigmask(SIG_SETMASK, before, NULL);
}

static void flush(void)
{
    if (process != getpid() || !queues_await_samples())
        return;
    sigset_t before = enter();
    uint64_t began = module_now();
    for (struct session *session = sessions; session; session = session->next)
        session_flush(session);
    queues_retire(began);
    leave(&before);
}

/* Returns false when it is to end. */
static bool rest(void)
{
    struct timespec until;
    (void)clock_gettime(CLOCK_MONOTONIC, &until);
    uint64_t nanoseconds = (uint64_t)until.tv_nsec + FLUSH_INTERVAL;
    until.tv_sec += (time_t)(nanoseconds / SKOPA_SECOND);
    until.tv_nsec = (long)(nanoseconds % SKOPA_SECOND);
    return sem_clockwait(&flusher_must_end, CLOCK_MONOTONIC, &until) != 0;
}

static void *keep_flushing(void *unused)
{
    (void)pthread_setname_np(pthread_self(), "skopa-gpu-pc");
    while (rest() && !is_exiting)
        flush();
    return unused;
}

/* An exit from a signal handler may never get to `end`, and takes the runtime down all the same. */
static void note_exit(void)
{
    is_exiting = true;
}

static bool start(const skopa_gpu_runtime *runtime)
{
    const skopa_agent *agent = skopa_agent_connect();
    const skopa_outlet *outlet = agent ? agent->outlet(GPU_CHANNEL) : NULL;
    /* A child that was forked while its parent sampled has that one's locks and sessions. */
    if (!outlet || process || (!gpu_module.outlet && atexit(note_exit) != 0))
        return false;
    gpu_module = (struct gpu_module){outlet, runtime};
    process = getpid();
    session_connect();
    has_code_objects = code_objects_open(outlet, runtime->table, flush);
    return true;
}

static void end(void)
{
    if (has_flusher) {
        (void)sem_post(&flusher_must_end);
        (void)pthread_join(flusher, NULL);
        (void)sem_destroy(&flusher_must_end);
        has_flusher = false;
    }
    sigset_t before = enter();
    for (struct session *next; sessions; sessions = next) {
        next = sessions->next;
        session_close(sessions);
    }
    queues_clear();
    if (has_code_objects)
        code_objects_close();
    process = 0;
    leave(&before);
}

static struct session *find_session(const skopa_gpu_queue *queue)
{
    struct session *session = sessions;
    while (session && session->device != queue->device)
        session = session->next;
    if (!session && (session = session_open(queue))) {
        session->next = sessions;
        sessions = session;
    }
    return session;
}

static bool refuse(const skopa_gpu_queue *queue, enum gpu_outcome outcome)
{
    struct gpu_status status = session_describe(queue);
    status.outcome = outcome;
    module_send(GPU_TAG_STATUS, &status, sizeof status);
    return false;
}

/* The thread starts with signals blocked, since they are under the lock. */
static bool follow(const skopa_gpu_queue *queue)
{
    const struct session *session = find_session(queue);
    if (!session)
        return refuse(queue, GPU_NO_RESOURCES);
    if (session->status.outcome != GPU_SAMPLING)
        return false;
    if (queue->doorbell == SKOPA_NO_DOORBELL)
        return refuse(queue, GPU_NO_DOORBELL);
    if (!has_flusher)
        has_flusher = sem_init(&flusher_must_end, 0, 0) == 0 &&
                      pthread_create(&flusher, NULL, keep_flushing, NULL) == 0;
    return (has_flusher && queues_add(queue)) || refuse(queue, GPU_NO_RESOURCES);
}

static bool open_queue(const skopa_gpu_queue *queue)
{
    sigset_t before = enter();
    bool follows = follow(queue);
    leave(&before);
    return follows;
}

/* The next queue may get its doorbell. */
static void close_queue(uint32_t id)
{
    flush();
    queues_remove(id);
}

const void *skopa_module_extension(const char *name)
{
    static const skopa_dispatch_listener listener = {.size = sizeof listener,
                                                     .started = start,
                                                     .ending = end,
                                                     .queue_opened = open_queue,
                                                     .queue_closing = close_queue,
                                                     .placed = queues_place,
                                                     .finished = queues_finish};
    return strcmp(name, SKOPA_EXT_DISPATCHES("hsa")) == 0 ? &listener : NULL;
}
