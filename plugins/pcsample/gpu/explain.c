#include "explain.h"

#include <inttypes.h>
#include <string.h>

#define SET "--set collectors.pcsample."

static const char *title(enum gpu_method method)
{
    if (method == GPU_AUTO)
        return "PC sampling";
    return method == GPU_STOCHASTIC ? "stochastic PC sampling" : "host-trap PC sampling";
}

bool explain_architecture(enum gpu_method method, const char *gpu, skopa_error *why)
{
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "%s needs an %s or later, which %s is not",
               title(method), method == GPU_STOCHASTIC ? "Instinct MI300" : "Instinct MI200", gpu);
    if (method == GPU_STOCHASTIC)
        return skopa_advise(why, "To take what the GPU has: " SET "gpu_method=auto");
    return skopa_advise(why, "To trace its kernels without looking inside them: -c gpu");
}

bool explain_interval(enum gpu_method method, uint64_t interval, const struct interval_range *range,
                      skopa_error *why)
{
    skopa_fail(why, SKOPA_ERROR_INVALID,
               "gpu_interval cannot be %" PRIu64 ": %s takes %s from %" PRIu64 " to %" PRIu64 " %s",
               interval, title(method), range->only_powers_of_two ? "a power of two" : "a number",
               range->least, range->most, method_unit(method));
    uint64_t below = range_below(range, interval);
    uint64_t above = range_above(range, interval);
    if (below && above)
        return skopa_advise(why, "The nearest are %" PRIu64 " and %" PRIu64 ".", below, above);
    if (below || above)
        skopa_advise(why, "The nearest is %" PRIu64 ".", below ? below : above);
    return false;
}

static bool explain_driver(const struct gpu_status *status, const char *gpu, skopa_error *why)
{
    enum gpu_method method = (enum gpu_method)status->method;
    if (!method_may_work_on(method, status->architecture))
        return explain_architecture(method, gpu, why);
    bool is_mi200 = strcmp(status->architecture, "gfx90a") == 0;
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "the driver offers no %s on %s", title(method), gpu);
    return skopa_advise(why,
                        "It needs AMD's own driver, amdgpu-dkms, of ROCm %s or later. The one "
                        "that comes with Linux lacks it.",
                        method == GPU_STOCHASTIC ? "7.0"
                        : is_mi200               ? "6.2"
                                                 : "6.4");
}

bool explain_runtime(enum gpu_method method, const char *path, skopa_error *why)
{
    bool is_stochastic = method == GPU_STOCHASTIC;
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "%s needs ROCm %s or later, and %.800s is older",
               title(is_stochastic ? method : GPU_AUTO), is_stochastic ? "7.0" : "6.2", path);
    skopa_advise(why, "Run the program on a newer ROCm. A Python wheel may bring its own.");
    if (is_stochastic)
        skopa_advise(why, "From ROCm 6.2, for samples without stall reasons: " SET
                          "gpu_method=host_trap");
    return false;
}

bool explain_status(const struct gpu_status *status, const char *gpu, const char *runtime,
                    skopa_error *why)
{
    switch (status->outcome) {
    case GPU_OLD_RUNTIME:
        return explain_runtime((enum gpu_method)status->method, runtime, why);
    case GPU_NOT_OFFERED:
        return explain_driver(status, gpu, why);
    case GPU_BAD_INTERVAL:
        return explain_interval((enum gpu_method)status->method, status->interval, &status->range,
                                why);
    case GPU_BUSY:
        skopa_fail(why, SKOPA_ERROR_LIMIT,
                   "%s was not sampled: another process is sampling it with other settings", gpu);
        return skopa_advise(why, "Wait for that one, or use the same gpu_method and gpu_interval.");
    case GPU_NO_BLOCKS:
        skopa_fail(why, SKOPA_ERROR_UNSUPPORTED,
                   "no GPU was sampled: with " NO_BLOCKS_VARIABLE
                   "=1, ROCm 6 would write past the end of its buffer");
        return skopa_advise(why, "Unset it, or use ROCm 7.");
    case GPU_NO_DOORBELL:
        return skopa_fail(why, SKOPA_ERROR_UNSUPPORTED,
                          "a queue of %s has no samples: the runtime does not tell its doorbell",
                          gpu);
    case GPU_STUCK:
        skopa_fail(why, SKOPA_ERROR_SYSTEM,
                   "a process's GPU samples end early: %.800s did not hand them over within 5 s",
                   runtime);
        return skopa_advise(why, "Some releases of ROCm hang there. Try another.");
    case GPU_NO_RESOURCES:
        skopa_fail(why, SKOPA_ERROR_LIMIT,
                   "the program had no memory or no thread to spare for sampling %s", gpu);
        return skopa_advise(why, "Raise the limits: ulimit -v unlimited -u unlimited");
    default:
        skopa_fail(why, SKOPA_ERROR_SYSTEM,
                   "the runtime could not start PC sampling on %s: HSA status 0x%" PRIx32, gpu,
                   status->failure);
        return skopa_advise(why, "End any debugger or other profiler that is using the GPU.");
    }
}
