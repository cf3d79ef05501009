/* Turns the module's messages into address spaces and samples. */
#include "images.h"

#include "messages.h"

#include <skopa/schemas.h>

#define MALFORMED "the program overwrote a sample, or its thread was ending"
/* No timer's period is as long. */
#define IMPOSSIBLE_WEIGHT (UINT64_C(3600) * 1000000000)

/* In a time namespace of its own, a program's clock has another origin. */
static uint64_t clamp_time(const struct images *images, uint64_t time, uint64_t earliest)
{
    uint64_t now = images->host->now(images->host);
    return time > now ? now : time < earliest ? earliest : time;
}

static struct image *reach_image(struct images *images, const skopa_source *source,
                                 const struct begin_message *message)
{
    for (size_t i = 0; i < images->all.count; i++) {
        struct image *image = images->all.items[i];
        if (image->number == source->image && image->pid == source->pid)
            return image;
    }
    struct image *image = malloc(sizeof *image);
    struct image **slot = image ? SKOPA_ARRAY_PUSH(&images->all) : NULL;
    if (!slot) {
        free(image);
        images->out_of_memory = true;
        return NULL;
    }
    uint64_t start = clamp_time(images, message->image_start, images->start);
    *image = (struct image){.number = source->image,
                            .pid = source->pid,
                            .start = start,
                            .latest = start,
                            .threads.value_size = sizeof(struct coverage)};
    /* The image reports all its mappings itself. Its parent is a way to their files once it has
     * ended. */
    images->stacks->enter(images->channel->stream, start,
                          message->parent_pid > 0 ? message->parent_pid : 0, image->pid);
    return *slot = image;
}

static void cover(struct images *images, const skopa_source *source, uint64_t covered, bool is_new)
{
    struct image *image = source->state;
    struct coverage *thread =
        skopa_map_put(&image->threads, &source->tid, sizeof source->tid, NULL);
    images->out_of_memory |= !thread;
    if (!thread)
        return;
    image->covered += covered - (is_new ? 0 : thread->covered);
    thread->covered = covered;
}

static bool take_begin(struct images *images, skopa_source *source,
                       const struct begin_message *message, size_t size)
{
    if (size != sizeof *message || source->state)
        return false;
    struct image *image = source->state = reach_image(images, source, message);
    if (image) {
        image->ring_count++;
        cover(images, source, message->covered, true);
    }
    return true;
}

/* Every thread sends the same mappings. */
static bool is_new_mapping(struct image *image, uint64_t number)
{
    if (number >= image->first_mapping && number < image->end_mapping)
        return false;
    if (number > image->end_mapping)
        image->first_mapping = number;
    if (number >= image->end_mapping)
        image->end_mapping = number + 1;
    return true;
}

static void take_mapping(struct images *images, struct image *image,
                         const struct mapping_message *message)
{
    struct file_identity identity;
    size_t size = 0;
    const char *file = is_new_mapping(image, message->number)
                           ? images->channel->text(images->channel, message->file, &size)
                           : NULL;
    if (!file || size <= sizeof identity || message->length > UINT64_MAX - message->start)
        return;
    memcpy(&identity, file, sizeof identity);
    skopa_mapping mapping = {.size = sizeof mapping,
                             .pid = image->pid,
                             .time = clamp_time(images, message->time, image->start),
                             .start = message->start,
                             .length = message->length,
                             .file_offset = message->file_offset,
                             .path = file + sizeof identity,
                             .build_id_size = identity.build_id_size};
    memcpy(mapping.build_id, identity.build_id, sizeof mapping.build_id);
    images->stacks->map(images->channel->stream, &mapping);
}

static bool take_sample(struct images *images, const skopa_source *source,
                        const struct sample_message *message, size_t size)
{
    if (size < sizeof *message || message->stack_size > size - sizeof *message ||
        message->weight > IMPOSSIBLE_WEIGHT)
        return false;
    struct image *image = source->state;
    skopa_snapshot snapshot = {.size = sizeof snapshot,
                               .pid = source->pid,
                               .tid = source->tid,
                               .time = clamp_time(images, message->time, image->start),
                               .pc = message->pc,
                               .known_registers = message->known_registers,
                               .stack = {message->stack},
                               .stack_size = {message->stack_size}};
    memcpy(snapshot.registers, message->registers, sizeof snapshot.registers);
    skopa_value *values = images->stacks->add(images->channel->stream, images->schema,
                                              source->track, snapshot.time, &snapshot);
    if (values) {
        values[SKOPA_SAMPLE_WEIGHT].u = message->weight;
        values[SKOPA_SAMPLE_CPU].u = message->cpu;
    }
    images->sample_count++;
    images->weight += message->weight;
    if (snapshot.time > image->latest)
        image->latest = snapshot.time;
    cover(images, source, message->covered, false);
    return true;
}

static bool take(struct images *images, skopa_source *source, uint32_t tag, const void *body,
                 size_t size)
{
    if (tag == TIMER_BEGIN)
        return take_begin(images, source, body, size);
    if (!source->state)
        return false;
    if (tag == TIMER_SAMPLE)
        return take_sample(images, source, body, size);
    const struct mapping_message *mappings = body;
    for (size_t i = 0; tag == TIMER_MAPPINGS && i < size / sizeof *mappings; i++)
        take_mapping(images, source->state, &mappings[i]);
    return tag == TIMER_MAPPINGS;
}

void images_take(void *context, skopa_source *source, uint32_t tag, const void *body, size_t size)
{
    struct images *images = context;
    if (take(images, source, tag, body, size))
        return;
    uint64_t now = images->host->now(images->host);
    images->channel->stream->lose(images->channel->stream, 1, now, now, MALFORMED);
}

static void image_free(struct image *image)
{
    skopa_map_free(&image->threads);
    free(image);
}

void images_close(void *context, skopa_source *source, uint64_t time)
{
    (void)time;
    struct images *images = context;
    struct image *image = source->state;
    if (!image || --image->ring_count > 0)
        return;
    /* Not at `time`, when the pid may have its next image already. */
    images->stacks->leave(images->channel->stream, image->latest + 1, image->pid);
    size_t index = 0;
    while (images->all.items[index] != image)
        index++;
    images->all.items[index] = images->all.items[--images->all.count];
    image_free(image);
}

void images_free(struct images *images)
{
    for (size_t i = 0; i < images->all.count; i++)
        image_free(images->all.items[i]);
    SKOPA_ARRAY_FREE(&images->all);
}
