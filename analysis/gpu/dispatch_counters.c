/* A dispatch's value as a row. */
#include "gpu/dispatch_counters.h"

#include "ranks/jobs.h"
#include "records/rocpd.h"
#include "table/number.h"

const struct table *dispatch_counters_table(const skopa_catalog *catalog)
{
    /* clang-format off */
#define TEXT(name) {name, CELL_TEXT, NULL}
#define NUMBER(name, unit) {name, CELL_UNSIGNED, unit}
    static const struct column columns[] = {
        NUMBER("start", "ns"), NUMBER("end", "ns"), NUMBER("duration", "ns"), NUMBER("pid", NULL),
        NUMBER("tid", NULL), NUMBER("device", NULL), NUMBER("dispatch_id", NULL),
        NUMBER("corr_id", NULL), TEXT("kernel_name"), TEXT("counter_name"),
        {"value", CELL_REAL, NULL}, TEXT("unit"), NUMBER("is_derived", NULL), TEXT("expression"),
        NUMBER("kernel_id", NULL), NUMBER("queue_id", NULL), TEXT("kernel_region"),
        NUMBER("grid_size", NULL), NUMBER("grid_size_x", NULL), NUMBER("grid_size_y", NULL),
        NUMBER("grid_size_z", NULL), NUMBER("workgroup_size", NULL),
        NUMBER("workgroup_size_x", NULL), NUMBER("workgroup_size_y", NULL),
        NUMBER("workgroup_size_z", NULL), NUMBER("lds_block_size", "bytes"),
        NUMBER("scratch_size", "bytes"), NUMBER("vgpr_count", NULL),
        NUMBER("accum_vgpr_count", NULL), NUMBER("sgpr_count", NULL), NUMBER("id", NULL),
        NUMBER("guid", NULL), NUMBER("stack_id", NULL), NUMBER("agent_abs_index", NULL),
        NUMBER("agent_log_index", NULL), NUMBER("agent_type_index", NULL), TEXT("agent_type"),
        JOBS_RANK_COLUMN};
    /* clang-format on */
    static const struct table table = TABLE("counters_collection", columns);
    static const struct table plain = {"counters_collection", columns,
                                       sizeof columns / sizeof *columns - 1, 0};
    return jobs_is_job(catalog) ? &table : &plain;
}

struct cell dispatch_field(const struct gpu_value *value, int field)
{
    return value->kernel ? cell_optional(value->kernel[field].u) : cell_null();
}

struct cell dispatch_volume(const struct gpu_value *value, int field)
{
    uint64_t volume = 1;
    for (int i = field; i < field + 3; i++) {
        struct cell side = dispatch_field(value, i);
        if (side.type == CELL_NULL || __builtin_mul_overflow(volume, side.u, &volume))
            return cell_null();
    }
    return cell_unsigned(volume);
}

bool dispatch_counters_write(const struct gpu_totals *totals, const struct gpu_value *value,
                             uint64_t id, struct table_sink *sink, skopa_error *error)
{
    const skopa_catalog *catalog = totals->catalog;
    const skopa_value *values = skopa_record_values(value->reading);
    const struct metric_definition *definition = &value->event->definition;
    uint64_t duration = values[SKOPA_GPU_READING_DURATION].u;
    struct cell pid = cell_optional(values[SKOPA_GPU_READING_PID].u);
    struct cell call = cell_optional(values[SKOPA_GPU_READING_CORRELATION].u);
    uint32_t rank = jobs_rank_of(catalog, value->reading->track);
    struct cell device = cell_optional(values[SKOPA_GPU_READING_DEVICE].u);
    struct cell agent =
        cell_optional(gpu_totals_agent(totals, rank, values[SKOPA_GPU_READING_DEVICE].u));
    const struct cell cells[] = {
        cell_unsigned(value->reading->time),
        cell_unsigned(number_sum(value->reading->time, duration)),
        cell_unsigned(duration),
        pid,
        dispatch_field(value, SKOPA_KERNEL_TID),
        device,
        cell_optional(values[SKOPA_GPU_READING_DISPATCH].u),
        call,
        cell_text(definitions_text(catalog, values[SKOPA_GPU_READING_KERNEL])),
        cell_text(definition->name),
        cell_real(value->value),
        cell_text(definition->unit),
        cell_unsigned(definition->formula != NULL),
        cell_text(definition->formula),
        dispatch_field(value, SKOPA_KERNEL_ID),
        dispatch_field(value, SKOPA_KERNEL_QUEUE),
        cell_text(value->kernel ? definitions_text(catalog, value->kernel[SKOPA_KERNEL_REGION])
                                : NULL),
        dispatch_volume(value, SKOPA_KERNEL_GRID),
        dispatch_field(value, SKOPA_KERNEL_GRID),
        dispatch_field(value, SKOPA_KERNEL_GRID + 1),
        dispatch_field(value, SKOPA_KERNEL_GRID + 2),
        dispatch_volume(value, SKOPA_KERNEL_WORKGROUP),
        dispatch_field(value, SKOPA_KERNEL_WORKGROUP),
        dispatch_field(value, SKOPA_KERNEL_WORKGROUP + 1),
        dispatch_field(value, SKOPA_KERNEL_WORKGROUP + 2),
        dispatch_field(value, SKOPA_KERNEL_LDS),
        dispatch_field(value, SKOPA_KERNEL_SCRATCH),
        dispatch_field(value, SKOPA_KERNEL_VGPRS),
        dispatch_field(value, SKOPA_KERNEL_ACCUM_VGPRS),
        dispatch_field(value, SKOPA_KERNEL_SGPRS),
        cell_unsigned(id),
        rocpd_guid(catalog, rank, pid),
        call,
        agent,
        agent,
        device,
        cell_text("GPU"),
        jobs_rank_cell(catalog, rank)};
    return sink->row(sink, cells, error);
}
