/* alternating THREADS ROUNDS: in each round, each thread calls `longer` and then `shorter`. Prints
 * how many instructions each of the two executed in all.
 *
 * In the guest they take turns every 2 ms on average. Their lengths differ so that a count charged
 * to the wrong one shows. */
#include "../../workloads/burn.h"
#include "execute.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_THREADS 16
#define LONGER 2400000
#define SHORTER 1600000

static long rounds;

DISTINCT static void longer(void)
{
    EXECUTE(LONGER);
}

DISTINCT static void shorter(void)
{
    EXECUTE(SHORTER);
}

DISTINCT static void *alternate(void *unused)
{
    for (long i = 0; i < rounds; i++) {
        longer();
        shorter();
    }
    return unused;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    long thread_count = strtol(arguments[1], NULL, 10);
    rounds = strtol(arguments[2], NULL, 10);
    if (thread_count > MAX_THREADS)
        return 2;
    pthread_t threads[MAX_THREADS];
    for (long i = 0; i < thread_count; i++) {
        if (pthread_create(&threads[i], NULL, alternate, NULL) != 0)
            return 1;
    }
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    printf("%ld %ld\n", thread_count * rounds * LONGER, thread_count * rounds * SHORTER);
    return 0;
}
