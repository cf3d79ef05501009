/* Stops its parent, which must be skopa's recorder, so that the kernel's ring fills.
 *
 *   stall middle        one second of CPU time with the recorder stopped, and a half after it
 *   stall end           the same second; then it prints the recorder's pid, and ends on another CPU
 *                       with the recorder still stopped
 *   stall load LIBRARY  loads a burner library and starts a thread when not one byte is left in the
 *                       ring; the thread spends half a second in it after the recorder goes on */
#include "burn.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define RENAMES 4000 /* their records more than fill the room of one sample */

static pthread_barrier_t barrier;

DISTINCT static void work(double seconds)
{
    BURN(seconds);
}

static void *run_library(void *entry)
{
    prctl(PR_SET_NAME, "latecomer");
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    (*(void (*const *)(double))entry)(0.5);
    return NULL;
}

static int load_unseen(const char *path, pid_t recorder)
{
    for (int i = 0; i < RENAMES; i++)
        prctl(PR_SET_NAME, "stall");
    void *library = dlopen(path, RTLD_NOW);
    void *entry = library ? dlsym(library, "entry") : NULL;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    int failed = !entry || pthread_create(&thread, NULL, run_library, entry) != 0;
    if (!failed)
        pthread_barrier_wait(&barrier);
    kill(recorder, SIGCONT);
    if (failed)
        return 1;
    pthread_barrier_wait(&barrier);
    return pthread_join(thread, NULL);
}

int main(int count, char **arguments)
{
    if (count < 2)
        return 2;
    cpu_set_t others;
    cpu_set_t here;
    sched_getaffinity(0, sizeof others, &others);
    CPU_ZERO(&here);
    CPU_SET((size_t)sched_getcpu(), &here);
    CPU_XOR(&others, &others, &here);
    sched_setaffinity(0, sizeof here, &here);

    pid_t recorder = getppid();
    kill(recorder, SIGSTOP);
    work(1.0);
    if (count == 3)
        return load_unseen(arguments[2], recorder);
    if (strcmp(arguments[1], "end") == 0) {
        sched_setaffinity(0, sizeof others, &others);
        printf("%d stopped\n", recorder);
        return 0;
    }
    kill(recorder, SIGCONT);
    work(0.5);
    return 0;
}
