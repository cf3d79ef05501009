/* rocprofv3's columns and words, from our fields. */
#include "rocprofv3_rows.h"

#include "gpu/dispatch_counters.h"
#include "ranks/jobs.h"
#include "records/rocpd.h"
#include "rocprofv3_samples.h"
#include "table/number.h"

#include <skopa/plugin.h>

#include <inttypes.h>

/* rocprofv3 rounds LDS up to the unit in which the hardware hands it out. */
#define LDS_BLOCK UINT64_C(512)

/* clang-format off */
#define TEXT(name) {name, CELL_TEXT, NULL}
#define NUMBER(name) {name, CELL_UNSIGNED, NULL}

static const struct column kernel_columns[] = {
    TEXT("Kind"), TEXT("Agent_Id"), NUMBER("Queue_Id"), NUMBER("Stream_Id"), NUMBER("Thread_Id"),
    NUMBER("Dispatch_Id"), NUMBER("Kernel_Id"), TEXT("Kernel_Name"), NUMBER("Correlation_Id"),
    NUMBER("Start_Timestamp"), NUMBER("End_Timestamp"), NUMBER("LDS_Block_Size"),
    NUMBER("Scratch_Size"), NUMBER("VGPR_Count"), NUMBER("Accum_VGPR_Count"), NUMBER("SGPR_Count"),
    NUMBER("Workgroup_Size_X"), NUMBER("Workgroup_Size_Y"), NUMBER("Workgroup_Size_Z"),
    NUMBER("Grid_Size_X"), NUMBER("Grid_Size_Y"), NUMBER("Grid_Size_Z")};

static const struct column copy_columns[] = {
    TEXT("Kind"), TEXT("Direction"), NUMBER("Stream_Id"), TEXT("Source_Agent_Id"),
    TEXT("Destination_Agent_Id"), NUMBER("Correlation_Id"), NUMBER("Start_Timestamp"),
    NUMBER("End_Timestamp")};

static const struct column api_columns[] = {
    TEXT("Domain"), TEXT("Function"), NUMBER("Process_Id"), NUMBER("Thread_Id"),
    NUMBER("Correlation_Id"), NUMBER("Start_Timestamp"), NUMBER("End_Timestamp")};

static const struct column counter_columns[] = {
    NUMBER("Correlation_Id"), NUMBER("Dispatch_Id"), TEXT("Agent_Id"), NUMBER("Queue_Id"),
    NUMBER("Process_Id"), NUMBER("Thread_Id"), NUMBER("Grid_Size"), NUMBER("Kernel_Id"),
    TEXT("Kernel_Name"), NUMBER("Workgroup_Size"), NUMBER("LDS_Block_Size"), NUMBER("Scratch_Size"),
    NUMBER("VGPR_Count"), NUMBER("Accum_VGPR_Count"), NUMBER("SGPR_Count"), TEXT("Counter_Name"),
    {"Counter_Value", CELL_REAL, NULL}, NUMBER("Start_Timestamp"), NUMBER("End_Timestamp")};

static const struct column agent_columns[] = {
    NUMBER("Node_Id"), NUMBER("Logical_Node_Id"), TEXT("Agent_Type"), NUMBER("Cu_Count"),
    TEXT("Name"), TEXT("Product_Name")};
/* clang-format on */

_Static_assert(SKOPA_COUNT_OF(kernel_columns) <= ROCPROFV3_MAX_COLUMNS, "the widest must fit");

const struct domain_files *rocprofv3_files(enum domain domain)
{
    static const struct domain_files files[DOMAIN_COUNT] = {
        [DOMAIN_KERNELS] = {TABLE("kernel_trace", kernel_columns), "kernel_stats",
                            "KERNEL_DISPATCH"},
        [DOMAIN_COPIES] = {TABLE("memory_copy_trace", copy_columns), "memory_copy_stats",
                           "MEMORY_COPY"},
        [DOMAIN_COUNTERS] = {TABLE("counter_collection", counter_columns), NULL, NULL},
        [DOMAIN_HIP] = {TABLE("hip_api_trace", api_columns), "hip_api_stats", "HIP_API"},
        [DOMAIN_MARKERS] = {TABLE("marker_api_trace", api_columns), "marker_api_stats",
                            "MARKER_API"}};
    bool is_sampling = domain == DOMAIN_HOST_TRAP || domain == DOMAIN_STOCHASTIC;
    return is_sampling ? rocprofv3_sample_files(domain) : &files[domain];
}

static const char *text_of(const struct profile *profile, skopa_value id)
{
    return id.u ? profile->catalog->string(profile->catalog, (skopa_string_id)id.u) : "";
}

static struct cell describe_agent(struct trace_row *row, size_t index, uint64_t agent)
{
    (void)snprintf(row->agents[index], sizeof row->agents[index], "Agent %" PRIu64, agent);
    return cell_if(agent != SKOPA_MISSING_UNSIGNED, cell_text(row->agents[index]));
}

/* Returns the cell after the correlation id and the two times. */
static struct cell *describe_times(struct cell *cells, uint64_t correlation, uint64_t start,
                                   uint64_t duration)
{
    *cells++ = cell_unsigned(id_or_zero(correlation));
    *cells++ = cell_unsigned(start);
    *cells++ = cell_unsigned(number_sum(start, duration));
    return cells;
}

static struct cell round_lds(struct cell bytes)
{
    return bytes.type == CELL_NULL
               ? bytes
               : cell_unsigned(number_sum(bytes.u, LDS_BLOCK - 1) / LDS_BLOCK * LDS_BLOCK);
}

static void describe_kernel(const struct profile *profile, const skopa_record *record,
                            struct trace_row *row)
{
    static const int last_fields[] = {SKOPA_KERNEL_SCRATCH,       SKOPA_KERNEL_VGPRS,
                                      SKOPA_KERNEL_ACCUM_VGPRS,   SKOPA_KERNEL_SGPRS,
                                      SKOPA_KERNEL_WORKGROUP,     SKOPA_KERNEL_WORKGROUP + 1,
                                      SKOPA_KERNEL_WORKGROUP + 2, SKOPA_KERNEL_GRID,
                                      SKOPA_KERNEL_GRID + 1,      SKOPA_KERNEL_GRID + 2};
    const skopa_value *values = skopa_record_values(record);
    row->domain = DOMAIN_KERNELS;
    row->pid = id_or_zero(values[SKOPA_KERNEL_PID].u);
    row->name = text_of(profile, values[SKOPA_KERNEL_NAME]);
    row->duration = values[SKOPA_KERNEL_DURATION].u;
    struct cell *cells = row->cells;
    *cells++ = cell_text("KERNEL_DISPATCH");
    *cells++ = describe_agent(
        row, 0, gpu_totals_agent(&profile->gpu, row->rank, values[SKOPA_KERNEL_DEVICE].u));
    *cells++ = cell_optional(values[SKOPA_KERNEL_QUEUE].u);
    *cells++ = cell_unsigned(id_or_zero(values[SKOPA_KERNEL_STREAM].u));
    *cells++ = cell_optional(values[SKOPA_KERNEL_TID].u);
    *cells++ = cell_optional(values[SKOPA_KERNEL_DISPATCH].u);
    *cells++ = cell_optional(values[SKOPA_KERNEL_ID].u);
    *cells++ = cell_text(row->name);
    cells = describe_times(cells, values[SKOPA_KERNEL_CORRELATION].u, record->time, row->duration);
    *cells++ = round_lds(cell_optional(values[SKOPA_KERNEL_LDS].u));
    for (size_t i = 0; i < SKOPA_COUNT_OF(last_fields); i++)
        *cells++ = cell_optional(values[last_fields[i]].u);
}

static void describe_copy(const struct profile *profile, const skopa_record *record,
                          struct trace_row *row)
{
    const skopa_value *values = skopa_record_values(record);
    row->domain = DOMAIN_COPIES;
    row->pid = id_or_zero(values[SKOPA_COPY_PID].u);
    row->name = rocpd_direction(text_of(profile, values[SKOPA_COPY_NAME]));
    row->duration = values[SKOPA_COPY_DURATION].u;
    struct cell *cells = row->cells;
    *cells++ = cell_text("MEMORY_COPY");
    *cells++ = cell_text(row->name);
    *cells++ = cell_unsigned(id_or_zero(values[SKOPA_COPY_STREAM].u));
    *cells++ = describe_agent(row, 0, values[SKOPA_COPY_SOURCE_AGENT].u);
    *cells++ = describe_agent(row, 1, values[SKOPA_COPY_TARGET_AGENT].u);
    (void)describe_times(cells, values[SKOPA_COPY_CORRELATION].u, record->time, row->duration);
}

struct call {
    enum domain domain;
    skopa_value name;
    uint64_t duration;
    uint64_t correlation;
};

static void describe_call(const struct profile *profile, const skopa_record *record,
                          struct call call, struct trace_row *row)
{
    const skopa_track *track = profile->catalog->track(profile->catalog, record->track);
    row->domain = call.domain;
    row->pid = track ? (uint32_t)track->pid : 0;
    row->name = text_of(profile, call.name);
    row->duration = call.duration;
    struct cell *cells = row->cells;
    *cells++ = cell_text(call.domain == DOMAIN_HIP ? "HIP_RUNTIME_API" : ROCPD_MARKER_CATEGORY);
    *cells++ = cell_text(row->name);
    *cells++ = cell_unsigned(row->pid);
    *cells++ = cell_unsigned(track ? (uint32_t)track->tid : 0);
    (void)describe_times(cells, call.correlation, record->time, call.duration);
}

bool rocprofv3_describe(const struct profile *profile, const skopa_record *record,
                        struct trace_row *row)
{
    const skopa_value *values = skopa_record_values(record);
    enum published kind = profile_kind(profile, record->schema);
    row->rank = jobs_rank_of(profile->catalog, record->track);
    row->count = 1;
    if (kind == PUBLISHED_KERNELS)
        describe_kernel(profile, record, row);
    else if (kind == PUBLISHED_GPU_SAMPLES)
        rocprofv3_describe_sample(profile->catalog, record, row);
    else if (kind == PUBLISHED_MEMORY_COPIES)
        describe_copy(profile, record, row);
    else if (kind == PUBLISHED_GPU_CALLS &&
             strcmp(text_of(profile, values[SKOPA_CALL_CATEGORY]), "hip") == 0)
        describe_call(profile, record,
                      (struct call){DOMAIN_HIP, values[SKOPA_CALL_NAME],
                                    values[SKOPA_CALL_DURATION].u,
                                    values[SKOPA_CALL_CORRELATION].u},
                      row);
    else if (kind == PUBLISHED_REGIONS)
        describe_call(profile, record,
                      (struct call){DOMAIN_MARKERS, values[SKOPA_REGION_NAME],
                                    values[SKOPA_REGION_DURATION].u, 0},
                      row);
    else if (kind == PUBLISHED_MARKS)
        describe_call(profile, record,
                      (struct call){DOMAIN_MARKERS, values[SKOPA_INSTANT_NAME], 0, 0}, row);
    else
        return false;
    return true;
}

void rocprofv3_describe_counter(const struct profile *profile, const struct gpu_value *value,
                                struct trace_row *row)
{
    const skopa_value *values = skopa_record_values(value->reading);
    row->domain = DOMAIN_COUNTERS;
    row->rank = jobs_rank_of(profile->catalog, value->reading->track);
    row->pid = id_or_zero(values[SKOPA_GPU_READING_PID].u);
    row->name = value->event->definition.name;
    row->duration = values[SKOPA_GPU_READING_DURATION].u;
    row->count = 1;
    const struct cell cells[SKOPA_COUNT_OF(counter_columns)] = {
        cell_unsigned(id_or_zero(values[SKOPA_GPU_READING_CORRELATION].u)),
        cell_optional(values[SKOPA_GPU_READING_DISPATCH].u),
        describe_agent(
            row, 0, gpu_totals_agent(&profile->gpu, row->rank, values[SKOPA_GPU_READING_DEVICE].u)),
        dispatch_field(value, SKOPA_KERNEL_QUEUE),
        cell_unsigned(row->pid),
        dispatch_field(value, SKOPA_KERNEL_TID),
        dispatch_volume(value, SKOPA_KERNEL_GRID),
        dispatch_field(value, SKOPA_KERNEL_ID),
        cell_text(text_of(profile, values[SKOPA_GPU_READING_KERNEL])),
        dispatch_volume(value, SKOPA_KERNEL_WORKGROUP),
        round_lds(dispatch_field(value, SKOPA_KERNEL_LDS)),
        dispatch_field(value, SKOPA_KERNEL_SCRATCH),
        dispatch_field(value, SKOPA_KERNEL_VGPRS),
        dispatch_field(value, SKOPA_KERNEL_ACCUM_VGPRS),
        dispatch_field(value, SKOPA_KERNEL_SGPRS),
        cell_text(row->name),
        cell_real(value->value),
        cell_unsigned(value->reading->time),
        cell_unsigned(number_sum(value->reading->time, row->duration))};
    memcpy(row->cells, cells, sizeof cells);
}

bool rocprofv3_write_agents(const struct gpu_totals *totals, uint32_t rank, const char *name,
                            struct table_sink *sink, skopa_error *error)
{
    const struct table table = TABLE(name, agent_columns);
    bool good = sink->begin(sink, &table, error);
    for (const struct gpu_device *device = gpu_totals_first(totals, rank); good && device;
         device = device->next) {
        const struct cell cells[] = {cell_optional(device->agent),
                                     cell_optional(device->agent),
                                     cell_text("GPU"),
                                     cell_optional(device->compute_units),
                                     cell_text(device->architecture),
                                     cell_text(device->name)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}
