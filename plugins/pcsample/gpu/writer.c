/* A site is an instruction as one kernel reaches it. All that a record says of it is worked out at
 * its first sample, and kept as ids of the stream. */
#include "writer.h"

#include "objects.h"

#include <skopa/ext/names.h>
#include <skopa/gpu.h>
#include <skopa/util/source.h>

#include <inttypes.h>

#define UNKNOWN "[unknown]"

struct site_key {
    uint64_t offset;
    uint32_t object;
    uint32_t kernel;
    unsigned char code[LONGEST_INSTRUCTION]; /* objects without lines may share a description */
};

struct site {
    skopa_stack_id stack;
    skopa_string_id kernel;
    skopa_string_id object;
    skopa_string_id instruction;
    skopa_string_id file;
    skopa_string_id source;
    uint32_t line; /* or 0 */
    bool has_offset;
};

struct writer {
    skopa_channel *channel;
    skopa_stream *stream;
    const skopa_names *names;
    skopa_schema_id schema;
    struct objects objects;
    skopa_sources texts;
    skopa_map sites;
    char kernel_name[SKOPA_MAX_STRING + 1];
};

/* A site in the making. */
struct walk {
    struct writer *writer;
    struct site *site;
    const char *symbol; /* the kernel's, or NULL */
    const char *module;
    skopa_buffer file; /* of the innermost frame so far */
};

struct writer *writer_create(const skopa_host *host, skopa_channel *channel, skopa_error *error)
{
    skopa_schema_id schema = host->define_schema(host, skopa_schema_gpu_samples(), error);
    if (!schema)
        return NULL;
    struct writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        skopa_fail_memory(error);
        return NULL;
    }
    writer->channel = channel;
    writer->stream = channel->stream;
    writer->names = host->extension(host, SKOPA_EXT_NAMES);
    writer->schema = schema;
    writer->sites.value_size = sizeof(struct site);
    objects_init(&writer->objects, host, channel);
    return writer;
}

void writer_destroy(struct writer *writer)
{
    if (!writer)
        return;
    objects_free(&writer->objects);
    skopa_sources_free(&writer->texts);
    skopa_map_free(&writer->sites);
    free(writer);
}

static void push(struct walk *walk, skopa_frame_info frame)
{
    skopa_stream *stream = walk->writer->stream;
    frame.size = sizeof frame;
    frame.module = walk->module;
    walk->site->stack = stream->stack(stream, walk->site->stack, &frame);
}

static void push_kernel(struct walk *walk)
{
    struct writer *writer = walk->writer;
    const char *name = UNKNOWN;
    if (walk->symbol) {
        writer->names->spell(writer->stream, walk->symbol, writer->kernel_name,
                             sizeof writer->kernel_name);
        name = writer->kernel_name;
        walk->site->kernel = skopa_stream_text(writer->stream, name);
    }
    push(walk, (skopa_frame_info){.function = name, .symbol = walk->symbol});
}

/* With -gline-tables-only DWARF has just a function's bare name. A mangled symbol holds that after
 * its length. */
static bool is_named(const char *symbol, const char *name)
{
    char mangled[512];
    int length = (int)strcspn(name, "<");
    (void)snprintf(mangled, sizeof mangled, "%d%.*s", length, length, name);
    return strcmp(symbol, name) == 0 || (strncmp(symbol, "_Z", 2) == 0 && strstr(symbol, mangled));
}

static void push_function(void *context, const skopa_frame_info *frame)
{
    struct walk *walk = context;
    bool is_kernel = !(frame->flags & SKOPA_FRAME_INLINED) && walk->symbol && frame->symbol &&
                     is_named(walk->symbol, frame->symbol);
    if (frame->function && !is_kernel)
        push(walk, (skopa_frame_info){.flags = frame->flags,
                                      .function = frame->function,
                                      .symbol = frame->symbol});
    walk->file.size = 0;
    skopa_buffer_add_text(&walk->file, frame->file ? frame->file : "");
    walk->site->line = frame->file && !walk->file.failed ? frame->line : 0;
}

static void push_line(struct walk *walk)
{
    skopa_stream *stream = walk->writer->stream;
    struct site *site = walk->site;
    const char *file = skopa_buffer_text(&walk->file);
    size_t length;
    const char *source = skopa_sources_line(&walk->writer->texts, file, site->line, &length);
    site->source = source ? stream->string(stream, source, length) : 0;
    site->file = skopa_stream_text(stream, file);
    const char *slash = strrchr(file, '/');
    char name[512];
    (void)snprintf(name, sizeof name, "%.255s:%" PRIu32, slash ? slash + 1 : file, site->line);
    push(walk, (skopa_frame_info){.function = name, .file = file, .line = site->line});
}

static void push_position(struct walk *walk, const struct code_object *object,
                          const struct position *position)
{
    struct writer *writer = walk->writer;
    walk->site->has_offset = true;
    walk->site->object = skopa_stream_text(writer->stream, object->name);
    if (object->lines)
        writer->objects.lines->locate(object->lines, position->offset, push_function, walk);
    if (walk->site->line)
        push_line(walk);
    char text[INSTRUCTION_TEXT_SIZE];
    if (object->disassembler && disassembler_read(object->disassembler, position, text))
        walk->site->instruction = skopa_stream_text(writer->stream, text);
    else
        (void)snprintf(text, sizeof text, "0x%" PRIx64, position->offset);
    push(walk, (skopa_frame_info){.function = text, .address = position->offset});
}

static void describe(struct writer *writer, struct site *site, const struct sample_owner *owner,
                     const struct position *position)
{
    const struct code_object *object = objects_find(&writer->objects, position->object, owner->pid);
    struct walk walk = {.writer = writer,
                        .site = site,
                        .symbol = writer->channel->text(writer->channel, owner->kernel, NULL),
                        .module = object ? object->name : NULL};
    if (walk.symbol && !*walk.symbol)
        walk.symbol = NULL;
    push_kernel(&walk);
    if (object)
        push_position(&walk, object, position);
    skopa_buffer_free(&walk.file);
}

static struct site find_site(struct writer *writer, const struct sample_owner *owner,
                             const struct position *position)
{
    struct site_key key;
    memset(&key, 0, sizeof key);
    key.offset = position->offset;
    key.object = position->object;
    key.kernel = owner->kernel;
    memcpy(key.code, position->code, sizeof key.code);
    bool is_new;
    struct site *site = skopa_map_put(&writer->sites, &key, sizeof key, &is_new);
    if (site && is_new)
        describe(writer, site, owner, position);
    return site ? *site : (struct site){0};
}

static uint64_t known_if(bool is_known, uint64_t value)
{
    return is_known ? value : SKOPA_MISSING_UNSIGNED;
}

void writer_add(struct writer *writer, const struct sample_owner *owner, const struct wave *wave,
                const struct position *position)
{
    skopa_stream *stream = writer->stream;
    struct site site = find_site(writer, owner, position);
    skopa_string_id type = skopa_stream_text(stream, wave_instruction_type(wave));
    skopa_string_id reason = skopa_stream_text(stream, wave_stall_reason(wave));
    bool has_snapshot = wave->flags & WAVE_HAS_SNAPSHOT;
    skopa_value *values = stream->add(stream, writer->schema, owner->track, wave->time);
    if (!values)
        return;
    values[SKOPA_GPU_SAMPLE_STACK].u = site.stack;
    values[SKOPA_GPU_SAMPLE_COUNT].u = 1;
    values[SKOPA_GPU_SAMPLE_PID].u = (uint64_t)owner->pid;
    values[SKOPA_GPU_SAMPLE_DEVICE].u = owner->device;
    values[SKOPA_GPU_SAMPLE_DISPATCH].u = owner->dispatch_id;
    values[SKOPA_GPU_SAMPLE_CORRELATION].u = owner->correlation;
    values[SKOPA_GPU_SAMPLE_KERNEL].u = site.kernel;
    values[SKOPA_GPU_SAMPLE_CODE_OBJECT].u = site.object;
    values[SKOPA_GPU_SAMPLE_OFFSET].u = known_if(site.has_offset, position->offset);
    values[SKOPA_GPU_SAMPLE_INSTRUCTION].u = site.instruction;
    values[SKOPA_GPU_SAMPLE_FILE].u = site.file;
    values[SKOPA_GPU_SAMPLE_LINE].u = known_if(site.line != 0, site.line);
    values[SKOPA_GPU_SAMPLE_SOURCE].u = site.source;
    values[SKOPA_GPU_SAMPLE_ISSUED].u = known_if(has_snapshot, (wave->flags & WAVE_ISSUED) != 0);
    values[SKOPA_GPU_SAMPLE_INSTRUCTION_TYPE].u = type;
    values[SKOPA_GPU_SAMPLE_STALL_REASON].u = reason;
    values[SKOPA_GPU_SAMPLE_EXEC_MASK].u = wave->exec_mask;
    values[SKOPA_GPU_SAMPLE_WAVE_COUNT].u = known_if(has_snapshot, wave->wave_count);
}
