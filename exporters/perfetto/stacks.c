/* Perfetto's mappings, frames and callstacks. */
#include "stacks.h"

void stacks_init(struct stacks *stacks, struct trace *trace)
{
    *stacks = (struct stacks){.trace = trace,
                              .callstacks.value_size = sizeof(uint32_t),
                              .mappings.value_size = sizeof(uint32_t)};
}

void stacks_free(struct stacks *stacks)
{
    skopa_map_free(&stacks->callstacks);
    skopa_map_free(&stacks->mappings);
    SKOPA_ARRAY_FREE(&stacks->frames);
    SKOPA_ARRAY_FREE(&stacks->outwards);
}

static uint32_t intern_build_id(struct trace *trace, const char *digits)
{
    struct entry entry = trace_open_entry(trace, INTERNED_BUILD_IDS);
    size_t bytes = protobuf_open(&trace->entries, ENTRY_TEXT);
    for (; digits[0] && digits[1]; digits += 2) {
        char pair[] = {digits[0], digits[1], '\0'};
        skopa_buffer_add_char(&trace->entries, (char)strtoul(pair, NULL, 16));
    }
    protobuf_close(&trace->entries, bytes);
    return trace_close_entry(trace, entry);
}

/* Older engines want a mapping for every frame, so frames with no module share an empty one. */
static uint32_t intern_mapping(struct stacks *stacks, const skopa_frame *frame)
{
    struct trace *trace = stacks->trace;
    skopa_string_id key[] = {frame->module_path, frame->build_id};
    uint32_t *id = trace_allocated(trace, skopa_map_put(&stacks->mappings, key, sizeof key, NULL));
    if (!id || *id)
        return id ? *id : 0;
    const char *path = trace->catalog->string(trace->catalog, frame->module_path);
    const char *digits = trace->catalog->string(trace->catalog, frame->build_id);
    /* Perfetto puts the first '/' back. */
    uint32_t path_id =
        path ? trace_intern_text(trace, INTERNED_MAPPING_PATHS, path + (*path == '/')) : 0;
    uint32_t build_id = digits ? intern_build_id(trace, digits) : 0;
    struct entry entry = trace_open_entry(trace, INTERNED_MAPPINGS);
    if (path_id)
        protobuf_add_varint(&trace->entries, MAPPING_PATH, path_id);
    if (build_id)
        protobuf_add_varint(&trace->entries, MAPPING_BUILD_ID, build_id);
    return *id = trace_close_entry(trace, entry);
}

static uint32_t add_frame(struct stacks *stacks, uint32_t function, const skopa_frame *frame)
{
    struct trace *trace = stacks->trace;
    uint32_t mapping = intern_mapping(stacks, frame);
    uint32_t file =
        frame->file ? trace_intern_string(trace, INTERNED_SOURCE_PATHS, frame->file) : 0;
    struct entry entry = trace_open_entry(trace, INTERNED_FRAMES);
    protobuf_add_varint(&trace->entries, FRAME_FUNCTION, function);
    protobuf_add_varint(&trace->entries, FRAME_MAPPING, mapping);
    protobuf_add_varint(&trace->entries, FRAME_ADDRESS, frame->address);
    if (file)
        protobuf_add_varint(&trace->entries, FRAME_FILE, file);
    if (file && frame->line)
        protobuf_add_varint(&trace->entries, FRAME_LINE, frame->line);
    return trace_close_entry(trace, entry);
}

uint32_t stacks_add_label(struct stacks *stacks, const char *name)
{
    return add_frame(stacks, trace_intern_text(stacks->trace, INTERNED_FUNCTIONS, name),
                     &(skopa_frame){0});
}

static uint32_t intern_label(struct stacks *stacks, uint32_t *id, const char *name)
{
    if (*id == 0)
        *id = stacks_add_label(stacks, name);
    return *id;
}

static uint32_t intern_frame(struct stacks *stacks, uint32_t frame_id)
{
    struct trace *trace = stacks->trace;
    uint32_t *id = trace_allocated(trace, SKOPA_ARRAY_REACH(&stacks->frames, frame_id));
    if (id && *id == 0) {
        const skopa_frame *frame = trace->catalog->frame(trace->catalog, frame_id);
        *id = add_frame(stacks, trace_intern_string(trace, INTERNED_FUNCTIONS, frame->function),
                        frame);
    }
    return id ? *id : 0;
}

static void push_frame(struct stacks *stacks, uint32_t frame)
{
    uint32_t *slot = trace_allocated(stacks->trace, SKOPA_ARRAY_PUSH(&stacks->outwards));
    if (slot)
        *slot = frame;
}

static void gather_frames(struct stacks *stacks, uint32_t root, skopa_stack_id id)
{
    const skopa_catalog *catalog = stacks->trace->catalog;
    const skopa_stack *leaf = catalog->stack(catalog, id);
    stacks->outwards.count = 0;
    for (const skopa_stack *stack = leaf; stack; stack = catalog->stack(catalog, stack->caller))
        push_frame(stacks, intern_frame(stacks, stack->frame));
    if (!leaf)
        push_frame(stacks, intern_label(stacks, &stacks->unknown_frame, "[unknown]"));
    else if (leaf->status == SKOPA_STACK_CUT)
        push_frame(stacks, intern_label(stacks, &stacks->cut_frame, "[cut]"));
    if (root)
        push_frame(stacks, root);
}

uint32_t stacks_intern(struct stacks *stacks, uint32_t root, skopa_stack_id stack)
{
    struct trace *trace = stacks->trace;
    uint32_t key[] = {root, stack};
    uint32_t *id =
        trace_allocated(trace, skopa_map_put(&stacks->callstacks, key, sizeof key, NULL));
    if (!id || *id)
        return id ? *id : 0;
    gather_frames(stacks, root, stack);
    /* Root first, and not packed, which Perfetto cannot read. */
    struct entry entry = trace_open_entry(trace, INTERNED_CALLSTACKS);
    for (size_t i = stacks->outwards.count; i > 0; i--)
        protobuf_add_varint(&trace->entries, CALLSTACK_FRAME, stacks->outwards.items[i - 1]);
    return *id = trace_close_entry(trace, entry);
}
