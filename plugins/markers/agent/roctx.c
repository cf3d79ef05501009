/* ROCTx, by interposing: libroctx64 and librocprofiler-sdk-roctx have no hook in common. Each call
 * also goes to the real library, whose answer the program gets. With no such library, as under a
 * weak reference, the answer is what one would give. */
#include "events.h"
#include "module.h"

#include <link.h>
#include <pthread.h>

SKOPA_EXPORT void roctxMarkA(const char *message);
SKOPA_EXPORT int roctxRangePushA(const char *message);
SKOPA_EXPORT int roctxRangePop(void);
SKOPA_EXPORT uint64_t roctxRangeStartA(const char *message);
SKOPA_EXPORT void roctxRangeStop(uint64_t range);
SKOPA_EXPORT int roctxProfilerPause(uint64_t thread);
SKOPA_EXPORT int roctxProfilerResume(uint64_t thread);

#define MAX_LIBRARIES 4

/* Any may be NULL. libroctx64 lacks the last two. */
static struct {
    void (*mark)(const char *);
    int (*push)(const char *);
    int (*pop)(void);
    uint64_t (*start)(const char *);
    void (*stop)(uint64_t);
    int (*pause)(uint64_t);
    int (*resume)(uint64_t);
} real;

static unsigned category; /* OWN_CATEGORY while nothing is recorded */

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

static void prepare(void)
{
    int saved_errno = errno;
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
        category = module_category("roctx", OWN_CATEGORY);
    errno = saved_errno;
}

/* Call it before using `real`. */
static bool is_recording(void)
{
    static pthread_once_t prepared = PTHREAD_ONCE_INIT;
    (void)pthread_once(&prepared, prepare);
    return category != OWN_CATEGORY;
}

void roctxMarkA(const char *message)
{
    if (is_recording())
        events_mark(category, module_name(message));
    if (real.mark)
        real.mark(message);
}

int roctxRangePushA(const char *message)
{
    int level = is_recording() ? events_push(category, module_name(message)) : 0;
    return real.push ? real.push(message) : level;
}

int roctxRangePop(void)
{
    int level = is_recording() ? events_pop(category) : 0;
    return real.pop ? real.pop() : level;
}

uint64_t roctxRangeStartA(const char *message)
{
    bool records = is_recording();
    uint64_t range = real.start ? real.start(message) : module_new_range();
    if (records)
        events_start(category, module_name(message), range);
    return range;
}

void roctxRangeStop(uint64_t range)
{
    if (is_recording())
        events_stop(category, range);
    if (real.stop)
        real.stop(range);
}

int roctxProfilerPause(uint64_t thread)
{
    if (is_recording())
        module_pause();
    return real.pause ? real.pause(thread) : 0;
}

int roctxProfilerResume(uint64_t thread)
{
    if (is_recording())
        module_resume();
    return real.resume ? real.resume(thread) : 0;
}
