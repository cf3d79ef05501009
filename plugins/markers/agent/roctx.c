/* ROCTx, by interposing: libroctx64 and librocprofiler-sdk-roctx have no hook in common. Each call
 * also goes to the real library, whose answer the program gets. With no such library, as under a
 * weak reference, the answer is what one would give. */
#include "events.h"
#include "module.h"

#include <link.h>

SKOPA_EXPORT void roctxMarkA(const char *message);
SKOPA_EXPORT int roctxRangePushA(const char *message);
SKOPA_EXPORT int roctxRangePop(void);
SKOPA_EXPORT uint64_t roctxRangeStartA(const char *message);
SKOPA_EXPORT void roctxRangeStop(uint64_t range);
SKOPA_EXPORT int roctxProfilerPause(uint64_t thread);
SKOPA_EXPORT int roctxProfilerResume(uint64_t thread);

#define MAX_LIBRARIES 4

/* Any of the real functions may be NULL. libroctx64 lacks the last two. */
struct binding {
    bool records;
    unsigned category;
    void (*mark)(const char *);
    int (*push)(const char *);
    int (*pop)(void);
    uint64_t (*start)(const char *);
    void (*stop)(uint64_t);
    int (*pause)(uint64_t);
    int (*resume)(uint64_t);
};

struct libraries {
    size_t count;
    const char *paths[MAX_LIBRARIES];
};

static int note_library(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct libraries *libraries = context;
    const char *file = strrchr(object->dlpi_name, '/');
    if (file && strstr(file, "roctx"))
        libraries->paths[libraries->count++] = object->dlpi_name;
    return libraries->count == MAX_LIBRARIES;
}

/* RTLD_NEXT does not see a library that came with a dlopen of RTLD_LOCAL, as Python's do. The
 * handle is kept, so that the library stays. */
static void find_real(void *function, const char *name, const struct libraries *libraries)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    for (size_t i = 0; !symbol && i < libraries->count; i++) {
        void *library = dlopen(libraries->paths[i], RTLD_LAZY | RTLD_NOLOAD);
        symbol = library ? dlsym(library, name) : NULL;
    }
    (void)dlerror();
    memcpy(function, &symbol, sizeof symbol);
}

static struct binding bind_real(void)
{
    int saved_errno = errno;
    struct binding real = {0};
    struct libraries libraries = {0};
    (void)dl_iterate_phdr(note_library, &libraries);
    find_real(&real.mark, "roctxMarkA", &libraries);
    find_real(&real.push, "roctxRangePushA", &libraries);
    find_real(&real.pop, "roctxRangePop", &libraries);
    find_real(&real.start, "roctxRangeStartA", &libraries);
    find_real(&real.stop, "roctxRangeStop", &libraries);
    find_real(&real.pause, "roctxProfilerPause", &libraries);
    find_real(&real.resume, "roctxProfilerResume", &libraries);
    if (module_connect() && ((const struct setup *)module.outlet->setup)->records_roctx)
        real.category = module_category("roctx", OWN_CATEGORY);
    real.records = real.category != OWN_CATEGORY;
    errno = saved_errno;
    return real;
}

/* No thread waits for another, which may be waiting for the loader's lock: each binds for itself
 * until one has published. */
static struct binding find_binding(void)
{
    static struct binding published;
    static atomic_flag claimed = ATOMIC_FLAG_INIT;
    static atomic_bool is_published;
    /* The loader calls malloc, which may be what the program is marking. */
    static _Thread_local volatile bool is_binding __attribute__((tls_model("initial-exec")));
    if (is_published)
        return published;
    if (is_binding)
        return (struct binding){0};
    is_binding = true;
    struct binding real = bind_real();
    is_binding = false;
    if (!atomic_flag_test_and_set(&claimed)) {
        published = real;
        /* Pairs with the load above. */
        is_published = true;
    }
    return real;
}

void roctxMarkA(const char *message)
{
    struct binding real = find_binding();
    if (real.records)
        events_mark(real.category, module_name(message));
    if (real.mark)
        real.mark(message);
}

int roctxRangePushA(const char *message)
{
    struct binding real = find_binding();
    int level = real.records ? events_push(real.category, module_name(message)) : 0;
    return real.push ? real.push(message) : level;
}

int roctxRangePop(void)
{
    struct binding real = find_binding();
    int level = real.records ? events_pop(real.category) : 0;
    return real.pop ? real.pop() : level;
}

uint64_t roctxRangeStartA(const char *message)
{
    struct binding real = find_binding();
    uint64_t range = real.start ? real.start(message) : module_new_range();
    if (real.records)
        events_start(real.category, module_name(message), range);
    return range;
}

void roctxRangeStop(uint64_t range)
{
    struct binding real = find_binding();
    if (real.records)
        events_stop(real.category, range);
    if (real.stop)
        real.stop(range);
}

int roctxProfilerPause(uint64_t thread)
{
    struct binding real = find_binding();
    if (real.records)
        module_pause();
    return real.pause ? real.pause(thread) : 0;
}

int roctxProfilerResume(uint64_t thread)
{
    struct binding real = find_binding();
    if (real.records)
        module_resume();
    return real.resume ? real.resume(thread) : 0;
}
