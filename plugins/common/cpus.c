/* The kernel cuts an affinity down to the online CPUs of the cpuset, so asking for all CPUs finds
 * those, whichever cgroup version is in use and whether or not it is mounted. A thread of its own
 * does the asking: the kernel remembers the request, and the program would inherit it. */
#include "common/cpus.h"

#include <pthread.h>
#include <sched.h>

#define MAX_CPUS 8192 /* the most that Linux can be built for */

typedef struct {
    cpu_set_t parts[MAX_CPUS / CPU_SETSIZE];
} cpu_mask;

struct errand {
    cpu_mask mask;
    bool (*work)(void *context);
    void *context;
    bool result;
};

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    errand->result = sched_setaffinity(0, sizeof errand->mask, errand->mask.parts) == 0 &&
                     errand->work(errand->context);
    return NULL;
}

static bool send_errand(struct errand *errand)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, run_errand, errand) == 0 &&
           pthread_join(thread, NULL) == 0 && errand->result;
}

static bool read_affinity(void *context)
{
    cpu_mask *mask = context;
    return sched_getaffinity(0, sizeof *mask, mask->parts) == 0;
}

bool cpus_find(cpu_list *cpus, skopa_error *error)
{
    cpu_mask home;
    if (!read_affinity(&home))
        return skopa_fail_errno(error, errno, "cannot read the CPU affinity");
    cpu_mask allowed;
    struct errand errand = {.work = read_affinity, .context = &allowed};
    memset(&errand.mask, 0xff, sizeof errand.mask);
    /* Where we may not widen the affinity, the program may not either. */
    if (!send_errand(&errand))
        allowed = home;
    for (size_t number = 0; number < MAX_CPUS; number++) {
        if (!CPU_ISSET_S(number, sizeof allowed, allowed.parts))
            continue;
        struct cpu *cpu = SKOPA_ARRAY_PUSH(cpus);
        if (!cpu)
            return skopa_fail_memory(error);
        *cpu = (struct cpu){(int)number, CPU_ISSET_S(number, sizeof home, home.parts)};
    }
    return true;
}

bool cpus_run_on(int cpu, bool (*work)(void *context), void *context)
{
    struct errand errand = {.work = work, .context = context};
    CPU_SET_S((size_t)cpu, sizeof errand.mask, errand.mask.parts);
    return send_errand(&errand);
}
