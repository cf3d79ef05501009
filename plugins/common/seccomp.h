/* Whether a seccomp filter keeps a system call from reaching the kernel. */
#ifndef COMMON_SECCOMP_H
#define COMMON_SECCOMP_H

#include <stdbool.h>

/* Safe to ask even when the filter kills whoever makes the call. */
bool seccomp_blocks_perf(void);
bool seccomp_blocks_memory_reads(void); /* process_vm_readv */

#endif
