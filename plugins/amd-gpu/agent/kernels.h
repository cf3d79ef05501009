/* Which kernel a dispatch packet names, and whether that dispatch is to be recorded. */
#ifndef AMD_GPU_KERNELS_H
#define AMD_GPU_KERNELS_H

#include "agents.h"

void kernels_open(void);
void kernels_close(void);

/* Counts a dispatch of the kernel whose descriptor lies at `object`. If the filters let it through,
 * fills `dispatch_id`, `kernel` and `kernel_id` and returns true. Only a kernel's first dispatch
 * allocates. */
bool kernels_admit(const struct agent *agent, uint64_t object, bool is_selected,
                   struct dispatch_message *message);

/* The interned symbol of a kernel that has been dispatched, or 0. */
uint32_t kernels_symbol(const struct agent *agent, uint64_t object);

#endif
