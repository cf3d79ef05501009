/* A message for each outcome of the hook. */
#include "hook_outcome.h"

static void explain_layout(const struct status_message *status, const char *path,
                           skopa_error *notice)
{
    skopa_fail(notice, SKOPA_ERROR_UNSUPPORTED,
               "the runtime %.800s is not supported, so it ran untraced", path);
    skopa_advise(notice,
                 "Its tables have the versions %u, %u and %u, and %u, %u and %u bytes: a layout "
                 "that skopa " SKOPA_VERSION " does not know.",
                 status->root.major, status->core.major, status->amd.major, status->root.size,
                 status->core.size, status->amd.size);
    skopa_advise(notice, "Use a ROCm from 5.2 to 7, or a later skopa.");
}

bool outcome_explain(const struct status_message *status, const char *path, skopa_error *notice)
{
    path = path && *path ? path : "(path not known)";
    switch (status->outcome) {
    case OUTCOME_NO_GPU:
        skopa_fail(notice, SKOPA_ERROR_NOT_FOUND, "the runtime started, and found no GPU");
        skopa_advise(notice, "The program may set ROCR_VISIBLE_DEVICES itself, or run where the "
                             "GPUs are hidden. Run `skopa doctor` in its place.");
        return true;
    case OUTCOME_UNKNOWN_LAYOUT:
        explain_layout(status, path, notice);
        return true;
    case OUTCOME_HELD:
        skopa_fail(notice, SKOPA_ERROR_LIMIT,
                   "another tool holds the GPU's queues, so they ran untraced: %.800s", path);
        skopa_advise(notice, "Run skopa without it: take it out of HSA_TOOLS_LIB, "
                             "ROCP_TOOL_LIBRARIES or LD_PRELOAD, or turn off the program's own "
                             "profiler.");
        return true;
    case OUTCOME_NO_RESOURCES:
        skopa_fail(notice, SKOPA_ERROR_LIMIT,
                   "a process ran untraced, for want of memory, a thread or an HSA signal");
        skopa_advise(notice, "Raise the limits on memory and threads: ulimit -v, ulimit -u");
        return true;
    case OUTCOME_HIP_HELD:
        skopa_fail(notice, SKOPA_ERROR_UNSUPPORTED,
                   "HIP calls are not recorded: HIP has room for one tracer, and %.800s is loaded",
                   path);
        skopa_advise(notice,
                     "Kernels and copies are recorded all the same. For the calls, run "
                     "without rocprof, and take that library out of LD_PRELOAD and HSA_TOOLS_LIB.");
        return true;
    case OUTCOME_UNKNOWN_HIP:
        skopa_fail(notice, SKOPA_ERROR_UNSUPPORTED,
                   "HIP calls are not recorded: %.800s has no hook that skopa knows", path);
        skopa_advise(notice, "Kernels and copies are recorded all the same. For the calls, use a "
                             "ROCm from 5.2 to 7, or a later skopa.");
        return true;
    default:
        return false;
    }
}
