/* Puts the checks in order. What keeps every program from the GPUs makes the collector unavailable.
 * What depends on the program only degrades it, and the run then shows how it turned out. */
#include "diagnosis.h"

#include "counter_listing.h"
#include "devices.h"
#include "hook_tools.h"
#include "installation.h"
#include "variables.h"
#include "visibility.h"

struct verdict {
    uint32_t availability;
    skopa_error *why;
};

/* The gravest cause comes with its remedy, and the others are named after it. */
static void weigh(struct verdict *verdict, uint32_t availability, const skopa_error *cause)
{
    if (availability > verdict->availability) {
        verdict->availability = availability;
        *verdict->why = *cause;
    } else if (availability != SKOPA_AVAILABLE) {
        skopa_advise(verdict->why, "Also, %.900s.", cause->what);
    }
}

static void check_gpus(struct verdict *verdict, const struct visibility *visibility)
{
    struct topology usable;
    skopa_error cause;
    weigh(verdict, devices_find(&usable, &cause), &cause);
    if (verdict->availability != SKOPA_UNAVAILABLE)
        weigh(verdict, visibility_judge(visibility, &usable, &cause), &cause);
    topology_free(&usable);
}

uint32_t diagnosis_probe(const skopa_host *host, skopa_error *why)
{
    struct verdict verdict = {SKOPA_AVAILABLE, why};
    struct visibility visibility;
    for (size_t i = 0; i < VISIBLE_COUNT; i++)
        visibility.values[i] = host->variable(host, visibility_names[i]);
    check_gpus(&verdict, &visibility);
    if (verdict.availability == SKOPA_UNAVAILABLE)
        return SKOPA_UNAVAILABLE;
    const struct tool_variables tools = {.tools = host->variable(host, TOOLS_VARIABLE),
                                         .rocprofiler = host->variable(host, ROCPROFILER_VARIABLE),
                                         .preload = host->variable(host, "LD_PRELOAD")};
    skopa_error cause;
    if (!tools_check_alone(&tools, &cause))
        weigh(&verdict, SKOPA_DEGRADED, &cause);
    /* A program may bring its own runtime, so a run waits to see whether one starts. */
    if (!host->is_for_run && !installation_check(host, &cause))
        weigh(&verdict, SKOPA_DEGRADED, &cause);
    if (!host->is_for_run)
        weigh(&verdict, counter_listing_probe(host, &cause), &cause);
    return verdict.availability;
}

uint32_t diagnosis_of_process(const skopa_host *host, int32_t pid, skopa_error *why)
{
    struct verdict verdict = {SKOPA_AVAILABLE, why};
    struct visibility visibility;
    skopa_buffer variables = {0};
    bool is_alive = variables_read(pid, &variables);
    for (size_t i = 0; i < VISIBLE_COUNT; i++)
        visibility.values[i] = is_alive ? variables_find(&variables, visibility_names[i])
                                        : host->variable(host, visibility_names[i]);
    check_gpus(&verdict, &visibility);
    skopa_buffer_free(&variables);
    return verdict.availability;
}
