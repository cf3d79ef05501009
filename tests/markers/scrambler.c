/* Writes well-framed nonsense to the markers channel from one thread, and a region from another. */
#include "markers/protocol.h"

#include <skopa/agent.h>
#include <skopa/mark.h>

#include <pthread.h>

static uint64_t next_random(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    /* Of any size, so that some are valid. */
    return state >> (state >> 58);
}

static void *scramble(void *unused)
{
    static _Thread_local skopa_ring ring;
    const skopa_outlet *outlet = skopa_agent_connect()->outlet(MARKERS_CHANNEL);
    for (uint32_t i = 0; i < 50000; i++) {
        size_t count = next_random() % 9;
        uint64_t *words = skopa_ring_begin(outlet, &ring, count * sizeof *words);
        if (!words)
            continue;
        for (size_t j = 0; j < count; j++)
            words[j] = next_random();
        skopa_ring_commit(&ring, tag_make((enum kind)(i % (KIND_GAP + 2)), (uint32_t)next_random()),
                          count * sizeof *words);
    }
    return unused;
}

int main(void)
{
    SKOPA_SCOPE("sound");
    pthread_t thread;
    return pthread_create(&thread, NULL, scramble, NULL) || pthread_join(thread, NULL);
}
