/* The witness's collector. */
#include "witness.h"

#include <skopa/ext/callers.h>
#include <skopa/ext/channels.h>
#include <skopa/ext/names.h>
#include <skopa/plugin.h>

enum { NOTE_NAME, NOTE_NUMBER, NOTE_REGION, NOTE_STACK };

static const skopa_field fields[] = {
    {"name", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
    {"number", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
    {"region", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NONE, 0},
    {"stack", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_STACK, 0},
};
static const skopa_schema schema = SKOPA_SCHEMA("notes", SKOPA_SHAPE_INSTANT, fields);

struct witness {
    const skopa_host *host;
    const skopa_names *names;
    const skopa_caller_stacks *stacks;
    skopa_channel *channel;
    skopa_schema_id schema;
    uint64_t count;
};

static void take(void *context, skopa_source *source, uint32_t tag, const void *body, size_t size)
{
    (void)tag, (void)size;
    struct witness *witness = context;
    const struct note *note = body;
    skopa_channel *channel = witness->channel;
    skopa_stream *stream = channel->stream;
    skopa_string_id name =
        witness->names->demangle(stream, channel->text(channel, note->label, NULL));
    skopa_string_id region = channel->string(channel, note->region);
    skopa_stack_id stack = witness->stacks->stack(channel, source->pid, note->stack);
    skopa_value *values =
        stream->add(stream, witness->schema, source->track, witness->host->now(witness->host));
    if (!values)
        return;
    values[NOTE_NAME].u = name;
    values[NOTE_NUMBER].u = witness->count++;
    values[NOTE_REGION].u = region;
    values[NOTE_STACK].u = stack;
}

static void *create(const skopa_host *host, skopa_error *error)
{
    static struct witness witness;
    const skopa_channels *channels = host->extension(host, SKOPA_EXT_CHANNELS);
    skopa_channel_info info = {.size = sizeof info,
                               .kind = SKOPA_CHANNEL_DOUBLE_BUFFERS,
                               .flags = SKOPA_CHANNEL_BLOCK,
                               .name = WITNESS_CHANNEL,
                               .buffer_size = 4 << 20,
                               .context = &witness,
                               .message = take};
    witness.host = host;
    witness.names = host->extension(host, SKOPA_EXT_NAMES);
    witness.stacks = host->extension(host, SKOPA_EXT_CALLER_STACKS);
    witness.schema = host->define_schema(host, &schema, error);
    witness.channel = witness.schema ? channels->open(host, &info, error) : NULL;
    return witness.channel ? &witness : NULL;
}

static bool prepare(void *self, const skopa_launch *launch, skopa_error *error)
{
    const struct witness *witness = self;
    return launch->set_variable(launch, WITNESS_VARIABLE, witness->channel->module_path, error);
}

static const skopa_collector collector = {
    .size = sizeof collector, .create = create, .prepare = prepare};

const skopa_plugin skopa_plugin_entry = {
    .size = sizeof(skopa_plugin),
    .abi_version = SKOPA_ABI_VERSION,
    .name = "witness",
    .version = "1",
    .description = "Records where the program was at each of its notes",
    .collector = &collector,
};
