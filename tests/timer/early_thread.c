/* A library that, like OpenBLAS, starts a thread in its constructor. */
#include "expect.h"

#include <pthread.h>

DISTINCT static void *in_early_thread(void *unused)
{
    SPEND(0.3);
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, in_early_thread, NULL) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
}
