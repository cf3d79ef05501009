/* Makes notes at the end of known chains of calls. It is built without tail calls. */
#include "witness.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAME __attribute__((noinline)) static
#define QUOTE(text) #text
#define LINE_OF(number) QUOTE(number)

static witness_note_function *note;

__attribute__((always_inline)) static inline void inlined(void)
{
    note(LINE_OF(__LINE__));
}

FRAME void leaf(void)
{
    inlined();
}

FRAME void *run_thread(void *unused)
{
    leaf();
    return unused;
}

FRAME void handle(int number)
{
    (void)number;
    leaf();
    _exit(0);
}

/* The byte before its first instruction is another function's. */
FRAME void trap(void)
{
    __builtin_trap();
}

FRAME void wander(void)
{
    for (volatile int i = 0; i < 100; i++)
        leaf();
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_thread, NULL) != 0 || pthread_join(thread, NULL) != 0)
        abort();
    if (fork() == 0) {
        (void)signal(SIGILL, handle);
        (void)signal(SIGTRAP, handle);
        trap();
    }
    (void)wait(NULL);
}

FRAME void descend(long depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        note("deep");
}

/* Each `path` has a stack of its own. */
FRAME void branch(unsigned path, int depth);

FRAME void detour(unsigned path, int depth)
{
    branch(path, depth);
}

FRAME void branch(unsigned path, int depth)
{
    if (depth == 0)
        note("branch");
    else
        (path % 2 ? detour : branch)(path / 2, depth - 1);
}

/* Prints where each library's function was. */
FRAME void visit(char **arguments)
{
    for (; *arguments; arguments += 2) {
        void *library = dlopen(arguments[0], RTLD_NOW);
        void *symbol = library && chdir("..") == 0 ? dlsym(library, arguments[1]) : NULL;
        void (*relay)(witness_note_function *, const char *);
        if (!symbol)
            abort();
        memcpy(&relay, &symbol, sizeof symbol);
        relay(note, arguments[1]);
        printf("%p\n", symbol);
        (void)dlclose(library);
    }
}

static atomic_bool is_over;

static void *keep_branching(void *unused)
{
    for (unsigned path = 0; !is_over && path < 20000; path++)
        branch(path, 15);
    return unused;
}

static void fork_meanwhile(const char *library)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_branching, NULL) != 0)
        abort();
    for (int i = 0; i < 100; i++) {
        int status;
        if (fork() == 0) {
            (void)alarm(30);
            note("child");
            _exit(!dlopen(library, RTLD_NOW));
        }
        if (wait(&status) < 0 || status != 0)
            abort();
    }
    is_over = true;
    (void)pthread_join(thread, NULL);
}

FRAME void repeat(void)
{
    note("known");
}

/* Fills over half of the table with long labels. */
FRAME void crowd(void)
{
    static char label[60000];
    memset(label, 'x', sizeof label - 1);
    for (volatile int i = 0; i < 300; i++) {
        if (i % 299 == 0)
            repeat();
        label[i] = 'y';
        note(label);
    }
    note("new");
}

int main(int count, char **arguments)
{
    note = witness_load();
    const char *mode = count > 2 ? arguments[1] : "";
    if (strcmp(mode, "descend") == 0) {
        descend(strtol(arguments[2], NULL, 10));
    } else if (strcmp(mode, "visit") == 0) {
        visit(arguments + 2);
    } else if (strcmp(mode, "fork") == 0) {
        fork_meanwhile(arguments[2]);
    } else if (strcmp(mode, "crowd") == 0) {
        crowd();
    } else {
        wander();
    }
    return 0;
}
