/* Takes the C library's calls that concern hardware events, and passes on the rest. */
#undef _FORTIFY_SOURCE /* which would define some of these functions in the headers */
#include "../files.h"
#include "simulator.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library gives its parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static const char *const paths[] = {"/proc/cpuinfo", "/sys/bus/event_source",
                                    "/sys/devices/system/cpu", NULL};

const struct redirection redirection = {.variable = MACHINE_VARIABLE, .paths = paths};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* The profiled program has this library too, and should not notice it. */
static atomic_bool opens_events;

int kernel_open(const struct request *request)
{
    return (int)NEXT(syscall)(SYS_perf_event_open, request->attributes, (long)request->pid,
                              (long)request->cpu, (long)request->leader, request->flags);
}

ssize_t kernel_read(int descriptor, void *buffer, size_t size)
{
    return NEXT(read)(descriptor, buffer, size);
}

int kernel_close(int descriptor)
{
    return NEXT(close)(descriptor);
}

uint64_t kernel_id(int descriptor)
{
    uint64_t id = 0;
    (void)NEXT(ioctl)(descriptor, PERF_EVENT_IOC_ID, &id);
    return id;
}

void *kernel_map(void *address, size_t size, int flags, int descriptor)
{
    return NEXT(mmap)(address, size, PROT_READ | PROT_WRITE, flags, descriptor, 0);
}

int kernel_unmap(void *address, size_t size)
{
    return NEXT(munmap)(address, size);
}

static bool is_hardware(const struct perf_event_attr *attributes)
{
    return attributes && attributes->type != PERF_TYPE_SOFTWARE &&
           attributes->type != PERF_TYPE_TRACEPOINT && attributes->type != PERF_TYPE_BREAKPOINT;
}

EXPORT long syscall(long number, ...)
{
    va_list list;
    va_start(list, number);
    void *first = va_arg(list, void *);
    long rest[5];
    for (int i = 0; i < 5; i++)
        rest[i] = va_arg(list, long);
    va_end(list);
    if (number != SYS_perf_event_open || !is_hardware(first))
        return NEXT(syscall)(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
    opens_events = true;
    (void)pthread_mutex_lock(&lock);
    int descriptor = groups_open(&(struct request){first, (pid_t)rest[0], (int)rest[1],
                                                   (int)rest[2], (unsigned long)rest[3]});
    (void)pthread_mutex_unlock(&lock);
    return descriptor;
}

EXPORT int ioctl(int descriptor, unsigned long request, ...)
{
    va_list list;
    va_start(list, request);
    void *argument = va_arg(list, void *);
    va_end(list);
    int result = NEXT(ioctl)(descriptor, request, argument);
    if (result != 0 || !groups_has(descriptor))
        return result;
    (void)pthread_mutex_lock(&lock);
    if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE)
        groups_switch(descriptor, request == PERF_EVENT_IOC_ENABLE);
    else if (request == PERF_EVENT_IOC_SET_OUTPUT)
        groups_redirect(descriptor, (int)(intptr_t)argument);
    rings_catch_up();
    (void)pthread_mutex_unlock(&lock);
    return result;
}

EXPORT void *mmap(void *address, size_t size, int protection, int flags, int descriptor,
                  off_t offset)
{
    bool may_be_ring = (flags & MAP_SHARED) && opens_events;
    if (may_be_ring && !address)
        address = rings_place(size);
    void *memory = NEXT(mmap)(address, size, protection, flags, descriptor, offset);
    if (memory != MAP_FAILED && may_be_ring) {
        (void)pthread_mutex_lock(&lock);
        rings_note(descriptor, memory, size);
        if (groups_has(descriptor))
            groups_redirect(descriptor, descriptor);
        (void)pthread_mutex_unlock(&lock);
    }
    return memory;
}

ALSO(mmap64, mmap);

EXPORT int munmap(void *address, size_t size)
{
    if (opens_events) {
        (void)pthread_mutex_lock(&lock);
        rings_forget(address);
        (void)pthread_mutex_unlock(&lock);
    }
    return kernel_unmap(address, size);
}

/* A reader that has asked the time expects to find every record from before it. */
EXPORT int clock_gettime(clockid_t clock, struct timespec *time)
{
    static __typeof__(&clock_gettime) _Atomic next;
    if (!next)
        next = NEXT(clock_gettime);
    int result = next(clock, time);
    if (rings_are_replaced()) {
        (void)pthread_mutex_lock(&lock);
        rings_catch_up();
        (void)pthread_mutex_unlock(&lock);
    }
    return result;
}

EXPORT ssize_t read(int descriptor, void *buffer, size_t size)
{
    ssize_t result = kernel_read(descriptor, buffer, size);
    if (result > 0 && groups_has(descriptor)) {
        (void)pthread_mutex_lock(&lock);
        groups_read(descriptor, buffer);
        (void)pthread_mutex_unlock(&lock);
    }
    return result;
}

ALSO(__read_chk, read);

EXPORT int close(int descriptor)
{
    if (groups_has(descriptor)) {
        (void)pthread_mutex_lock(&lock);
        groups_close(descriptor);
        (void)pthread_mutex_unlock(&lock);
    }
    return kernel_close(descriptor);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
