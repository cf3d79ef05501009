/* The unwind thread. */
#include "pipeline/unwinding.h"

#include "base/clock.h"
#include "pipeline/item.h"

#define STORE_INTERVAL (75 * SKOPA_MILLISECOND)

static const struct item *item_at(const struct batch *batch, size_t offset)
{
    return (const struct item *)(const void *)(batch->bytes + offset);
}

static void *reserve_unwound(struct unwinding *stage, size_t size)
{
    /* It waits for room without end, so only a lack of memory can refuse it. */
    void *room = producer_reserve(&stage->unwound, size, MAY_DROP);
    if (!room)
        atomic_store(stage->failed, true);
    return room;
}

/* Hands a request to the resolver, and passes its item on with the trace in the request's place. */
static void unwind_item(struct unwinding *stage, const struct item *item)
{
    const struct resolver *resolver = stage->resolver;
    const skopa_record *record = item->kind == ITEM_DEFERRED ? (const void *)(item + 1) : NULL;
    const struct item_payload *request =
        record ? item_payload_after(record) : (const void *)(item + 1);
    skopa_buffer *trace = &stage->trace;
    trace->size = 0;
    resolver->unwind(resolver->self, request->bytes, request->size, trace);
    if (trace->failed)
        atomic_store(stage->failed, true);
    if (item->kind == ITEM_REQUEST || trace->failed)
        return;
    size_t record_size = record ? record->size : 0;
    size_t size = item_size(record_size + sizeof *request + trace->size);
    producer_allow(&stage->unwound, size, stage->backlog);
    struct item *unwound = reserve_unwound(stage, size);
    if (!unwound)
        return;
    *unwound = (struct item){(uint32_t)size, item->kind, item->stream};
    struct item_payload *payload = mempcpy(unwound + 1, item + 1, record_size);
    payload->size = trace->size;
    memcpy(payload->bytes, skopa_buffer_text(trace), trace->size);
}

static void unwind_batch(struct unwinding *stage, const struct batch *batch)
{
    for (size_t at = 0; at < batch->size; at += item_at(batch, at)->size) {
        const struct item *item = item_at(batch, at);
        void *copy;
        if (item_is_request(item->kind))
            unwind_item(stage, item);
        else if ((copy = reserve_unwound(stage, item->size)))
            memcpy(copy, item, item->size);
    }
}

void *unwinding_run(void *argument)
{
    struct unwinding *stage = argument;
    for (bool ended = false; !ended;) {
        uint64_t deadline = producer_offer_every(&stage->unwound, STORE_INTERVAL);
        struct batch *batch = queue_take(&stage->queue, deadline, &ended);
        if (batch && !batch->has_requests && producer_adopt(&stage->unwound, batch))
            continue;
        if (batch && !atomic_load(stage->failed))
            unwind_batch(stage, batch);
        if (batch)
            batch_return(batch);
    }
    producer_flush(&stage->unwound);
    queue_close(stage->unwound.queue);
    return NULL;
}
