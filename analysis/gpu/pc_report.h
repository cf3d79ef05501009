/* GPU samples by kernel, and within each kernel by instruction, source line and stall reason. */
#ifndef ANALYSIS_PC_REPORT_H
#define ANALYSIS_PC_REPORT_H

#include "profile.h"

/* With fewer samples than this, shares are rough. */
#define PC_FEW_SAMPLES 100

enum pc_level { PC_INSTRUCTIONS, PC_LINES, PC_STALLS, PC_LEVELS };

enum pc_order {
    PC_BY_OFFSET, /* lines by file and number; stall reasons always go by count */
    PC_BY_COUNT
};

/* The samples of a kernel, or of a part of one. What it does not have is NULL or missing. */
struct pc_row {
    const char *code_object;
    const char *instruction;
    const char *file;
    const char *source;
    uint64_t offset;
    uint64_t line;
    uint64_t samples;
    uint64_t explained; /* those of which it is known whether the wave issued */
    uint64_t issued;
    const char *stall_reason; /* the commonest */
    uint64_t stalled;         /* for that reason */
};

struct pc_rows {
    SKOPA_ARRAY(struct pc_row) list;
    size_t shown; /* so many of the first are in the tables */
};

struct pc_kernel {
    const char *name; /* or NULL, for samples in no known kernel */
    struct pc_row total;
    struct pc_rows levels[PC_LEVELS];
    bool has_lines;
    bool is_chosen; /* only those are in the tables */
};

struct pc_report {
    SKOPA_ARRAY(struct pc_kernel) kernels; /* by falling samples; the place is the kernel's index */
    uint64_t samples;
    bool has_instructions; /* their text, which not every collector can give */
    bool has_stalls;       /* the method tells whether a wave issued */
};

/* All kernels are chosen, and all rows shown, by falling samples. Free it even when this fails. */
bool pc_report_build(struct pc_report *report, const struct profile *profile, skopa_error *error);
void pc_report_free(struct pc_report *report);

/* Shows the `limit` hottest instructions and lines of each kernel, in that order. Call it once. */
void pc_report_arrange(struct pc_report *report, size_t limit, enum pc_order order);

/* Chooses the kernel with that index, or those whose name holds `pattern` as text or as a regular
 * expression, or fits it as a shell's pattern. False if there is none. */
bool pc_report_choose(struct pc_report *report, const char *pattern);

#endif
