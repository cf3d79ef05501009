/* Resident memory and I/O. */
#include "recording.h"

#define MIB 1048576.0

TEST(memory_is_seen_and_a_childs_writes_count_once)
{
    SUCCEED(PROFILE("threads: {}", WORKLOAD("crowd"), "heavy"));
    CHECK_BETWEEN(NUMBER("SELECT max(resident_bytes) FROM process_memory") / MIB, 64, 72);
    CHECK_EQUAL(NUMBER("SELECT sum(written_bytes) FROM process_io"), 32 * MIB);
    CHECK_EQUAL(NUMBER("SELECT count(DISTINCT pid) FROM process_io WHERE written_bytes > 0"), 1);
}
