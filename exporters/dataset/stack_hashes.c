/* FNV-1a over a stack's frames from the root, so that each stack goes on from its caller's state.
 */
#include "stack_hashes.h"

#include "table/number.h"

#include <skopa/stream.h>

#define FNV_OFFSET UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

/* With its terminator, so that "ab", "c" differs from "a", "bc". */
static uint64_t add_text(uint64_t state, const char *text)
{
    for (const char *at = text ? text : "";; at++) {
        state = (state ^ (unsigned char)*at) * FNV_PRIME;
        if (!*at)
            return state;
    }
}

static uint64_t add_number(uint64_t state, uint64_t number)
{
    char digits[NUMBER_MAX_SIZE];
    *number_put_unsigned(digits, number) = '\0';
    return add_text(state, digits);
}

/* Folders and addresses are left out: a script's path and compiled code's place differ by host. */
static uint64_t add_frame(uint64_t state, const skopa_catalog *catalog, const skopa_frame *frame)
{
    const char *file = catalog->string(catalog, frame->file);
    const char *slash = file ? strrchr(file, '/') : NULL;
    state = add_text(state, catalog->string(catalog, frame->function));
    state = add_text(state, catalog->string(catalog, frame->module));
    state = add_text(state, slash ? slash + 1 : file);
    return add_number(add_number(state, frame->line), (frame->flags & SKOPA_FRAME_INLINED) != 0);
}

bool stack_hashes_get(struct stack_hashes *hashes, skopa_stack_id id, uint64_t *hash)
{
    const skopa_catalog *catalog = hashes->catalog;
    /* A caller's id is the lower, so its state is there already. */
    while (hashes->states.count < id) {
        const skopa_stack *stack = catalog->stack(catalog, (uint32_t)hashes->states.count + 1);
        uint64_t caller = stack->caller ? hashes->states.items[stack->caller - 1] : FNV_OFFSET;
        uint64_t *state = SKOPA_ARRAY_PUSH(&hashes->states);
        if (!state)
            return false;
        *state = add_frame(caller, catalog, catalog->frame(catalog, stack->frame));
    }
    /* Spark has no unsigned integers. */
    *hash = hashes->states.items[id - 1] & INT64_MAX;
    return true;
}

void stack_hashes_free(struct stack_hashes *hashes)
{
    SKOPA_ARRAY_FREE(&hashes->states);
}
