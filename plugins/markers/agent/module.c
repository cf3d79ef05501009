/* Connecting to the agent, and what the whole process shares: names and categories. */
#include "module.h"

#include "events.h"

#include <skopa/ext/regions.h>

#include <pthread.h>

struct module module;

/* By the selection's number, less 1: the id of its name, once the program has used that. */
static _Atomic uint32_t *selected_names;

static _Atomic(const skopa_outlet *) found_outlet;
static _Atomic(const skopa_selection *) found_selection;

static void adopt_findings(void)
{
    if (!events_prepare())
        return;
    module.selection = found_selection;
    if (module.selection && module.selection->region_count > 0)
        selected_names = calloc(module.selection->region_count, sizeof *selected_names);
    module.outlet = found_outlet;
}

/* Whatever enters the loader comes before pthread_once: a thread that marks in a library's
 * constructor holds the loader's lock while it waits there. */
bool module_connect(void)
{
    static pthread_once_t adopted = PTHREAD_ONCE_INIT;
    const skopa_agent *agent = skopa_agent_connect();
    const skopa_outlet *outlet = agent ? agent->outlet(MARKERS_CHANNEL) : NULL;
    if (outlet) {
        int saved_errno = errno;
        found_selection = agent->extension(SKOPA_EXT_SELECTION);
        found_outlet = outlet;
        (void)pthread_once(&adopted, adopt_findings);
        errno = saved_errno;
    }
    return outlet && module.outlet;
}

const void *skopa_module_extension(const char *name)
{
    static const skopa_regions regions = {.size = sizeof regions, .innermost = events_innermost};
    return strcmp(name, SKOPA_EXT_REGIONS) == 0 ? &regions : NULL;
}

uint32_t module_name(const char *text)
{
    if (!text || !*text)
        text = "[unnamed]";
    size_t length = strlen(text);
    uint32_t id = module.outlet->intern(module.outlet, text, length);
    uint32_t region = selected_names ? module.selection->find(text, length) : 0;
    if (!region)
        return NAME_KNOWN | id;
    /* Relaxed: whatever hands the name to another thread orders this too. */
    atomic_store_explicit(&selected_names[region - 1], NAME_KNOWN | id, memory_order_relaxed);
    return NAME_KNOWN | NAME_SELECTED | id;
}

uint32_t module_selected_region(uint32_t name)
{
    for (uint32_t i = 0; selected_names && i < module.selection->region_count; i++) {
        if (atomic_load_explicit(&selected_names[i], memory_order_relaxed) ==
            (name & ~NAME_SELECTED))
            return i + 1;
    }
    return 0;
}

unsigned module_category(const char *text, unsigned otherwise)
{
    uint32_t id = module.outlet->intern(module.outlet, text, strlen(text));
    /* With the table of names full there is no id, and any that stands for no text will do. */
    if (!id)
        id = SKOPA_NAME_LIMIT - 1;
    for (unsigned number = OWN_CATEGORY + 1; number < MAX_CATEGORIES; number++) {
        uint32_t found = 0;
        if (atomic_compare_exchange_strong(&module.categories[number], &found, id) || found == id)
            return number;
    }
    return otherwise;
}

uint64_t module_new_range(void)
{
    static _Atomic uint64_t last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

void module_pause(void)
{
    if (module.selection)
        module.selection->pause();
}

void module_resume(void)
{
    if (module.selection)
        module.selection->resume();
}
