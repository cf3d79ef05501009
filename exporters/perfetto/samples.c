/* Perfetto's PerfSample packets.
 *
 * They carry no CPU and no count. Perfetto would add a row for each CPU, and its versions disagree
 * on whether the count is a running total. */
#include "samples.h"

#include <skopa/schemas.h>

#include <inttypes.h>

/* Weights count as unequal when their standard deviation is more than this part of their mean. */
#define MAX_WEIGHT_SPREAD 0.25

/* What the samples of one schema share. */
struct sample_kind {
    const skopa_schema *schema; /* NULL until the first */
    uint32_t root;              /* a frame above all its stacks, or 0 for CPU samples */
    double count;               /* of those with a weight */
    double sum;
    double sum_of_squares;
    uint64_t lightest;
    uint64_t heaviest;
};

void samples_init(struct samples *samples, struct tracks *tracks, const skopa_export_host *host)
{
    *samples = (struct samples){.trace = tracks->trace, .tracks = tracks, .thinning.host = host};
    stacks_init(&samples->stacks, tracks->trace);
    stand_ins_init(&samples->stand_ins, tracks);
}

void samples_free(struct samples *samples)
{
    stacks_free(&samples->stacks);
    stand_ins_free(&samples->stand_ins);
    SKOPA_ARRAY_FREE(&samples->kinds);
}

static struct sample_kind *kind_of(struct samples *samples, const struct layout *layout,
                                   const skopa_record *record)
{
    struct sample_kind *kind =
        trace_allocated(samples->trace, SKOPA_ARRAY_REACH(&samples->kinds, record->schema));
    if (!kind || kind->schema)
        return kind;
    *kind = (struct sample_kind){.schema = layout->schema, .lightest = UINT64_MAX};
    /* The label keeps kinds apart in a graph of a selection that spans several. */
    if (strcmp(layout->schema->name, skopa_schema_samples()->name) != 0) {
        char label[SKOPA_MAX_NAME + sizeof "[]"];
        (void)snprintf(label, sizeof label, "[%s]", layout->schema->name);
        kind->root = stacks_add_label(&samples->stacks, label);
    }
    return kind;
}

static void weigh(struct sample_kind *kind, uint64_t weight)
{
    kind->count++;
    kind->sum += (double)weight;
    kind->sum_of_squares += (double)weight * (double)weight;
    if (weight < kind->lightest)
        kind->lightest = weight;
    if (weight > kind->heaviest)
        kind->heaviest = weight;
}

static bool find_thread(struct samples *samples, const struct sample_kind *kind,
                        const skopa_record *record, struct thread_ids *ids)
{
    const struct track *track = tracks_use(samples->tracks, record->track, record->time);
    if (!track)
        return false;
    if (kind->root || track->kind != SKOPA_TRACK_THREAD)
        return stand_ins_find(&samples->stand_ins, record->schema, record->track, ids);
    *ids = (struct thread_ids){track->pid, track->tid};
    return true;
}

/* How often to write a record, so that the graph shows its weight where that is a count. */
static uint64_t count_copies(struct samples *samples, struct sample_kind *kind,
                             const struct layout *layout, const skopa_record *record)
{
    uint64_t weight = layout_value(layout, record, SKOPA_ROLE_WEIGHT, SKOPA_MISSING_UNSIGNED);
    if (layout->kind != PUBLISHED_GPU_SAMPLES) {
        if (weight != SKOPA_MISSING_UNSIGNED)
            weigh(kind, weight);
        return 1;
    }
    return thinning_copies(&samples->thinning, weight);
}

void samples_add(struct samples *samples, const struct layout *layout, const skopa_record *record)
{
    struct trace *trace = samples->trace;
    struct sample_kind *kind = kind_of(samples, layout, record);
    struct thread_ids ids;
    if (!kind || !find_thread(samples, kind, record, &ids))
        return;
    skopa_stack_id stack = (skopa_stack_id)layout_value(layout, record, SKOPA_ROLE_STACK, 0);
    uint32_t callstack = stacks_intern(&samples->stacks, kind->root, stack);
    for (uint64_t left = count_copies(samples, kind, layout, record); left > 0; left--) {
        struct packet packet = trace_open_packet(trace, record->time, PACKET_PERF_SAMPLE);
        protobuf_add_varint(&trace->packets, SAMPLE_PID, (uint32_t)ids.pid);
        protobuf_add_varint(&trace->packets, SAMPLE_TID, (uint32_t)ids.tid);
        protobuf_add_varint(&trace->packets, SAMPLE_CALLSTACK, callstack);
        trace_close_packet(trace, packet);
        census_add(&trace->census, record->time);
    }
}

static bool has_unequal_weights(const struct sample_kind *kind)
{
    return kind->count * kind->sum_of_squares >
           (1 + MAX_WEIGHT_SPREAD * MAX_WEIGHT_SPREAD) * kind->sum * kind->sum;
}

void samples_finish(struct samples *samples, struct run *run)
{
    skopa_error notice;
    if (thinning_explain(&samples->thinning, "the flame graph", &notice))
        run_add_notice(run, &(skopa_notice){"perfetto", notice.what, notice.remedy, ""});
    for (size_t i = 0; i < samples->kinds.count; i++) {
        const struct sample_kind *kind = &samples->kinds.items[i];
        if (!has_unequal_weights(kind))
            continue;
        int weight = skopa_schema_find_role(kind->schema, SKOPA_ROLE_WEIGHT);
        const char *field = skopa_schema_field(kind->schema, (uint32_t)weight)->name;
        skopa_fail(&notice, SKOPA_OK,
                   "the flame graph counts all %s alike, but their %s runs from %" PRIu64
                   " to %" PRIu64,
                   kind->schema->name, field, kind->lightest, kind->heaviest);
        skopa_advise(&notice,
                     "For true shares, sum %s in the table %s of the sqlite or csv output.", field,
                     kind->schema->name);
        run_add_notice(run, &(skopa_notice){"perfetto", notice.what, notice.remedy, ""});
    }
}
