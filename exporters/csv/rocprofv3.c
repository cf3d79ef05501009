/* Dealing rows out to each process's files. */
#include "rocprofv3.h"

#include "gpu/gpu_doubts.h"
#include "gpu/pc_findings.h"
#include "gpu/thinning.h"
#include "ranks/jobs.h"
#include "rocprofv3_format.h"
#include "rocprofv3_rows.h"
#include "rocprofv3_stats.h"

#include <ctype.h>
#include <inttypes.h>

#define LONGEST_HOST 255

/* `sink` is NULL until it is first written. */
struct file {
    struct table_sink *sink;
    const char *name;
};

struct process_files {
    uint32_t rank;
    const char *stem; /* "HOST/PID" */
    struct {
        struct table table;
        struct file trace;
        struct file summary;
        struct stats stats;
    } domains[DOMAIN_COUNT];
    struct stats domain_stats;
    struct file domain_summary;
    struct file agents;
};

struct rocprofv3 {
    const skopa_export_host *host;
    struct profile profile;
    struct gpu_readings readings;
    struct folder *folder;
    skopa_map names;     /* the stems and the files' names */
    skopa_map processes; /* a struct process_files by rank and pid */
    uint64_t open_regions;
    struct thinning thinning;
};

struct rocprofv3 *rocprofv3_create(const skopa_export_host *host, struct folder *folder,
                                   skopa_error *error)
{
    struct rocprofv3 *layout = malloc(sizeof *layout);
    if (!layout) {
        skopa_fail_memory(error);
        return NULL;
    }
    folder->make_renderer = rocprofv3_renderer_make;
    *layout = (struct rocprofv3){.host = host,
                                 .folder = folder,
                                 .thinning.host = host,
                                 .profile = profile_make(host->catalog),
                                 .readings = gpu_readings_make(host->catalog),
                                 .processes.value_size = sizeof(struct process_files)};
    return layout;
}

void rocprofv3_destroy(struct rocprofv3 *layout)
{
    if (!layout)
        return;
    for (uint32_t id = 1; id <= skopa_map_count(&layout->processes); id++) {
        struct process_files *process = skopa_map_value(&layout->processes, id);
        for (size_t i = 0; i < DOMAIN_COUNT; i++)
            stats_free(&process->domains[i].stats);
        stats_free(&process->domain_stats);
    }
    skopa_map_free(&layout->processes);
    skopa_map_free(&layout->names);
    gpu_readings_free(&layout->readings);
    profile_free(&layout->profile);
    free(layout);
}

/* The host's name comes from the capture, and must not lead out of the folder. */
static void add_host(skopa_buffer *out, const char *host)
{
    host = host && *host ? host : "unknown";
    for (size_t i = 0; host[i] && i < LONGEST_HOST; i++) {
        bool is_plain = isalnum((unsigned char)host[i]) || (i > 0 && strchr(".-", host[i]));
        skopa_buffer_append(out, is_plain ? &host[i] : "_", 1);
    }
}

/* The name's lasting copy; NULL when out of memory. It frees `name`. */
static const char *keep_name(struct rocprofv3 *layout, skopa_buffer *name, bool *is_new)
{
    uint32_t id =
        name->failed ? 0 : skopa_map_intern(&layout->names, name->data, name->size, is_new);
    skopa_buffer_free(name);
    return id ? skopa_map_key(&layout->names, id) : NULL;
}

/* Ranks in containers may have one pid on one host. The later ones' files then name the rank. */
static bool name_process(struct rocprofv3 *layout, struct process_files *process,
                         const struct trace_row *row, skopa_error *error)
{
    const skopa_catalog *catalog = layout->host->catalog;
    skopa_buffer name = {0};
    add_host(&name, jobs_fact(catalog, row->rank, "host"));
    if (!name.failed && !folder_add(layout->folder, skopa_buffer_text(&name), error)) {
        skopa_buffer_free(&name);
        return false;
    }
    skopa_buffer_printf(&name, "/%" PRIu64, row->pid);
    bool is_new = false;
    process->rank = row->rank;
    process->stem = keep_name(layout, &name, &is_new);
    if (process->stem && !is_new) {
        skopa_buffer_printf(&name, "%s-rank-%" PRIu64, process->stem,
                            jobs_rank_cell(catalog, row->rank).u);
        process->stem = keep_name(layout, &name, NULL);
    }
    return process->stem || skopa_fail_memory(error);
}

static bool open_file(struct rocprofv3 *layout, const struct process_files *process,
                      const char *name, struct file *file, skopa_error *error)
{
    if (file->sink)
        return true;
    skopa_buffer whole = {0};
    skopa_buffer_printf(&whole, "%s_%s", process->stem, name);
    file->name = keep_name(layout, &whole, NULL);
    if (!file->name)
        return skopa_fail_memory(error);
    file->sink = layout->folder->store.open(&layout->folder->store, error);
    return file->sink != NULL;
}

static bool add_row(struct rocprofv3 *layout, const struct trace_row *row, skopa_error *error)
{
    const struct domain_files *files = rocprofv3_files(row->domain);
    const uint64_t key[] = {row->rank, row->pid};
    struct process_files *process = skopa_map_put(&layout->processes, key, sizeof key, NULL);
    if (!process || (files->stats &&
                     (!stats_add(&process->domains[row->domain].stats, row->name, row->duration) ||
                      !stats_add(&process->domain_stats, files->label, row->duration))))
        return skopa_fail_memory(error);
    if (!process->stem && !name_process(layout, process, row, error))
        return false;
    struct file *trace = &process->domains[row->domain].trace;
    if (!trace->sink) {
        struct table *table = &process->domains[row->domain].table;
        if (!open_file(layout, process, files->trace.name, trace, error))
            return false;
        *table = files->trace;
        table->name = trace->name;
        if (!trace->sink->begin(trace->sink, table, error))
            return false;
    }
    return trace->sink->row(trace->sink, row->cells, error);
}

static bool add_rows(struct rocprofv3 *layout, const struct trace_row *row, skopa_error *error)
{
    bool is_sample = row->domain == DOMAIN_HOST_TRAP || row->domain == DOMAIN_STOCHASTIC;
    uint64_t copies = is_sample ? thinning_copies(&layout->thinning, row->count) : row->count;
    bool good = true;
    for (uint64_t i = 0; good && i < copies; i++)
        good = add_row(layout, row, error);
    return good;
}

static bool add_counter(void *context, const struct gpu_value *value, skopa_error *error)
{
    struct rocprofv3 *layout = context;
    struct trace_row row;
    rocprofv3_describe_counter(&layout->profile, value, &row);
    return add_row(layout, &row, error);
}

bool rocprofv3_consume(struct rocprofv3 *layout, const skopa_batch *batch, skopa_error *error)
{
    bool good = profile_consume(&layout->profile, batch, error);
    for (uint32_t i = 0; good && i < batch->count; i++) {
        struct trace_row row;
        const skopa_record *record = batch->records[i];
        good = gpu_readings_add(&layout->readings, profile_kind(&layout->profile, record->schema),
                                record, add_counter, layout, error);
        if (!good || !rocprofv3_describe(&layout->profile, record, &row))
            continue;
        if (row.duration == SKOPA_MISSING_UNSIGNED)
            layout->open_regions++;
        else
            good = add_rows(layout, &row, error);
    }
    return good;
}

static bool consume_samples(void *context, const skopa_batch *batch, skopa_error *error)
{
    struct rocprofv3 *layout = context;
    bool good = true;
    for (uint32_t i = 0; good && i < batch->count; i++) {
        struct trace_row row;
        const skopa_record *record = batch->records[i];
        if (profile_kind(&layout->profile, record->schema) == PUBLISHED_GPU_SAMPLES &&
            rocprofv3_describe(&layout->profile, record, &row))
            good = add_rows(layout, &row, error);
    }
    return good;
}

static bool write_summaries(struct rocprofv3 *layout, struct process_files *process,
                            skopa_error *error)
{
    for (enum domain i = 0; i < DOMAIN_COUNT; i++) {
        struct file *file = &process->domains[i].summary;
        if (process->domains[i].trace.sink && rocprofv3_files(i)->stats &&
            !(open_file(layout, process, rocprofv3_files(i)->stats, file, error) &&
              stats_write(&process->domains[i].stats, file->name, file->sink, error)))
            return false;
    }
    const struct gpu_totals *gpu = &layout->profile.gpu;
    struct file *domains = &process->domain_summary;
    struct file *agents = &process->agents;
    return open_file(layout, process, "domain_stats", domains, error) &&
           stats_write(&process->domain_stats, domains->name, domains->sink, error) &&
           (!gpu_totals_first(gpu, process->rank) ||
            (open_file(layout, process, "agent_info", agents, error) &&
             rocprofv3_write_agents(gpu, process->rank, agents->name, agents->sink, error)));
}

bool rocprofv3_flush(struct rocprofv3 *layout, skopa_error *error)
{
    for (uint32_t id = 1; id <= skopa_map_count(&layout->processes); id++) {
        if (!write_summaries(layout, skopa_map_value(&layout->processes, id), error))
            return false;
    }
    return folder_flush(layout->folder, error);
}

static void tell_of_missing_samples(const struct rocprofv3 *layout)
{
    const skopa_export_host *host = layout->host;
    uint64_t lost = profile_lost(&layout->profile, SKOPA_SUBJECT_GPU_SAMPLES);
    skopa_error notice;
    if (lost > 0) {
        skopa_fail(&notice, SKOPA_OK,
                   "the rocprofv3 files lack the GPU samples that were lost or invalid: %" PRIu64,
                   lost);
        skopa_advise(&notice, "For the reasons: skopa report RUN --view pc");
        host->notice(host, &notice);
    }
    if (thinning_explain(&layout->thinning, "the layout rocprofv3", &notice))
        host->notice(host, &notice);
}

/* These files have no place for notices and losses. */
bool rocprofv3_finish(struct rocprofv3 *layout, skopa_error *error)
{
    const skopa_export_host *host = layout->host;
    if (!thinning_finish(&layout->thinning, consume_samples, layout, error))
        return false;
    skopa_error notice;
    skopa_buffer doubts = {0};
    gpu_doubts_describe(&layout->profile, &doubts);
    if (skopa_map_count(&layout->processes) == 0) {
        skopa_fail(&notice, SKOPA_OK,
                   "the layout rocprofv3 wrote no file: there are no kernels, "
                   "copies, HIP calls or markers");
        skopa_advise(&notice, "For the reason: skopa report RUN --view kernels\n"
                              "For all that was recorded, leave the option layout out.");
        host->notice(host, &notice);
    } else if (doubts.size > 0) {
        skopa_fail(&notice, SKOPA_OK, "the rocprofv3 files may not hold all that ran: %s",
                   skopa_buffer_text(&doubts));
        host->notice(host, &notice);
    }
    skopa_buffer_free(&doubts);
    if (gpu_counts_exist(&layout->profile.gpu_counts)) {
        skopa_fail(&notice, SKOPA_OK, GPU_SERIALISED);
        host->notice(host, &notice);
    }
    if (layout->open_regions > 0) {
        skopa_fail(&notice, SKOPA_OK,
                   "marker_api_trace leaves out the regions that never ended: %" PRIu64,
                   layout->open_regions);
        skopa_advise(&notice, "To see them: skopa report RUN --view regions");
        host->notice(host, &notice);
    }
    tell_of_missing_samples(layout);
    return rocprofv3_flush(layout, error);
}
