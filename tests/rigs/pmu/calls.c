/* Takes the C library's calls that concern hardware events, and passes on the rest. */
#undef _FORTIFY_SOURCE /* which would define some of these functions in the headers */
#include "../files.h"
#include "simulator.h"

#include <pthread.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library gives its parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static const char *const paths[] = {"/proc/cpuinfo", "/sys/bus/event_source",
                                    "/sys/devices/system/cpu", NULL};

const struct redirection redirection = {.variable = MACHINE_VARIABLE, .paths = paths};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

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
    if (result == 0 && groups_has(descriptor) &&
        (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE)) {
        (void)pthread_mutex_lock(&lock);
        groups_switch(descriptor, request == PERF_EVENT_IOC_ENABLE);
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
