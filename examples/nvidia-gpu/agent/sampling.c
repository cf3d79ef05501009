/* One lock guards the sessions. CUPTI calls in with locks of its own held, and is called under this
 * one, so nobody waits for it without bound: samples may be lost, but the program never hangs. */
#include "sampling.h"

#include "claim.h"
#include "sites.h"

#define LOCK_WAIT_SECONDS 10
#define MOST_REASONS 128
#define REASON_PREFIX "smsp__pcsamp_warps_issue_stalled_"
/* When sampling ends, CUPTI discards the addresses that do not fit. */
#define HELD_ADDRESSES 32768
#define READ_ADDRESSES 1024

struct session {
    struct session *next;
    CUcontext context;
    uint32_t gpu;
    int claim;
    size_t reason_count;
    uint32_t reason_indexes[MOST_REASONS];
    uint32_t reason_names[MOST_REASONS]; /* by CUPTI's index; as in struct sample_message */
    CUpti_PCSamplingData held;           /* CUPTI's, until sampling is disabled */
    CUpti_PCSamplingData read;
};

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static struct session *sessions;
static struct session *abandoned; /* CUPTI did not let go, and may still write to them */

static bool check(CUptiResult result)
{
    return module_check(result, TROUBLE_NO_SAMPLING);
}

static bool take_lock(void)
{
    struct timespec deadline = {0, 0};
    (void)clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LOCK_WAIT_SECONDS;
    /* It fails at once in a callback that comes of the holder's own call. */
    int failure = pthread_mutex_timedlock(&lock, &deadline);
    if (failure == ETIMEDOUT)
        module_report(TROUBLE_NO_SAMPLING, "CUPTI was busy for too long");
    return failure == 0;
}

/* Each sample counts under one reason, and again under REASON_not_issued if no other warp issued in
 * its cycle. "selected" is the reason of the warp that did issue. */
static bool add_reason(struct session *session, uint32_t index, char *name)
{
    if (index >= MOST_REASONS || strncmp(name, REASON_PREFIX, strlen(REASON_PREFIX)) != 0 ||
        strstr(name, "_not_issued"))
        return true;
    name += strlen(REASON_PREFIX);
    for (char *mark = name; (mark = strchr(mark, '_'));)
        *mark = ' ';
    session->reason_indexes[session->reason_count++] = index;
    if (strcmp(name, "selected") == 0)
        return true;
    /* Without its name, a stall would pass for an issue. */
    session->reason_names[index] = skopa_outlet_text(module.samples, name);
    return session->reason_names[index] != 0;
}

static bool choose_reasons(struct session *session)
{
    size_t count = 0;
    CUpti_PCSamplingGetNumStallReasonsParams counting = {
        .size = CUpti_PCSamplingGetNumStallReasonsParamsSize,
        .ctx = session->context,
        .numStallReasons = &count};
    if (!check(nvidia.cuptiPCSamplingGetNumStallReasons(&counting)))
        return false;
    uint32_t indexes[MOST_REASONS] = {0};
    char texts[MOST_REASONS][CUPTI_STALL_REASON_STRING_SIZE] = {{0}};
    char *names[MOST_REASONS];
    for (size_t i = 0; i < MOST_REASONS; i++)
        names[i] = texts[i];
    CUpti_PCSamplingGetStallReasonsParams listing = {
        .size = CUpti_PCSamplingGetStallReasonsParamsSize,
        .ctx = session->context,
        .numStallReasons = count < MOST_REASONS ? count : MOST_REASONS,
        .stallReasonIndex = indexes,
        .stallReasons = names};
    if (!check(nvidia.cuptiPCSamplingGetStallReasons(&listing)))
        return false;
    for (size_t i = 0; i < listing.numStallReasons; i++) {
        if (!add_reason(session, indexes[i], names[i]))
            return check(CUPTI_ERROR_OUT_OF_MEMORY);
    }
    return session->reason_count > 0 || check(CUPTI_ERROR_NOT_SUPPORTED);
}

/* In one block, to free() by pPcData. */
static bool make_room(CUpti_PCSamplingData *data, size_t addresses, size_t reasons)
{
    CUpti_PCSamplingPCData *block =
        calloc(addresses, sizeof *block + reasons * sizeof(CUpti_PCSamplingStallReason));
    if (!block)
        return check(CUPTI_ERROR_OUT_OF_MEMORY);
    CUpti_PCSamplingStallReason *counts = (CUpti_PCSamplingStallReason *)(block + addresses);
    for (size_t i = 0; i < addresses; i++)
        block[i] =
            (CUpti_PCSamplingPCData){.size = sizeof *block, .stallReason = counts + i * reasons};
    *data =
        (CUpti_PCSamplingData){.size = sizeof *data, .collectNumPcs = addresses, .pPcData = block};
    return true;
}

static bool configure(struct session *session)
{
    CUpti_PCSamplingConfigurationInfo attributes[] = {
        {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD,
         .attributeData.samplingPeriodData = {module.setup->sampling_period}},
        {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON,
         .attributeData.stallReasonData = {session->reason_count, session->reason_indexes}},
        {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER,
         .attributeData.samplingDataBufferData = {&session->held}}};
    CUpti_PCSamplingConfigurationInfoParams all = {.size =
                                                       CUpti_PCSamplingConfigurationInfoParamsSize,
                                                   .ctx = session->context,
                                                   .numAttributes = SKOPA_COUNT_OF(attributes),
                                                   .pPCSamplingConfigurationInfo = attributes};
    return check(nvidia.cuptiPCSamplingSetConfigurationAttribute(&all));
}

static void send_samples(const struct session *session, const CUpti_PCSamplingData *data)
{
    struct sample_message message = {
        .time = module_now(), .count = data->nonUsrKernelsTotalSamples, .gpu = session->gpu};
    if (message.count > 0)
        skopa_outlet_send(module.samples, TAG_SAMPLE, &message, sizeof message);
    module_lose(module.samples, LOSS_SAMPLES_DROPPED, data->droppedSamples);
    for (size_t i = 0; i < data->totalNumPcs; i++) {
        const CUpti_PCSamplingPCData *address = &data->pPcData[i];
        message.site = sites_find(address);
        for (size_t j = 0; j < address->stallReasonCount; j++) {
            const CUpti_PCSamplingStallReason *reason = &address->stallReason[j];
            message.count = reason->samples;
            message.stall_reason =
                session->reason_names[reason->pcSamplingStallReasonIndex % MOST_REASONS];
            skopa_outlet_send(module.samples, TAG_SAMPLE, &message, sizeof message);
        }
    }
}

static void drain(struct session *session)
{
    CUpti_PCSamplingData *data = &session->read;
    CUpti_PCSamplingGetDataParams reading = {
        .size = CUpti_PCSamplingGetDataParamsSize, .ctx = session->context, .pcSamplingData = data};
    do {
        *data = (CUpti_PCSamplingData){
            .size = sizeof *data, .collectNumPcs = READ_ADDRESSES, .pPcData = data->pPcData};
        if (!check(nvidia.cuptiPCSamplingGetData(&reading)))
            return;
        send_samples(session, data);
    } while (data->totalNumPcs == READ_ADDRESSES || (data->totalNumPcs && data->remainingNumPcs));
}

static void end_session(struct session *session)
{
    CUpti_PCSamplingDisableParams disabling = {.size = CUpti_PCSamplingDisableParamsSize,
                                               .ctx = session->context};
    if (!check(nvidia.cuptiPCSamplingDisable(&disabling))) {
        session->next = abandoned;
        abandoned = session;
        return;
    }
    claim_release(session->claim);
    send_samples(session, &session->held);
    module_lose(module.samples, LOSS_SAMPLES_UNREAD, session->held.remainingNumPcs);
    free(session->held.pPcData);
    free(session->read.pPcData);
    free(session);
}

static void begin_session(CUcontext context)
{
    uint32_t ordinal = 0;
    CUpti_PCSamplingEnableParams enabling = {.size = CUpti_PCSamplingEnableParamsSize,
                                             .ctx = context};
    struct session *session = calloc(1, sizeof *session);
    if (!session) {
        (void)check(CUPTI_ERROR_OUT_OF_MEMORY);
        return;
    }
    if (!check(nvidia.cuptiGetDeviceId(context, &ordinal)) ||
        !claim_sampler(ordinal, &session->claim)) {
        free(session);
        return;
    }
    if (!check(nvidia.cuptiPCSamplingEnable(&enabling))) {
        claim_release(session->claim);
        free(session);
        return;
    }
    session->context = context;
    session->gpu = module_gpu(ordinal);
    if (!choose_reasons(session) ||
        !make_room(&session->held, HELD_ADDRESSES, session->reason_count) ||
        !make_room(&session->read, READ_ADDRESSES, session->reason_count) || !configure(session)) {
        end_session(session);
        return;
    }
    session->next = sessions;
    sessions = session;
    const struct sampling_message message = {session->gpu};
    skopa_outlet_send(module.samples, TAG_SAMPLING, &message, sizeof message);
}

void sampling_begin(CUcontext context)
{
    if (!take_lock())
        return;
    begin_session(context);
    (void)pthread_mutex_unlock(&lock);
}

void sampling_flush(void)
{
    if (!take_lock())
        return;
    for (struct session *session = sessions; session; session = session->next)
        drain(session);
    (void)pthread_mutex_unlock(&lock);
}

void sampling_end(CUcontext context)
{
    if (!take_lock())
        return;
    for (struct session **link = &sessions, *session; (session = *link);) {
        if (context && session->context != context) {
            link = &session->next;
            continue;
        }
        *link = session->next;
        drain(session);
        end_session(session);
    }
    (void)pthread_mutex_unlock(&lock);
}
