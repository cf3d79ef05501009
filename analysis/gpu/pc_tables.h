/* The tables gpu_sample_kernels, gpu_sample_instructions, gpu_sample_lines and gpu_sample_stalls.
 * docs/outputs/gpu-tables.md has their columns. */
#ifndef ANALYSIS_PC_TABLES_H
#define ANALYSIS_PC_TABLES_H

#include "gpu/pc_report.h"

/* The first three are the levels. */
enum pc_table {
    PC_TABLE_INSTRUCTIONS = PC_INSTRUCTIONS,
    PC_TABLE_LINES = PC_LINES,
    PC_TABLE_STALLS = PC_STALLS,
    PC_TABLE_KERNELS,
    PC_TABLES
};

/* What becomes of the columns on issuing and stalling, where the method does not give them. */
enum pc_columns { PC_KEEP_EMPTY_COLUMNS, PC_DROP_EMPTY_COLUMNS };

const char *pc_table_name(enum pc_table table);

bool pc_table_write(const struct pc_report *report, enum pc_table table, enum pc_columns columns,
                    struct table_sink *sink, skopa_error *error);

#endif
