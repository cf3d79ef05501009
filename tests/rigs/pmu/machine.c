/* usage: machine FOLDER CORE[+CORE] [OPTION...]
 *
 * Makes a simulated machine in a folder. docs/architecture/testing.md lists the cores and the
 * options. */
#include "cores.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECOND_KIND_SHARE 0.4
#define FEEBLENESS 1e-4

void fail(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    (void)fputs("machine: ", stderr);
    (void)vfprintf(stderr, format, list);
    (void)fputc('\n', stderr);
    va_end(list);
    exit(2);
}

/* What follows `prefix`, or NULL. */
static const char *after(const char *prefix, const char *option)
{
    return strncmp(option, prefix, strlen(prefix)) == 0 ? option + strlen(prefix) : NULL;
}

static bool is_among(const char *wanted, char *const *options)
{
    while (*options && strcmp(*options, wanted) != 0)
        options++;
    return *options != NULL;
}

static void choose_work(struct pmu *pmu, size_t kind, char *const *options)
{
    enum bottleneck bottleneck = is_among("frontend", options) ? BOTTLENECK_FRONTEND
                                 : is_among("tie", options)    ? BOTTLENECK_TIE
                                                               : BOTTLENECK_BACKEND;
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        pmu->work[phase] = work_rates(bottleneck, kind, is_among("steady", options) ? 0 : phase);
}

static uint64_t first_counters(const char *number)
{
    char *end;
    unsigned long count = strtoul(number, &end, 10);
    if (end == number || *end || count > 32)
        fail("%s is not a number of counters", number);
    return (UINT64_C(1) << count) - 1;
}

static struct pmu_event *find_event(struct pmu *pmu, const char *name)
{
    for (size_t i = 0; i < pmu->event_count; i++) {
        if (strcmp(pmu->events[i].name, name) == 0)
            return &pmu->events[i];
    }
    fail("%s has no event %s", pmu->name, name);
}

static void weaken(struct pmu_event *event, double factor)
{
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        event->rates[phase] *= factor;
}

static void apply(struct pmu *pmu, const char *option)
{

    if (after("counters=", option)) {
        pmu->counters &= ~GENERAL_COUNTERS;
        pmu->counters |= first_counters(after("counters=", option));
    } else if (after("free=", option)) {
        pmu->held = GENERAL_COUNTERS & ~first_counters(after("free=", option));
    } else if (after("silent=", option)) {
        weaken(find_event(pmu, after("silent=", option)), 0);
    } else if (after("restricted=", option)) {
        find_event(pmu, after("restricted=", option))->counters = 1;
    } else if (strcmp(option, "no-interrupt") == 0) {
        pmu->has_interrupt = false;
    } else if (strcmp(option, "sluggish") == 0) {
        pmu->is_sluggish = true;
    } else if (strcmp(option, "feeble") == 0) {
        for (size_t i = 0; i < pmu->event_count; i++)
            weaken(&pmu->events[i], FEEBLENESS);
    } else if (strcmp(option, "frontend") != 0 && strcmp(option, "tie") != 0 &&
               strcmp(option, "steady") != 0) {
        fail("there is no option %s", option);
    }
}

/* The CPUs are the real ones that we may use, and the last of them is of the second kind. */
static void divide_cpus(struct machine *machine)
{
    struct pmu *first = &machine->pmus[0], *second = &machine->pmus[1];
    if (sched_getaffinity(0, sizeof first->cpus, &first->cpus) != 0)
        fail("cannot read the CPU affinity: %s", strerror(errno));
    first->share = 1;
    if (machine->pmu_count == 1)
        return;
    if (CPU_COUNT(&first->cpus) < 2)
        fail("two kinds of core need two CPUs");
    size_t last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(last, &first->cpus))
        last--;
    CPU_CLR(last, &first->cpus);
    CPU_SET(last, &second->cpus);
    second->share = SECOND_KIND_SHARE;
    first->share -= second->share;
}

static void add_pmu(struct machine *machine, const char *core, char *const *options)
{
    if (machine->pmu_count == MACHINE_MAX_PMUS)
        fail("a machine has at most %d kinds of core", MACHINE_MAX_PMUS);
    struct pmu *pmu = &machine->pmus[machine->pmu_count];
    pmu->has_interrupt = true;
    choose_work(pmu, machine->pmu_count++, options);
    if (!arm_describe(core, machine, pmu) && !x86_describe(core, machine, pmu))
        fail("there is no core %s", core);
    for (; *options; options++)
        apply(pmu, *options);
}

int main(int count, char **arguments)
{
    static struct machine machine;
    if (count < 3)
        fail("usage: machine FOLDER CORE[+CORE] [OPTION...]");
    for (char *rest = arguments[2]; rest;)
        add_pmu(&machine, strsep(&rest, "+"), arguments + 3);
    divide_cpus(&machine);
    if (mkdir(arguments[1], 0777) != 0 || chdir(arguments[1]) != 0)
        fail("cannot make the folder %s: %s", arguments[1], strerror(errno));
    sysfs_write(&machine);
    FILE *file = fopen(MACHINE_FILE, "we");
    if (!file || fwrite(&machine, sizeof machine, 1, file) != 1 || fclose(file) != 0)
        fail("cannot write " MACHINE_FILE ": %s", strerror(errno));
    return 0;
}
