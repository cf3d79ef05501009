/* Having the HSA runtime load the module, and telling the user when that came to nothing. */
#ifndef AMD_GPU_HOOK_H
#define AMD_GPU_HOOK_H

#include "protocol.h"

#include <skopa/ext/channels.h>

struct hook;

/* NULL when out of memory. */
struct hook *hook_create(const skopa_host *host, skopa_channel *channel);
void hook_destroy(struct hook *hook);

/* Each for the collector's callback of that name. */
bool hook_prepare(struct hook *hook, const skopa_launch *launch, skopa_error *error);
void hook_poll(struct hook *hook);
void hook_stop(struct hook *hook);

/* Whether the run is about GPUs: the user asked for them, or a process has started the runtime. */
bool hook_is_wanted(const struct hook *hook);

/* Whether any process was traced. If none was, hook_stop gives the reason. */
bool hook_has_attached(const struct hook *hook);

/* `status` is as the program wrote it. */
void hook_take_status(struct hook *hook, const skopa_source *source,
                      const struct status_message *status);

#endif
