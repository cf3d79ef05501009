/* HIP starts a host callback's signal at 2. The GPU takes it to 1, which runs HIP's handler, and
 * the handler takes it to 0 after the callback, which lets the stream go on.
 *
 * With a tracer's hook set, the handler of HIP 5.2 first puts itself off until each signal of its
 * batch is 0, that one among them, and so never runs the callback. Later releases accept 1 for that
 * signal. Here the handler's first look at it gives 1 less, to the same effect. */
#include "hip_callbacks.h"

#include "hip_api.h"
#include "runtime.h"

#include <link.h>
#include <stdlib.h>

#define CALLBACK_SIGNAL_START 2

struct callback {
    hsa_signal_t signal;
    hsa_amd_signal_handler handler;
    void *argument;
};

/* The one whose handler this thread is in, until that has looked at its signal. */
static _Thread_local const struct callback *unchecked;

static hsa_signal_value_t load_signal(hsa_signal_t signal)
{
    hsa_signal_value_t value = runtime.signal_load_relaxed(signal);
    if (!unchecked || unchecked->signal.handle != signal.handle)
        return value;
    unchecked = NULL;
    return value - 1;
}

/* HIP's handler never asks to be kept. It registers itself again instead. */
static bool run_handler(hsa_signal_value_t value, void *copy)
{
    struct callback callback = *(struct callback *)copy;
    free(copy);
    unchecked = &callback;
    (void)callback.handler(value, callback.argument);
    unchecked = NULL;
    return false;
}

static int holds_handler(struct dl_phdr_info *info, size_t size, void *callback)
{
    (void)size;
    uintptr_t offset = (uintptr_t)((struct callback *)callback)->handler - info->dlpi_addr;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz)
            return hip_is_library(info->dlpi_name);
    }
    return 0;
}

static hsa_status_t set_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                hsa_signal_value_t value, hsa_amd_signal_handler handler,
                                void *argument)
{
    struct callback callback = {signal, handler, argument};
    if (unchecked && unchecked->handler == handler && unchecked->argument == argument)
        callback = *unchecked; /* put off for an earlier command's signal */
    else if (condition != HSA_SIGNAL_CONDITION_LT || value != CALLBACK_SIGNAL_START ||
             !dl_iterate_phdr(holds_handler, &callback))
        return runtime.amd_signal_async_handler(signal, condition, value, handler, argument);

    struct callback *copy = malloc(sizeof *copy);
    if (!copy)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *copy = callback;
    hsa_status_t status =
        runtime.amd_signal_async_handler(signal, condition, value, run_handler, copy);
    if (status != HSA_STATUS_SUCCESS)
        free(copy);
    return status;
}

void hip_callbacks_protect(void)
{
    RUNTIME_HOOK(signal_load_relaxed, load_signal);
    RUNTIME_HOOK(amd_signal_async_handler, set_handler);
}
