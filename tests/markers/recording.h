/* Recording a program's markers alone, and asking SQLite about them. */
#ifndef RECORDING_H
#define RECORDING_H

#include "process.h"

#define MARKED test_stage("tests/workloads/marked")

/* `options` is the inside of the collector's map. */
#define MARKERS_RUN(options)                                                                       \
    test_stage("bin/skopa"), "run", "-c", recording_config(options), "-o", "out", "--force"

/* Each region, in the order of time. */
#define REGIONS_SQL "select name, marker_category, depth, open from regions order by start, depth"

static inline const char *recording_config(const char *options)
{
    test_write_file("markers.yaml",
                    test_format("collectors: {markers: {%s}}\nexporters: [sqlite]\n", options));
    return "markers.yaml";
}

static inline const char *query(const char *sql)
{
    return process_query("out/profile.sqlite", sql);
}

static inline double query_number(const char *sql)
{
    return process_query_number("out/profile.sqlite", sql);
}

static inline const char *losses(void)
{
    return query("select sum(count), reason from losses group by reason order by reason");
}

#endif
