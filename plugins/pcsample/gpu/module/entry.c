/* The listener. A GPU is sampled from the process's first queue on it until the runtime ends. */
#include "code_objects.h"
#include "flusher.h"
#include "queues.h"
#include "session.h"

#include <stdatomic.h>
#include <unistd.h>

struct gpu_module gpu_module;

static _Atomic pid_t process; /* whose runtime is running, or 0 */
/* The listener's calls add to its head, and the flusher does all else with it. */
static _Atomic(struct session *) sessions;
static bool has_code_objects;

/* For a notice, since the sessions are not the waiting thread's to look at. */
static struct gpu_status first_status;

static void flush_all(void)
{
    if (!queues_await_samples())
        return;
    uint64_t began = module_now();
    for (struct session *session = sessions; session; session = session->next)
        session_flush(session);
    queues_retire(began);
}

static void close_all(void)
{
    for (struct session *session = sessions, *next; session; session = next) {
        next = session->next;
        session_close(session);
    }
    sessions = NULL;
}

static void report_stuck(void)
{
    static atomic_bool has_reported;
    struct gpu_status status = first_status;
    status.outcome = GPU_STUCK;
    if (!atomic_exchange(&has_reported, true))
        module_send(GPU_TAG_STATUS, &status, sizeof status);
}

static bool catch_up(void)
{
    bool has_caught_up = process != getpid() || flusher_catch_up();
    if (!has_caught_up)
        report_stuck();
    return has_caught_up;
}

static bool start(const skopa_gpu_runtime *runtime)
{
    const skopa_agent *agent = skopa_agent_connect();
    const skopa_outlet *outlet = agent ? agent->outlet(GPU_CHANNEL) : NULL;
    /* A child that was forked while its parent sampled has that one's locks and sessions. An exit
     * from a signal handler may never get to `end`, and takes the runtime down all the same. */
    if (!outlet || process || (!gpu_module.outlet && atexit(flusher_pause) != 0))
        return false;
    gpu_module = (struct gpu_module){outlet, runtime};
    process = getpid();
    session_connect();
    has_code_objects = code_objects_open(outlet, runtime->table, catch_up);
    return true;
}

/* After a flush that is stuck, the process samples no more. */
static void end(void)
{
    if (!flusher_is_running()) {
        close_all();
    } else if (!flusher_stop()) {
        report_stuck();
        return;
    }
    queues_clear();
    if (has_code_objects)
        code_objects_close();
    process = 0;
}

/* The runtime starts a thread for it, which is to get none of the program's signals. */
static struct session *open_session(const skopa_gpu_queue *queue)
{
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    struct session *session = session_open(queue);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return session;
}

static struct session *find_session(const skopa_gpu_queue *queue)
{
    struct session *session = sessions;
    while (session && session->device != queue->device)
        session = session->next;
    if (!session && (session = open_session(queue))) {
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

static bool open_queue(const skopa_gpu_queue *queue)
{
    /* A flush that is stuck holds a lock that opening a session takes. */
    if (!catch_up())
        return false;
    const struct session *session = find_session(queue);
    if (!session)
        return refuse(queue, GPU_NO_RESOURCES);
    if (session->status.outcome != GPU_SAMPLING)
        return false;
    if (queue->doorbell == SKOPA_NO_DOORBELL)
        return refuse(queue, GPU_NO_DOORBELL);
    if (!flusher_is_running())
        first_status = session->status;
    return (flusher_start(flush_all, close_all) && queues_add(queue)) ||
           refuse(queue, GPU_NO_RESOURCES);
}

/* The next queue may get its doorbell. */
static void close_queue(uint32_t id)
{
    (void)catch_up();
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
