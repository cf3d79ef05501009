/* Opens and closes regions, and labels each note with the region that it knows itself to be in. */
#include "../markers/roctx.h"
#include "witness.h"

#include <skopa/mark.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define NONE "none"
#define LIMIT 16384

static witness_note_function *note;

static void *run_thread(void *unused)
{
    note(NONE);
    SKOPA_SCOPE("thread");
    note("thread");
    return unused;
}

static void mix(void)
{
    note(NONE);
    SKOPA_END();
    SKOPA_BEGIN("a");
    roctxRangePushA("b");
    note("b");
    SKOPA_BEGIN("c");
    uint64_t range = skopa_range_start("range");
    note("c");
    skopa_range_stop(range);
    roctxRangePop();
    roctxRangePop();
    note("c");
    SKOPA_END();
    note("a");
    roctxRangePushA("d");
    SKOPA_END();
    note("d");
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_thread, NULL) != 0 || pthread_join(thread, NULL) != 0)
        abort();
    pid_t child = fork();
    note("d");
    roctxRangePop();
    note(NONE);
    if (child == 0)
        _exit(0);
    (void)waitpid(child, NULL, 0);
}

static const char *level_name(int level)
{
    static char name[16];
    (void)snprintf(name, sizeof name, "%d", level);
    return level > 0 && level <= LIMIT ? name : NONE;
}

static void descend(void)
{
    for (int level = 1; level <= LIMIT + 3; level++) {
        skopa_begin(level > LIMIT ? "too deep" : level_name(level));
        note(level_name(level));
    }
    for (int level = LIMIT + 3; level > 0; level--) {
        skopa_end();
        note(level_name(level - 1));
    }
}

static void interrupt(int number)
{
    (void)number;
    SKOPA_BEGIN("handler");
    SKOPA_END();
}

static void churn(void)
{
    SKOPA_BEGIN("outer");
    (void)sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    (void)setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (int i = 0; i < 20000; i++) {
        SKOPA_BEGIN("inner");
        note("inner");
        SKOPA_END();
        note("outer");
    }
}

int main(int count, char **arguments)
{
    note = witness_load();
    const char *mode = count > 1 ? arguments[1] : "";
    if (strcmp(mode, "descend") == 0)
        descend();
    else if (strcmp(mode, "churn") == 0)
        churn();
    else
        mix();
    return 0;
}
