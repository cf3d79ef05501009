/* rocpd's columns, from our fields. It has a database for each process, which `guid` names, and
 * keeps the id that joins work to its call in `stack_id`. */
#include "records/rocpd.h"

#include "ranks/jobs.h"
#include "table/number.h"

#include <skopa/plugin.h>

/* Linux keeps pids below 2^22, so rank 3's process 45 reads as 30000045. */
#define GUID_STRIDE 10000000

/* clang-format off */
#define COMMON_COLUMNS \
    {"end", CELL_UNSIGNED, "ns"}, {"id", CELL_UNSIGNED, NULL}, {"guid", CELL_SIGNED, NULL}, \
    {"stack_id", CELL_UNSIGNED, NULL}
#define AGENT_COLUMNS(prefix) \
    {prefix "agent_abs_index", CELL_UNSIGNED, NULL}, \
    {prefix "agent_log_index", CELL_UNSIGNED, NULL}, \
    {prefix "agent_type_index", CELL_UNSIGNED, NULL}, {prefix "agent_type", CELL_TEXT, NULL}
/* clang-format on */

struct table rocpd_columns(enum published kind)
{
    static const struct column regions[] = {
        COMMON_COLUMNS, {"corr_id", CELL_UNSIGNED, NULL}, {"marker_category", CELL_TEXT, NULL}};
    static const struct column kernels[] = {
        COMMON_COLUMNS, {"category", CELL_TEXT, NULL}, AGENT_COLUMNS("")};
    static const struct column copies[] = {COMMON_COLUMNS,
                                           {"category", CELL_TEXT, NULL},
                                           {"region_name", CELL_TEXT, NULL},
                                           {"src_device", CELL_TEXT, NULL},
                                           {"dst_device", CELL_TEXT, NULL},
                                           AGENT_COLUMNS("src_"),
                                           AGENT_COLUMNS("dst_")};
    static const struct table tables[PUBLISHED_NONE + 1] = {
        [PUBLISHED_REGIONS] = TABLE(NULL, regions),
        [PUBLISHED_KERNELS] = TABLE(NULL, kernels),
        [PUBLISHED_MEMORY_COPIES] = TABLE(NULL, copies)};
    _Static_assert(SKOPA_COUNT_OF(copies) <= ROCPD_MAX_COLUMNS, "the widest must fit");
    return tables[kind];
}

struct cell rocpd_guid(const skopa_catalog *catalog, uint32_t rank_id, struct cell pid)
{
    if (rank_id && pid.type != CELL_NULL)
        pid.u += jobs_rank_cell(catalog, rank_id).u * GUID_STRIDE;
    return pid;
}

/* This and the next return the cell after theirs. */
static struct cell *describe_common(struct cell *cells, const skopa_catalog *catalog,
                                    const struct rocpd_row *row, uint64_t duration,
                                    uint64_t correlation)
{
    *cells++ = cell_if(duration != SKOPA_MISSING_UNSIGNED,
                       cell_unsigned(number_sum(row->start, duration)));
    *cells++ = cell_unsigned(row->id);
    *cells++ = rocpd_guid(catalog, row->rank, row->pid);
    *cells++ = cell_optional(correlation);
    return cells;
}

static struct cell *describe_agent(struct cell *cells, uint64_t agent, uint64_t device, bool is_gpu)
{
    *cells++ = cell_optional(agent);
    *cells++ = cell_optional(agent);
    /* The driver numbers the CPUs first, so a CPU has one number among them and among all. */
    *cells++ = cell_optional(is_gpu ? device : agent);
    *cells++ = cell_text(is_gpu ? "GPU" : "CPU");
    return cells;
}

static void describe_kernel(const struct rocpd_row *row, const struct gpu_totals *totals,
                            struct cell *cells)
{
    const skopa_value *values = row->values;
    uint64_t device = values[SKOPA_KERNEL_DEVICE].u;
    cells = describe_common(cells, totals->catalog, row, values[SKOPA_KERNEL_DURATION].u,
                            values[SKOPA_KERNEL_CORRELATION].u);
    *cells++ = cell_text("KERNEL_DISPATCH");
    (void)describe_agent(cells, gpu_totals_agent(totals, row->rank, device), device, true);
}

/* rocpd has an agent's name here, which for a GPU is its architecture. */
static struct cell name_agent(const struct gpu_totals *totals, uint32_t rank, uint64_t device)
{
    if (device == SKOPA_MISSING_UNSIGNED)
        return cell_text("CPU");
    const struct gpu_device *found = gpu_totals_device(totals, rank, device);
    return cell_text(found ? found->architecture : NULL);
}

static void describe_copy(const struct rocpd_row *row, const struct gpu_totals *totals,
                          struct cell *cells)
{
    const skopa_catalog *catalog = totals->catalog;
    const skopa_value *values = row->values;
    uint64_t source = values[SKOPA_COPY_SOURCE_DEVICE].u;
    uint64_t target = values[SKOPA_COPY_TARGET_DEVICE].u;
    cells = describe_common(cells, catalog, row, values[SKOPA_COPY_DURATION].u,
                            values[SKOPA_COPY_CORRELATION].u);
    *cells++ = cell_text("MEMORY_COPY");
    *cells++ = cell_text(catalog->string(catalog, (skopa_string_id)values[SKOPA_COPY_REGION].u));
    *cells++ = name_agent(totals, row->rank, source);
    *cells++ = name_agent(totals, row->rank, target);
    cells = describe_agent(cells, values[SKOPA_COPY_SOURCE_AGENT].u, source,
                           source != SKOPA_MISSING_UNSIGNED);
    (void)describe_agent(cells, values[SKOPA_COPY_TARGET_AGENT].u, target,
                         target != SKOPA_MISSING_UNSIGNED);
}

static void describe_region(const struct rocpd_row *row, const skopa_catalog *catalog,
                            struct cell *cells)
{
    skopa_string_id category = (skopa_string_id)row->values[SKOPA_REGION_CATEGORY].u;
    cells = describe_common(cells, catalog, row, row->values[SKOPA_REGION_DURATION].u, row->call);
    *cells++ = cell_optional(row->call);
    *cells = cell_text(row->is_call ? NULL : catalog->string(catalog, category));
}

void rocpd_describe(enum published kind, const struct rocpd_row *row,
                    const struct gpu_totals *totals, struct cell *cells)
{
    if (kind == PUBLISHED_KERNELS)
        describe_kernel(row, totals, cells);
    else if (kind == PUBLISHED_MEMORY_COPIES)
        describe_copy(row, totals, cells);
    else if (kind == PUBLISHED_REGIONS)
        describe_region(row, totals->catalog, cells);
}

const char *rocpd_direction(const char *name)
{
    static const char *const words[][2] = {
        {SKOPA_COPY_HOST_TO_HOST, "MEMORY_COPY_HOST_TO_HOST"},
        {SKOPA_COPY_HOST_TO_DEVICE, "MEMORY_COPY_HOST_TO_DEVICE"},
        {SKOPA_COPY_DEVICE_TO_HOST, "MEMORY_COPY_DEVICE_TO_HOST"},
        {SKOPA_COPY_DEVICE_TO_DEVICE, "MEMORY_COPY_DEVICE_TO_DEVICE"}};
    for (size_t i = 0; name && i < SKOPA_COUNT_OF(words); i++) {
        if (strcmp(name, words[i][0]) == 0)
            return words[i][1];
    }
    return name;
}

const char *rocpd_category(const char *category)
{
    return category && strcmp(category, "hip") == 0 ? "HIP_RUNTIME_API_EXT" : category;
}
