/* Running `skopa overhead` on a file in the scratch folder, and asking its database. */
#ifndef TESTS_OVERHEAD_H
#define TESTS_OVERHEAD_H

#include "process.h"

#define OVERHEAD_LINE(...) test_stage("bin/skopa"), "overhead", "-c", "o.yaml", __VA_ARGS__
#define OVERHEAD(...) RUN(OVERHEAD_LINE(__VA_ARGS__))

/* One round, and no warm-up. */
static inline struct outcome measure_once(const char *yaml)
{
    test_write_file("o.yaml", yaml);
    return OVERHEAD("--repeats", "1", "--warmups", "0", "-q");
}

static inline const char *ask(const char *sql)
{
    return process_query("overhead.sqlite", sql);
}

static inline double ask_of_mode(const char *mode, const char *expression)
{
    return process_query_number(
        "overhead.sqlite", test_format("SELECT %s FROM runs WHERE mode = '%s'", expression, mode));
}

#endif
