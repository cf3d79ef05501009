#include "probe.h"

#include "explain.h"

#include "amd-gpu/installation.h"

#include <skopa/ext/claims.h>

#include <inttypes.h>

struct gpu_setup gpu_read_setup(const skopa_host *host)
{
    return (struct gpu_setup){.method = (uint32_t)host->setting(host, "gpu_method")->integer,
                              .interval = (uint64_t)host->setting(host, "gpu_interval")->integer};
}

static bool check_interval(const struct gpu_setup *setup, skopa_error *why)
{
    enum gpu_method method = (enum gpu_method)setup->method;
    if (!setup->interval || method == GPU_AUTO)
        return true;
    if (method == GPU_OFF) {
        skopa_fail(why, SKOPA_ERROR_INVALID, "gpu_interval is set, but gpu_method is off");
        return skopa_advise(why, "To sample GPUs: -c gpu-pc");
    }
    struct interval_range range = method_usual_range(method);
    return range_below(&range, setup->interval) == setup->interval ||
           explain_interval(method, setup->interval, &range, why);
}

static bool check_gpus(enum gpu_method method, const struct topology *topology, skopa_error *why)
{
    const struct gpu *lacking = NULL;
    for (size_t i = 0; i < topology->count; i++) {
        const struct gpu *gpu = &topology->gpus[i];
        if (gpu->is_described && method_may_work_on(method, gpu->architecture))
            return true;
        if (gpu->is_described && !lacking)
            lacking = gpu;
    }
    if (!lacking) {
        skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "gpu_method: %s finds no AMD GPU to sample",
                   gpu_method_names[method]);
        return skopa_advise(why, "For the reason: skopa doctor");
    }
    char name[48];
    (void)snprintf(name, sizeof name, "GPU %" PRIu32 " (%s)", lacking->number,
                   lacking->architecture);
    return explain_architecture(method, name, why);
}

uint32_t gpu_judge(const struct gpu_setup *setup, const struct topology *topology, bool is_traced,
                   skopa_error *why)
{
    enum gpu_method method = (enum gpu_method)setup->method;
    if (!check_interval(setup, why))
        return SKOPA_UNAVAILABLE;
    /* amd-gpu says why it finds none, and the GPU may be another vendor's. */
    if (method == GPU_OFF || (method == GPU_AUTO && is_traced && topology->count == 0))
        return SKOPA_AVAILABLE;
    uint32_t lack = method == GPU_AUTO ? SKOPA_DEGRADED : SKOPA_UNAVAILABLE;
    if (!check_gpus(method, topology, why))
        return lack;
    if (is_traced)
        return SKOPA_AVAILABLE;
    skopa_fail(why, SKOPA_ERROR_INVALID,
               "gpu_method needs the collector amd-gpu, which tells it of the kernels");
    skopa_advise(
        why, "Unless it was skipped for a reason of its own, add it: --set collectors.amd-gpu=on");
    return lack;
}

/* For `doctor`. A run waits to see which runtime the program loads. */
static bool check_installation(const skopa_host *host, enum gpu_method method, skopa_error *why)
{
    enum { ROCM_6_2_MINOR = 14, ROCM_7_0_MINOR = 18 };

    char path[PATH_MAX];
    unsigned least = method == GPU_STOCHASTIC ? ROCM_7_0_MINOR : ROCM_6_2_MINOR;
    if (!installation_find(host, path) || !installation_is_before(path, least))
        return true;
    return explain_runtime(method, path, why);
}

uint32_t gpu_probe(const skopa_host *host, skopa_error *why)
{
    struct gpu_setup setup = gpu_read_setup(host);
    struct topology topology = {0};
    bool is_on = setup.method != GPU_OFF;
    if (is_on)
        (void)topology_read(&topology);
    /* Only a run can ask after the other collectors. */
    bool is_traced =
        !host->is_for_run || (is_on && skopa_find_rival(host, SKOPA_RESOURCE_DISPATCHES "hsa"));
    uint32_t availability = gpu_judge(&setup, &topology, is_traced, why);
    if (availability == SKOPA_AVAILABLE && topology.count > 0 && !host->is_for_run &&
        !check_installation(host, (enum gpu_method)setup.method, why))
        availability = SKOPA_DEGRADED;
    topology_free(&topology);
    return availability;
}
