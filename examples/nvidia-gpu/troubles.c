/* The words for what the module reports by number. */
#include "troubles.h"

#include <skopa/collector.h>

static const struct {
    const char *subject;
    const char *what;
    const char *remedy;
} troubles[TROUBLE_COUNT] = {
    [TROUBLE_NO_CUPTI] = {SKOPA_SUBJECT_GPU_WORK, "cannot load " CUPTI_LIBRARY,
                          "It comes with the CUDA " CUPTI_MAJOR_VERSION
                          " toolkit, and with: pip install nvidia-cuda-cupti\n"
                          "Set CUDA_HOME, or name its folder: --set collectors." PLUGIN_NAME
                          ".cupti=DIR"},
    [TROUBLE_OTHER_TOOL] = {SKOPA_SUBJECT_GPU_WORK, "another tool in the program has CUPTI",
                            "CUPTI serves one tool at a time. Run without Nsight, cuda-gdb or the "
                            "framework's own profiler."},
    [TROUBLE_NO_TRACING] = {SKOPA_SUBJECT_GPU_WORK, "CUPTI refuses to trace",
                            "It needs a driver for CUDA " CUPTI_MAJOR_VERSION
                            " or later: see the version that nvidia-smi shows."},
    [TROUBLE_CUPTI_STOPPED] = {SKOPA_SUBJECT_GPU_WORK,
                               "CUPTI failed, so a process's later GPU work may be missing",
                               "It does so when another tool is sampling the same GPU. Wait for "
                               "that to end, or use -c gpu."},
    [TROUBLE_SAMPLER_TAKEN] =
        {SKOPA_SUBJECT_GPU_SAMPLES,
         "a process was traced but not sampled, since another had the GPU's sampler",
         "A GPU samples for one context at a time. Give each process a GPU of its own, or run them "
         "in turn."},
    [TROUBLE_SAMPLING_DENIED] =
        {SKOPA_SUBJECT_GPU_SAMPLES, "NVIDIA's driver lets only administrators sample a GPU",
         "Kernels are traced all the same. Ask for this option of the kernel module nvidia: "
         "NVreg_RestrictProfilingToAdminUsers=0"},
    [TROUBLE_NO_SAMPLING] =
        {SKOPA_SUBJECT_GPU_SAMPLES, "GPU samples are missing",
         "A GPU samples for one process at a time, and not beside DCGM's or Nsight's profiling. "
         "If a buffer was full, raise collectors." PLUGIN_NAME ".pc_interval."},
    [TROUBLE_SAMPLES_UNSELECTED] =
        {SKOPA_SUBJECT_GPU_SAMPLES,
         "the GPU samples are of all kernels, also of those outside the selection",
         "CUPTI does not tell which launch a sample belongs to. Choose by name: "
         "skopa report RUN --view pc --kernel NAME"},
};

const char *trouble_explain(enum trouble trouble, const char *detail, skopa_error *why)
{
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "%s%s%s", troubles[trouble].what, detail ? ": " : "",
               detail ? detail : "");
    skopa_advise(why, "%s", troubles[trouble].remedy);
    return troubles[trouble].subject;
}

const char *loss_explain(enum loss loss)
{
    static const char *const reasons[LOSS_COUNT] = {
        [LOSS_NO_BUFFER] = "CUPTI had no memory for its records",
        [LOSS_UNTIMED] =
            "CUPTI gave no time for this work, as when the program exits before it ends",
        [LOSS_SAMPLES_DROPPED] =
            "the GPU dropped samples; raise collectors." PLUGIN_NAME ".pc_interval",
        [LOSS_SAMPLES_UNREAD] =
            "CUPTI discarded the samples of so many addresses when sampling ended"};
    return reasons[loss];
}
