/* An object is listed from its load until just before its executable is destroyed. Meanwhile the
 * loader keeps a copy of its segments that the CPU can read, and instructions are taken from there.
 * The runtime is never called with the lock held. */
#include "code_objects.h"

#include "parcel.h"

#include <skopa/util/array.h>
#include <skopa/util/clock.h>

#include <hsa/hsa.h>
#include <hsa/hsa_ven_amd_loader.h>

#include <pthread.h>
#include <unistd.h>

/* X(name without "hsa_", slot in the core table) */
#define CALLS(X)                                                                                   \
    X(agent_get_info, 6)                                                                           \
    X(executable_destroy, 84)                                                                      \
    X(executable_load_code_object, 85)                                                             \
    X(system_get_major_extension_table, 98)                                                        \
    X(executable_load_agent_code_object, 120)

#define CALL_MEMBER(name, slot) __typeof__(hsa_##name) *name; /* NOLINT: a member's name */
#define CALL_SLOT(name, slot) SLOT_##name = (slot),
#define SAVE_CALL(name, slot) runtime.name = (__typeof__(runtime.name))table->slots[slot];
#define HOOK(name, hook)                                                                           \
    (table->slots[SLOT_##name] = (void (*)(void))(__typeof__(runtime.name)){hook})

enum { CALLS(CALL_SLOT) };

struct core_table {
    uint32_t header[4];
    void (*slots[])(void);
};

struct object {
    uint64_t start; /* on the GPU */
    uint64_t size;
    uint64_t delta;     /* from an address within the object to one on the GPU */
    uint64_t load_time; /* an earlier sample is of what lay there before */
    const void *copy;
    hsa_executable_t executable;
    uint32_t description; /* 0 until its first sample */
    struct parcel parcel;
};

static struct {
    CALLS(CALL_MEMBER)
    hsa_ven_amd_loader_1_01_pfn_t loader;
    uint32_t path; /* interned */
} runtime;

static const skopa_outlet *outlet;
static bool (*flush_samples)(void);
static pid_t owner;

/* It fails, rather than hang, where a signal handler calls exit over code that holds it. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static SKOPA_ARRAY(struct object) objects; /* by address */

/* How many objects start at or below `address`. */
static size_t count_up_to(uint64_t address)
{
    size_t low = 0;
    for (size_t high = objects.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (objects.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool insert(const struct object *object)
{
    if (pthread_mutex_lock(&lock) != 0)
        return false;
    size_t at = count_up_to(object->start);
    bool has_room = SKOPA_ARRAY_PUSH(&objects) != NULL;
    if (has_room) {
        memmove(&objects.items[at + 1], &objects.items[at],
                (objects.count - 1 - at) * sizeof *object);
        objects.items[at] = *object;
    }
    (void)pthread_mutex_unlock(&lock);
    return has_room;
}

/* All of them, if `executable` is NULL. */
static void forget(const hsa_executable_t *executable)
{
    if (pthread_mutex_lock(&lock) != 0)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < objects.count; i++) {
        if (executable && objects.items[i].executable.handle != executable->handle)
            objects.items[kept++] = objects.items[i];
        else
            parcel_free(&objects.items[i].parcel);
    }
    objects.count = kept;
    if (kept == 0)
        SKOPA_ARRAY_FREE(&objects);
    (void)pthread_mutex_unlock(&lock);
}

#define ASK(loaded, attribute, value)                                                              \
    (runtime.loader.hsa_ven_amd_loader_loaded_code_object_get_info(                                \
         loaded, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##attribute, value) ==                 \
     HSA_STATUS_SUCCESS)

static char *ask_uri(hsa_loaded_code_object_t loaded)
{
    uint32_t length;
    char *uri = ASK(loaded, URI_LENGTH, &length) && length ? calloc((size_t)length + 1, 1) : NULL;
    if (uri)
        (void)ASK(loaded, URI, uri);
    return uri;
}

static const void *as_pointer(uint64_t address)
{
    const void *pointer;
    memcpy(&pointer, &address, sizeof pointer);
    return pointer;
}

/* [within the call that loaded it, after which its image may go] */
static void add(hsa_loaded_code_object_t loaded, hsa_agent_t agent, uint64_t time)
{
    struct object object = {.load_time = time, .parcel.description.runtime = runtime.path};
    uint64_t image;
    uint64_t image_size;
    char architecture[64] = "";
    if (!ASK(loaded, EXECUTABLE, &object.executable) || !ASK(loaded, LOAD_BASE, &object.start) ||
        !ASK(loaded, LOAD_SIZE, &object.size) || !ASK(loaded, LOAD_DELTA, &object.delta) ||
        !ASK(loaded, CODE_OBJECT_STORAGE_MEMORY_BASE, &image) ||
        !ASK(loaded, CODE_OBJECT_STORAGE_MEMORY_SIZE, &image_size) ||
        runtime.agent_get_info(agent, HSA_AGENT_INFO_NAME, architecture) != HSA_STATUS_SUCCESS ||
        runtime.loader.hsa_ven_amd_loader_query_host_address(as_pointer(object.start),
                                                             &object.copy) != HSA_STATUS_SUCCESS)
        return;
    memcpy(object.parcel.description.architecture, architecture,
           strnlen(architecture, sizeof object.parcel.description.architecture - 1));
    int saved_errno = errno;
    parcel_pack(&object.parcel, ask_uri(loaded), as_pointer(image), image_size);
    if (!insert(&object))
        parcel_free(&object.parcel);
    errno = saved_errno;
}

static hsa_status_t load_from_reader(hsa_executable_t executable, hsa_agent_t agent,
                                     hsa_code_object_reader_t reader, const char *options,
                                     hsa_loaded_code_object_t *loaded)
{
    hsa_loaded_code_object_t own;
    if (!loaded)
        loaded = &own;
    uint64_t time = skopa_clock_read(SKOPA_CLOCK_ID);
    hsa_status_t status =
        runtime.executable_load_agent_code_object(executable, agent, reader, options, loaded);
    if (status == HSA_STATUS_SUCCESS && getpid() == owner)
        add(*loaded, agent, time);
    return status;
}

static hsa_status_t keep_last(hsa_executable_t executable, hsa_loaded_code_object_t loaded,
                              void *last)
{
    (void)executable;
    *(hsa_loaded_code_object_t *)last = loaded;
    return HSA_STATUS_SUCCESS;
}

/* HSA 1.0's way, which does not say what it has loaded. */
static hsa_status_t load_from_handle(hsa_executable_t executable, hsa_agent_t agent,
                                     hsa_code_object_t code, const char *options)
{
    uint64_t time = skopa_clock_read(SKOPA_CLOCK_ID);
    hsa_status_t status = runtime.executable_load_code_object(executable, agent, code, options);
    hsa_loaded_code_object_t last = {0};
    if (status == HSA_STATUS_SUCCESS && getpid() == owner)
        (void)runtime.loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
            executable, keep_last, &last);
    if (last.handle)
        add(last, agent, time);
    return status;
}

static hsa_status_t destroy_executable(hsa_executable_t executable)
{
    if (getpid() == owner) {
        (void)flush_samples();
        forget(&executable);
    }
    return runtime.executable_destroy(executable);
}

static uint32_t intern_library_path(void (*function)(void))
{
    const void *address;
    memcpy(&address, &function, sizeof address);
    Dl_info library;
    char *path = dladdr(address, &library) ? realpath(library.dli_fname, NULL) : NULL;
    uint32_t id = skopa_outlet_text(outlet, path);
    free(path);
    return id;
}

bool code_objects_open(const skopa_outlet *channel, void *core_table, bool (*flush)(void))
{
    struct core_table *table = core_table;
    CALLS(SAVE_CALL)
    if (runtime.system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof runtime.loader,
                                                 &runtime.loader) != HSA_STATUS_SUCCESS)
        return false;
    outlet = channel;
    flush_samples = flush;
    owner = getpid();
    runtime.path =
        intern_library_path((void (*)(void))runtime.loader.hsa_ven_amd_loader_query_host_address);
    HOOK(executable_load_agent_code_object, load_from_reader);
    HOOK(executable_load_code_object, load_from_handle);
    HOOK(executable_destroy, destroy_executable);
    return true;
}

void code_objects_close(void)
{
    forget(NULL);
}

static void locate_in(struct object *object, const struct wave *wave, struct position *position)
{
    uint64_t into = wave->pc - object->start;
    if (into >= object->size || wave->time < object->load_time)
        return;
    if (!object->description)
        object->description = parcel_intern(&object->parcel, outlet);
    uint64_t rest = object->size - into;
    position->object = object->description;
    position->offset = wave->pc - object->delta;
    position->code_size = rest < LONGEST_INSTRUCTION ? (uint32_t)rest : LONGEST_INSTRUCTION;
    memcpy(position->code, (const char *)object->copy + into, position->code_size);
}

void code_objects_locate(const struct wave *wave, struct position *position)
{
    memset(position, 0, sizeof *position);
    if (pthread_mutex_lock(&lock) != 0)
        return;
    size_t count = count_up_to(wave->pc);
    if (count > 0)
        locate_in(&objects.items[count - 1], wave, position);
    (void)pthread_mutex_unlock(&lock);
}
