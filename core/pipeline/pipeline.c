/* The pipeline's streams, its store thread, and the life of both its threads. */
#include "pipeline/pipeline.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/threads.h"
#include "pipeline/hold.h"
#include "pipeline/stream.h"
#include "pipeline/unwinding.h"

#include <skopa/schemas.h>

#include <pthread.h>

#define MAX_STREAMS 4096
/* Bytes of items between two looks at the chunk's size. */
#define STORE_STEP 4096
/* Short, since a file must be opened before it goes, and a process is soon over. */
#define UNWIND_INTERVAL (8 * SKOPA_MILLISECOND)

struct open_stream {
    struct stream stream;
    struct producer own_producer; /* used when the stream has its own thread */
};

struct pipeline {
    size_t budget;
    struct cadence cadence;
    struct registry registry;
    SKOPA_ARRAY(struct open_stream *) streams;
    struct producer collected; /* of the collector thread */
    atomic_bool failed;

    struct unwinding unwinding;
    pthread_t unwind_thread;

    struct queue to_store;
    pthread_t store_thread;
    struct store store;
    struct hold hold;
    struct capture_writer *writer;
    skopa_error write_error; /* the store thread's, until it is joined */
    atomic_uint *writes;     /* or NULL */
    atomic_bool has_stored_all;
    bool running;
    bool is_closed;
};

struct pipeline *pipeline_create(uint64_t origin, const struct resolver *resolver, size_t budget,
                                 skopa_error *error)
{
    struct pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline) {
        skopa_fail_memory(error);
        return NULL;
    }
    pipeline->budget = budget;
    pipeline->cadence = CADENCE_PROMPT;
    pipeline->unwinding = (struct unwinding){.resolver = resolver, .failed = &pipeline->failed};
    queue_init(&pipeline->unwinding.queue);
    queue_init(&pipeline->to_store);
    producer_init(&pipeline->collected, &pipeline->unwinding.queue, budget);
    producer_init(&pipeline->unwinding.unwound, &pipeline->to_store, budget / 2);
    pipeline->unwinding.unwound.wait_until = UINT64_MAX;
    pipeline->store = (struct store){
        .registry = &pipeline->registry,
        .resolver = resolver,
        .origin = origin,
        .loss_schema = registry_define(&pipeline->registry, skopa_schema_losses(), error)};
    if (!pipeline->store.loss_schema || !pipeline_open_stream(pipeline, "", NULL, error)) {
        pipeline_destroy(pipeline);
        return NULL;
    }
    return pipeline;
}

void pipeline_destroy(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    skopa_error ignored;
    (void)pipeline_finish(pipeline, &ignored);
    queue_free(&pipeline->unwinding.queue);
    queue_free(&pipeline->to_store);
    for (size_t i = 0; i < pipeline->streams.count; i++) {
        producer_free(&pipeline->streams.items[i]->own_producer);
        stream_free(&pipeline->streams.items[i]->stream);
        free(pipeline->streams.items[i]);
    }
    SKOPA_ARRAY_FREE(&pipeline->streams);
    producer_free(&pipeline->collected);
    producer_free(&pipeline->unwinding.unwound);
    skopa_buffer_free(&pipeline->unwinding.trace);
    skopa_buffer_free(&pipeline->hold.items);
    store_free(&pipeline->store);
    registry_free(&pipeline->registry);
    free(pipeline);
}

skopa_schema_id pipeline_define_schema(struct pipeline *pipeline, const skopa_schema *schema,
                                       skopa_error *error)
{
    return registry_define(&pipeline->registry, schema, error);
}

const skopa_schema *pipeline_schema(struct pipeline *pipeline, skopa_schema_id id)
{
    const struct registry_entry *entry = registry_find(&pipeline->registry, id);
    return entry ? entry->schema : NULL;
}

skopa_stream *pipeline_open_stream(struct pipeline *pipeline, const char *source,
                                   const skopa_stream_info *info, skopa_error *error)
{
    size_t index = pipeline->streams.count;
    if (index == MAX_STREAMS) {
        skopa_fail(error, SKOPA_ERROR_LIMIT, "a run can have at most %d streams", MAX_STREAMS);
        return NULL;
    }
    struct open_stream *open = calloc(1, sizeof *open);
    if (!open || !SKOPA_ARRAY_RESIZE(&pipeline->streams, index + 1)) {
        free(open);
        skopa_fail_memory(error);
        return NULL;
    }
    pipeline->streams.items[index] = open;
    producer_init(&open->own_producer, &pipeline->unwinding.queue, pipeline->budget);
    bool own_thread = info && (info->flags & SKOPA_STREAM_OWN_THREAD);
    open->stream =
        (struct stream){.index = (uint16_t)index,
                        .source = source,
                        .producer = own_thread ? &open->own_producer : &pipeline->collected,
                        .registry = &pipeline->registry,
                        .broken = &pipeline->failed};
    struct item_open item = {.source = source,
                             .subject = info ? info->subject : NULL,
                             .is_preselected = info && (info->flags & SKOPA_STREAM_PRESELECTED)};
    if (info && info->clock) {
        item.ticks_per_second = info->ticks_per_second ? info->ticks_per_second : SKOPA_SECOND;
        item.uses_counter = strcmp(info->clock, PIPELINE_COUNTER_CLOCK) == 0;
    }
    stream_open(&open->stream, &item);
    return &open->stream.api;
}

skopa_stream *pipeline_own_stream(struct pipeline *pipeline)
{
    return &pipeline->streams.items[0]->stream.api;
}

void pipeline_notice(struct pipeline *pipeline, const char *source, const skopa_error *notice)
{
    pipeline_notice_about(pipeline, source, NULL, notice);
}

void pipeline_notice_about(struct pipeline *pipeline, const char *source, const char *subject,
                           const skopa_error *notice)
{
    stream_notice(&pipeline->streams.items[0]->stream, source, subject, notice);
}

bool pipeline_is_sound(struct pipeline *pipeline)
{
    return !atomic_load(&pipeline->failed);
}

static void count_write(struct pipeline *pipeline)
{
    if (pipeline->writes)
        atomic_fetch_add(pipeline->writes, 1);
}

static bool write_chunk(struct pipeline *pipeline)
{
    if (pipeline->write_error.code)
        return false;
    count_write(pipeline);
    bool good = capture_writer_flush(pipeline->writer, &pipeline->write_error);
    count_write(pipeline);
    if (!good)
        atomic_store(&pipeline->failed, true);
    return good;
}

/* False if the recording has failed. */
static bool end_full_chunk(struct pipeline *pipeline)
{
    return encoder_pending(pipeline->store.encoder) < CHUNK_TARGET_SIZE || write_chunk(pipeline);
}

static void store_held(struct pipeline *pipeline, enum outlook outlook)
{
    for (size_t count = 1; hold_release(&pipeline->hold, &pipeline->store, outlook); count++) {
        if (count % 64 == 0 && !end_full_chunk(pipeline))
            return;
    }
}

static void store_batch(struct pipeline *pipeline, struct batch *batch)
{
    for (size_t at = 0; at < batch->size && end_full_chunk(pipeline);) {
        size_t end = batch->size - at > STORE_STEP ? at + STORE_STEP : batch->size;
        while (at < end)
            at += hold_offer(&pipeline->hold, &pipeline->store, (void *)(batch->bytes + at),
                             end - at);
    }
}

static void *run_store_thread(void *argument)
{
    struct pipeline *pipeline = argument;
    /* The first chunk goes at once, so that even the shortest killed run leaves a capture. */
    uint64_t due = 0;
    const uint64_t start = clock_now();
    for (bool ended = false; !ended;) {
        bool waiting = !pipeline->write_error.code && encoder_pending(pipeline->store.encoder) > 0;
        uint64_t deadline =
            pipeline_is_sound(pipeline) ? hold_deadline(&pipeline->hold) : UINT64_MAX;
        struct batch *batch =
            queue_take(&pipeline->to_store, waiting && due < deadline ? due : deadline, &ended);
        if (batch && pipeline_is_sound(pipeline))
            store_batch(pipeline, batch);
        if (batch)
            batch_return(batch);
        if (pipeline_is_sound(pipeline))
            store_held(pipeline, ended   ? NOTHING_WILL_COME
                                 : batch ? MORE_MAY_BE_QUEUED
                                         : NOTHING_IS_QUEUED);
        if (clock_now() >= due || encoder_pending(pipeline->store.encoder) >= CHUNK_TARGET_SIZE) {
            (void)write_chunk(pipeline);
            uint64_t now = clock_now();
            due = now + cadence_interval(pipeline->cadence, now - start);
        }
    }
    store_finish(&pipeline->store);
    (void)write_chunk(pipeline);
    atomic_store(&pipeline->has_stored_all, true);
    return NULL;
}

void pipeline_set_cadence(struct pipeline *pipeline, struct cadence cadence)
{
    pipeline->cadence = cadence;
}

void pipeline_set_backlog(struct pipeline *pipeline, size_t backlog)
{
    pipeline->unwinding.backlog = backlog;
}

void pipeline_count_writes(struct pipeline *pipeline, atomic_uint *calls)
{
    pipeline->writes = calls;
}

static bool start_thread(pthread_t *thread, void *(*run)(void *), void *context, const char *name,
                         skopa_error *error)
{
    errno = 0;
    int failure = pthread_create(thread, NULL, run, context);
    if (!failure) {
        (void)pthread_setname_np(*thread, name);
        return true;
    }
    /* It gives EAGAIN also where there is no memory for the stack. */
    bool lacks_memory = errno == ENOMEM;
    skopa_fail_errno(error, lacks_memory ? ENOMEM : failure, "cannot start a thread");
    return lacks_memory ? memory_advise(error) : skopa_advise(error, PROCESS_LIMIT_ADVICE);
}

bool pipeline_start(struct pipeline *pipeline, struct capture_writer *writer, skopa_error *error)
{
    pipeline->writer = writer;
    pipeline->store.encoder = capture_writer_encoder(writer);
    pipeline->registry.in_use = true;
    if (!start_thread(&pipeline->store_thread, run_store_thread, pipeline, "store", error))
        return false;
    if (!start_thread(&pipeline->unwind_thread, unwinding_run, &pipeline->unwinding, "unwind",
                      error)) {
        queue_close(&pipeline->to_store);
        (void)pthread_join(pipeline->store_thread, NULL);
        return false;
    }
    pipeline->running = true;
    return true;
}

static void report_refusals(struct pipeline *pipeline)
{
    bool congested = producer_is_congested(&pipeline->collected);
    for (size_t i = 0; !congested && i < pipeline->streams.count; i++) {
        struct stream *stream = &pipeline->streams.items[i]->stream;
        if (stream->producer == &pipeline->collected)
            stream_report_refusals(stream);
    }
}

void pipeline_flush(struct pipeline *pipeline)
{
    report_refusals(pipeline);
    producer_offer(&pipeline->collected);
}

uint64_t pipeline_end_round(struct pipeline *pipeline)
{
    report_refusals(pipeline);
    return producer_offer_every(&pipeline->collected, UNWIND_INTERVAL);
}

void pipeline_wait_until(struct pipeline *pipeline, uint64_t deadline)
{
    pipeline->collected.wait_until = pipeline->running ? deadline : 0;
}

bool pipeline_close(struct pipeline *pipeline)
{
    if (pipeline->running && !pipeline->is_closed) {
        for (size_t i = 0; i < pipeline->streams.count; i++) {
            stream_report_refusals(&pipeline->streams.items[i]->stream);
            producer_flush(&pipeline->streams.items[i]->own_producer);
        }
        producer_flush(&pipeline->collected);
        queue_close(&pipeline->unwinding.queue);
        pipeline->is_closed = true;
    }
    return !pipeline->running || atomic_load(&pipeline->has_stored_all);
}

static bool explain_failure(const struct pipeline *pipeline, skopa_error *error)
{
    for (size_t i = 0; i < pipeline->streams.count; i++) {
        if (pipeline->streams.items[i]->stream.is_swamped) {
            skopa_fail(error, SKOPA_ERROR_LIMIT, "names came faster than they could be written");
            return skopa_advise(error, "If the disk had stalled, choose another with -o.");
        }
    }
    return skopa_fail_memory(error);
}

bool pipeline_finish(struct pipeline *pipeline, skopa_error *error)
{
    if (pipeline->running) {
        (void)pipeline_close(pipeline);
        (void)pthread_join(pipeline->unwind_thread, NULL);
        (void)pthread_join(pipeline->store_thread, NULL);
        pipeline->running = false;
    }
    if (pipeline->write_error.code) {
        *error = pipeline->write_error;
        return false;
    }
    return pipeline_is_sound(pipeline) || explain_failure(pipeline, error);
}
