/* Encodes arguments. Perfetto has none of type stack, so a stack is text, from its leaf outwards.
 */
#include "arguments.h"

/* Every stack spells out its callers, so deep recursion would cost the square of its depth. */
#define MAX_FRAMES 64

#define CALLED_BY " <- "

static void spell_stack(const skopa_catalog *catalog, skopa_stack_id id, skopa_buffer *text)
{
    const skopa_stack *leaf = catalog->stack(catalog, id);
    const skopa_stack *stack = leaf;
    for (int count = 0; stack && count < MAX_FRAMES; count++) {
        const skopa_frame *frame = catalog->frame(catalog, stack->frame);
        skopa_buffer_add_text(text, count > 0 ? CALLED_BY : "");
        skopa_buffer_add_text(text, catalog->string(catalog, frame->function));
        stack = catalog->stack(catalog, stack->caller);
    }
    if (stack)
        skopa_buffer_printf(text, CALLED_BY "[%u more]", stack->depth);
    if (leaf && leaf->status == SKOPA_STACK_CUT)
        skopa_buffer_add_text(text, CALLED_BY "[cut]");
}

static uint32_t intern_stack(struct arguments *arguments, skopa_stack_id stack)
{
    struct trace *trace = arguments->trace;
    uint32_t *id = trace_allocated(trace, SKOPA_ARRAY_REACH(&arguments->stack_texts, stack));
    if (id && *id == 0) {
        skopa_buffer text = {0};
        spell_stack(trace->catalog, stack, &text);
        *id = trace_intern_text(trace, INTERNED_ARGUMENT_TEXTS, trace_text(trace, &text));
        skopa_buffer_free(&text);
    }
    return id ? *id : 0;
}

void arguments_add(struct arguments *arguments, uint32_t name, enum skopa_type type,
                   skopa_value value)
{
    skopa_buffer *out = &arguments->trace->packets;
    size_t argument = protobuf_open(out, EVENT_ARGUMENT);
    protobuf_add_varint(out, ARGUMENT_NAME_ID, name);
    switch (type) {
    case SKOPA_TYPE_UNSIGNED:
        protobuf_add_varint(out, ARGUMENT_UNSIGNED, value.u);
        break;
    case SKOPA_TYPE_SIGNED:
        protobuf_add_varint(out, ARGUMENT_SIGNED, value.u);
        break;
    case SKOPA_TYPE_REAL:
        protobuf_add_double(out, ARGUMENT_REAL, value.real);
        break;
    case SKOPA_TYPE_STRING:
        protobuf_add_varint(out, ARGUMENT_TEXT_ID,
                            trace_intern_string(arguments->trace, INTERNED_ARGUMENT_TEXTS,
                                                (skopa_string_id)value.u));
        break;
    case SKOPA_TYPE_STACK:
        protobuf_add_varint(out, ARGUMENT_TEXT_ID,
                            intern_stack(arguments, (skopa_stack_id)value.u));
        break;
    }
    protobuf_close(out, argument);
}

void arguments_add_text(struct trace *trace, const char *name, const char *text)
{
    size_t argument = protobuf_open(&trace->packets, EVENT_ARGUMENT);
    protobuf_add_text(&trace->packets, ARGUMENT_NAME, name);
    protobuf_add_text(&trace->packets, ARGUMENT_TEXT, text);
    protobuf_close(&trace->packets, argument);
}

void arguments_add_number(struct trace *trace, const char *name, uint64_t number)
{
    size_t argument = protobuf_open(&trace->packets, EVENT_ARGUMENT);
    protobuf_add_text(&trace->packets, ARGUMENT_NAME, name);
    protobuf_add_varint(&trace->packets, ARGUMENT_UNSIGNED, number);
    protobuf_close(&trace->packets, argument);
}

void arguments_free(struct arguments *arguments)
{
    SKOPA_ARRAY_FREE(&arguments->stack_texts);
}
