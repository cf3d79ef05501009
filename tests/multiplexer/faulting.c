/* usage: faulting THREADS
 *
 * The threads share 120,000 page faults, at a steady rate. Prints how many perf events its parent
 * has while they all exist. */
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FAULTS = 120000, PAGES = 20, MAX_THREADS = 1000 };

static pthread_barrier_t all_exist;
static long thread_count;

static void *fault(void *unused)
{
    size_t page = (size_t)getpagesize();
    volatile char *pages;
    void *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    pages = memory;
    (void)pthread_barrier_wait(&all_exist);
    for (long round = 0; round < FAULTS / PAGES / thread_count; round++) {
        for (size_t i = 0; i < PAGES; i++)
            pages[i * page] = 1;
        (void)madvise(memory, PAGES * page, MADV_DONTNEED);
    }
    return unused;
}

int main(int count, char **arguments)
{
    static pthread_t threads[MAX_THREADS];
    thread_count = count == 2 ? strtol(arguments[1], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MAX_THREADS)
        return 2;
    (void)pthread_barrier_init(&all_exist, NULL, (unsigned)thread_count + 1);
    for (long i = 0; i < thread_count; i++) {
        if (pthread_create(&threads[i], NULL, fault, NULL) != 0)
            return 1;
    }
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/fd", getppid());
    size_t events = 0;
    DIR *folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        char target[64] = "";
        events += readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
                  strstr(target, "perf_event");
    }
    if (folder)
        (void)closedir(folder);
    printf("%zu\n", events);
    (void)pthread_barrier_wait(&all_exist);
    for (long i = 0; i < thread_count; i++)
        (void)pthread_join(threads[i], NULL);
    return 0;
}
