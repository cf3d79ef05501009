/* Writing stacks out frame by frame. They wait to be written in order of their ids, which lets a
 * database append to its index. */
#include "records/stacks.h"

#include "compare.h"

#include <skopa/stream.h>

#define FRAME_COLUMNS                                                                              \
    {"function", CELL_TEXT, NULL}, {"module", CELL_TEXT, NULL}, {"file", CELL_TEXT, NULL},         \
        {"line", CELL_UNSIGNED, NULL}, {"inlined", CELL_UNSIGNED, NULL},                           \
        {"address", CELL_UNSIGNED, NULL},
#define FRAME_COLUMN_COUNT 6

bool stacks_begin(struct stacks *stacks, skopa_error *error)
{
    static const struct column expanded_columns[] = {
        {"stack_id", CELL_UNSIGNED, STACK_UNIT}, {"depth", CELL_UNSIGNED, NULL}, FRAME_COLUMNS};
    static const struct column level_columns[] = {{"stack_id", CELL_UNSIGNED, STACK_UNIT},
                                                  {"depth", CELL_UNSIGNED, NULL},
                                                  {"frame_id", CELL_UNSIGNED, NULL}};
    static const struct column frame_columns[] = {{"frame_id", CELL_UNSIGNED, NULL}, FRAME_COLUMNS};
    static const struct table expanded = TABLE("stack_frames", expanded_columns);
    static const struct table levels = {"_stack_levels", level_columns, 3, .key_count = 2};
    static const struct table frames = {"_frames", frame_columns, 1 + FRAME_COLUMN_COUNT,
                                        .key_count = 1};
    if (!stacks->frames)
        return stacks->levels->begin(stacks->levels, &expanded, error);
    return stacks->levels->begin(stacks->levels, &levels, error) &&
           stacks->frames->begin(stacks->frames, &frames, error);
}

bool stacks_use(struct stacks *stacks, skopa_stack_id id)
{
    bool *used = SKOPA_ARRAY_REACH(&stacks->used_stacks, id);
    if (!used || *used)
        return used != NULL;
    skopa_stack_id *pending = SKOPA_ARRAY_PUSH(&stacks->pending);
    if (pending)
        *pending = id;
    *used = pending != NULL;
    return *used;
}

static void describe_frame(const skopa_catalog *catalog, uint32_t id, struct cell *cells)
{
    const skopa_frame *frame = catalog->frame(catalog, id);
    cells[0] = cell_text(catalog->string(catalog, frame->function));
    cells[1] = cell_text(catalog->string(catalog, frame->module));
    cells[2] = cell_text(catalog->string(catalog, frame->file));
    cells[3] = cell_if(frame->line, cell_unsigned(frame->line));
    cells[4] = cell_unsigned((frame->flags & SKOPA_FRAME_INLINED) != 0);
    cells[5] = cell_if(frame->address, cell_unsigned(frame->address));
}

static bool write_frame_once(struct stacks *stacks, uint32_t id, skopa_error *error)
{
    bool *written = SKOPA_ARRAY_REACH(&stacks->written_frames, id);
    if (!written)
        return skopa_fail_memory(error);
    if (*written)
        return true;
    *written = true;
    struct cell cells[1 + FRAME_COLUMN_COUNT] = {cell_unsigned(id)};
    describe_frame(stacks->catalog, id, cells + 1);
    return stacks->frames->row(stacks->frames, cells, error);
}

static bool write_stack(struct stacks *stacks, skopa_stack_id id, skopa_error *error)
{
    const skopa_catalog *catalog = stacks->catalog;
    struct cell cells[2 + FRAME_COLUMN_COUNT] = {cell_unsigned(id), cell_unsigned(0)};
    bool good = true;
    for (const skopa_stack *stack = catalog->stack(catalog, id); good && stack;
         stack = catalog->stack(catalog, stack->caller), cells[1].u++) {
        if (stacks->frames) {
            cells[2] = cell_unsigned(stack->frame);
            good = write_frame_once(stacks, stack->frame, error);
        } else {
            describe_frame(catalog, stack->frame, cells + 2);
        }
        good = good && stacks->levels->row(stacks->levels, cells, error);
    }
    return good;
}

static int compare_ids(const void *first, const void *second)
{
    return compare_rising(*(const skopa_stack_id *)first, *(const skopa_stack_id *)second);
}

bool stacks_write(struct stacks *stacks, skopa_error *error)
{
    SKOPA_ARRAY_SORT(&stacks->pending, compare_ids);
    for (size_t i = 0; i < stacks->pending.count; i++) {
        if (!write_stack(stacks, stacks->pending.items[i], error))
            return false;
    }
    stacks->pending.count = 0;
    return true;
}

bool stacks_end(struct stacks *stacks, skopa_error *error)
{
    return stacks->levels->end(stacks->levels, error) &&
           (!stacks->frames || stacks->frames->end(stacks->frames, error));
}

void stacks_free(struct stacks *stacks)
{
    SKOPA_ARRAY_FREE(&stacks->used_stacks);
    SKOPA_ARRAY_FREE(&stacks->written_frames);
    SKOPA_ARRAY_FREE(&stacks->pending);
}
