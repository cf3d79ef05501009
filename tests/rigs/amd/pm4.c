/* The PM4 commands with which ROCr swaps and reads its buffers of PC samples, and the one for
 * counters. The others that ROCr sends only flush caches, and there are none here. */
#include "counters.h"
#include "driver.h"

#include <string.h>

enum operation {
    PM4_ATOMIC_SWAP = 0x1e,
    PM4_WRITE_DATA = 0x37,
    PM4_WAIT_FOR_MEMORY = 0x3c,
    PM4_COPY_DATA = 0x40, /* stores what the last swap took out */
    PM4_DMA_DATA = 0x50
};

/* The form that these five share. */
struct command {
    uint32_t : 8, operation : 8, words_less_two : 14;
    uint32_t control;
    struct wide first;
    struct wide second;
    uint32_t bytes : 26;
};

static void await_word(const struct queue *queue, const uint32_t *word, uint32_t value)
{
    uint64_t since = clock_now();
    while (LOAD(word) != value && queue_pause(queue, since))
        continue;
}

void pm4_run(const struct queue *queue, const uint32_t *words, uint32_t count)
{
    uint64_t swapped = 0;
    for (uint32_t at = 0; at < count && !LOAD(&queue->is_stopping);) {
        const struct command *command = (const void *)&words[at];
        at += command->words_less_two + 2U;
        switch (command->operation) {
        case PM4_ATOMIC_SWAP:
            swapped = __atomic_exchange_n((uint64_t *)pointer(wide_value(command->first)),
                                          wide_value(command->second), __ATOMIC_SEQ_CST);
            break;
        case PM4_WRITE_DATA:
            STORE((uint32_t *)pointer(wide_value(command->first)), command->second.low);
            break;
        case PM4_WAIT_FOR_MEMORY:
            await_word(queue, pointer(wide_value(command->first)), command->second.low);
            break;
        case PM4_COPY_DATA:
            STORE((uint64_t *)pointer(wide_value(command->second)), swapped);
            break;
        case PM4_DMA_DATA:
            memcpy(pointer(wide_value(command->second)), pointer(wide_value(command->first)),
                   command->bytes);
            break;
        case PM4_COUNTERS:
            counters_run(queue->gpu, (const void *)command);
            break;
        default:
            break;
        }
    }
}
