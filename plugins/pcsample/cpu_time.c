/* The `cpu_time` records. When it only counts, task-clock includes the kernel's time even with
 * exclude_kernel, and so is open to an ordinary user. */
#include "cpu_time.h"

#include "common/event.h"
#include "common/refusal.h"

#include <skopa/schemas.h>

#include <unistd.h>

#define INTERVAL UINT64_C(100000000)

bool cpu_time_init(struct cpu_time *cpu_time, const skopa_host *host, skopa_stream *stream,
                   skopa_error *error)
{
    *cpu_time =
        (struct cpu_time){.stream = stream, .descriptor = -1, .is_attached = host->attached_pid};
    cpu_time->schema = host->define_schema(host, skopa_schema_cpu_time(), error);
    return cpu_time->schema != 0;
}

bool cpu_time_attach(struct cpu_time *cpu_time, int32_t pid, skopa_error *error)
{
    struct perf_event_attr attributes =
        event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    if (cpu_time->is_attached)
        return spread_open(&cpu_time->spread,
                           &(struct spread_event){.attributes = attributes, .cpu = -1}, 1, pid,
                           error);
    cpu_time->descriptor = event_open(&attributes, pid, -1);
    return cpu_time->descriptor >= 0 ||
           refusal_report(REFUSED_OPEN, errno, &attributes, "perf events", error);
}

void cpu_time_start(struct cpu_time *cpu_time, uint64_t now)
{
    cpu_time->from = cpu_time->read_at = now;
    usage_start(&cpu_time->usage);
    struct event_count before;
    skopa_error ignored; /* the next read tells it */
    if (spread_read(&cpu_time->spread, &before, &ignored))
        cpu_time->written = before.value;
}

uint64_t cpu_time_due(const struct cpu_time *cpu_time)
{
    return cpu_time->read_at + INTERVAL;
}

static bool read_used(struct cpu_time *cpu_time, struct event_count *count, skopa_error *error)
{
    if (cpu_time->is_attached)
        return spread_read(&cpu_time->spread, count, error);
    if (cpu_time->descriptor >= 0)
        return event_read(cpu_time->descriptor, count, error);
    usage_update(&cpu_time->usage, false);
    *count = (struct event_count){.value = cpu_time->usage.totals[USAGE_CPU_TIME]};
    return true;
}

bool cpu_time_cut(struct cpu_time *cpu_time, uint64_t now, skopa_error *error)
{
    struct event_count count;
    if (!read_used(cpu_time, &count, error) ||
        (event_must_read_again(&cpu_time->counted_at, cpu_time->written, count.value) &&
         !read_used(cpu_time, &count, error)))
        return false;
    if (count.value > cpu_time->written) {
        skopa_value *values =
            cpu_time->stream->add(cpu_time->stream, cpu_time->schema, 0, cpu_time->from);
        /* The next record then covers this interval too. */
        if (!values)
            return true;
        values[SKOPA_CPU_TIME_DURATION].u = now - cpu_time->from;
        values[SKOPA_CPU_TIME_USED].u = count.value - cpu_time->written;
        cpu_time->written = count.value;
    }
    cpu_time->from = now;
    return true;
}

bool cpu_time_write(struct cpu_time *cpu_time, uint64_t now, skopa_error *error)
{
    cpu_time->read_at = now;
    return cpu_time_cut(cpu_time, now, error);
}

void cpu_time_close(struct cpu_time *cpu_time)
{
    if (cpu_time->descriptor >= 0)
        (void)close(cpu_time->descriptor);
    cpu_time->descriptor = -1;
    spread_close(&cpu_time->spread);
}
