/* A GPU has one set of counters, whichever queue starts them. They count the work-items of every
 * kernel that ends while they run. Reading them when they are stopped, or set to other events,
 * gives zeros. */
#include "counters.h"

#include "driver.h"

struct counters {
    const uint32_t *events; /* NULL while they are stopped */
    uint64_t items;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct counters all[GPU_COUNT];

void counters_add_kernel(const struct gpu *gpu, const hsa_kernel_dispatch_packet_t *packet)
{
    pthread_mutex_lock(&lock);
    all[gpu->number].items +=
        (uint64_t)packet->grid_size_x * packet->grid_size_y * packet->grid_size_z;
    pthread_mutex_unlock(&lock);
}

void counters_run(const struct gpu *gpu, const struct counter_command *command)
{
    struct counters *counters = &all[gpu->number];
    pthread_mutex_lock(&lock);
    if (command->action == COUNTERS_START)
        *counters = (struct counters){.events = command->events};
    uint64_t items = counters->events == command->events ? counters->items : 0;
    for (uint32_t i = 0; i < command->sample_count; i++)
        command->samples[i] = items * (256 - command->events[i] % 256);
    if (command->action == COUNTERS_STOP)
        counters->events = NULL;
    pthread_mutex_unlock(&lock);
}
