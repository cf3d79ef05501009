/* Reading this process's memory without a fault. The kernel does it where it may. Otherwise only
 * memory that will stay in place is read, each page after a system call has vouched for it. */
#include "module.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static void *pointer_to(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): from a register or an ELF file */
}

/* The kernel reads the new mask before it refuses a `how` of -1. */
static bool is_readable(uintptr_t page)
{
    return page != 0 && syscall(SYS_rt_sigprocmask, -1L, page, NULL, sizeof(uint64_t)) != 0 &&
           errno == EINVAL;
}

static size_t read_by_pages(unsigned char *to, uintptr_t from, size_t size)
{
    const volatile unsigned char *bytes = pointer_to(from);
    size_t done = 0;
    while (done < size) {
        size_t offset = (from + done) % SMALLEST_PAGE;
        size_t page_end = done + SMALLEST_PAGE - offset;
        if (!is_readable(from + done - offset))
            break;
        for (; done < size && done < page_end; done++)
            to[done] = bytes[done];
    }
    return done;
}

size_t memory_read(void *to, uintptr_t from, size_t size, size_t stable)
{
    if (module.setup.may_read_memory) {
        struct iovec local = {to, size};
        struct iovec remote = {pointer_to(from), size};
        /* Through this thread, since the first one may have ended. */
        long got = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &local, 1L, &remote, 1L, 0L);
        if (got >= 0 || errno == EFAULT)
            return got > 0 ? (size_t)got : 0;
    }
    return read_by_pages(to, from, size < stable ? size : stable);
}
