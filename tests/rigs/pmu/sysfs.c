/* The files by which a program knows the processor and its PMUs. */
#include "cores.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define DEVICE "sys/bus/event_source/devices/%s/"
#define CPUS "sys/devices/system/cpu/"

/* Makes its folders too. */
SKOPA_PRINTF(1, 2)
static FILE *create(const char *format, ...)
{
    char path[PATH_MAX];
    va_list list;
    va_start(list, format);
    (void)vsnprintf(path, sizeof path, format, list);
    va_end(list);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0777);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    if (!file)
        fail("cannot create %s: %s", path, strerror(errno));
    return file;
}

/* Writes a line, and closes the file. */
SKOPA_PRINTF(2, 3)
static void fill(FILE *file, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    (void)vfprintf(file, format, list);
    va_end(list);
    if (fputc('\n', file) == EOF || fclose(file) != 0)
        fail("cannot write: %s", strerror(errno));
}

static void fill_with_cpus(FILE *file, const cpu_set_t *cpus)
{
    const char *separator = "";
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        size_t first = cpu;
        while (CPU_ISSET(cpu + 1, cpus))
            cpu++;
        (void)fprintf(file, cpu > first ? "%s%zu-%zu" : "%s%zu", separator, first, cpu);
        separator = ",";
    }
    fill(file, "%s", "");
}

/* Linux lists the common events that the core says it has. */
static void write_arm_pmu(const struct pmu *pmu)
{
    fill(create(DEVICE "format/event", pmu->name), "config:0-15");
    fill(create(DEVICE "caps/slots", pmu->name), "0x%08x", pmu->width);
    for (size_t i = 0; i < pmu->event_count; i++) {
        struct pmu_event event = pmu->events[i];
        if (event.type != PERF_TYPE_RAW || (event.config & ~UINT64_C(0x4000)) >= 0x40)
            continue;
        for (char *letter = event.name; *letter; letter++)
            *letter = (char)tolower(*letter);
        fill(create(DEVICE "events/%s", pmu->name, event.name), "event=0x%04" PRIx64, event.config);
    }
}

static void write_x86_pmu(const struct machine *machine, const struct pmu *pmu)
{
    fill(create(DEVICE "format/event", pmu->name), "config:0-7%s",
         machine->family > 15 ? ",32-35" : "");
    fill(create(DEVICE "format/umask", pmu->name), "config:8-15");
    fill(create(DEVICE "format/edge", pmu->name), "config:18");
    fill(create(DEVICE "format/inv", pmu->name), "config:23");
    fill(create(DEVICE "format/cmask", pmu->name), "config:24-31");
    for (size_t i = 0; i < pmu->event_count; i++) {
        const struct pmu_event *event = &pmu->events[i];
        if (event->type == PERF_TYPE_RAW && islower(event->name[0]))
            fill(create(DEVICE "events/%s", pmu->name, event->name),
                 "event=0x%02" PRIx64 ",umask=0x%" PRIx64, event->config & 0xff,
                 event->config >> 8);
    }
}

static void write_cpu(const struct machine *machine, const struct pmu *pmu, size_t cpu,
                      FILE *cpuinfo)
{
    uint32_t midr = pmu->midr;
    (void)fprintf(cpuinfo, "processor\t: %zu\n", cpu);
    fill(create(CPUS "cpu%zu/online", cpu), "1");
    fill(create(CPUS "cpu%zu/topology/thread_siblings_list", cpu), "%zu", cpu);
    if (!midr) {
        (void)fprintf(cpuinfo,
                      "vendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: %u\n"
                      "model name\t: A simulated processor\nstepping\t: 1\n\n",
                      machine->vendor, machine->family, machine->model);
        return;
    }
    (void)fprintf(cpuinfo,
                  "CPU implementer\t: 0x%02x\nCPU architecture: 8\nCPU variant\t: 0x%x\n"
                  "CPU part\t: 0x%03x\nCPU revision\t: %u\n\n",
                  midr >> 24, midr >> 20 & 0xf, midr >> 4 & 0xfff, midr & 0xf);
    fill(create(CPUS "cpu%zu/regs/identification/midr_el1", cpu), "0x%016x", midr);
}

void sysfs_write(const struct machine *machine)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    FILE *cpuinfo = create("proc/cpuinfo");
    fill(create(DEVICE "type", "software"), "%d", PERF_TYPE_SOFTWARE);
    for (const struct pmu *pmu = machine->pmus; pmu < machine->pmus + machine->pmu_count; pmu++) {
        fill(create(DEVICE "type", pmu->name), "%u", pmu->type);
        if (strcmp(pmu->name, "cpu") != 0)
            fill_with_cpus(create(DEVICE "cpus", pmu->name), &pmu->cpus);
        if (pmu->midr)
            write_arm_pmu(pmu);
        else
            write_x86_pmu(machine, pmu);
        for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
            if (CPU_ISSET(cpu, &pmu->cpus))
                write_cpu(machine, pmu, cpu, cpuinfo);
        }
        CPU_OR(&all, &all, &pmu->cpus);
    }
    if (fclose(cpuinfo) != 0)
        fail("cannot write proc/cpuinfo: %s", strerror(errno));
    fill_with_cpus(create(CPUS "online"), &all);
    fill_with_cpus(create(CPUS "present"), &all);
    fill_with_cpus(create(CPUS "possible"), &all);
    fill(create(CPUS "smt/active"), "0");
}
