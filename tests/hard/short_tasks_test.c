/* Many short processes at once. */
#include "profile.h"

#include <stdlib.h>

TEST(a_parallel_make_of_short_processes_adds_up_with_few_descriptors)
{
    process_needs("make");
    test_write_file("Makefile", test_format("JOBS := $(shell seq 100)\n"
                                            "all: $(JOBS:%%=short%%) $(JOBS:%%=long%%)\n"
                                            "short%%:\n\t@basename $@\n"
                                            "long%%:\n\t@%s 0.004\n",
                                            WORKLOAD("seventy_thirty")));
    profile_configure("pcsample: {stack_size: 2KiB}");
    struct outcome outcome =
        SUCCEED(RUN("sh", "-c", "ulimit -n $((48 + $(getconf _NPROCESSORS_ONLN))) && exec \"$@\"",
                    "sh", SKOPA_RUN, WORKLOAD("timed"), "sh", "-c", "exec make -j8 > /dev/null"));
    double used = strtod(outcome.out, NULL);
    CHECK_BETWEEN(NUMBER("SELECT total(self_ns) FROM functions"), 0.9 * used, 1.1 * used);
    CHECK_TEXT(QUERY("SELECT child.name, count(*) FROM processes child JOIN processes parent "
                     "ON child.parent_pid = parent.pid WHERE parent.name = 'make' GROUP BY 1"),
               "basename|100\nseq|1\nseventy_thirty|100");
    /* Each loses at most a period on each CPU that it runs on. */
    CHECK(profile_seconds_in("seventy") + profile_seconds_in("thirty") > 100 * 0.002);
    CHECK_TEXT(QUERY("SELECT DISTINCT name FROM samples JOIN processes USING (pid) "
                     "JOIN stack_frames USING (stack_id) WHERE function = 'seventy'"),
               "seventy_thirty");
}
