/* crew THREADS SECONDS: the threads share that much CPU time. */
#include "../workloads/burn.h"

#include <pthread.h>
#include <stdlib.h>

#define MAX_THREADS 256

DISTINCT static void *toil(void *seconds)
{
    BURN(*(double *)seconds);
    return NULL;
}

int main(int count, char **arguments)
{
    long thread_count = count == 3 ? strtol(arguments[1], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MAX_THREADS)
        return 2;
    double seconds = strtod(arguments[2], NULL) / (double)thread_count;
    pthread_t threads[MAX_THREADS];
    for (long i = 0; i < thread_count; i++) {
        if (pthread_create(&threads[i], NULL, toil, &seconds) != 0)
            return 1;
    }
    for (long i = 0; i < thread_count; i++)
        (void)pthread_join(threads[i], NULL);
    return 0;
}
