/* Recording with the witness, and asking SQLite about it. */
#ifndef RECORDING_H
#define RECORDING_H

#include "process.h"

/* `others` is more of the collectors' map. */
#define WITNESS_RUN(others)                                                                        \
    test_stage("bin/skopa"), "run", "-c", recording_config(others), "-o", "out", "--force", "--"

#define WORKLOAD(name) test_stage("tests/workloads/" name)

static inline const char *recording_config(const char *others)
{
    test_write_file("witness.yaml", test_format("plugin_path: ['%s']\nexporters: [sqlite]\n"
                                                "collectors: {witness: {}, %s}\n",
                                                test_stage("tests/plugins"), others));
    return "witness.yaml";
}

static inline const char *query(const char *sql)
{
    return process_query("out/profile.sqlite", sql);
}

#endif
