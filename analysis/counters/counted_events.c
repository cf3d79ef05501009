/* Keeping the events. A later declaration replaces the earlier. */
#include "counters/counted_events.h"

#include <skopa/schemas.h>

struct counted_events counted_events_make(const skopa_catalog *catalog)
{
    return (struct counted_events){.catalog = catalog,
                                   .window = facts_window(catalog),
                                   .all.value_size = sizeof(struct counted_event)};
}

void counted_events_free(struct counted_events *events)
{
    skopa_map_free(&events->all);
}

/* False when out of memory. Past the limit, `*event` is NULL. */
static bool mention(struct counted_events *events, skopa_value name, skopa_value core,
                    struct counted_event **event)
{
    const char *name_text = definitions_text(events->catalog, name);
    const char *core_text = definitions_text(events->catalog, core);
    const uint64_t key[] = {name.u, core_text ? core.u : 0};
    bool is_full = counted_events_count(events) == MOST_COUNTER_EVENTS;
    *event = is_full ? skopa_map_get(&events->all, key, sizeof key)
                     : skopa_map_put(&events->all, key, sizeof key, NULL);
    if (!*event) {
        events->is_cut |= is_full;
        return is_full;
    }
    (*event)->name = name_text ? name_text : "[unnamed]";
    (*event)->core = core_text;
    return true;
}

bool counted_events_declare(struct counted_events *events, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct counted_event *event;
    bool good = mention(events, values[SKOPA_EVENT_NAME], values[SKOPA_EVENT_CORE], &event);
    if (!event)
        return good;
    event->unit = definitions_text(events->catalog, values[SKOPA_EVENT_UNIT]);
    event->refusal = definitions_text(events->catalog, values[SKOPA_EVENT_REASON]);
    event->note = definitions_text(events->catalog, values[SKOPA_EVENT_NOTE]);
    return true;
}

bool counted_events_add_member(struct counted_events *events, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct counted_event *event;
    return mention(events, values[SKOPA_MEMBER_NAME], values[SKOPA_MEMBER_CORE], &event);
}

bool counted_events_add_reading(struct counted_events *events, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct counted_event *event;
    bool good = mention(events, values[SKOPA_READING_NAME], (skopa_value){0}, &event);
    if (!event)
        return good;
    if (!event->unit)
        event->unit = definitions_text(events->catalog, values[SKOPA_READING_UNIT]);
    readings_add(&event->readings, &events->window, record);
    return true;
}

size_t counted_events_count(const struct counted_events *events)
{
    return skopa_map_count(&events->all);
}

const struct counted_event *counted_events_get(const struct counted_events *events, size_t index)
{
    return skopa_map_value(&events->all, (uint32_t)index + 1);
}

const struct counted_event *counted_events_find(const struct counted_events *events,
                                                skopa_formula_name name, const char *core)
{
    const struct counted_event *shared = NULL;
    for (size_t i = 0; i < counted_events_count(events); i++) {
        const struct counted_event *event = counted_events_get(events, i);
        if (!skopa_formula_name_is(name, event->name, strlen(event->name)))
            continue;
        if (is_same_text(event->core, core))
            return event;
        if (!event->core && !shared)
            shared = event;
    }
    return shared;
}
