/* Threads that help a command to read. */
#include "base/threads.h"

#include <skopa/agent.h>

#include <sched.h>
#include <stdatomic.h>

struct chores {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
};

size_t threads_count_cpus(void)
{
    cpu_set_t cpus;
    /* It fails only where there are more CPUs than the set holds. */
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : CPU_SETSIZE;
}

size_t threads_count(void)
{
    size_t count = threads_count_cpus();
    return count < 2 ? 2 : count < MOST_HELPING_THREADS ? count : MOST_HELPING_THREADS;
}

bool threads_start(pthread_t *thread, void *(*run)(void *), void *context)
{
    return skopa_agent_start_thread(thread, run, context);
}

static void *do_chores(void *argument)
{
    struct chores *chores = argument;
    for (size_t index; (index = atomic_fetch_add(&chores->next, 1)) < chores->count;)
        chores->work(chores->context, index);
    return NULL;
}

void threads_for_each(size_t count, void (*work)(void *context, size_t index), void *context)
{
    struct chores chores = {.count = count, .work = work, .context = context};
    pthread_t threads[MOST_HELPING_THREADS];
    size_t wanted = threads_count();
    size_t started = 0;
    while (started + 1 < wanted && started + 1 < count &&
           threads_start(&threads[started], do_chores, &chores))
        started++;
    (void)do_chores(&chores);
    while (started > 0)
        (void)pthread_join(threads[--started], NULL);
}
