/* Records as the rows of rocprofv3's trace files, as of ROCm 7.0. Another kind of file takes a
 * domain here, and a case in rocprofv3_describe. */
#ifndef CSV_ROCPROFV3_ROWS_H
#define CSV_ROCPROFV3_ROWS_H

#include "profile.h"

#define ROCPROFV3_MAX_COLUMNS 22
#define ROCPROFV3_MAX_PATH 4096

enum domain {
    DOMAIN_KERNELS,
    DOMAIN_COPIES,
    DOMAIN_HIP,
    DOMAIN_MARKERS,
    DOMAIN_HOST_TRAP,
    DOMAIN_STOCHASTIC,
    DOMAIN_COUNTERS,
    DOMAIN_COUNT
};

struct domain_files {
    struct table trace;
    const char *stats; /* the name of that file; NULL if its rows have no stats */
    const char *label; /* its row in domain_stats */
};

const struct domain_files *rocprofv3_files(enum domain domain);

struct trace_row {
    enum domain domain;
    uint32_t rank;     /* its id */
    uint64_t pid;      /* 0 when it is not known */
    const char *name;  /* its row in the stats; it lives as long as the catalog */
    uint64_t duration; /* missing for a region that never ended */
    uint64_t count;    /* of such rows */
    struct cell cells[ROCPROFV3_MAX_COLUMNS];
    char agents[2][32];
    char comment[ROCPROFV3_MAX_PATH + 32];
};

/* rocprofv3 writes 0 for no stream, call or dispatch, and scripts expect a number. */
static inline uint64_t id_or_zero(uint64_t id)
{
    return id == SKOPA_MISSING_UNSIGNED ? 0 : id;
}

/* The profile has consumed the record. False for one that rocprofv3 has no file for. */
bool rocprofv3_describe(const struct profile *profile, const skopa_record *record,
                        struct trace_row *row);

/* A row of counter_collection. */
void rocprofv3_describe_counter(const struct profile *profile, const struct gpu_value *value,
                                struct trace_row *row);

/* The columns of agent_info that a capture can fill, for each GPU. */
bool rocprofv3_write_agents(const struct gpu_totals *totals, uint32_t rank, const char *name,
                            struct table_sink *sink, skopa_error *error);

#endif
