/* A record belongs to the task of its track, or else to the one in its fields `pid` and `tid`. What
 * cannot be told to be the choice's is left out, so that no figure is of more than it claims. */
#include "capture/sieve.h"

#include <skopa/collector.h>
#include <skopa/gpu.h>
#include <skopa/metrics.h>
#include <skopa/plugin.h>
#include <skopa/schemas.h>
#include <skopa/util/buffer.h>

#include <inttypes.h>

enum treatment {
    BY_TASK,
    ALWAYS,
    NEVER,
    OF_THE_PROGRAM, /* counts all tasks together: only time can cut it */
    SELECTION
};

/* The indexes of fields, or -1. */
struct sieve_layout {
    uint32_t shape;
    enum treatment treatment;
    int duration, unselected, flow_in, flow_out, cpu_weight, gpu_weight;
    int pid, tid, dispatch, region;
};

struct subject {
    const struct sieve_layout *layout;
    const skopa_record *record;
    uint64_t pid; /* or 0 */
    uint64_t tid;
    bool is_on_thread; /* by its track: a launcher's fields do not say when it launched */
};

static int find_field(const skopa_schema *schema, const char *name, enum skopa_type type)
{
    for (uint32_t i = 0; i < schema->field_count; i++) {
        if (schema->fields[i].type == type && strcmp(schema->fields[i].name, name) == 0)
            return (int)i;
    }
    return -1;
}

static enum treatment treatment_of(const skopa_schema *schema)
{
    const struct {
        const skopa_schema *schema;
        enum treatment treatment;
    } known[] = {{skopa_schema_losses(), ALWAYS},
                 {skopa_schema_cpu_time(), NEVER},
                 {skopa_schema_counter_readings(), OF_THE_PROGRAM},
                 {skopa_schema_counter_slices(), OF_THE_PROGRAM},
                 {skopa_schema_counter_samples(), OF_THE_PROGRAM},
                 {skopa_schema_selection(), SELECTION}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(known); i++) {
        if (strcmp(schema->name, known[i].schema->name) == 0)
            return known[i].treatment;
    }
    return schema->shape == SKOPA_SHAPE_METADATA ? ALWAYS : BY_TASK;
}

static struct sieve_layout layout_of(const skopa_schema *schema)
{
    bool is_cpu_sample = strcmp(schema->name, skopa_schema_samples()->name) == 0;
    bool is_gpu_sample = strcmp(schema->name, skopa_schema_gpu_samples()->name) == 0;
    return (struct sieve_layout){
        .shape = schema->shape,
        .treatment = treatment_of(schema),
        .duration = skopa_schema_find_role(schema, SKOPA_ROLE_DURATION),
        .unselected = skopa_schema_find_role(schema, SKOPA_ROLE_UNSELECTED),
        .flow_in = skopa_schema_find_role(schema, SKOPA_ROLE_FLOW_IN),
        .flow_out = skopa_schema_find_role(schema, SKOPA_ROLE_FLOW_OUT),
        .cpu_weight = is_cpu_sample ? skopa_schema_find_role(schema, SKOPA_ROLE_WEIGHT) : -1,
        .gpu_weight = is_gpu_sample ? skopa_schema_find_role(schema, SKOPA_ROLE_WEIGHT) : -1,
        .pid = find_field(schema, "pid", SKOPA_TYPE_UNSIGNED),
        .tid = find_field(schema, "tid", SKOPA_TYPE_UNSIGNED),
        .dispatch = find_field(schema, "dispatch_id", SKOPA_TYPE_UNSIGNED),
        .region = find_field(schema, "region", SKOPA_TYPE_STRING)};
}

static void add_options(skopa_buffer *text, const char *option, const struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        skopa_buffer_printf(text, "%s%s ", text->size ? " " : "", option);
        skopa_buffer_add_shell_word(text, patterns->items[i]);
    }
}

static bool describe(struct sieve *sieve, const char *recorded_selection)
{
    const struct read_filter *filter = &sieve->choice.filter;
    skopa_buffer text = {0};
    add_options(&text, "--process", &filter->processes);
    add_options(&text, "--thread", &filter->threads);
    add_options(&text, "--region", &filter->regions);
    if (filter->scope != SCOPE_THREAD)
        skopa_buffer_printf(&text, " --region-scope %s",
                            filter->scope == SCOPE_RUN ? "run" : "process");
    sieve->options = skopa_buffer_take(&text);
    if (filter->regions.count == 0)
        return sieve->options != NULL;
    if (recorded_selection)
        skopa_buffer_printf(&text, "%s, and", recorded_selection);
    add_options(&text, "--region", &filter->regions);
    sieve->selection = skopa_buffer_take(&text);
    return sieve->options && sieve->selection;
}

bool sieve_prepare(struct sieve *sieve, const skopa_catalog *catalog)
{
    uint32_t count = catalog->count(catalog, SKOPA_CATALOG_SCHEMAS);
    if (!SKOPA_ARRAY_RESIZE(&sieve->layouts, count + 1))
        return false;
    for (uint32_t id = 1; id <= count; id++) {
        if (catalog->schema(catalog, id))
            sieve->layouts.items[id] = layout_of(catalog->schema(catalog, id));
    }
    return describe(sieve, catalog->find_fact(catalog, "selection"));
}

static bool has_regions(const struct sieve *sieve)
{
    return sieve->choice.filter.regions.count > 0;
}

bool sieve_needs_links(const struct sieve *sieve)
{
    bool has_dispatches = false;
    for (size_t id = 1; id < sieve->layouts.count; id++)
        has_dispatches |= sieve->layouts.items[id].shape && sieve->layouts.items[id].dispatch >= 0;
    return has_regions(sieve) || (has_dispatches && sieve->choice.filter.threads.count > 0);
}

/* 0 where there is no such field, or no value in it. */
static uint64_t value_at(const skopa_record *record, int index)
{
    uint64_t value = index < 0 ? 0 : skopa_record_values(record)[index].u;
    return value == SKOPA_MISSING_UNSIGNED ? 0 : value;
}

static struct subject subject_of(const struct sieve *sieve, const skopa_catalog *catalog,
                                 const skopa_record *record)
{
    const struct sieve_layout *layout = &sieve->layouts.items[record->schema];
    const skopa_track *track = catalog->track(catalog, record->track);
    bool is_on_thread = track && track->tid;
    return (struct subject){
        layout, record, track && track->pid ? (uint32_t)track->pid : value_at(record, layout->pid),
        is_on_thread ? (uint32_t)track->tid : value_at(record, layout->tid), is_on_thread};
}

static bool is_level(const struct sieve_layout *layout)
{
    return layout->shape == SKOPA_SHAPE_COUNTER && layout->duration < 0;
}

/* A record that cannot say how much of it lies outside must lie wholly inside. */
static bool is_inside(const struct sieve *sieve, const struct subject *subject,
                      struct history *history, uint64_t *outside)
{
    const struct sieve_layout *layout = subject->layout;
    uint64_t from = subject->record->time;
    uint64_t length =
        layout->duration < 0 ? 0 : skopa_record_values(subject->record)[layout->duration].u;
    if (length == SKOPA_MISSING_UNSIGNED)
        length = sieve->choice.end > from ? sieve->choice.end - from : 0;
    if (!history || length >= UINT64_MAX - from)
        return false;
    uint64_t inside = history_amount(history, from, from + (length ? length : 1));
    *outside = length ? length - inside : 0;
    return inside > 0 && (layout->unselected >= 0 || *outside == 0);
}

static bool was_launched_inside(const struct sieve *sieve, const skopa_catalog *catalog,
                                const struct subject *subject)
{
    uint64_t flow = value_at(subject->record, subject->layout->flow_in);
    uint64_t region = value_at(subject->record, subject->layout->region);
    return skopa_map_find(&sieve->flows, &flow, sizeof flow) ||
           choice_has_region(&sieve->choice, catalog->string(catalog, (skopa_string_id)region));
}

static bool keeps_task_record(struct sieve *sieve, const skopa_catalog *catalog,
                              const struct subject *subject, uint64_t *outside)
{
    struct choice *choice = &sieve->choice;
    const struct sieve_layout *layout = subject->layout;
    bool is_by_thread = choice->filter.threads.count > 0;
    /* A level, such as a GPU's power, stands on the track of what it describes. */
    if (!(subject->pid == 0 && is_level(layout)) &&
        !choice_has_task(choice, subject->pid, subject->tid))
        return false;
    if (!subject->tid && layout->dispatch >= 0) {
        const uint64_t key[] = {subject->pid, value_at(subject->record, layout->dispatch)};
        return !(is_by_thread || has_regions(sieve)) ||
               skopa_map_find(&sieve->dispatches, key, sizeof key);
    }
    if (!subject->tid && is_by_thread && !is_level(layout))
        return false;
    if (!has_regions(sieve))
        return true;
    if (!subject->is_on_thread && layout->flow_in >= 0)
        return was_launched_inside(sieve, catalog, subject);
    return is_inside(sieve, subject,
                     subject->tid ? choice_history(choice, subject->pid, subject->tid)
                                  : &choice->selected,
                     outside);
}

static bool keeps(struct sieve *sieve, const skopa_catalog *catalog, const struct subject *subject,
                  uint64_t *outside)
{
    switch (subject->layout->treatment) {
    case BY_TASK:
        return keeps_task_record(sieve, catalog, subject, outside);
    case OF_THE_PROGRAM:
        return !read_filter_chooses_tasks(&sieve->choice.filter) &&
               is_inside(sieve, subject, &sieve->choice.selected, outside);
    case SELECTION:
        return !has_regions(sieve);
    default:
        return subject->layout->treatment == ALWAYS;
    }
}

bool sieve_keeps(struct sieve *sieve, const skopa_catalog *catalog, skopa_record *record)
{
    if (record->schema >= sieve->layouts.count)
        return false;
    const struct subject subject = subject_of(sieve, catalog, record);
    uint64_t outside = 0;
    if (!keeps(sieve, catalog, &subject, &outside))
        return false;
    int index = subject.layout->unselected;
    if (index >= 0 && outside > value_at(record, index))
        ((skopa_value *)(void *)(record + 1))[index].u = outside;
    return true;
}

bool sieve_link(struct sieve *sieve, const skopa_catalog *catalog, const skopa_record *record,
                bool is_in_window)
{
    if (record->schema >= sieve->layouts.count)
        return true;
    const struct subject subject = subject_of(sieve, catalog, record);
    const struct sieve_layout *layout = subject.layout;
    uint64_t outside;
    if (!subject.tid) {
        if (is_in_window && !value_at(record, layout->dispatch) &&
            choice_has_task(&sieve->choice, subject.pid, 0))
            sieve->unlinked += value_at(record, layout->gpu_weight);
        return true;
    }
    if (!keeps(sieve, catalog, &subject, &outside)) {
        if (is_in_window && choice_has_task(&sieve->choice, subject.pid, subject.tid) &&
            is_inside(sieve, &subject, &sieve->choice.selected, &outside))
            sieve->others += value_at(record, layout->cpu_weight);
        return true;
    }
    const uint64_t flow = value_at(record, layout->flow_out);
    const uint64_t dispatch[] = {subject.pid, value_at(record, layout->dispatch)};
    return (!flow || skopa_map_intern(&sieve->flows, &flow, sizeof flow, NULL)) &&
           (!dispatch[1] || skopa_map_intern(&sieve->dispatches, dispatch, sizeof dispatch, NULL));
}

bool sieve_mark(const struct sieve *sieve, struct catalog *catalog)
{
    catalog->left_out = &sieve->choice.left_out;
    return catalog_set_fact(catalog, "filter", sieve->options) &&
           (!read_filter_chooses_tasks(&sieve->choice.filter) ||
            catalog_set_fact(catalog, "filter_tasks", "1")) &&
           (!sieve->others ||
            catalog_set_number_fact(catalog, "filter_others_ns", sieve->others)) &&
           (!sieve->selection || catalog_set_fact(catalog, "selection", sieve->selection));
}

bool sieve_conclude(const struct sieve *sieve, struct catalog *catalog)
{
    char what[160];
    (void)snprintf(what, sizeof what,
                   "--thread and --region leave out the GPU samples that have no launch to follow: "
                   "%" PRIu64,
                   sieve->unlinked);
    const skopa_notice notice = {"", what,
                                 "Choose among them with --kernel, --process, --from and --to.",
                                 SKOPA_SUBJECT_GPU_SAMPLES};
    return !sieve->unlinked || catalog_add_notice(catalog, &notice);
}

void sieve_free(struct sieve *sieve)
{
    choice_free(&sieve->choice);
    SKOPA_ARRAY_FREE(&sieve->layouts);
    skopa_map_free(&sieve->flows);
    skopa_map_free(&sieve->dispatches);
    free(sieve->options);
    free(sieve->selection);
}
