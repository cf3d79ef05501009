/* family PART: tasks that come and go in each of the ways that Linux has. Every function named in_*
 * spends BURST seconds of CPU time, and prints its name, pid and tid. */
#include "burn.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define BURST 0.3

#define PLACE(name)                                                                                \
    DISTINCT static void *name(void *unused)                                                       \
    {                                                                                              \
        BURN(BURST);                                                                               \
        dprintf(STDOUT_FILENO, #name " %d %d\n", getpid(), gettid());                              \
        return unused;                                                                             \
    }

PLACE(in_first)
PLACE(in_unnamed_thread)
PLACE(in_named_thread)
PLACE(in_fork)
PLACE(in_exec)
PLACE(in_survivor)
PLACE(in_other_cpu)

static pthread_t start_thread(void *(*function)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, NULL) != 0)
        exit(1);
    return thread;
}

static void *name_and_work(void *unused)
{
    prctl(PR_SET_NAME, "worker one");
    return in_named_thread(unused);
}

/* The test makes ./relative a link to this program. */
static void *become_relative(void *unused)
{
    (void)unused;
    execl("./relative", "relative", "leaf", "two words", "", (char *)NULL);
    _exit(1);
}

static int grow_tree(void)
{
    in_first(NULL);
    pthread_join(start_thread(in_unnamed_thread), NULL);
    pthread_join(start_thread(name_and_work), NULL);
    if (fork() == 0) {
        in_fork(NULL);
        if (fork() == 0)
            become_relative(NULL);
    }
    int status;
    return wait(&status) < 0 || status != 0;
}

/* Takes any CPU of the cpuset but the one that it was given. */
static int move_away(void)
{
    cpu_set_t others;
    memset(&others, 0xff, sizeof others);
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (sched_setaffinity(0, sizeof others, &others) != 0)
        return 1;
    in_other_cpu(NULL);
    return 0;
}

int main(int count, char **arguments)
{
    const char *part = count > 1 ? arguments[1] : "";
    if (strcmp(part, "tree") == 0)
        return grow_tree();
    if (strcmp(part, "leaf") == 0)
        return in_exec(NULL) != NULL;
    if (strcmp(part, "move") == 0)
        return move_away();
    if (strcmp(part, "exec-in-thread") == 0)
        pthread_join(start_thread(become_relative), NULL);
    if (strcmp(part, "first-thread-ends") == 0) {
        start_thread(in_survivor);
        pthread_exit(NULL);
    }
    return 2;
}
