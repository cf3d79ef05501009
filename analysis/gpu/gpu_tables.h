/* The tables that are computed from GPU work, for reports and exporters alike.
 * docs/outputs/gpu-tables.md has their columns. */
#ifndef ANALYSIS_GPU_TABLES_H
#define ANALYSIS_GPU_TABLES_H

#include "gpu/gpu_gaps.h"

struct work_ranking {
    SKOPA_ARRAY(struct work_total) list; /* by falling total_ns */
    uint64_t count;                      /* these three are sums over the list */
    uint64_t total_ns;
    uint64_t whole_ns;
};

/* All that the tables are made from. All zero is empty. */
struct gpu_report {
    const skopa_catalog *catalog;
    struct work_ranking kernels;
    struct work_ranking copies;
    struct gpu_timeline timeline;
    struct gpu_gaps gaps;
};

/* Each step takes one more reading of the capture than the one before. */
enum gpu_detail { GPU_TOTALS, GPU_TIMELINE, GPU_GAPS };

/* `rereader` may be NULL for GPU_TOTALS. Free `report` even when this fails. */
bool gpu_report_build(struct gpu_report *report, const struct profile *profile,
                      enum gpu_detail detail, const struct rereader *rereader, skopa_error *error);
void gpu_report_free(struct gpu_report *report);

/* `limit` is the most kernels to list. */
typedef bool gpu_table_writer(const struct gpu_report *report, size_t limit,
                              struct table_sink *sink, skopa_error *error);

gpu_table_writer gpu_write_top_kernels;
gpu_table_writer gpu_write_kernel_totals;
gpu_table_writer gpu_write_copy_totals;
gpu_table_writer gpu_write_busy;
gpu_table_writer gpu_write_used; /* the same, for at most `limit` GPUs that have work */
gpu_table_writer gpu_write_gaps;
gpu_table_writer gpu_write_gap_activity;

/* NULL where it is not known. */
struct cell work_total_bandwidth(const struct work_total *total);

#endif
