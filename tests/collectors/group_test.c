/* Reading a group whose kernel is a socket, for answers that only an older one gives. */
#include "harness.h"

#include "common/counting/group.h"

#include <sys/socket.h>
#include <unistd.h>

#define AGES (UINT64_C(1) << 60)

static void answer(int kernel, uint64_t time, uint64_t cycles)
{
    const uint64_t reading[] = {1, time, time, cycles};
    REQUIRE(write(kernel, reading, sizeof reading) == sizeof reading);
}

TEST(a_thread_that_is_counted_twice_as_it_ends_is_taken_once)
{
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends) == 0);
    struct group group = {.count = 1, .descriptors = {ends[0]}};
    struct group_counts more;
    answer(ends[1], 100, 300);
    CHECK(group_take(&group, &more) && more.running == 100 && more.values[0] == 300);
    answer(ends[1], AGES, 3 * AGES);
    answer(ends[1], 150, 450);
    CHECK(group_take(&group, &more) && more.running == 50 && more.values[0] == 150);
    /* A second answer is believed, in case there are more CPUs than skopa can see. */
    answer(ends[1], 150 + AGES, 450);
    answer(ends[1], 150 + AGES, 450);
    CHECK(group_take(&group, &more) && more.running == AGES);
}
