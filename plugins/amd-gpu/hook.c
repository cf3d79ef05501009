/* Has the HSA runtime load the module, and hears how that went. */
#include "hook.h"

#include "hook_tools.h"

#include <unistd.h>

struct hook {
    const skopa_host *host;
    skopa_channel *channel;
    bool has_attached;
};

struct hook *hook_create(const skopa_host *host, skopa_channel *channel)
{
    struct hook *hook = calloc(1, sizeof *hook);
    if (hook)
        *hook = (struct hook){.host = host, .channel = channel};
    return hook;
}

void hook_destroy(struct hook *hook)
{
    free(hook);
}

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
    (void)hook;
}

void hook_stop(struct hook *hook)
{
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "no process was traced");
    if (!hook->has_attached)
        hook->host->notice(hook->host, &notice);
}

bool hook_is_wanted(const struct hook *hook)
{
    return hook->has_attached;
}

bool hook_has_attached(const struct hook *hook)
{
    return hook->has_attached;
}

void hook_take_status(struct hook *hook, const skopa_source *source,
                      const struct status_message *status)
{
    (void)source;
    hook->has_attached |= status->outcome == OUTCOME_ATTACHED;
}
