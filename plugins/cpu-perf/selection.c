/* The events that the config names. */
#include "selection.h"

#include "counter.h"

#include "common/system.h"

#include <skopa/util/buffer.h>

#include <strings.h>

#define MAX_EVENTS 256

/* The events that are missing for one reason. */
struct absence {
    skopa_error why;
    skopa_buffer names;
};

static bool is_selected(const selection *events, const char *name)
{
    for (size_t i = 0; i < events->count; i++) {
        if (strcasecmp(events->items[i].name, name) == 0)
            return true;
    }
    return false;
}

bool selection_read(const skopa_setting *names, selection *events, skopa_error *error)
{
    if (names->count == 0 || names->count > MAX_EVENTS) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "events has %zu names", names->count);
        return skopa_advise(error, "Name from 1 to %d of those in: skopa list events", MAX_EVENTS);
    }
    for (size_t i = 0; i < names->count; i++) {
        struct encoding encoding;
        if (!encoding_parse(names->items[i], &encoding, error))
            return false;
        if (is_selected(events, encoding.name))
            continue;
        struct encoding *slot = SKOPA_ARRAY_PUSH(events);
        if (!slot)
            return skopa_fail_memory(error);
        *slot = encoding;
    }
    return true;
}

static void describe(struct absence *absences, size_t count, skopa_error *why)
{
    skopa_buffer text = {0};
    for (size_t i = 0; i < count; i++)
        skopa_buffer_printf(&text, "%scannot count %s: %s", i ? "; " : "",
                            skopa_buffer_text(&absences[i].names), absences[i].why.what);
    skopa_fail(why, absences[0].why.code, "%s", skopa_buffer_text(&text));
    for (size_t i = 0; i < count; i++) {
        if (absences[i].why.remedy[0])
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

/* Opens them all at once, as a run does. Returns how many absences there are. */
static size_t find_absences(const selection *events, struct absence *absences, bool *counts_any)
{
    struct counter counters[MAX_EVENTS];
    struct system_limits limits = system_raise_limits();
    struct pmu_cores cores = pmu_find_cores();
    size_t count = 0;
    for (size_t i = 0; i < events->count; i++) {
        if (counter_open(&counters[i], &events->items[i], &cores, 0, &absences[count].why)) {
            *counts_any = true;
            continue;
        }
        struct absence *absence = absences;
        while (strcmp(absence->why.what, absences[count].why.what) != 0)
            absence++;
        count += absence == &absences[count];
        skopa_buffer_printf(&absence->names, "%s%s", absence->names.size ? ", " : "",
                            events->items[i].name);
    }
    for (size_t i = 0; i < events->count; i++)
        counter_close(&counters[i]);
    system_restore_limits(&limits);
    return count;
}

enum skopa_availability selection_try(const selection *events, skopa_error *why)
{
    struct absence *absences = calloc(events->count + 1, sizeof *absences);
    if (!absences) {
        skopa_fail_memory(why);
        return SKOPA_UNAVAILABLE;
    }
    bool counts_any = false;
    size_t count = find_absences(events, absences, &counts_any);
    if (count > 0)
        describe(absences, count, why);
    for (size_t i = 0; i < count; i++)
        skopa_buffer_free(&absences[i].names);
    free(absences);
    skopa_error denial;
    if (event_check_access(&denial))
        return count == 0 ? SKOPA_AVAILABLE : SKOPA_DEGRADED;
    if (counts_any)
        add_denial(&denial, count > 0, why);
    else
        *why = denial;
    return counts_any ? SKOPA_DEGRADED : SKOPA_UNAVAILABLE;
}
