/* What the HSA runtime calls in a library that HSA_TOOLS_LIB names: OnLoad at the end of hsa_init,
 * and OnUnload at the start of hsa_shut_down, after which it restores its tables. A program may do
 * both many times. */
#include "copies.h"
#include "harvest.h"
#include "hip.h"
#include "kernels.h"
#include "listener.h"
#include "memory.h"
#include "queues.h"
#include "turns.h"
#include "waits.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED bool OnLoad(struct root_table *root, uint64_t version, uint64_t failed_count,
                     const char *const *failed_tools);
EXPORTED void OnUnload(void);

static bool is_attached;

/* Whatever can fail comes before the first hook. */
static enum hook_outcome attach(void)
{
    if (!agents_open())
        return OUTCOME_NO_RESOURCES;
    if (!agents_have_gpu())
        return OUTCOME_NO_GPU;
    if (!harvest_open())
        return OUTCOME_NO_RESOURCES;
    times_open();
    kernels_open();
    queues_open();
    copies_open();
    waits_open();
    if (module.setup->flags & SETUP_ALLOCATIONS)
        memory_open();
    return OUTCOME_ATTACHED;
}

/* True even where it does nothing, or the runtime may print that a tool failed. */
bool OnLoad(struct root_table *root, uint64_t version, uint64_t failed_count,
            const char *const *failed_tools)
{
    (void)version;
    (void)failed_count;
    (void)failed_tools;
    if (is_attached || !module_connect())
        return true;
    int saved_errno = errno;
    struct status_message status;
    if (runtime_open(root, &status))
        status.outcome = attach();
    is_attached = status.outcome == OUTCOME_ATTACHED;
    if (!is_attached)
        agents_close();
    module_send(TAG_STATUS, &status, sizeof status);
    if (is_attached) {
        listener_open(root);
        hip_attach();
    }
    errno = saved_errno;
    return true;
}

void OnUnload(void)
{
    if (!is_attached || !module_is_owner())
        return;
    int saved_errno = errno;
    turns_stop();
    harvest_close();
    listener_close();
    queues_close();
    turns_close();
    flight_clear(&copies_flight, true);
    memory_close();
    kernels_close();
    times_close();
    agents_close();
    is_attached = false;
    errno = saved_errno;
}
