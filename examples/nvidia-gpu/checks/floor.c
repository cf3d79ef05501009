/* The floor under nvidia-gpu: CUPTI with the same kinds of activity and the same callbacks, and all
 * that they give thrown away. FLOOR_CALLS=records has it record the calls instead, and `none`
 * leaves them out. Load it with CUDA_INJECTION64_PATH. */
#include <cupti.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUFFER_SIZE (256 << 10)

int InitializeInjection(void);

static uint8_t *_Atomic spares[16];

static void check(CUptiResult result)
{
    if (result != CUPTI_SUCCESS) {
        fprintf(stderr, "floor: CUPTI's error %d\n", result);
        abort();
    }
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = NULL;
    for (size_t i = 0; !*buffer && i < sizeof spares / sizeof *spares; i++)
        *buffer = atomic_exchange(&spares[i], NULL);
    *buffer = *buffer ? *buffer : calloc(1, BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    (void)context, (void)stream, (void)used;
    memset(buffer, 0, size);
    for (size_t i = 0; buffer && i < sizeof spares / sizeof *spares; i++)
        buffer = atomic_exchange(&spares[i], buffer);
    free(buffer);
}

static void CUPTIAPI take_call(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                               const void *data)
{
    (void)context, (void)domain, (void)id, (void)data;
}

/* Hearing of every call, such as cudaGetDevice, would raise the floor. */
static void enable_calls(CUpti_CallbackDomain domain, CUpti_SubscriberHandle subscriber)
{
    const char *name;
    for (CUpti_CallbackId id = 1; cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS; id++) {
        if (!strstr(name, "Launch") && !strstr(name, "Memcpy") && !strstr(name, "Synchronize"))
            continue;
        if (subscriber)
            check(cuptiEnableCallback(1, subscriber, domain, id));
        else if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
            check(cuptiActivityEnableRuntimeApi(id, 1));
        else
            check(cuptiActivityEnableDriverApi(id, 1));
    }
}

int InitializeInjection(void)
{
    uint8_t is_cleared = 1;
    size_t size = sizeof is_cleared;
    const char *calls = getenv("FLOOR_CALLS");
    check(cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size,
                                    &is_cleared));
    check(cuptiActivityRegisterCallbacks(give_buffer, take_buffer));
    check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET));
    check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY));
    check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY2));
    check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMORY2));
    if (calls && strcmp(calls, "none") == 0)
        return 1;
    CUpti_SubscriberHandle subscriber = NULL;
    if (!calls)
        check(cuptiSubscribe(&subscriber, take_call, NULL));
    enable_calls(CUPTI_CB_DOMAIN_RUNTIME_API, subscriber);
    enable_calls(CUPTI_CB_DOMAIN_DRIVER_API, subscriber);
    return 1;
}
