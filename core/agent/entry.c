/* The agent's one exported table: outlets, and extensions between modules. */
#include "agent.h"

#include <skopa/ext/callers.h>
#include <skopa/ext/selection.h>

#include <pthread.h>
#include <unistd.h>

#define MAX_OFFERS 64

struct offer {
    _Atomic(const char *) name; /* publishes `table` */
    const void *table;
};

static pthread_once_t connected = PTHREAD_ONCE_INIT;
static struct outlet outlets[ARENA_MAX_CHANNELS];
static uint32_t outlet_count;
static struct offer offers[MAX_OFFERS];
static atomic_uint offer_count;
static const void *selection;

static bool add_outlet(const struct channel_entry *entry, int descriptor)
{
    void *setup = calloc(1, entry->setup_size + 1);
    if (!setup || pread(descriptor, setup, entry->setup_size, (off_t)entry->setup_offset) !=
                      (ssize_t)entry->setup_size) {
        free(setup);
        return false;
    }
    struct outlet *outlet = &outlets[outlet_count];
    outlet->api = (skopa_outlet){.size = sizeof outlet->api,
                                 .uses_counter = entry->uses_counter,
                                 .setup = setup,
                                 .setup_size = entry->setup_size,
                                 .intern = names_intern,
                                 .open_ring = ring_open,
                                 .close_ring = ring_close,
                                 .make_room = ring_make_room,
                                 .refuse = ring_refuse,
                                 .begin_shared = shared_begin,
                                 .open_stream = agent_stream_open,
                                 .close_stream = agent_stream_close,
                                 .promise = shared_promise};
    outlet->index = outlet_count++;
    outlet->entry = entry;
    outlet->control = (void *)((char *)connection.commons + entry->control_offset);
    buffers_prepare(outlet, descriptor);
    if (strcmp(entry->name, SELECTION_CHANNEL) == 0)
        selection = selection_connect(&outlet->api);
    return true;
}

static void connect_once(void)
{
    int descriptor = connection_open();
    if (descriptor < 0)
        return;
    bool good = rings_prepare();
    for (uint32_t i = 0; good && i < connection.directory->channel_count; i++)
        good = add_outlet(&connection.directory->channels[i], descriptor);
    (void)close(descriptor);
}

static void ensure_connected(void)
{
    int saved_errno = errno;
    int cancel_state;
    /* A marker must not become a point where the program's thread can be cancelled. */
    (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    (void)pthread_once(&connected, connect_once);
    (void)pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

static const skopa_outlet *find_outlet(const char *channel)
{
    ensure_connected();
    for (uint32_t i = 0; i < outlet_count; i++) {
        if (strcmp(outlets[i].entry->name, channel) == 0)
            return &outlets[i].api;
    }
    return NULL;
}

static bool add_offer(const char *name, const void *table)
{
    unsigned index = atomic_fetch_add(&offer_count, 1);
    if (index >= MAX_OFFERS)
        return false;
    offers[index].table = table;
    /* Pairs with the load in find_offer. */
    atomic_store(&offers[index].name, name);
    return true;
}

static const void *find_offer(const char *name)
{
    for (size_t i = 0; i < MAX_OFFERS; i++) {
        const char *offered = atomic_load(&offers[i].name);
        if (offered && strcmp(offered, name) == 0)
            return offers[i].table;
    }
    return NULL;
}

static const void *ask_module(const char *path, const char *name)
{
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *symbol = module ? dlsym(module, "skopa_module_extension") : NULL;
    if (!symbol) {
        (void)dlerror();
        return find_offer(name);
    }
    const void *(*extension)(const char *);
    memcpy(&extension, &symbol, sizeof symbol);
    const void *table = extension(name);
    return table ? table : find_offer(name);
}

static const void *find_extension(const char *name)
{
    ensure_connected();
    if (strcmp(name, SKOPA_EXT_SELECTION) == 0)
        return selection;
    if (strcmp(name, SKOPA_EXT_CALLERS) == 0)
        return outlet_count > 0 ? callers_connect() : NULL;
    int saved_errno = errno;
    const void *table = find_offer(name);
    for (uint32_t i = 0; !table && i < outlet_count; i++) {
        const char *path = outlets[i].entry->module_path;
        table = *path ? ask_module(path, name) : NULL;
    }
    errno = saved_errno;
    return table;
}

SKOPA_EXPORT const skopa_agent skopa_agent_entry;
const skopa_agent skopa_agent_entry = {sizeof(skopa_agent), find_outlet, add_offer, find_extension};
