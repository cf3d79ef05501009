/* Where a thread's descriptor lies. glibc keeps that just above the stack of each thread that it
 * starts, with the list of robust mutexes in it, and tells the kernel of the list. */
#ifndef COMMON_ROBUST_LIST_H
#define COMMON_ROBUST_LIST_H

#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* 0 if it is not known, as for a thread that has not run yet. */
static inline uint64_t robust_list_find(int32_t tid)
{
    uint64_t list = 0;
    size_t size;
    return syscall(SYS_get_robust_list, (long)tid, &list, &size) == 0 ? list : 0;
}

#endif
