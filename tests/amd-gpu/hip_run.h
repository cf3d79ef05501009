/* Recording a HIP program's GPU work alone, on each runtime, and asking SQLite about it. */
#ifndef HIP_RUN_H
#define HIP_RUN_H

#include "amd.h"

#include <stdio.h>

/* `options` is the inside of the collector's map. */
#define HIP_RUN(options)                                                                           \
    test_stage("bin/skopa"), "run", "-c", hip_config(options), "-o", "out", "--force"

#define HIP_DATABASE "out/profile.sqlite"

static inline const char *hip_config(const char *options)
{
    test_write_file("gpu.yaml",
                    test_format("collectors: {amd-gpu: {%s}}\nexporters: [sqlite]\n", options));
    return "gpu.yaml";
}

static inline const char *query(const char *sql)
{
    return process_query(HIP_DATABASE, sql);
}

static inline double query_number(const char *sql)
{
    return process_query_number(HIP_DATABASE, sql);
}

static inline void on_each_runtime(void (*check)(enum amd_runtime))
{
    for (enum amd_runtime runtime = AMD_ROCR_5; runtime <= AMD_ROCR_6; runtime++) {
        fprintf(stderr, "with ROCm %d:\n", runtime == AMD_ROCR_5 ? 5 : 6);
        amd_rig_use(runtime);
        check(runtime);
    }
}

#endif
