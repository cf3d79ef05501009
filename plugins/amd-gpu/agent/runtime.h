/* The HSA runtime's functions as they were before the module hooked any. The module calls only
 * these, so it links no ROCm library and never meets its own hooks. */
#ifndef AMD_GPU_RUNTIME_H
#define AMD_GPU_RUNTIME_H

#include "layout.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#define DECLARE_CALL(name, ...) typedef __typeof__(hsa_##name) name##_call;
CORE_CALLS(DECLARE_CALL)
AMD_CALLS(DECLARE_CALL)

typedef void packet_writer(const void *packets, uint64_t count);
typedef void packet_handler(const void *packets, uint64_t count, uint64_t first_index, void *data,
                            packet_writer *write);

typedef hsa_status_t
amd_memory_async_copy_on_engine_call(void *target, hsa_agent_t target_agent, const void *source,
                                     hsa_agent_t source_agent, size_t size,
                                     uint32_t dependency_count, const hsa_signal_t *dependencies,
                                     hsa_signal_t completion, uint32_t engine, bool force_engine);
typedef queue_create_call amd_queue_intercept_create_call;
typedef hsa_status_t amd_queue_intercept_register_call(hsa_queue_t *queue, packet_handler *handler,
                                                       void *data);
typedef hsa_status_t amd_vmem_handle_create_call(hsa_amd_memory_pool_t pool, size_t size,
                                                 uint32_t type, uint64_t flags, uint64_t *handle);
typedef hsa_status_t amd_vmem_handle_release_call(uint64_t handle);

typedef void any_call(void);

#define ALL_CALLS(X) CORE_CALLS(X) AMD_CALLS(X) UNDECLARED_AMD_CALLS(X)
#define CALL_MEMBER(name, ...) name##_call *name;
#define SLOT_MEMBER(name, ...) any_call **name;

/* A function that this release lacks is NULL, and so is its slot. */
struct runtime {
    enum layout layout;
    const char *path; /* of its library; "" if not known */
    ALL_CALLS(CALL_MEMBER)

    struct {
        ALL_CALLS(SLOT_MEMBER)
    } slots;
};

extern struct runtime runtime;

/* Fills `runtime` and `status`. False, with the reason in `status`, if nothing may be hooked. */
bool runtime_open(struct root_table *root, struct status_message *status);

void runtime_fill_slot(any_call **slot, any_call *hook);

/* The program's calls of hsa_NAME go to `hook`, until the runtime shuts down. */
#define RUNTIME_HOOK(name, hook)                                                                   \
    runtime_fill_slot(runtime.slots.name, (any_call *)(name##_call *){hook})

#endif
