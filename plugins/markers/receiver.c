/* What is kept for each thread that writes, and where each kind of message goes. */
#include "receiver.h"

#include "nesting.h"

struct writer {
    skopa_track_id process;               /* 0 until its first counter */
    uint64_t explained;                   /* the drops that its gaps have accounted for */
    struct nesting own;                   /* of category 0 */
    SKOPA_ARRAY(struct nesting) nestings; /* of the others */
};

static bool add_writer(skopa_source *source)
{
    struct writer *writer = source->state = calloc(1, sizeof *writer);
    if (writer)
        writer->own.track = source->track;
    return writer != NULL;
}

/* NULL after counting why. */
static struct nesting *find_nesting(struct journal *journal, const skopa_source *source,
                                    uint64_t category)
{
    struct writer *writer = source->state;
    if (category == 0)
        return &writer->own;
    for (size_t i = 0; i < writer->nestings.count; i++) {
        if (writer->nestings.items[i].category == category)
            return &writer->nestings.items[i];
    }
    bool is_sound = writer->nestings.count < MAX_CATEGORIES - 1 && category < SKOPA_NAME_LIMIT;
    struct nesting *nesting = is_sound ? SKOPA_ARRAY_PUSH(&writer->nestings) : NULL;
    if (nesting)
        *nesting = (struct nesting){.category = (uint32_t)category, .track = source->track};
    else
        journal_count(journal, is_sound ? MISHAP_NO_MEMORY : MISHAP_MALFORMED, journal->latest);
    return nesting;
}

static void take_gap(struct receiver *receiver, const skopa_source *source, const struct gap *gap,
                     size_t size)
{
    struct writer *writer = source->state;
    writer->explained += gap->dropped;
    if (gap->ranges > 0)
        ranges_doubt(&receiver->ranges, source);
    for (size_t i = 0; i < (size - sizeof *gap) / sizeof *gap->nestings; i++) {
        struct nesting *nesting =
            find_nesting(&receiver->journal, source, gap->nestings[i].category);
        if (nesting)
            nesting_skip(nesting, gap->nestings[i].ends, gap->nestings[i].begins);
    }
}

/* A counter is the process's, so that its threads draw one graph. */
static void take_counter(struct journal *journal, const skopa_source *source,
                         const struct event *event, uint32_t name)
{
    struct writer *writer = source->state;
    if (!writer->process)
        writer->process = skopa_stream_process(journal->channel->stream, source->pid);
    skopa_value value = {.u = event->value};
    journal_add_counter(journal, writer->process, event->time, name, value.real);
}

static void take_event(struct receiver *receiver, const skopa_source *source, uint32_t tag,
                       const struct event *event)
{
    struct journal *journal = &receiver->journal;
    struct nesting *nesting;
    journal->latest = event->time;
    switch (tag_kind(tag)) {
    case KIND_BEGIN:
        if ((nesting = find_nesting(journal, source, event->category)))
            nesting_begin(nesting, journal, event->time, tag_name(tag));
        break;
    case KIND_END:
        if ((nesting = find_nesting(journal, source, event->category)))
            nesting_end(nesting, journal, event->time);
        break;
    case KIND_INSTANT:
        journal_add_mark(journal, source->track, event->time, tag_name(tag),
                         (uint32_t)event->category);
        break;
    case KIND_COUNTER:
        take_counter(journal, source, event, tag_name(tag));
        break;
    case KIND_START:
        ranges_start(&receiver->ranges, journal, source, event, tag_name(tag));
        break;
    default:
        ranges_stop(&receiver->ranges, journal, source, event);
    }
}

__attribute__((noinline)) static void take_any(struct receiver *receiver, skopa_source *source,
                                               uint32_t tag, const void *body, size_t size)
{
    struct journal *journal = &receiver->journal;
    const uint64_t *words = body;
    size_t count = size / sizeof *words;
    if (!source->state && !add_writer(source))
        journal_count(journal, MISHAP_NO_MEMORY, journal->latest);
    else if (tag_kind(tag) < KIND_GAP && count > 0 && size <= sizeof(struct event))
        take_event(receiver, source, tag,
                   &(struct event){words[0], count > 1 ? words[1] : 0, count > 2 ? words[2] : 0});
    else if (tag_kind(tag) == KIND_GAP && size >= sizeof(struct gap))
        take_gap(receiver, source, body, size);
    else
        journal_count(journal, MISHAP_MALFORMED, journal->latest);
}

/* The shortest messages are by far the most, and go on from here with a jump. */
void receiver_take(void *context, skopa_source *source, uint32_t tag, const void *body, size_t size)
{
    struct journal *journal = &((struct receiver *)context)->journal;
    struct writer *writer = source->state;
    if (!writer || size != sizeof(uint64_t) || tag_kind(tag) > KIND_INSTANT) {
        take_any(context, source, tag, body, size);
        return;
    }
    uint64_t time = journal->latest = *(const uint64_t *)body;
    if (tag_kind(tag) == KIND_BEGIN)
        nesting_begin(&writer->own, journal, time, tag_name(tag));
    else if (tag_kind(tag) == KIND_END)
        nesting_end(&writer->own, journal, time);
    else
        journal_add_mark(journal, source->track, time, tag_name(tag), 0);
}

static void finish_nesting(struct nesting *nesting, struct journal *journal, bool is_in_doubt)
{
    nesting_finish(nesting, journal, is_in_doubt);
    SKOPA_ARRAY_FREE(&nesting->levels);
}

void receiver_close(void *context, skopa_source *source, uint64_t time)
{
    (void)time;
    struct receiver *receiver = context;
    struct writer *writer = source->state;
    /* No gap follows the drops at a thread's very end. */
    bool is_in_doubt = source->dropped > (writer ? writer->explained : 0);
    if (is_in_doubt)
        ranges_doubt(&receiver->ranges, source);
    if (!writer)
        return;
    finish_nesting(&writer->own, &receiver->journal, is_in_doubt);
    for (size_t i = 0; i < writer->nestings.count; i++)
        finish_nesting(&writer->nestings.items[i], &receiver->journal, is_in_doubt);
    SKOPA_ARRAY_FREE(&writer->nestings);
    free(writer);
}
