/* The kernel cuts an affinity down to the online CPUs of the cpuset, so asking for all CPUs finds
 * those, whichever cgroup version is in use and whether or not it is mounted. A thread of its own
 * does the asking: the kernel remembers the request, and the program would inherit it. */
#include "common/cpus.h"

#include <skopa/util/proc.h>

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

static void read_family_affinity(int pid, cpu_mask *all)
{
    skopa_proc_ids processes = {0};
    skopa_proc_ids threads = {0};
    memset(all, 0, sizeof *all);
    skopa_proc_list_family(pid, &processes);
    for (size_t i = 0; i < processes.count; i++) {
        skopa_proc_list_threads(processes.items[i], &threads);
        for (size_t j = 0; j < threads.count; j++) {
            cpu_mask one;
            if (sched_getaffinity(threads.items[j], sizeof one, one.parts) == 0)
                CPU_OR_S(sizeof one, all->parts, all->parts, one.parts);
        }
    }
    SKOPA_ARRAY_FREE(&threads);
    SKOPA_ARRAY_FREE(&processes);
}

bool cpus_find(cpu_list *cpus, skopa_error *error)
{
    return cpus_find_of(0, cpus, error);
}

bool cpus_find_of(int pid, cpu_list *cpus, skopa_error *error)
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
    if (pid) {
        read_family_affinity(pid, &home);
        CPU_OR_S(sizeof home, allowed.parts, allowed.parts, home.parts);
    }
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
