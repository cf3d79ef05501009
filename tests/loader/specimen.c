/* A collector that records nothing. A macro gives it a fault when it is built, and its option
 * `probe` one when it is asked. */
#include <skopa/ext/events.h>

#include <stdlib.h>
#include <unistd.h>

#ifdef FUTURE
#define ABI_VERSION 99
#else
#define ABI_VERSION SKOPA_ABI_VERSION
#endif

#ifdef HIDDEN
#define skopa_plugin_entry misspelt_entry
#endif

void vendor_function(void);

enum { WORKS, LIMPS, FAILS, CRASHES, HANGS, EXITS, CHATTERS };

static void misbehave(int64_t how)
{
    if (how == CRASHES)
        abort();
    if (how == EXITS)
        _exit(0);
    if (how == CHATTERS && (puts("chatter") < 0 || fflush(stdout) != 0))
        abort();
    if (how == HANGS) {
        for (;;)
            pause();
    }
}

__attribute__((constructor)) static void load(void)
{
#if defined(CRASHING)
    misbehave(CRASHES);
#elif defined(HANGING)
    misbehave(HANGS);
#endif
}

static uint32_t probe(const skopa_host *host, skopa_error *why)
{
    int64_t how = host->setting(host, "probe")->integer;
    misbehave(how);
    skopa_fail(why, SKOPA_ERROR_DENIED, "the \"door\" is shut");
    skopa_advise(why, "Knock.\nThen wait.");
    return how == LIMPS ? SKOPA_DEGRADED : how == FAILS ? SKOPA_UNAVAILABLE : SKOPA_AVAILABLE;
}

static void *create(const skopa_host *host, skopa_error *error)
{
    (void)host;
#if defined(NEEDY) || defined(UNLINKED)
    vendor_function();
#endif
    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "a specimen records nothing");
    return NULL;
}

static bool list_events(const skopa_host *host, const char *core, skopa_event_visitor *visit,
                        void *context, skopa_error *error)
{
    (void)core;
    static const skopa_event_info events[] = {
        {sizeof events[0], "door-opens", "Times, in all, that it opened", NULL, NULL, NULL},
        {sizeof events[0], "door-slams", NULL, "no microphone", NULL, NULL},
        {sizeof events[0], "KNOCKS", "Knocks", "no microphone", NULL, NULL},
    };
    for (size_t i = 0; i < SKOPA_COUNT_OF(events); i++)
        visit(context, &events[i]);
    return probe(host, error) != SKOPA_UNAVAILABLE;
}

static const void *extension(const char *name)
{
    static const skopa_events events = {.size = sizeof events, .list = list_events};
    return strcmp(name, SKOPA_EXT_EVENTS) == 0 ? &events : NULL;
}

static const char *const behaviours[] = {"works", "limps", "fails",    "crashes",
                                         "hangs", "exits", "chatters", NULL};

static const skopa_option options[] = {
    {"probe", SKOPA_OPTION_CHOICE, "works", "How it answers", 0, 0, behaviours},
    {"patience", SKOPA_OPTION_DURATION, "2s", "How long to knock", 1000000, 60000000000, NULL},
};

static const skopa_collector collector = {
    .size = sizeof collector, .probe = probe, .create = create};

const skopa_plugin skopa_plugin_entry = {
    .size = sizeof(skopa_plugin),
    .abi_version = ABI_VERSION,
    .name = NAME,
    .version = "2.5",
    .description = "Listens at doors",
    .options = options,
    .option_count = SKOPA_COUNT_OF(options),
    .option_size = sizeof(skopa_option),
    .collector = &collector,
    .extension = extension,
};
