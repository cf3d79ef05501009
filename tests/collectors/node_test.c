/* More CPUs than the machine has, through the stand-in of tests/rigs/node. */
#include "profile.h"

#include <stdlib.h>

/* A ring holds 31 of these samples, so none is lost however late skopa comes. */
TEST(each_of_128_rings_gives_all_its_samples_to_its_own_process)
{
    profile_configure(
        "pcsample: {event: cpu-clock, shed_load: false, ring_size: 512KiB, stack_size: 16KiB}");
    SUCCEED(RUN("sh", "-ec", "mkfifo played; \"$0\" 1000 100 \"$1\" 60 >tape",
                test_stage("tests/rigs/node/make-tape"), WORKLOAD("seventy_thirty")));
    const char *options = getenv("ASAN_OPTIONS");
    SUCCEED(RUN("env", "NODE_TAPE=tape", "NODE_SAMPLES=20", "NODE_REPORT=played",
                test_format("ASAN_OPTIONS=%s:verify_asan_link_order=0", options ? options : ""),
                test_format("LD_PRELOAD=%s", test_stage("tests/rigs/node/kernel.so")), SKOPA_RUN,
                "cat", "played"));
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM losses"), 0);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM (SELECT pid FROM samples GROUP BY pid "
                       "HAVING count(*) = 20 AND min(cpu) = max(cpu))"),
                128);
    CHECK(NUMBER("SELECT avg(stack_id IN (SELECT stack_id FROM stack_frames "
                 "WHERE function = 'main')) FROM samples") > 0.9);
}
