/* Starts threads without rest, from its first thread and from a late one, until `stop`. On `go`
 * each of them takes PAGES page faults. */
#include "breeder.h"
#include "cues.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#define FIRST_THREADS 100
#define MOST_THREADS 600

static sem_t gate;
static sem_t parked;
static sem_t touched;
static atomic_int thread_count;

static void *touch(void *unused)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        exit(1);
    sem_post(&parked);
    sem_wait(&gate);
    for (int i = 0; i < PAGES; i++) {
        *(volatile char *)memory = 1;
        madvise(memory, page, MADV_DONTNEED);
    }
    sem_post(&touched);
    while (pause())
        ;
    return unused;
}

static pthread_t start(void *(*work)(void *))
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    if (pthread_create(&thread, &attributes, work, NULL) != 0)
        exit(1);
    return thread;
}

static void *breed(void *unused)
{
    while (!has_cue("stop") && thread_count < MOST_THREADS) {
        start(touch);
        thread_count++;
        usleep(300);
    }
    return unused;
}

int main(void)
{
    alarm(LIFE_SECONDS);
    sem_init(&gate, 0, 0);
    sem_init(&parked, 0, 0);
    sem_init(&touched, 0, 0);
    for (; thread_count < FIRST_THREADS; thread_count++)
        start(touch);
    pthread_t late = start(breed);
    say("ready", 0);
    breed(NULL);
    pthread_join(late, NULL);
    for (int i = 0; i < thread_count; i++)
        sem_wait(&parked);
    say("threads", thread_count);
    await_cue("go");
    for (int i = 0; i < thread_count; i++) {
        sem_post(&gate);
        sem_wait(&touched);
    }
    say("touched", 0);
    await_cue("quit");
    return 0;
}
