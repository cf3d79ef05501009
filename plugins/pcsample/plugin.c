/* pcsample: where the program spends its time, from samples of its call stacks. This file holds the
 * options and chooses the method. */
#include "gpu/gpu.h"
#include "gpu/probe.h"
#include "options.h"
#include "sampler.h"
#include "timer/timer.h"

#include "common/event.h"
#include "common/ring_plan.h"

#include <skopa/ext/claims.h>
#include <skopa/ext/selection.h>
#include <skopa/ext/stacks.h>

#include <stdlib.h>

#define MAX_RING_SIZE (1 << 30)
#define MAX_PERF_STACK_SIZE 65528 /* the size of a perf record is 16 bits */
#define MAX_FREQUENCY 100000      /* the kernel's timers tick no faster */
#define PYTHON_VARIABLE "PYTHONPERFSUPPORT"

static const char *const methods[] = {[METHOD_AUTO] = "auto",
                                      [METHOD_PERF] = "perf",
                                      [METHOD_TIMER] = "timer",
                                      [METHOD_OFF] = "off",
                                      NULL};
static const char *const events[] = {
    [EVENT_AUTO] = "auto", [EVENT_CYCLES] = "cycles", [EVENT_CPU_CLOCK] = "cpu-clock", NULL};

static const skopa_option option_table[] = {
    {"method", SKOPA_OPTION_CHOICE, "auto",
     "How to sample the CPU; auto is perf where it is allowed", 0, 0, methods},
    {"frequency", SKOPA_OPTION_INTEGER, "999", "Samples per second of a thread's CPU time", 1,
     MAX_FREQUENCY, NULL},
    {"shed_load", SKOPA_OPTION_BOOL, "true",
     "While skopa cannot keep up, copy less stack or sample less often", 0, 0, NULL},
    {"event", SKOPA_OPTION_CHOICE, "auto",
     "What triggers a sample; auto is cycles where they work and are free", 0, 0, events},
    {"stack_size", SKOPA_OPTION_SIZE, "1MiB",
     "How much of the stack a sample copies, at most; perf stops at 65528", 8, SKOPA_MAX_SNAPSHOT,
     NULL},
    {"join_stacks", SKOPA_OPTION_BOOL, "true",
     "Infer the outer part of a stack that is deeper than perf's copy, and mark it as joined", 0, 0,
     NULL},
    {"python", SKOPA_OPTION_BOOL, "true",
     "Have Python 3.12 and later name its functions, by setting PYTHONPERFSUPPORT", 0, 0, NULL},
    {"ring_size", SKOPA_OPTION_SIZE, "4MiB", "The buffer for each CPU (perf) or thread (timer)",
     RING_LEAST_SIZE, MAX_RING_SIZE, NULL},
    {"gpu_method", SKOPA_OPTION_CHOICE, "off",
     "How to sample inside an AMD GPU's kernels; auto is stochastic where there is that", 0, 0,
     gpu_method_names},
    {"gpu_interval", SKOPA_OPTION_INTEGER, NULL,
     "Between GPU samples: microseconds for host_trap (512), cycles for stochastic (1048576)", 1,
     UINT32_MAX, NULL},
    {"gpu_buffer_size", SKOPA_OPTION_SIZE, "32MiB",
     "Each half of a process's double buffer for GPU samples", 4 << 10, 1 << 30, NULL},
};

struct pcsample {
    /* One of these two, or neither when the method is off. */
    struct sampler *sampler;
    struct timer *timer;
    struct gpu_sampler *gpu;
    const skopa_host *host;
    skopa_stream *stream;
};

static struct options read_options(const skopa_host *host)
{
    enum method method = (enum method)host->setting(host, "method")->integer;
    return (struct options){
        .method = method == METHOD_AUTO && host->attached_pid ? METHOD_PERF : method,
        .event = (enum sample_event)host->setting(host, "event")->integer,
        .frequency = (uint64_t)host->setting(host, "frequency")->integer,
        .frequency_chosen = host->setting(host, "frequency")->chosen,
        .sheds_load = host->setting(host, "shed_load")->integer,
        .stack_size = (uint32_t)host->setting(host, "stack_size")->integer,
        .stack_size_chosen = host->setting(host, "stack_size")->chosen,
        .joins_stacks = host->setting(host, "join_stacks")->integer,
        .ring_size = (uint64_t)host->setting(host, "ring_size")->integer,
    };
}

static uint32_t claim(const skopa_host *host, const char *resource)
{
    struct options options = read_options(host);
    skopa_error ignored;
    if (strcmp(resource, SKOPA_RESOURCE_BIRTHS) == 0)
        return (options.method == METHOD_AUTO || options.method == METHOD_PERF) &&
                       event_check_access(&ignored)
                   ? SKOPA_CLAIM_ESSENTIAL
                   : SKOPA_CLAIM_NONE;
    bool wants_cycles = options.event == EVENT_CYCLES &&
                        (options.method == METHOD_AUTO || options.method == METHOD_PERF);
    return wants_cycles && strcmp(resource, SKOPA_RESOURCE_PMU) == 0 ? SKOPA_CLAIM_CHOSEN
                                                                     : SKOPA_CLAIM_NONE;
}

/* Sampling on cycles would take a counter from the collector that has the PMU, and on some cores
 * starve all its groups. Returns false, with the cause, if cycles had been chosen. */
static bool yield_pmu(const skopa_host *host, struct options *options, skopa_error *why)
{
    bool may_use_cycles = options->event != EVENT_CPU_CLOCK &&
                          (options->method == METHOD_AUTO || options->method == METHOD_PERF);
    const char *rival = may_use_cycles ? skopa_find_rival(host, SKOPA_RESOURCE_PMU) : NULL;
    if (!rival)
        return true;
    bool was_chosen = options->event == EVENT_CYCLES;
    options->event = EVENT_CPU_CLOCK;
    skopa_fail(why, SKOPA_ERROR_LIMIT,
               "sampling on the CPU clock, not on cycles: %s has the hardware counters in this run",
               rival);
    skopa_advise(why, "To sample on cycles, drop that collector: --set collectors.%s=off", rival);
    return !was_chosen;
}

/* Settles the method. Returns false, with the cause, if the options had to give way. */
static bool settle(struct options *options, skopa_error *why)
{
    if (options->method == METHOD_AUTO) {
        bool falls_back = options->event != EVENT_CYCLES && !event_check_access(why) &&
                          why->code != SKOPA_ERROR_LIMIT;
        options->method = falls_back ? METHOD_TIMER : METHOD_PERF;
        if (falls_back) {
            skopa_error cause = *why;
            (void)snprintf(why->what, sizeof why->what, "using method: timer, since it %.900s",
                           cause.what);
            return false;
        }
    }
    if (options->method != METHOD_PERF || options->stack_size <= MAX_PERF_STACK_SIZE)
        return true;
    options->stack_size = MAX_PERF_STACK_SIZE;
    skopa_fail(why, SKOPA_ERROR_LIMIT, "perf events copy no more than %d bytes of a stack",
               MAX_PERF_STACK_SIZE);
    skopa_advise(why, "For deeper stacks: --set collectors.pcsample.method=timer");
    return !options->stack_size_chosen;
}

static uint32_t probe_cpu(const skopa_host *host, skopa_error *why)
{
    struct options options = read_options(host);
    if (options.method == METHOD_OFF)
        return SKOPA_AVAILABLE;
    skopa_error concession;
    (void)yield_pmu(host, &options, &concession); /* `create` tells it */
    bool as_asked = settle(&options, &concession);
    enum skopa_availability answer =
        options.method == METHOD_TIMER ? timer_probe(&options, why) : sampler_probe(&options, why);
    if (host->attached_pid && answer == SKOPA_UNAVAILABLE && why->code == SKOPA_ERROR_DENIED)
        skopa_advise(why, "Only attaching needs perf events: skopa run -- PROGRAM does without.");
    if (as_asked)
        return answer;
    if (answer == SKOPA_AVAILABLE)
        *why = concession;
    else if (options.method == METHOD_TIMER)
        skopa_advise(why, "It is %s.\n%s", concession.what, concession.remedy);
    return answer == SKOPA_AVAILABLE ? SKOPA_DEGRADED : answer;
}

static bool can_attach(const skopa_host *host, skopa_error *why)
{
    bool is_timed = read_options(host).method == METHOD_TIMER;
    if (!is_timed && gpu_read_setup(host).method == GPU_OFF)
        return true;
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED,
               "%s needs code inside the program, so it cannot attach to a running process",
               is_timed ? "method: timer" : "GPU sampling");
    return skopa_advise(why, "Start the program under skopa, or use: --set collectors.pcsample.%s",
                        is_timed ? "method=perf" : "gpu_method=off");
}

/* In a run, `create` tells what the GPUs lack, as a notice about their samples. */
static uint32_t probe(const skopa_host *host, skopa_error *why)
{
    if (host->attached_pid && !can_attach(host, why))
        return SKOPA_UNAVAILABLE;
    skopa_error gpu_why;
    uint32_t gpu = gpu_probe(host, &gpu_why);
    if (gpu == SKOPA_DEGRADED && host->is_for_run)
        gpu = SKOPA_AVAILABLE;
    uint32_t cpu = probe_cpu(host, why);
    if (gpu > cpu)
        *why = gpu_why;
    else if (gpu != SKOPA_AVAILABLE)
        skopa_advise(why, "Also, %.900s.", gpu_why.what);
    return gpu > cpu ? gpu : cpu;
}

static void destroy(void *self)
{
    struct pcsample *pcsample = self;
    sampler_destroy(pcsample->sampler);
    timer_close(pcsample->timer);
    gpu_sampler_destroy(pcsample->gpu);
    free(pcsample);
}

static void *create(const skopa_host *host, skopa_error *error)
{
    static const skopa_stream_info about = SKOPA_STREAM_ABOUT(SKOPA_SUBJECT_SAMPLES);
    struct pcsample *pcsample = calloc(1, sizeof *pcsample);
    if (!pcsample) {
        skopa_fail_memory(error);
        return NULL;
    }
    struct options options = read_options(host);
    if (!yield_pmu(host, &options, error))
        host->notice(host, error);
    (void)settle(&options, error);
    skopa_stream *stream = host->open_stream(host, &about, error);
    if (stream && options.method == METHOD_TIMER)
        pcsample->timer = timer_open(host, stream, &options, error);
    if (stream && options.method == METHOD_PERF)
        pcsample->sampler = sampler_create(host, stream, &options, error);
    bool works = stream && (options.method == METHOD_OFF || pcsample->sampler || pcsample->timer);
    if (works && gpu_read_setup(host).method != GPU_OFF) {
        pcsample->gpu = gpu_sampler_create(host, error);
        works = pcsample->gpu != NULL;
    }
    if (!works) {
        destroy(pcsample);
        return NULL;
    }
    pcsample->host = host;
    pcsample->stream = stream;
    stream->fact(stream, "method", methods[options.method]);
    return pcsample;
}

/* A value that the user has set, even 0, is left alone, and so are the files that it causes. */
static bool switch_python_on(const struct pcsample *pcsample, const skopa_launch *launch,
                             skopa_error *error)
{
    const skopa_host *host = pcsample->host;
    if (!host->setting(host, "python")->integer || launch->get_variable(launch, PYTHON_VARIABLE) ||
        launch->get_variable(launch, "PYTHON_PERF_JIT_SUPPORT"))
        return true;
    const skopa_stacks *stacks = host->extension(host, SKOPA_EXT_STACKS);
    stacks->remove_perf_maps(pcsample->stream, "py::");
    pcsample->stream->fact(pcsample->stream, "python", "1");
    return launch->set_variable(launch, PYTHON_VARIABLE, "1", error);
}

static bool prepare(void *self, const skopa_launch *launch, skopa_error *error)
{
    struct pcsample *pcsample = self;
    if ((pcsample->sampler || pcsample->timer) && !switch_python_on(pcsample, launch, error))
        return false;
    return !pcsample->timer || timer_prepare(pcsample->timer, launch, error);
}

static bool attach(void *self, const skopa_target *target, skopa_error *error)
{
    struct pcsample *pcsample = self;
    return !pcsample->sampler || sampler_attach(pcsample->sampler, target->pid, error);
}

static bool start(void *self, skopa_error *error)
{
    struct pcsample *pcsample = self;
    if (pcsample->timer)
        timer_start(pcsample->timer);
    return !pcsample->sampler || sampler_start(pcsample->sampler, error);
}

static bool poll(void *self, skopa_error *error)
{
    struct pcsample *pcsample = self;
    if (pcsample->timer)
        return timer_poll(pcsample->timer, error);
    return !pcsample->sampler || sampler_poll(pcsample->sampler, error);
}

static bool stop(void *self, skopa_error *error)
{
    struct pcsample *pcsample = self;
    if (pcsample->gpu)
        gpu_sampler_stop(pcsample->gpu);
    if (pcsample->timer)
        return timer_stop(pcsample->timer, error);
    return !pcsample->sampler || sampler_stop(pcsample->sampler, error);
}

static bool cut(void *self, uint64_t time, skopa_error *error)
{
    struct pcsample *pcsample = self;
    if (pcsample->timer)
        return timer_cut(pcsample->timer, time, error);
    return !pcsample->sampler || sampler_cut(pcsample->sampler, time, error);
}

static const void *extension(const char *name)
{
    static const skopa_edges edges = {sizeof edges, cut};
    static const skopa_claims claims = {sizeof claims, claim};
    if (strcmp(name, SKOPA_EXT_CLAIMS) == 0)
        return &claims;
    return strcmp(name, SKOPA_EXT_EDGES) == 0 ? &edges : NULL;
}

static const skopa_collector collector = {
    .size = sizeof collector,
    .probe = probe,
    .create = create,
    .prepare = prepare,
    .attach = attach,
    .start = start,
    .poll = poll,
    .stop = stop,
    .destroy = destroy,
    .flags = SKOPA_COLLECTOR_ATTACHES,
};

const skopa_plugin skopa_plugin_entry = SKOPA_EXTENDED_COLLECTOR_PLUGIN(
    "pcsample", SKOPA_VERSION, "Samples the call stacks of every thread and child, and GPU kernels",
    SKOPA_OPTIONS(option_table), &collector, extension);
