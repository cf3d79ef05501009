/* A process's maps show the runtime and the module, its descriptors whether the runtime has
 * started, and its first environment whether the hook reached it. */
#include "hook_watch.h"

#include "denial.h"
#include "hook_tools.h"
#include "installation.h"
#include "variables.h"

#include <skopa/util/clock.h>

#include <time.h>

/* Looks grow rarer as the run goes on, up to the longest pause. Past a first allowance of CPU time,
 * they take at most a 200th of the run's. */
#define SHORTEST_PAUSE UINT64_C(20000000)
#define LONGEST_PAUSE UINT64_C(2000000000)
#define FIRST_ALLOWANCE UINT64_C(20000000)
#define PAUSE_PER_COST 200

/* From the least telling to the most. */
enum finding {
    FOUND_NOTHING,
    FOUND_NOT_STARTED, /* or it failed to */
    FOUND_UNHEARD,     /* the module is in it */
    FOUND_PASSED_OVER, /* the runtime has begun to start, and not loaded the module */
    FOUND_REPLACED,    /* HSA_TOOLS_LIB lists only others */
    FOUND_CLEARED
};

struct sighting {
    enum finding finding;
    bool is_dismissed;
    bool has_started;
    int32_t pid;
    char name[16];
};

void hook_watch_init(struct hook_watch *watch, const skopa_host *host, const char *module)
{
    *watch = (struct hook_watch){
        .host = host, .module = module, .sightings.value_size = sizeof(struct sighting)};
}

void hook_watch_free(struct hook_watch *watch)
{
    skopa_map_free(&watch->sightings);
}

void hook_watch_dismiss(struct hook_watch *watch, int32_t pid)
{
    struct sighting *sighting = skopa_map_put(&watch->sightings, &pid, sizeof pid, NULL);
    if (sighting)
        *sighting = (struct sighting){.is_dismissed = true};
}

static bool has_driver_open(int32_t pid)
{
    char path[64];
    skopa_proc_ids descriptors = {0};
    (void)snprintf(path, sizeof path, "/proc/%d/fd", pid);
    skopa_proc_list_folder(path, &descriptors);
    bool found = false;
    for (size_t i = 0; !found && i < descriptors.count; i++) {
        char link[64] = "";
        (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, descriptors.items[i]);
        found = readlink(path, link, sizeof link - 1) > 0 && strstr(link, KFD_DEVICE);
    }
    SKOPA_ARRAY_FREE(&descriptors);
    return found;
}

static enum finding judge(const struct hook_watch *watch, const char *maps, skopa_buffer *variables,
                          bool has_started)
{
    const char *tools = variables_find(variables, TOOLS_VARIABLE);
    if (strstr(maps, MODULE_ENDING))
        return FOUND_UNHEARD;
    if (!tools_include(tools, watch->module))
        return tools && *tools ? FOUND_REPLACED : FOUND_CLEARED;
    return has_started ? FOUND_PASSED_OVER : FOUND_NOT_STARTED;
}

static void look_at(struct hook_watch *watch, int32_t pid, skopa_buffer *maps,
                    skopa_buffer *variables)
{
    struct sighting *sighting = skopa_map_get(&watch->sightings, &pid, sizeof pid);
    skopa_proc_stat stat;
    if ((sighting && sighting->is_dismissed) || !skopa_proc_read(pid, 0, "maps", maps) ||
        !strstr(skopa_buffer_text(maps), "/" RUNTIME_NAME) || !skopa_proc_read_stat(pid, 0, &stat))
        return;
    bool has_started = (sighting && sighting->has_started) || has_driver_open(pid);
    if (!variables_read(pid, variables) ||
        !(sighting = skopa_map_put(&watch->sightings, &pid, sizeof pid, NULL)))
        return;
    sighting->finding = judge(watch, skopa_buffer_text(maps), variables, has_started);
    sighting->has_started = has_started;
    sighting->pid = pid;
    memcpy(sighting->name, stat.name, sizeof sighting->name);
}

static uint64_t cpu_time(void)
{
    return skopa_clock_read(CLOCK_THREAD_CPUTIME_ID);
}

void hook_watch_poll(struct hook_watch *watch)
{
    uint64_t start = watch->host->now(watch->host);
    if (start < watch->next_look)
        return;
    if (!watch->first_look)
        watch->first_look = start;
    skopa_proc_ids processes = {0};
    skopa_buffer maps = {0};
    skopa_buffer variables = {0};
    uint64_t cpu_start = cpu_time();
    skopa_proc_list_descendants(&processes);
    for (size_t i = 0; i < processes.count; i++)
        look_at(watch, processes.items[i], &maps, &variables);
    SKOPA_ARRAY_FREE(&processes);
    skopa_buffer_free(&maps);
    skopa_buffer_free(&variables);
    uint64_t cost = cpu_time() - cpu_start;
    watch->spent += cost;
    uint64_t for_cost = watch->spent > FIRST_ALLOWANCE ? cost * PAUSE_PER_COST : 0;
    uint64_t for_age = (start - watch->first_look) / 8;
    for_age = for_age < SHORTEST_PAUSE ? SHORTEST_PAUSE : for_age;
    for_age = for_age > LONGEST_PAUSE ? LONGEST_PAUSE : for_age;
    watch->next_look = start + (for_cost > for_age ? for_cost : for_age);
}

static void explain(const struct sighting *sighting, skopa_error *notice)
{
    static const struct {
        const char *cause;
        const char *remedy;
    } texts[] = {
        [FOUND_NOT_STARTED] = {"it loaded the HSA runtime, but did not start it or failed to",
                               "If it was meant to use a GPU, see whether rocminfo works in its "
                               "place."},
        [FOUND_UNHEARD] =
            {"the runtime loaded skopa's module, which could not reach skopa",
             "Pass on the variables SKOPA_*, or run skopa inside the same container."},
        [FOUND_PASSED_OVER] =
            {"its HSA runtime opened the driver, but never loaded skopa's module",
             "The runtime may have failed to start, or the program may have changed " TOOLS_VARIABLE
             ".\n"
             "In a container, skopa's folder lib/skopa must be at the same path."},
        [FOUND_REPLACED] = {TOOLS_VARIABLE " was given to another tool on the way to it",
                            "Leave out that tool, or have it add to the variable."},
        [FOUND_CLEARED] = {TOOLS_VARIABLE " was cleared on the way to it",
                           "Pass on HSA_TOOLS_* and SKOPA_*, or start skopa after what clears "
                           "them: env -i, sudo, --cleanenv, --export=NONE"},
    };
    skopa_fail(notice, SKOPA_ERROR_NOT_FOUND, "%s (pid %d) was not traced: %s", sighting->name,
               sighting->pid, texts[sighting->finding].cause);
    skopa_advise(notice, "%s", texts[sighting->finding].remedy);
}

/* A fork of a traced process has the module and never speaks, and one that has changed its title
 * seems to have no environment. So being sure takes a started runtime without the module. */
static const struct sighting *find_most_telling(const struct hook_watch *watch, bool must_be_sure)
{
    const struct sighting *best = NULL;
    for (uint32_t id = 1; id <= skopa_map_count(&watch->sightings); id++) {
        const struct sighting *each = skopa_map_value(&watch->sightings, id);
        bool is_sure = each->has_started && each->finding != FOUND_UNHEARD;
        if ((is_sure || !must_be_sure) && each->finding > (best ? best->finding : FOUND_NOTHING))
            best = each;
    }
    return best;
}

void hook_watch_explain_silence(const struct hook_watch *watch, skopa_error *notice)
{
    const struct sighting *sighting = find_most_telling(watch, false);
    if (sighting) {
        explain(sighting, notice);
        return;
    }
    skopa_fail(notice, SKOPA_ERROR_NOT_FOUND,
               "nothing was traced: no process was seen to load the HSA runtime");
    skopa_advise(notice, "If the program uses a GPU through another process, as with docker, ssh "
                         "or srun, start skopa there: srun skopa run ...");
    skopa_advise(notice, "If it ended within moments, see that nothing on the way clears "
                         "HSA_TOOLS_* and SKOPA_*.");
}

bool hook_watch_explain_escape(const struct hook_watch *watch, skopa_error *notice)
{
    const struct sighting *sighting = find_most_telling(watch, true);
    if (sighting)
        explain(sighting, notice);
    return sighting != NULL;
}
