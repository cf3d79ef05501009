/* From the times in a perf ring to skopa's clock. */
#include "common/timebase.h"

#include <skopa/collector.h>
#include <skopa/util/clock.h>
#include <skopa/util/file.h>

#define MEASUREMENTS 4
/* Smaller changes are noise, and following them would disorder the records. */
#define LEAST_CHANGE UINT64_C(1000000)

static uint64_t read_namespace_offset(void)
{
    static const char key[] = "monotonic";
    skopa_buffer content = {0};
    skopa_error ignored;
    uint64_t offset = 0;
    char *line = skopa_file_read("/proc/self/timens_offsets", 4096, &content, &ignored)
                     ? strstr(skopa_buffer_text(&content), key)
                     : NULL;
    if (line) {
        offset = (uint64_t)strtoll(line + strlen(key), &line, 10) * SKOPA_SECOND;
        offset += (uint64_t)strtoll(line, NULL, 10);
    }
    skopa_buffer_free(&content);
    return offset;
}

static uint64_t ring_time(const struct timebase *timebase)
{
    return skopa_clock_read(TIMEBASE_RING_CLOCK) - timebase->namespace_offset;
}

/* The tightest of a few brackets, since any one may be preempted. */
static void measure(struct timebase *timebase)
{
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < MEASUREMENTS; i++) {
        uint64_t before = ring_time(timebase);
        uint64_t ours = skopa_clock_read(SKOPA_CLOCK_ID);
        uint64_t width = ring_time(timebase) - before;
        if (width < tightest) {
            tightest = width;
            timebase->offset = ours - (before + width / 2);
        }
    }
}

void timebase_init(struct timebase *timebase)
{
    timebase->namespace_offset = read_namespace_offset();
    measure(timebase);
}

uint64_t timebase_now(struct timebase *timebase)
{
    uint64_t ours = skopa_clock_read(SKOPA_CLOCK_ID);
    uint64_t now = ring_time(timebase);
    if (ours > now + timebase->offset + LEAST_CHANGE)
        measure(timebase);
    return now;
}
