/* All of this runs in the survey's child. */
#include "list_counters.h"

#include <skopa/ext/events.h>

#include <inttypes.h>

const struct column event_columns[] = {
    {"plugin", CELL_TEXT, NULL}, {"name", CELL_TEXT, NULL}, {"status", CELL_TEXT, NULL},
    {"core", CELL_TEXT, NULL},   {"code", CELL_TEXT, NULL}, {"description", CELL_TEXT, NULL},
    {"reason", CELL_TEXT, NULL},
};

const struct column metric_columns[] = {
    {"plugin", CELL_TEXT, NULL}, {"name", CELL_TEXT, NULL}, {"status", CELL_TEXT, NULL},
    {"core", CELL_TEXT, NULL},   {"sets", CELL_TEXT, NULL}, {"description", CELL_TEXT, NULL},
    {"needs", CELL_TEXT, NULL},  {"unit", CELL_TEXT, NULL}, {"formula", CELL_TEXT, NULL},
    {"reason", CELL_TEXT, NULL},
};

/* All zero where the plugin has no such extension, or does not know the core that was named. */
static skopa_events find_extension(const struct survey *survey, const struct host *host)
{
    const skopa_plugin *plugin = &host->plugin->descriptor;
    const skopa_events *offered =
        plugin->collector && plugin->extension ? plugin->extension(SKOPA_EXT_EVENTS) : NULL;
    skopa_events events = {0};
    if (offered)
        memcpy(&events, offered, offered->size < sizeof events ? offered->size : sizeof events);
    if (!survey->argument)
        return events;
    for (const char *const *core = events.known_cores ? events.known_cores() : NULL; core && *core;
         core++) {
        if (strcmp(*core, survey->argument) == 0)
            return events;
    }
    return (skopa_events){0};
}

/* What is of another machine has not been tried. */
static const char *status_of(const struct survey *survey, const char *reason)
{
    if (reason)
        return "missing";
    return survey->argument ? "defined" : "available";
}

static void visit_event(void *context, const skopa_event_info *event)
{
    struct survey *survey = context;
    const char *const cells[EVENT_COLUMNS] = {
        survey->name, event->name, status_of(survey, event->reason),
        event->core,  event->code, event->description,
        event->reason};
    survey_add_row(survey, cells, EVENT_COLUMNS);
}

static void visit_metric(void *context, const skopa_metric_info *metric)
{
    struct survey *survey = context;
    const char *const cells[METRIC_COLUMNS] = {
        survey->name,   metric->name, status_of(survey, metric->reason),
        metric->core,   metric->sets, metric->description,
        metric->events, metric->unit, metric->formula,
        metric->reason};
    survey_add_row(survey, cells, METRIC_COLUMNS);
}

static void visit_core(void *context, const skopa_core_info *core)
{
    char counters[16];
    (void)snprintf(counters, sizeof counters, "%" PRIu32, core->counters);
    const char *const cells[] = {core->name, counters, core->reason};
    survey_add_row(context, cells, SKOPA_COUNT_OF(cells));
}

void ask_events(struct survey *survey, const struct host *host)
{
    survey->step = "asked for its events";
    skopa_events events = find_extension(survey, host);
    skopa_fail(&survey->why, SKOPA_ERROR_PLUGIN, "it gave no reason for not listing its events");
    if (events.list &&
        !events.list(&host->api, survey->argument, visit_event, survey, &survey->why))
        survey->status = SKOPA_UNAVAILABLE;
}

void ask_metrics(struct survey *survey, const struct host *host)
{
    survey->step = "asked for its metrics";
    skopa_events events = find_extension(survey, host);
    skopa_fail(&survey->why, SKOPA_ERROR_PLUGIN, "it gave no reason for not listing its metrics");
    if (events.list_metrics &&
        !events.list_metrics(&host->api, survey->argument, visit_metric, survey, &survey->why))
        survey->status = SKOPA_UNAVAILABLE;
}

void ask_known_cores(struct survey *survey, const struct host *host)
{
    survey->step = "asked for the cores that it knows";
    skopa_events events = find_extension(survey, host);
    for (const char *const *core = events.known_cores ? events.known_cores() : NULL; core && *core;
         core++)
        survey_add_row(survey, core, 1);
}

void ask_probe_and_cores(struct survey *survey, const struct host *host)
{
    survey_probe(survey, host);
    survey->step = "asked for this machine's cores";
    skopa_events events = find_extension(survey, host);
    skopa_error ignored; /* the probe has told it */
    if (events.list_cores)
        (void)events.list_cores(&host->api, visit_core, survey, &ignored);
}
