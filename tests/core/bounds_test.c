/* The queues' bounds, and the limits on memory that they keep within. */
#include "base/memory.h"
#include "harness.h"
#include "pipeline/bounds.h"

#include <sys/resource.h>
#include <sys/stat.h>

#define MIB (UINT64_C(1) << 20)

static void check_bounds(size_t cpus, uint64_t memory, size_t budget, size_t backlog)
{
    struct bounds bounds = bounds_for(cpus, memory * MIB);
    CHECK_EQUAL(bounds.budget, budget * MIB);
    CHECK_EQUAL(bounds.backlog, backlog * MIB);
}

TEST(the_queues_grow_with_the_cpus_but_not_in_a_small_container_on_a_large_node)
{
    check_bounds(2, 16384, 32, 128);
    check_bounds(128, 262144, 128, 512);
    check_bounds(128, 1024, 64, 64);
    check_bounds(128, 256, 32, 16);
}

TEST(a_groups_memory_is_the_least_of_those_above_it)
{
    REQUIRE(mkdir("job", 0700) == 0 && mkdir("job/step", 0700) == 0 && mkdir("memory", 0700) == 0);
    test_write_file("job/step/memory.max", "max\n");
    CHECK(memory_group_limit("0::/job/step\n", ".") == UINT64_MAX);
    test_write_file("job/memory.max", "8192\n");
    test_write_file("memory.max", "16384\n");
    CHECK_EQUAL(memory_group_limit("0::/job/step\n", "."), 8192);
    CHECK_EQUAL(memory_group_limit("0::/\n", "."), 16384);
    /* Docker with version 1 mounts the container's group, and tells the host's path. */
    test_write_file("memory/memory.limit_in_bytes", "4096\n");
    CHECK_EQUAL(memory_group_limit("5:cpu:/job\n4:memory:/docker/1f\n0::/job\n", "."), 4096);
    CHECK(memory_group_limit("", ".") == UINT64_MAX);
}

TEST(ulimit_limits_the_memory_too)
{
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    test_skip("a sanitizer cannot work under a limit on address space");
#endif
    struct rlimit limit = {100 * MIB, 100 * MIB};
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
    CHECK_EQUAL(memory_limit(), 100 * MIB);
}
