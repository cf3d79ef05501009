/* The queues grow with the CPUs that feed them, as far as memory allows. */
#include "pipeline/bounds.h"

/* About 50 ms of its stacks. */
#define BUDGET_FOR_A_CPU ((size_t)1 << 20)
/* That makes ten seconds of a CPU's traces. */
#define BUDGETS_IN_BACKLOG 4
/* Neither grows past this part of the memory. */
#define MEMORY_DIVISOR 16

static size_t within_share(size_t wanted, uint64_t memory)
{
    return wanted < memory / MEMORY_DIVISOR ? wanted : (size_t)(memory / MEMORY_DIVISOR);
}

struct bounds bounds_for(size_t cpus, uint64_t memory)
{
    size_t budget = within_share(cpus * BUDGET_FOR_A_CPU, memory);
    if (budget < PIPELINE_BUDGET)
        budget = PIPELINE_BUDGET;
    return (struct bounds){budget, within_share(BUDGETS_IN_BACKLOG * budget, memory)};
}
