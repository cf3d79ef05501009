/* A rank that waits for another spins, in whichever of the library's functions it likes, or yields
 * in the kernel. That time follows the other ranks and the network, and not the code that it is in.
 * So it is gathered into the call that the program made, and kept out of the judging of shares. */
#include "diff/diff.h"

#include "calls/runtimes.h"
#include "table/number.h"

static void mark_waiting(struct diff *diff, const char *name)
{
    diff->failed |= !skopa_map_intern(&diff->waiting, name, strlen(name), NULL);
}

bool diff_gather_mpi(struct diff *diff, struct profile *profile)
{
    struct runtimes runtimes = {.catalog = profile->catalog};
    struct tally *stacks = profile->stacks.items;
    for (skopa_stack_id id = 1; !diff->failed && id < profile->stacks.count; id++) {
        diff->failed |= !runtimes_judge(&runtimes, id);
        struct tally tally = stacks[id];
        skopa_stack_id call = tally.count && !diff->failed ? runtimes_mpi_call(&runtimes, id) : 0;
        if (!call)
            continue;
        /* A caller has the lower id, so nothing is moved twice. */
        stacks[id] = (struct tally){0};
        stacks[call].weight = number_sum(stacks[call].weight, tally.weight);
        stacks[call].count += tally.count;
        mark_waiting(diff, runtimes_function(&runtimes, call));
    }
    if (skopa_map_count(&diff->waiting) > 0)
        mark_waiting(diff, "[kernel]");
    runtimes_free(&runtimes);
    return !diff->failed;
}

bool diff_row_is_waiting(const struct diff *diff, const struct diff_row *row)
{
    return row->kind == DIFF_FUNCTION &&
           skopa_map_find(&diff->waiting, row->name, strlen(row->name)) != 0;
}
