/* A collector for tests. It has no code for records: its channel carries those of the guest
 * workload by itself. It counts the sources that open and close. */
#include "inbox.h"

#include <skopa/ext/channels.h>

static const char *const kinds[] = {"rings", "double_buffers", NULL};
static const char *const on_full_choices[] = SKOPA_ON_FULL_CHOICES;

static const skopa_option options[] = {
    {"kind", SKOPA_OPTION_CHOICE, "rings", "of channel", 0, 0, kinds},
    {"on_full", SKOPA_OPTION_CHOICE, "block", "what a writer does", 0, 0, on_full_choices},
    {"buffer_size", SKOPA_OPTION_SIZE, "1MiB", "of each ring or half", 0, 0, NULL},
};

static struct inbox {
    skopa_channel *channel;
    unsigned open;
    unsigned most_open;
} inbox;

static void note_opened(void *context, skopa_source *source)
{
    (void)context, (void)source;
    if (++inbox.open > inbox.most_open)
        inbox.most_open = inbox.open;
}

static void note_closed(void *context, skopa_source *source, uint64_t time)
{
    (void)context, (void)time;
    inbox.open--;
    /* For the guest, which waits to see that skopa has noticed. */
    char path[32];
    snprintf(path, sizeof path, "closed-%d", source->pid);
    FILE *sign = fopen(path, "we");
    if (sign)
        fclose(sign);
}

static void *create(const skopa_host *host, skopa_error *error)
{
    static const skopa_schema schema =
        SKOPA_SCHEMA("inbox_letters", SKOPA_SHAPE_INSTANT, inbox_fields);
    skopa_schema_id id = host->define_schema(host, &schema, error);
    const skopa_channels *channels = host->extension(host, SKOPA_EXT_CHANNELS);
    skopa_channel_info info = {
        .size = sizeof info,
        .kind = host->setting(host, "kind")->integer ? SKOPA_CHANNEL_DOUBLE_BUFFERS
                                                     : SKOPA_CHANNEL_RINGS,
        .flags = SKOPA_CHANNEL_FAST_CLOCK |
                 (host->setting(host, "on_full")->integer ? SKOPA_CHANNEL_BLOCK : 0),
        .name = "inbox",
        .buffer_size = (size_t)host->setting(host, "buffer_size")->integer,
        .setup = &id,
        .setup_size = sizeof id,
        .opened = note_opened,
        .closed = note_closed};
    inbox.channel = id ? channels->open(host, &info, error) : NULL;
    return inbox.channel ? &inbox : NULL;
}

static bool stop(void *self, skopa_error *error)
{
    (void)self;
    char count[16];
    snprintf(count, sizeof count, "%u", inbox.most_open);
    inbox.channel->stream->fact(inbox.channel->stream, "most_open", count);
    return inbox.open == 0 || skopa_fail(error, SKOPA_ERROR_PLUGIN, "a source was never closed");
}

static const skopa_collector collector = {.size = sizeof collector, .create = create, .stop = stop};

const skopa_plugin skopa_plugin_entry = {.size = sizeof(skopa_plugin),
                                         .abi_version = SKOPA_ABI_VERSION,
                                         .name = "inbox",
                                         .version = "1",
                                         .description =
                                             "records from inside the program, for tests",
                                         .options = options,
                                         .option_count = SKOPA_COUNT_OF(options),
                                         .option_size = sizeof(skopa_option),
                                         .collector = &collector};
