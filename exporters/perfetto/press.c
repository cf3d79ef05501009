/* Each lot becomes one packet, which holds it as a zlib stream. */
#include "press.h"

#include "fields.h"
#include "protobuf.h"

#include <skopa/util/file.h>

#include <libdeflate.h>

#define FASTEST_LEVEL 1

bool press_create(struct press *press, const char *path, skopa_error *error)
{
    press->path = path;
    press->descriptor = skopa_file_create(path, error);
    return press->descriptor >= 0;
}

void press_free(struct press *press)
{
    for (struct press_lot *lot = press->lots; lot < press->lots + PRESS_LOTS; lot++) {
        skopa_errand_free(&lot->errand);
        libdeflate_free_compressor(lot->compressor);
        skopa_buffer_free(&lot->packets);
        skopa_buffer_free(&lot->output);
    }
    if (press->descriptor >= 0)
        (void)close(press->descriptor);
}

static void deflate_lot(void *context)
{
    struct press_lot *lot = context;
    skopa_buffer *output = &lot->output;
    size_t packet = protobuf_open(output, TRACE_PACKET);
    size_t content = protobuf_open(output, PACKET_COMPRESSED);
    size_t room = libdeflate_zlib_compress_bound(lot->compressor, lot->packets.size);
    char *end = skopa_buffer_reserve(output, room);
    if (end)
        output->size += libdeflate_zlib_compress(lot->compressor, lot->packets.data,
                                                 lot->packets.size, end, room);
    protobuf_close(output, content);
    protobuf_close(output, packet);
    lot->packets.size = 0;
}

/* Writes the oldest lot, whose place is then the newest's. */
static bool write_oldest(struct press *press, skopa_error *error)
{
    struct press_lot *lot = &press->lots[press->oldest];
    press->oldest = (press->oldest + 1) % PRESS_LOTS;
    skopa_errand_wait(&lot->errand);
    return skopa_file_drain(press->descriptor, press->path, &lot->output, error);
}

bool press_add(struct press *press, skopa_buffer *packets, skopa_error *error)
{
    struct press_lot *lot = &press->lots[press->oldest];
    if (!write_oldest(press, error))
        return false;
    if (!lot->compressor)
        lot->compressor = libdeflate_alloc_compressor(FASTEST_LEVEL);
    if (!lot->compressor)
        return skopa_fail_memory(error);
    skopa_buffer emptied = lot->packets;
    lot->packets = *packets;
    *packets = emptied;
    skopa_errand_start(&lot->errand, deflate_lot, lot);
    return true;
}

bool press_flush(struct press *press, skopa_error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < PRESS_LOTS; i++)
        good = write_oldest(press, error);
    return good;
}

bool press_close(struct press *press, skopa_error *error)
{
    int descriptor = press->descriptor;
    press->descriptor = -1;
    return skopa_file_close(descriptor, press->path, error);
}
