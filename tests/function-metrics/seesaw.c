/* usage: seesaw LIBRARY THREADS ROUNDS
 *
 * In each round each thread calls `faulting` and then `calm`, of a library that is loaded with
 * dlopen. Prints the page faults of the first. */
#include "seesaw.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_THREADS 100

static phase *phases[2];
static long rounds;

static void *alternate(void *unused)
{
    size_t page = (size_t)getpagesize();
    void *pages =
        mmap(NULL, PHASE_PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    for (long i = 0; i < rounds; i++) {
        phases[0](pages, page);
        phases[1](pages, page);
        (void)madvise(pages, PHASE_PAGES * page, MADV_DONTNEED);
    }
    return unused;
}

int main(int count, char **arguments)
{
    void *library = count == 4 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    if (!library)
        return 2;
    void *const found[] = {dlsym(library, "faulting"), dlsym(library, "calm")};
    memcpy((void *)phases, (const void *)found, sizeof phases);
    long thread_count = strtol(arguments[2], NULL, 10);
    rounds = strtol(arguments[3], NULL, 10);
    if (!phases[0] || !phases[1] || thread_count > MAX_THREADS)
        return 2;
    pthread_t threads[MAX_THREADS];
    for (long i = 0; i < thread_count; i++) {
        if (pthread_create(&threads[i], NULL, alternate, NULL) != 0)
            return 1;
    }
    for (long i = 0; i < thread_count; i++)
        (void)pthread_join(threads[i], NULL);
    printf("%ld\n", thread_count * rounds * PHASE_PAGES);
    return 0;
}
