/* Profiling a workload into out/profile.sqlite, and asking that. */
#include "profile.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

bool profile_can_open(uint32_t type, uint64_t config, bool in_kernel)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes, .type = type, .config = config, .exclude_kernel = !in_kernel};
    int descriptor = (int)syscall(SYS_perf_event_open, &attributes, 0L, -1L, -1L, 0L);
    return descriptor >= 0 && close(descriptor) == 0;
}

void profile_configure(const char *collectors)
{
    if (!profile_can_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, false))
        test_skip("this machine denies perf events to an ordinary user");
    test_write_file("profile.yaml",
                    test_format("collectors: {%s}\nexporters: {sqlite: {}}\n", collectors));
}

void profile_stand_in(const char *machine)
{
    const char *options = getenv("ASAN_OPTIONS");
    options = test_format("%s:verify_asan_link_order=0", options ? options : "");
    REQUIRE(setenv("ASAN_OPTIONS", options, 1) == 0 && setenv("STAND_IN", machine, 1) == 0 &&
            setenv("LD_PRELOAD", WORKLOAD("stand_in.so"), 1) == 0);
}

double profile_seconds_in(const char *function)
{
    return NUMBER("SELECT total(self_ns) / 1e9 FROM functions WHERE function = '%s'", function);
}

double profile_complete_share(void)
{
    return NUMBER("SELECT avg(stack_status = 'complete') FROM samples");
}
