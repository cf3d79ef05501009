/* pcsample: where the program spends its time, from samples of its call stacks. This file holds the
 * options and chooses the method. */
#include "options.h"
#include "sampler.h"

#include "common/ring_plan.h"

#include <stdlib.h>

#define MAX_RING_SIZE (1 << 30)
#define MAX_STACK_SIZE 65528 /* the size of a perf record is 16 bits */
#define MAX_FREQUENCY 100000 /* the kernel's timers tick no faster */

static const char *const methods[] = {
    [METHOD_AUTO] = "auto", [METHOD_PERF] = "perf", [METHOD_OFF] = "off", NULL};
static const char *const events[] = {
    [EVENT_AUTO] = "auto", [EVENT_CYCLES] = "cycles", [EVENT_CPU_CLOCK] = "cpu-clock", NULL};

static const skopa_option option_table[] = {
    {"method", SKOPA_OPTION_CHOICE, "auto", "How to sample the CPU", 0, 0, methods},
    {"frequency", SKOPA_OPTION_INTEGER, "999", "Samples per second of a thread's CPU time", 1,
     MAX_FREQUENCY, NULL},
    {"event", SKOPA_OPTION_CHOICE, "auto", "What triggers a sample; auto is cycles where they work",
     0, 0, events},
    {"stack_size", SKOPA_OPTION_SIZE, "65528", "How much of the stack a sample copies, at most", 8,
     MAX_STACK_SIZE, NULL},
    {"ring_size", SKOPA_OPTION_SIZE, "4MiB", "The kernel's buffer for each CPU, at most",
     RING_LEAST_SIZE, MAX_RING_SIZE, NULL},
};

struct pcsample {
    struct sampler *sampler; /* NULL when the method is off */
};

static struct options read_options(const skopa_host *host)
{
    return (struct options){
        .method = (enum method)host->setting(host, "method")->integer,
        .event = (enum sample_event)host->setting(host, "event")->integer,
        .frequency = (uint64_t)host->setting(host, "frequency")->integer,
        .frequency_chosen = host->setting(host, "frequency")->chosen,
        .stack_size = (uint32_t)host->setting(host, "stack_size")->integer,
        .ring_size = (uint64_t)host->setting(host, "ring_size")->integer,
    };
}

static uint32_t probe(const skopa_host *host, skopa_error *why)
{
    struct options options = read_options(host);
    return options.method == METHOD_OFF ? SKOPA_AVAILABLE : sampler_probe(&options, why);
}

static void destroy(void *self)
{
    struct pcsample *pcsample = self;
    sampler_destroy(pcsample->sampler);
    free(pcsample);
}

static void *create(const skopa_host *host, skopa_error *error)
{
    struct pcsample *pcsample = calloc(1, sizeof *pcsample);
    if (!pcsample) {
        skopa_fail_memory(error);
        return NULL;
    }
    struct options options = read_options(host);
    skopa_stream *stream = host->open_stream(host, NULL, error);
    if (stream && options.method != METHOD_OFF)
        pcsample->sampler = sampler_create(host, stream, &options, error);
    if (!stream || (options.method != METHOD_OFF && !pcsample->sampler)) {
        destroy(pcsample);
        return NULL;
    }
    stream->fact(stream, "method", methods[pcsample->sampler ? METHOD_PERF : METHOD_OFF]);
    return pcsample;
}

static bool attach(void *self, const skopa_target *target, skopa_error *error)
{
    struct pcsample *pcsample = self;
    return !pcsample->sampler || sampler_attach(pcsample->sampler, target->pid, error);
}

static bool start(void *self, skopa_error *error)
{
    (void)error;
    struct pcsample *pcsample = self;
    if (pcsample->sampler)
        sampler_start(pcsample->sampler);
    return true;
}

static bool poll(void *self, skopa_error *error)
{
    struct pcsample *pcsample = self;
    return !pcsample->sampler || sampler_poll(pcsample->sampler, error);
}

static bool stop(void *self, skopa_error *error)
{
    struct pcsample *pcsample = self;
    return !pcsample->sampler || sampler_stop(pcsample->sampler, error);
}

static const skopa_collector collector = {
    .size = sizeof collector,
    .probe = probe,
    .create = create,
    .attach = attach,
    .start = start,
    .poll = poll,
    .stop = stop,
    .destroy = destroy,
};

const skopa_plugin skopa_plugin_entry = {
    .size = sizeof(skopa_plugin),
    .abi_version = SKOPA_ABI_VERSION,
    .name = "pcsample",
    .version = SKOPA_VERSION,
    .description = "Samples the call stacks of every thread and child",
    .options = option_table,
    .option_count = SKOPA_COUNT_OF(option_table),
    .option_size = sizeof(skopa_option),
    .collector = &collector,
};
