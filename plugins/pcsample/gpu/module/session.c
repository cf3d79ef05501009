/* Starting and stopping, and what becomes of the samples that the runtime delivers. */
#include "session.h"

#include "choice.h"
#include "clearing.h"
#include "code_objects.h"
#include "driver.h"
#include "queues.h"

#include <stdio.h>

/* The GPU fills two halves of this in turn. */
#define BUFFER_SIZE (4 << 20)

/* Four times this must fit one of the runtime's blocks of 2 MiB: see clearing.h. */
#define BUFFER_SIZE_ROCM_6 (256 << 10)

#define LATENCY_MICROSECONDS 1000

/* An older runtime lists the driver's stochastic method too, and then crashes for want of buffers.
 * It has no version to ask for, so this function, which came with ROCm 7.0, stands for one. */
#define SIGN_OF_ROCM_7 "hsa_amd_memory_get_preferred_copy_engine"

/* HSA_AMD_AGENT_INFO_DRIVER_UID, which ROCm 5's headers lack. */
#define AGENT_INFO_GPU_ID 0xa112

static struct {
    bool is_whole;
    bool is_rocm_7;
    pcs_iterate_configuration *iterate_configuration;
    pcs_create *create;
    pcs_control *start, *stop, *flush, *destroy;
    uint32_t (*agent_get_info)(uint64_t agent, uint32_t attribute, void *value);
} pcs;

#define FIND(name)                                                                                 \
    (pcs.name = (__typeof__(pcs.name))gpu_module.runtime->function("hsa_ven_amd_pcs_" #name))

void session_connect(void)
{
    pcs.agent_get_info =
        (__typeof__(pcs.agent_get_info))gpu_module.runtime->function("hsa_agent_get_info");
    pcs.is_whole = pcs.agent_get_info && FIND(iterate_configuration) && FIND(create) &&
                   FIND(start) && FIND(stop) && FIND(flush) && FIND(destroy) && clearing_connect();
    pcs.is_rocm_7 = gpu_module.runtime->function(SIGN_OF_ROCM_7) != NULL;
}

static size_t buffer_size(void)
{
    return pcs.is_rocm_7 ? BUFFER_SIZE : BUFFER_SIZE_ROCM_6;
}

static bool pass_on(const struct session *session, const void *record, enum unused_cause *cause)
{
    struct gpu_sample sample = {.gpu = session->status.gpu};
    skopa_gpu_dispatch dispatch;
    *cause = UNUSED_INVALID;
    if (!wave_decode(record, session->format, &sample.wave) ||
        !queues_tie(session->device, &sample.wave, &dispatch, cause))
        return false;
    sample.dispatch_id = dispatch.id;
    sample.correlation = dispatch.correlation;
    sample.symbol = dispatch.symbol;
    code_objects_locate(&sample.wave, &sample.position);
    module_send(GPU_TAG_SAMPLE, &sample, sizeof sample);
    return true;
}

/* On the runtime's thread, or inside a flush. It never waits for the collector. */
static void receive(void *context, size_t size, size_t lost, pcs_copy *copy, void *ready)
{
    struct session *session = context;
    size_t count = size / WAVE_RECORD_SIZE;
    if (size > BUFFER_SIZE || copy(ready, size, session->records) != PCS_SUCCESS) {
        lost += count;
        count = 0;
    }
    struct gpu_unused unused = {
        .from = session->last_delivery, .to = module_now(), .counts[UNUSED_OVERFLOW] = lost};
    bool has_unused = lost > 0;
    halves_note_delivery(&session->halves, size, lost);
    gpu_module.runtime->collect();
    for (size_t i = 0; i < count; i++) {
        enum unused_cause cause;
        if (!pass_on(session, session->records + i * WAVE_RECORD_SIZE, &cause)) {
            unused.counts[cause]++;
            has_unused = true;
        }
    }
    if (has_unused)
        module_send(GPU_TAG_UNUSED, &unused, sizeof unused);
    session->last_delivery = unused.to;
}

static enum gpu_outcome start(struct session *session)
{
    struct gpu_status *status = &session->status;
    if (!pcs.is_whole)
        return GPU_OLD_RUNTIME;
    const char *no_blocks = getenv(NO_BLOCKS_VARIABLE);
    if (!pcs.is_rocm_7 && no_blocks && strcmp(no_blocks, "1") == 0)
        return GPU_NO_BLOCKS;
    uint32_t gpu_id = 0;
    (void)pcs.agent_get_info(session->device, AGENT_INFO_GPU_ID, &gpu_id);
    struct offers offers = {.driver_revision = driver_revision(gpu_id),
                            .runtime_has_stochastic = pcs.is_rocm_7};
    /* It fails where there is nothing to list. */
    (void)pcs.iterate_configuration(session->device, choice_add_offer, &offers);
    enum gpu_outcome outcome = choice_make(&offers, gpu_module.outlet->setup, status);
    if (outcome != GPU_SAMPLING)
        return outcome;
    bool is_stochastic = status->method == GPU_STOCHASTIC;
    session->format = wave_choose_format(is_stochastic, status->architecture);
    session->last_delivery = module_now();
    session->records = malloc(BUFFER_SIZE);
    struct clearing clearing = {0};
    if (!session->records ||
        (!pcs.is_rocm_7 && !clearing_make(&clearing, session->device, BUFFER_SIZE_ROCM_6))) {
        clearing_release(&clearing);
        return GPU_NO_RESOURCES;
    }
    status->failure =
        pcs.create(session->device, is_stochastic ? PCS_STOCHASTIC : PCS_HOST_TRAP,
                   is_stochastic ? PCS_CYCLES : PCS_MICROSECONDS, status->interval,
                   LATENCY_MICROSECONDS, buffer_size(), receive, session, &session->handle);
    clearing_release(&clearing);
    /* ROCr 6 passes on the driver's refusal of a second setting as an error like any other. */
    if (status->failure != PCS_SUCCESS)
        return status->failure == PCS_BUSY || offers.is_in_use ? GPU_BUSY : GPU_RUNTIME_FAILED;
    status->failure = pcs.start(session->handle);
    if (status->failure == PCS_SUCCESS)
        return GPU_SAMPLING;
    (void)pcs.destroy(session->handle);
    return GPU_RUNTIME_FAILED;
}

struct gpu_status session_describe(const skopa_gpu_queue *queue)
{
    const skopa_outlet *outlet = gpu_module.outlet;
    struct gpu_status status = {.gpu = {queue->domain, queue->location},
                                .method = ((const struct gpu_setup *)outlet->setup)->method,
                                .runtime = skopa_outlet_text(outlet, gpu_module.runtime->path)};
    (void)snprintf(status.architecture, sizeof status.architecture, "%s", queue->architecture);
    return status;
}

struct session *session_open(const skopa_gpu_queue *queue)
{
    struct session *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    *session = (struct session){.device = queue->device, .status = session_describe(queue)};
    session->status.outcome = start(session);
    module_send(GPU_TAG_STATUS, &session->status, sizeof session->status);
    return session;
}

void session_flush(struct session *session)
{
    if (session->status.outcome != GPU_SAMPLING)
        return;
    (void)pcs.flush(session->handle);
    if (halves_need_second_flush(&session->halves, buffer_size() / 2))
        (void)pcs.flush(session->handle);
    halves_end_round(&session->halves);
}

void session_close(struct session *session)
{
    bool is_stopped =
        session->status.outcome != GPU_SAMPLING || pcs.stop(session->handle) == PCS_SUCCESS;
    session_flush(session);
    /* The runtime's thread may still deliver to it. */
    if (!is_stopped)
        return;
    if (session->status.outcome == GPU_SAMPLING)
        (void)pcs.destroy(session->handle);
    free(session->records);
    free(session);
}
