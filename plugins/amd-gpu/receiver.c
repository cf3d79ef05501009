/* A message is whatever the program wrote. One that makes no sense is counted as lost. */
#include "receiver.h"

#define MALFORMED "the program overwrote a record"
#define UNTIMED "the runtime gave no time for this work, or no signal to time it with"

static void lose(struct receiver *receiver, uint64_t time, const char *reason)
{
    skopa_stream *stream = receiver->channel->stream;
    stream->lose(stream, 1, time, time, reason);
    receiver->tally.has_losses = true;
}

static bool take_dispatch(struct receiver *receiver, struct places *places, const void *body)
{
    const struct dispatch_message *dispatch = body;
    if (dispatch->end == 0)
        lose(receiver, dispatch->origin.time, UNTIMED);
    else if (records_write_dispatch(places, dispatch))
        receiver->tally.has_dispatches = true;
    else
        return false;
    return true;
}

static bool take_counting(struct receiver *receiver, struct places *places, const void *body)
{
    return counters_take_status(receiver->counters, places, body);
}

static bool take_counted(struct receiver *receiver, struct places *places, const void *body)
{
    const struct counted_message *counted = body;
    return take_dispatch(receiver, places, &counted->dispatch) &&
           (counted->dispatch.end == 0 ||
            counters_take_reading(receiver->counters, places, counted));
}

static bool take_copy(struct receiver *receiver, struct places *places, const void *body)
{
    const struct copy_message *copy = body;
    if (copy->end != 0)
        return records_write_copy(places, copy);
    lose(receiver, copy->origin.time, UNTIMED);
    return true;
}

static bool take_memory(struct receiver *receiver, struct places *places, const void *body)
{
    (void)receiver;
    return records_write_memory(places, body);
}

static bool take_call(struct receiver *receiver, struct places *places, const void *body)
{
    const struct call_message *call = body;
    if (!records_write_call(places, call))
        return false;
    receiver->tally.has_launch_calls |= call->kind == CALL_LAUNCH;
    return true;
}

static bool take_passed_over(struct receiver *receiver, struct places *places, const void *body)
{
    const struct passed_over_message *passed = body;
    if (passed->filter >= FILTER_COUNT)
        return false;
    char name[80];
    places_spell_kernel(places, passed->kernel, name, sizeof name);
    tally_pass_over(&receiver->tally, (enum filter)passed->filter, name);
    return true;
}

static struct places *meet(struct receiver *receiver, const skopa_source *source)
{
    struct places *places = malloc(sizeof *places);
    if (!places)
        return NULL;
    *places = (struct places){.channel = receiver->channel,
                              .writer = &receiver->writer,
                              .source = source,
                              .topology = receiver->topology,
                              .names = receiver->names};
    places_begin(places);
    return places;
}

void receiver_take(struct receiver *receiver, skopa_source *source, uint32_t tag, const void *body,
                   size_t size)
{
    static const struct {
        size_t size;
        bool (*take)(struct receiver *receiver, struct places *places, const void *body);
    } kinds[] = {[TAG_DISPATCH] = {sizeof(struct dispatch_message), take_dispatch},
                 [TAG_COPY] = {sizeof(struct copy_message), take_copy},
                 [TAG_MEMORY] = {sizeof(struct memory_message), take_memory},
                 [TAG_CALL] = {sizeof(struct call_message), take_call},
                 [TAG_PASSED_OVER] = {sizeof(struct passed_over_message), take_passed_over},
                 [TAG_COUNTING] = {sizeof(struct counting_message), take_counting},
                 [TAG_COUNTED] = {sizeof(struct counted_message), take_counted}};

    if (!source->state)
        source->state = meet(receiver, source);
    bool is_known = tag < SKOPA_COUNT_OF(kinds) && kinds[tag].take && size >= kinds[tag].size;
    if (!source->state || !is_known || !kinds[tag].take(receiver, source->state, body))
        lose(receiver, receiver->host->now(receiver->host),
             source->state ? MALFORMED : "skopa ran out of memory");
}

void receiver_close(struct receiver *receiver, skopa_source *source, uint64_t time)
{
    struct places *places = source->state;
    receiver->tally.has_losses |= source->dropped > 0 || source->promised > 0;
    if (!places)
        return;
    if (source->has_ended)
        records_write_exit(places, time);
    places_free(places);
    free(places);
}

bool receiver_open(struct receiver *receiver, const skopa_host *host, skopa_channel *channel,
                   const struct topology *topology, skopa_error *error)
{
    *receiver = (struct receiver){.host = host,
                                  .channel = channel,
                                  .topology = topology,
                                  .names = host->extension(host, SKOPA_EXT_NAMES)};
    return skopa_gpu_open(&receiver->writer, host, channel, AMD_GPU_CHANNEL, error);
}

void receiver_free(struct receiver *receiver)
{
    skopa_buffer_free(&receiver->tally.refused);
}
