/* hsa_app SCENE: a plain HSA program. Each scene checks what the runtime tells it, so a tool that
 * disturbs the program makes it fail. */
#include "app_endings.h"

#include <skopa/mark.h>

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MANY = 20000, THREAD_COUNT = 8 };

struct queue queue;

/* The kernels take turns, and most wait for the one before. */
static struct launch nth_launch(unsigned n, hsa_signal_t signal)
{
    return (struct launch){.kernel = n % KERNEL_COUNT,
                           .signal = signal,
                           .may_overlap = n % 3 == 0,
                           .more_lds = n % 5 == 0 ? 512 : 0};
}

void launch_some(const struct queue *target, unsigned count, hsa_signal_t signal)
{
    for (unsigned i = 0; i < count; i++)
        queue_launch(target, nth_launch(i, signal));
}

void run_some(unsigned count)
{
    launch_some(&queue, count, NO_SIGNAL);
    queue_finish(&queue);
}

static void scene_few(void)
{
    run_some(40);
}

/* A signal for each dispatch, and one ring of the doorbell for ten. */
static void scene_batches(void)
{
    enum { BATCH = 50 };

    hsa_signal_t signals[BATCH];
    for (unsigned i = 0; i < BATCH; i++)
        signals[i] = host_signal(0);
    for (unsigned n = 0; n < MANY; n++) {
        struct launch launch = nth_launch(n, signals[n % BATCH]);
        launch.defers_bell = n % 10 != 9;
        host_wait(launch.signal);
        hsa_signal_store_relaxed(launch.signal, 1);
        queue_launch(&queue, launch);
    }
    for (unsigned i = 0; i < BATCH; i++) {
        host_wait(signals[i]);
        CALL(hsa_signal_destroy(signals[i]));
    }
}

static void count_down(const struct queue *target, unsigned count)
{
    hsa_signal_t left = host_signal(count);
    launch_some(target, count, left);
    host_wait(left);
    queue_finish(target);
    EXPECT(hsa_signal_load_scacquire(left) == 0);
    CALL(hsa_signal_destroy(left));
}

static void scene_countdown(void)
{
    count_down(&queue, MANY);
}

/* Fills a new queue before the GPU, which has been idle, has taken its first packet. */
static void scene_burst(void)
{
    hsa_signal_t left = host_signal(QUEUE_SLOTS);
    usleep(30000);
    for (unsigned i = 1; i <= QUEUE_SLOTS; i++)
        queue_launch(&queue, (struct launch){.signal = left, .defers_bell = i < QUEUE_SLOTS});
    host_wait(left);
}

static void scene_enqueue(void)
{
    for (unsigned i = 0; i < 12; i++)
        queue_launch(&queue, (struct launch){.is_direct = i % 3 != 0});
    queue_finish(&queue);
}

/* The runtime has one cooperative queue for each GPU, and counts those who hold it. */
static void scene_cooperative(void)
{
    for (int round = 0; round < 2; round++) {
        struct queue holders[2] = {queue, queue};
        for (int i = 0; i < 2; i++)
            CALL(hsa_queue_create(queue.gpu->agent, QUEUE_SLOTS, HSA_QUEUE_TYPE_COOPERATIVE, NULL,
                                  NULL, UINT32_MAX, UINT32_MAX, &holders[i].handle));
        EXPECT(holders[0].handle == holders[1].handle);
        for (int i = 0; i < 2; i++) {
            holders[i].number = queue.number + 1;
            count_down(&holders[i], 100);
            queue_destroy(&holders[i]);
        }
    }
}

static void scene_unsignalled(void)
{
    run_some(MANY);
}

/* Kernels that run side by side, and end in another order than they began. */
static void scene_overlap(void)
{
    for (uint32_t i = 0; i < 60; i++)
        queue_launch(&queue, (struct launch){.kernel = i % KERNEL_COUNT,
                                             .items = LONG_KERNEL / (1 + i % 3) + i,
                                             .may_overlap = true});
    queue_finish(&queue);
}

static unsigned launches_per_thread = MANY / THREAD_COUNT;

static void *work(void *target)
{
    char name[32];
    snprintf(name, sizeof name, "thread %d", gettid());
    SKOPA_SCOPE_NAMED(name);
    count_down(target, launches_per_thread);
    return NULL;
}

/* Two threads share each queue. */
static void scene_threads(void)
{
    struct queue queues[THREAD_COUNT / 2];
    pthread_t threads[THREAD_COUNT];
    for (unsigned i = 0; i < THREAD_COUNT / 2; i++)
        queues[i] = queue_create(host_gpus[i % 2]);
    for (unsigned i = 0; i < THREAD_COUNT; i++)
        EXPECT(pthread_create(&threads[i], NULL, work, &queues[i / 2]) == 0);
    for (unsigned i = 0; i < THREAD_COUNT; i++)
        EXPECT(pthread_join(threads[i], NULL) == 0);
    for (unsigned i = 0; i < THREAD_COUNT / 2; i++)
        queue_destroy(&queues[i]);
}

/* The same, with few enough that the runtime's buffer holds a PC sample of each. */
static void scene_laps(void)
{
    launches_per_thread = 400;
    scene_threads();
}

/* The parent is skopa's recorder. */
static void scene_stalled(void)
{
    EXPECT(kill(getppid(), SIGSTOP) == 0);
    scene_threads();
    EXPECT(kill(getppid(), SIGCONT) == 0);
}

/* The host holds back a queue that is all but full, and a queue of the other GPU waits for it. */
static void scene_barriers(void)
{
    enum { HELD = QUEUE_SLOTS - 4 };

    struct queue other = queue_create(host_gpus[1]);
    hsa_signal_t gate = host_signal(1);
    hsa_signal_t never = host_signal(1);
    hsa_signal_t left = host_signal(HELD + 1);
    hsa_signal_t last = host_signal(1);
    queue_barrier(&other, HSA_PACKET_TYPE_BARRIER_OR, never, left, NO_SIGNAL);
    queue_launch(&other, (struct launch){.signal = last});
    queue_barrier(&queue, HSA_PACKET_TYPE_BARRIER_AND, gate, NO_SIGNAL, NO_SIGNAL);
    launch_some(&queue, HELD, left);
    queue_launch(&queue,
                 (struct launch){.signal = left, .items = LONG_KERNEL, .may_overlap = true});
    usleep(30000);
    EXPECT(hsa_signal_load_scacquire(left) == HELD + 1 && hsa_signal_load_scacquire(last) == 1);

    SKOPA_INSTANT("gate");
    hsa_signal_store_screlease(gate, 0);
    host_wait(last);
    EXPECT(hsa_signal_load_scacquire(left) == 0 && hsa_signal_load_scacquire(never) == 1);
    queue_destroy(&other);
}

/* Two queues of one GPU are let go at once. The one that was filled first waits for the other's
 * tenth kernel, and both are longer than their rings. */
static void scene_rivals(void)
{
    struct queue other = queue_create(queue.gpu);
    hsa_signal_t gate = host_signal(1);
    hsa_signal_t tenth = host_signal(1);
    queue_barrier(&queue, HSA_PACKET_TYPE_BARRIER_AND, tenth, NO_SIGNAL, NO_SIGNAL);
    queue_barrier(&other, HSA_PACKET_TYPE_BARRIER_AND, gate, NO_SIGNAL, NO_SIGNAL);
    for (uint32_t i = 0; i < 80; i++)
        queue_launch(i < 40 ? &queue : &other,
                     (struct launch){.kernel = i % KERNEL_COUNT,
                                     .signal = i == 49 ? tenth : NO_SIGNAL,
                                     .items = 500000 + i,
                                     .may_overlap = true});
    hsa_signal_store_screlease(gate, 0);
    queue_finish(&queue);
    queue_finish(&other);
    queue_destroy(&other);
}

/* A kernel of four seconds stands for one that spins until another queue's have run. The other GPU
 * is not disturbed by it. */
static void scene_hog(void)
{
    struct queue other = queue_create(queue.gpu);
    struct queue apart = queue_create(host_gpus[1]);
    hsa_signal_t hog = host_signal(1);
    run_some(4);
    queue_launch(&queue, (struct launch){.signal = hog, .items = 4000000000, .is_unlisted = true});
    usleep(100000);
    launch_some(&other, 8, NO_SIGNAL);
    launch_some(&apart, 4, NO_SIGNAL);
    queue_finish(&other);
    queue_finish(&apart);
    EXPECT(hsa_signal_load_scacquire(hog) == 1);
}

/* Prints "kernel,ITEMS,START,END" and "copy,BYTES,START,END" as the runtime gives them. One signal
 * serves for all, so a time that is left over from its last use shows. */
static void scene_timing(void)
{
    hsa_signal_t done = host_signal(0);
    CALL(hsa_amd_profiling_async_copy_enable(true));
    for (uint32_t i = 1; i <= 4; i++) {
        const struct device *gpu = host_gpus[i % 2];
        struct queue timed = queue_create(gpu);
        uint32_t size = i * 500000;
        CALL(hsa_amd_profiling_set_profiler_enabled(timed.handle, 1));
        hsa_signal_store_relaxed(done, 1);
        queue_launch(&timed, (struct launch){.signal = done, .items = size});
        host_wait(done);
        hsa_amd_profiling_dispatch_time_t kernel;
        CALL(hsa_amd_profiling_get_dispatch_time(gpu->agent, done, &kernel));
        printf("kernel,%u,%" PRIu64 ",%" PRIu64 "\n", size, kernel.start, kernel.end);
        queue_destroy(&timed);

        hsa_signal_store_relaxed(done, 1);
        CALL(hsa_amd_memory_async_copy(host_allocate(gpu, size), gpu->agent,
                                       host_allocate(&host_cpu, size), host_cpu.agent, size, 0,
                                       NULL, done));
        host_wait(done);
        hsa_amd_profiling_async_copy_time_t copy;
        CALL(hsa_amd_profiling_get_async_copy_time(done, &copy));
        printf("copy,%u,%" PRIu64 ",%" PRIu64 "\n", size, copy.start, copy.end);
    }
}

static void scene_reload(void)
{
    for (int i = 0; i < 6; i++) {
        run_some(KERNEL_COUNT);
        host_reload(host_gpus[0], i % 2 == 0);
    }
}

static void scene_restart(void)
{
    for (int i = 0; i < 2; i++) {
        run_some(40);
        queue_destroy(&queue);
        host_stop();
        host_start();
        queue = queue_create(host_gpus[i]);
    }
    run_some(40);
}

/* Eight dispatches each: outside, in solve, in halo within solve, in output, and outside again. */
static void scene_regions(void)
{
    launch_some(&queue, 8, NO_SIGNAL);
    SKOPA_BEGIN("solve");
    launch_some(&queue, 8, NO_SIGNAL);
    SKOPA_BEGIN("halo");
    /* These run after their regions have ended. */
    hsa_signal_t gate = host_signal(1);
    queue_barrier(&queue, HSA_PACKET_TYPE_BARRIER_AND, gate, NO_SIGNAL, NO_SIGNAL);
    launch_some(&queue, 8, NO_SIGNAL);
    SKOPA_END();
    SKOPA_END();
    SKOPA_BEGIN("output");
    launch_some(&queue, 8, NO_SIGNAL);
    SKOPA_END();
    hsa_signal_store_screlease(gate, 0);
    run_some(8);
}

/* Waits for each kernel before it launches the next. */
static void scene_lockstep(void)
{
    hsa_signal_t done = host_signal(0);
    for (unsigned i = 0; i < 1000; i++) {
        hsa_signal_store_relaxed(done, 1);
        queue_launch(&queue, nth_launch(i, done));
        host_wait(done);
    }
    CALL(hsa_signal_destroy(done));
}

static hsa_status_t keep_fine_grained(hsa_amd_memory_pool_t pool, void *kept)
{
    uint32_t flags = 0;
    (void)hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
        *(hsa_amd_memory_pool_t *)kept = pool;
    return HSA_STATUS_SUCCESS;
}

/* Leaves a gap before live fine-grained memory, and makes a GPU's first queue. Prints whether the
 * gap is still free: ROCr 6's sample buffer fits it, but what it clears from there does not. */
static void scene_gap(void)
{
    enum { GAP = 300 << 10, BUFFER = 260 << 10 };

    hsa_amd_memory_pool_t pool = {0};
    CALL(hsa_amd_agent_iterate_memory_pools(host_gpus[1]->agent, keep_fine_grained, &pool));
    void *gap, *live, *again;
    CALL(hsa_amd_memory_pool_allocate(pool, GAP, 0, &gap));
    CALL(hsa_amd_memory_pool_allocate(pool, GAP, 0, &live));
    CALL(hsa_amd_memory_pool_free(gap));
    struct queue other = queue_create(host_gpus[1]);
    CALL(hsa_amd_memory_pool_allocate(pool, BUFFER, 0, &again));
    puts(again == gap ? "free" : "taken");
    queue_launch(&other, (struct launch){0});
    queue_finish(&other);
    queue_destroy(&other);
}

static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    {"allocations", scene_allocations},
    {"any-kill", scene_any_kill},
    {"backlog", scene_backlog},
    {"barriers", scene_barriers},
    {"batches", scene_batches},
    {"burst", scene_burst},
    {"cooperative", scene_cooperative},
    {"copies", scene_copies},
    {"countdown", scene_countdown},
    {"enqueue", scene_enqueue},
    {"exit", scene_exit},
    {"few", scene_few},
    {"fork", scene_fork},
    {"gap", scene_gap},
    {"overlap", scene_overlap},
    {"group-kill", scene_group_kill},
    {"hog", scene_hog},
    {"interrupted", scene_interrupted},
    {"laps", scene_laps},
    {"lockstep", scene_lockstep},
    {"regions", scene_regions},
    {"reload", scene_reload},
    {"restart", scene_restart},
    {"rivals", scene_rivals},
    {"running-kill", scene_running_kill},
    {"script", scene_script},
    {"stalled", scene_stalled},
    {"stuck-abort", scene_stuck_abort},
    {"stuck-exit", scene_stuck_exit},
    {"stuck-kill", scene_stuck_kill},
    {"threads", scene_threads},
    {"timing", scene_timing},
    {"unsignalled", scene_unsignalled},
};

int main(int count, char **arguments)
{
    for (size_t i = 0; count == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(arguments[1], scenes[i].name) != 0)
            continue;
        host_limit_time();
        EXPECT(atexit(shut_down_if_interrupted) == 0);
        host_start();
        queue = queue_create(host_gpus[0]);
        scenes[i].play();
        queue_destroy(&queue);
        host_stop();
        return 0;
    }
    fputs("usage: hsa_app SCENE, one of:\n", stderr);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        fprintf(stderr, "  %s\n", scenes[i].name);
    return 2;
}
