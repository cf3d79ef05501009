/* A thread of its own lets the kernels through, since the program waits for it. It reads a kernel's
 * counters before it admits the next. A dispatch and its reading go in one message, sent by
 * whichever of that thread and the flight's collector comes second. A flight's lock may be held
 * when this one is taken, never the other way round. */
#include "turns.h"

#include "lanes.h"
#include "passes.h"

#include <skopa/util/array.h>

#include <semaphore.h>
#include <unistd.h>

#define SHORTEST_NAP 10000
#define LONGEST_NAP 1000000
#define LONGEST_DRAIN UINT64_C(1000000000)

struct turn {
    struct turn *next;
    struct turn *made_before;
    uint64_t kernel;
    struct pass *pass; /* NULL unless the dispatch is recorded */
    bool is_over;
    bool is_reported;
    struct counted_message message;
};

struct gpu {
    struct gpu *next;
    const struct agent *agent;
    struct passes passes;
    struct lanes lanes;
    SKOPA_ARRAY(uint32_t) dispatch_counts; /* by kernel id */
};

struct line {
    struct lane lane; /* first, so that one leads to the other */
    struct gpu *gpu;
    struct turn *oldest, *newest;
    bool was_cut_short; /* the GPU may have packets of turns that were given up */
};

static pthread_mutex_t lock = MODULE_LOCK;
static struct gpu *gpus;
static struct turn *spares, *last_made;
static atomic_size_t pending; /* turns that are not over */
static atomic_bool is_running;
static bool has_started, is_floodgate_needed;
static hsa_signal_t floodgate; /* falls to 0 when nobody lets kernels through any more */
static pthread_t thread;
static sem_t bell;
static pid_t process;

static void send_if_complete(struct turn *turn)
{
    if (!turn->is_over || (turn->pass && !turn->is_reported))
        return;
    if (turn->pass)
        module_send_promised(TAG_COUNTED, &turn->message, sizeof turn->message);
    turn->next = spares;
    spares = turn;
}

static void end_oldest(struct line *line, enum reading_outcome outcome)
{
    struct turn *turn = line->oldest;
    line->oldest = turn->next;
    line->lane.kernel = line->oldest ? line->oldest->kernel : 0;
    if (turn->pass && outcome == READING_TAKEN && !pass_read(turn->pass, &turn->message.reading))
        outcome = READING_FAILED;
    turn->message.reading.outcome = outcome;
    turn->is_over = true;
    send_if_complete(turn);
    pending--;
}

static bool end_if_finished(struct line *line)
{
    bool has_finished = line->oldest && lane_has_finished(&line->lane);
    if (has_finished)
        end_oldest(line, line->lane.has_overlapped ? READING_OVERLAPPED : READING_TAKEN);
    return has_finished;
}

static void give_up(struct line *line)
{
    (void)end_if_finished(line);
    line->was_cut_short |= line->oldest != NULL;
    while (line->oldest)
        end_oldest(line, READING_CUT_SHORT);
}

/* Returns whether anything happened. */
static bool step(uint64_t now)
{
    bool has_moved = false;
    (void)module_lock(&lock);
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next) {
        for (struct lane *lane = gpu->lanes.first; lane; lane = lane->next)
            has_moved |= end_if_finished((struct line *)lane);
        has_moved |= lanes_admit(&gpu->lanes, now, module.setup->counter_patience);
    }
    module_unlock(&lock);
    return has_moved;
}

static void nap(uint64_t nanoseconds)
{
    nanoseconds = nanoseconds < SHORTEST_NAP ? SHORTEST_NAP : nanoseconds;
    nanoseconds = nanoseconds > LONGEST_NAP ? LONGEST_NAP : nanoseconds;
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)nanoseconds}, NULL);
}

/* The longer a kernel has run, the less often it is looked at. */
static void *run(void *unused)
{
    (void)pthread_setname_np(pthread_self(), "skopa-counters");
    for (uint64_t moved = 0; is_running;) {
        bool is_idle = pending == 0;
        if (is_idle)
            (void)sem_wait(&bell);
        uint64_t now = module_now();
        if (step(now) || is_idle)
            moved = now;
        else
            nap((now - moved) / 8);
    }
    return unused;
}

void turns_stop(void)
{
    if (getpid() != process || !is_running)
        return;
    bool is_sound = !module_give_up_if_interrupted();
    for (uint64_t end = module_now() + LONGEST_DRAIN; is_sound && pending && module_now() < end;)
        nap(SHORTEST_NAP);
    is_running = false;
    if (is_sound) {
        (void)sem_post(&bell);
        (void)pthread_join(thread, NULL);
        (void)module_lock(&lock);
        for (struct gpu *gpu = gpus; gpu; gpu = gpu->next) {
            for (struct lane *lane = gpu->lanes.first; lane; lane = lane->next)
                give_up((struct line *)lane);
        }
        module_unlock(&lock);
    }
    runtime.signal_store_screlease(floodgate, 0);
}

/* The exit handler is added after aqlprofile's destructors, so that it runs before them. */
static bool start(void)
{
    if (has_started)
        return is_running;
    if (!process && (sem_init(&bell, 0, 0) != 0 || atexit(turns_stop) != 0))
        return false;
    process = getpid();
    if (runtime.amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &floodgate) !=
        HSA_STATUS_SUCCESS)
        return false;
    has_started = true;
    is_running = true;
    if (!skopa_agent_start_thread(&thread, run, NULL))
        is_running = false;
    return is_running;
}

static struct gpu *meet(const struct agent *agent)
{
    struct gpu *gpu = gpus;
    while (gpu && gpu->agent != agent)
        gpu = gpu->next;
    if (gpu || !(gpu = calloc(1, sizeof *gpu)))
        return gpu;
    *gpu = (struct gpu){.next = gpus, .agent = agent};
    struct counting_message status;
    passes_build(&gpu->passes, agent, &status);
    module_send(TAG_COUNTING, &status, sizeof status);
    (void)module_lock(&lock);
    gpus = gpu;
    module_unlock(&lock);
    return gpu;
}

void turns_add_queue(struct queue *queue)
{
    if (module.setup->pass_count == 0)
        return;
    struct gpu *gpu = meet(queue->agent);
    if (gpu && gpu->passes.count == 0)
        return;
    struct line *line = gpu && start() ? calloc(1, sizeof *line) : NULL;
    (void)module_lock(&lock);
    bool is_added = line && lanes_add(&gpu->lanes, &line->lane);
    module_unlock(&lock);
    if (is_added) {
        line->gpu = gpu;
        queue->line = line;
        return;
    }
    free(line);
    struct counting_message status = {
        .time = module_now(), .agent = queue->agent->id, .outcome = COUNTING_NO_RESOURCES};
    module_send(TAG_COUNTING, &status, sizeof status);
}

void turns_remove_queue(struct queue *queue, bool still_runs)
{
    struct line *line = queue->line;
    if (!line)
        return;
    (void)module_lock(&lock);
    give_up(line);
    bool may_use = still_runs && line->was_cut_short;
    is_floodgate_needed |= may_use;
    lanes_remove(&line->gpu->lanes, &line->lane, may_use);
    module_unlock(&lock);
    free(line);
    queue->line = NULL;
}

static struct turn *take(void)
{
    struct turn *turn = spares;
    if (turn) {
        spares = turn->next;
    } else if ((turn = malloc(sizeof *turn))) {
        turn->made_before = last_made;
        last_made = turn;
    }
    return turn;
}

/* Each kernel goes round the passes by itself, or kernels that take turns might each meet only one.
 */
static struct pass *next_pass(struct gpu *gpu, uint32_t kernel_id)
{
    uint32_t *count = SKOPA_ARRAY_REACH(&gpu->dispatch_counts, kernel_id);
    return passes_pick(&gpu->passes, count ? (*count)++ : 0);
}

static void join(struct line *line, struct turn *turn)
{
    if (line->oldest) {
        line->newest->next = turn;
    } else {
        line->oldest = turn;
        line->lane.kernel = turn->kernel;
    }
    line->newest = turn;
    if (pending++ == 0)
        (void)sem_post(&bell);
}

struct turn *turns_begin(struct queue *queue, const hsa_kernel_dispatch_packet_t *dispatch,
                         const struct dispatch_message *recorded, union packet **next)
{
    struct line *line = queue->line;
    if (!line || !module_is_owner() || !module_lock(&lock))
        return NULL;
    struct turn *turn = is_running ? take() : NULL;
    if (turn) {
        *turn = (struct turn){.made_before = turn->made_before,
                              .kernel = dispatch->kernel_object,
                              .pass = recorded ? next_pass(line->gpu, recorded->kernel_id) : NULL};
        join(line, turn);
        *next = lane_hold(&line->lane, floodgate, *next);
        if (turn->pass)
            *next = pass_start(turn->pass, *next);
    }
    module_unlock(&lock);
    return turn;
}

union packet *turns_end(const struct queue *queue, const struct turn *turn, union packet *kernel,
                        union packet *next)
{
    hsa_signal_t progress = queue->line->lane.progress;
    kernel->dispatch.header |= 1U << HSA_PACKET_HEADER_BARRIER;
    if (turn->pass)
        return pass_stop(turn->pass, progress, next);
    next->barrier = (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND |
                                                         1U << HSA_PACKET_HEADER_BARRIER,
                                               .completion_signal = progress};
    return next + 1;
}

void turns_report(struct turn *turn, const struct dispatch_message *dispatch)
{
    if (!module_lock(&lock))
        return;
    turn->message.dispatch = *dispatch;
    turn->is_reported = true;
    send_if_complete(turn);
    module_unlock(&lock);
}

void turns_close(void)
{
    for (struct gpu *next; gpus; gpus = next) {
        next = gpus->next;
        passes_free(&gpus->passes);
        SKOPA_ARRAY_FREE(&gpus->dispatch_counts);
        free(gpus);
    }
    for (struct turn *before; last_made; last_made = before) {
        before = last_made->made_before;
        free(last_made);
    }
    spares = NULL;
    if (has_started && !is_floodgate_needed)
        (void)runtime.signal_destroy(floodgate);
    has_started = is_floodgate_needed = false;
    passes_close();
}
