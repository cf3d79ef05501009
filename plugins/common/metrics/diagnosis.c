/* The events that cannot be counted are gathered by cause, so that each cause is told once. */
#include "common/metrics/diagnosis.h"

#include "common/counting/trial.h"
#include "common/metrics/counter.h"
#include "common/system.h"

#define NAMES_SHOWN 4

/* The events that are missing for one reason. */
struct absence {
    skopa_error why;
    const char *names[NAMES_SHOWN];
    size_t count;
};

struct diagnosis {
    SKOPA_ARRAY(struct absence) absences;
    bool counts_any;
    bool failed;
};

static void add_absence(struct diagnosis *diagnosis, const char *name, const skopa_error *why)
{
    size_t index = 0;
    while (index < diagnosis->absences.count &&
           strcmp(diagnosis->absences.items[index].why.what, why->what) != 0)
        index++;
    struct absence *absence = SKOPA_ARRAY_REACH(&diagnosis->absences, index);
    diagnosis->failed |= !absence;
    if (!absence)
        return;
    for (size_t i = 0; i < absence->count && i < NAMES_SHOWN; i++) {
        if (strcmp(absence->names[i], name) == 0)
            return;
    }
    absence->why = *why;
    if (absence->count < NAMES_SHOWN)
        absence->names[absence->count] = name;
    absence->count++;
}

/* Opens them all at once, as a run does. */
static void try_software(struct diagnosis *diagnosis, const encoding_list *events)
{
    struct counter *counters = calloc(events->count + 1, sizeof *counters);
    diagnosis->failed |= !counters;
    for (size_t i = 0; counters && i < events->count; i++) {
        skopa_error why;
        if (counter_open(&counters[i], &events->items[i], 0, &why))
            diagnosis->counts_any = true;
        else
            add_absence(diagnosis, events->items[i].name, &why);
    }
    for (size_t i = 0; counters && i < events->count; i++)
        counter_close(&counters[i]);
    free(counters);
}

static void explain(const struct trial_event *event, skopa_error *why)
{
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "%s", event->reason);
    if (event->remedy)
        skopa_advise(why, "%s", event->remedy);
}

static void try_hardware(struct diagnosis *diagnosis, const struct order *order)
{
    struct trial trial;
    if (order->event_count == 0)
        return;
    if (!trial_hold(&trial, order)) {
        diagnosis->failed = true;
        return;
    }
    for (size_t i = 0; i < order->event_count; i++) {
        skopa_error why;
        if (trial.events[i].verdict == VERDICT_COUNTS) {
            diagnosis->counts_any = true;
        } else {
            explain(&trial.events[i], &why);
            add_absence(diagnosis, order->events[i].name, &why);
        }
    }
    trial_free(&trial);
}

static void describe(const struct diagnosis *diagnosis, skopa_error *why)
{
    const struct absence *absences = diagnosis->absences.items;
    skopa_buffer text = {0};
    for (size_t i = 0; i < diagnosis->absences.count; i++) {
        skopa_buffer_printf(&text, "%scannot count ", i ? "; " : "");
        for (size_t name = 0; name < absences[i].count && name < NAMES_SHOWN; name++)
            skopa_buffer_printf(&text, "%s%s", name ? ", " : "", absences[i].names[name]);
        if (absences[i].count > NAMES_SHOWN)
            skopa_buffer_printf(&text, " and %zu more", absences[i].count - NAMES_SHOWN);
        skopa_buffer_printf(&text, ": %s", absences[i].why.what);
    }
    skopa_fail(why, absences[0].why.code, "%s", skopa_buffer_text(&text));
    for (size_t i = 0; i < diagnosis->absences.count; i++) {
        if (!strstr(why->remedy, absences[i].why.remedy))
            skopa_advise(why, "%s", absences[i].why.remedy);
    }
    skopa_buffer_free(&text);
}

/* `why` holds the absences, if there are any. */
static void add_denial(const skopa_error *denial, bool has_absences, skopa_error *why)
{
    skopa_error absences = has_absences ? *why : (skopa_error){0};
    skopa_fail(why, denial->code, "counting from /proc and wait4, since it %.300s%s%.600s",
               denial->what, has_absences ? "; " : "", absences.what);
    if (absences.remedy[0])
        skopa_advise(why, "%s", absences.remedy);
    if (!strstr(absences.remedy, denial->remedy))
        skopa_advise(why, "%s%s", absences.remedy[0] ? "Perf events are refused as well.\n" : "",
                     denial->remedy);
}

enum skopa_availability diagnosis_make(const struct request *request, skopa_error *why)
{
    struct diagnosis diagnosis = {0};
    struct system_limits limits = system_raise_limits();
    try_software(&diagnosis, &request->software);
    for (size_t i = 0; i < request->kinds.count; i++)
        try_hardware(&diagnosis, &request->orders[i]);
    system_restore_limits(&limits);
    bool has_absences = diagnosis.absences.count > 0;
    if (has_absences)
        describe(&diagnosis, why);
    SKOPA_ARRAY_FREE(&diagnosis.absences);
    if (diagnosis.failed) {
        skopa_fail_memory(why);
        return SKOPA_UNAVAILABLE;
    }
    skopa_error denial;
    if (event_check_access(&denial))
        return has_absences ? SKOPA_DEGRADED : SKOPA_AVAILABLE;
    if (diagnosis.counts_any)
        add_denial(&denial, has_absences, why);
    else
        *why = denial;
    return diagnosis.counts_any ? SKOPA_DEGRADED : SKOPA_UNAVAILABLE;
}

bool diagnosis_check_cycles(const struct request *request, skopa_error *why)
{
    bool has_failure = false;
    for (size_t i = 0; i < request->kinds.count; i++) {
        struct order cycles = request->orders[i];
        struct trial trial;
        if (cycles.event_count == 0)
            continue;
        cycles.event_count = 1;
        if (!trial_hold(&trial, &cycles))
            return skopa_fail_memory(why);
        has_failure = trial.events[0].verdict != VERDICT_COUNTS;
        if (has_failure)
            explain(&trial.events[0], why);
        trial_free(&trial);
        if (!has_failure)
            break;
    }
    return !has_failure;
}
