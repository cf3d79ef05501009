/* first_marker skopa|roctx [LIBRARY]: makes its first marker at a bad moment. That is inside
 * malloc, or with LIBRARY, while another thread is in its constructor and about to mark too. */
#include <skopa/mark.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern void roctxMarkA(const char *message) __attribute__((weak, visibility("default")));
extern void *__libc_malloc(size_t size);
__attribute__((visibility("default"))) void in_constructor(void);

static bool uses_roctx;
static volatile bool marks_malloc;
static const skopa_mark_table *(*connect_module)(uint32_t);
static pthread_barrier_t loading;

static void mark(const char *name)
{
    const skopa_mark_table *table;
    if (uses_roctx)
        roctxMarkA(name);
    else if (!connect_module)
        skopa_instant(name);
    else if ((table = connect_module(SKOPA_MARK_VERSION)))
        table->instant(table->name(name));
}

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    if (marks_malloc)
        mark("malloc");
    return __libc_malloc(size);
}

void in_constructor(void)
{
    pthread_barrier_wait(&loading);
    usleep(200000);
    mark("constructor");
}

static void *mark_meanwhile(void *unused)
{
    pthread_barrier_wait(&loading);
    mark("thread");
    return unused;
}

int main(int count, char **arguments)
{
    alarm(30);
    uses_roctx = strcmp(arguments[1], "roctx") == 0;
    if (count == 2) {
        marks_malloc = true;
        void *volatile memory = malloc(1);
        marks_malloc = false;
        free(memory);
        return 0;
    }
    /* Looked up beforehand, or the thread would wait for the loader before it reached the module.
     */
    void *symbol = dlsym(dlopen(getenv(SKOPA_MARK_VARIABLE), RTLD_NOW), SKOPA_MARK_SYMBOL);
    memcpy(&connect_module, &symbol, sizeof symbol);
    pthread_t thread;
    return pthread_barrier_init(&loading, NULL, 2) != 0 ||
           pthread_create(&thread, NULL, mark_meanwhile, NULL) != 0 ||
           !dlopen(arguments[2], RTLD_NOW) || pthread_join(thread, NULL) != 0;
}
