/* Has the HSA runtime load the module, and hears how that went. Each kind of trouble is told once,
 * however many processes have it. */
#include "hook.h"

#include "diagnosis.h"
#include "hook_outcome.h"
#include "hook_tools.h"
#include "hook_watch.h"
#include "installation.h"

#include <skopa/omissions.h>

#include <unistd.h>

#define OUTCOME_BITS 32

struct hook {
    const skopa_host *host;
    skopa_channel *channel;
    struct hook_watch watch;
    uint32_t outcomes; /* a bit for each that has been heard */
    bool has_named_runtime;
    bool has_untraced;
    skopa_error foreseen; /* what the probe has shown to the user; empty if nothing */
};

struct hook *hook_create(const skopa_host *host, skopa_channel *channel)
{
    struct hook *hook = calloc(1, sizeof *hook);
    if (!hook)
        return NULL;
    hook->host = host;
    hook->channel = channel;
    hook_watch_init(&hook->watch, host, channel->module_path);
    if (host->is_optional || diagnosis_probe(host, &hook->foreseen) == SKOPA_AVAILABLE)
        hook->foreseen = (skopa_error){0};
    return hook;
}

void hook_destroy(struct hook *hook)
{
    if (hook)
        hook_watch_free(&hook->watch);
    free(hook);
}

/* The module comes last, so that it can see whether another tool has hooked the queues. From ROCm
 * 6.1 on, the runtime ignores the list when it finds a tool for rocprofiler-sdk, unless told. */
bool hook_prepare(struct hook *hook, const skopa_launch *launch, skopa_error *error)
{
    const char *module = hook->channel->module_path;
    if (access(module, R_OK) != 0)
        return skopa_fail_errno(error, errno, "cannot open %s", module);
    skopa_buffer list = {0};
    tools_put_last(launch->get_variable(launch, TOOLS_VARIABLE), module, &list);
    bool good = (!list.failed || skopa_fail_memory(error)) &&
                launch->set_variable(launch, TOOLS_VARIABLE, skopa_buffer_text(&list), error) &&
                launch->set_variable(launch, "HSA_TOOLS_ROCPROFILER_V1_TOOLS", "1", error);
    skopa_buffer_free(&list);
    return good;
}

void hook_poll(struct hook *hook)
{
    hook_watch_poll(&hook->watch);
}

/* So that no table takes the GPUs for idle. */
static void admit_untraced(struct hook *hook)
{
    if (!hook->has_untraced)
        skopa_omit(hook->host, hook->channel->stream, SKOPA_SUBJECT_GPU_WORK,
                   "a process may have run untraced");
    hook->has_untraced = true;
}

void hook_stop(struct hook *hook)
{
    const skopa_host *host = hook->host;
    skopa_error notice;
    if (!hook->outcomes && !host->is_optional) {
        if (!installation_check(host, &notice))
            host->notice(host, &notice);
        hook_watch_explain_silence(&hook->watch, &notice);
    } else if (!hook_watch_explain_escape(&hook->watch, &notice)) {
        return;
    }
    host->notice(host, &notice);
    admit_untraced(hook);
}

bool hook_is_wanted(const struct hook *hook)
{
    return !hook->host->is_optional || hook->outcomes != 0;
}

bool hook_has_attached(const struct hook *hook)
{
    return hook->outcomes & 1U << OUTCOME_ATTACHED;
}

/* A process may have other variables than the probe saw. */
static bool find_hidden_gpus(const struct hook *hook, int32_t pid, uint32_t outcome,
                             skopa_error *notice)
{
    if (outcome == OUTCOME_NO_GPU)
        return diagnosis_of_process(hook->host, pid, notice) == SKOPA_UNAVAILABLE;
    return outcome == OUTCOME_ATTACHED &&
           diagnosis_of_process(hook->host, pid, notice) == SKOPA_DEGRADED &&
           strcmp(notice->what, hook->foreseen.what) != 0;
}

void hook_take_status(struct hook *hook, const skopa_source *source,
                      const struct status_message *status)
{
    hook_watch_dismiss(&hook->watch, source->pid);
    uint32_t outcome = status->outcome;
    if (outcome >= OUTCOME_BITS || hook->outcomes & 1U << outcome)
        return;
    hook->outcomes |= 1U << outcome;
    skopa_channel *channel = hook->channel;
    const char *path = channel->text(channel, status->path, NULL);
    bool is_runtime =
        outcome != OUTCOME_HELD && outcome != OUTCOME_HIP_HELD && outcome != OUTCOME_UNKNOWN_HIP;
    if (path && is_runtime && !hook->has_named_runtime) {
        channel->stream->fact(channel->stream, "runtime", path);
        hook->has_named_runtime = true;
    }
    if (outcome == OUTCOME_UNKNOWN_LAYOUT || outcome == OUTCOME_HELD ||
        outcome == OUTCOME_NO_RESOURCES)
        admit_untraced(hook);
    skopa_error notice;
    if (find_hidden_gpus(hook, source->pid, outcome, &notice) ||
        outcome_explain(status, path, &notice))
        hook->host->notice(hook->host, &notice);
}
