/* Each process's resident memory and I/O. Formats: proc_pid_statm(5) and proc_pid_io(5).
 *
 * When a process waits for a child, the kernel adds the child's I/O to its own. What the child's
 * rows already hold is therefore taken off the parent's. */
#include "gauges.h"

#include "common/event.h"
#include "common/procfs.h"

#include <skopa/threads.h>

#include <unistd.h>

bool gauges_init(struct gauges *gauges, struct lives *lives, skopa_error *error)
{
    const skopa_host *host = lives->host;
    *gauges = (struct gauges){.lives = lives, .all.value_size = sizeof(struct gauge)};
    return (gauges->memory = host->define_schema(host, skopa_schema_process_memory(), error)) &&
           (gauges->io = host->define_schema(host, skopa_schema_process_io(), error));
}

void gauges_free(struct gauges *gauges)
{
    skopa_map_free(&gauges->all);
    SKOPA_ARRAY_FREE(&gauges->followed);
}

static struct gauge *follow(struct gauges *gauges, int32_t pid)
{
    struct gauge *gauge = skopa_map_put(&gauges->all, &pid, sizeof pid, NULL);
    if (gauge && gauge->read_at != 0)
        return gauge;
    struct gauge **slot = gauge ? SKOPA_ARRAY_PUSH(&gauges->followed) : NULL;
    if (!slot) {
        gauges->lives->tasks.out_of_memory = true;
        return NULL;
    }
    *slot = gauge;
    *gauge = (struct gauge){.pid = pid,
                            .track = skopa_stream_process(gauges->lives->stream, pid),
                            .io_since = gauges->read_at};
    (void)procfs_read_parent(pid, &gauge->parent);
    return gauge;
}

static void read_io(struct gauge *gauge)
{
    static const char *const keys[GAUGE_IO_KINDS] = {
        "rchar:", "wchar:", "\nread_bytes:", "\nwrite_bytes:"};
    char text[512];
    (void)procfs_read_start(gauge->pid, 0, "io", text, sizeof text);
    for (size_t i = 0; i < GAUGE_IO_KINDS; i++) {
        const char *line = strstr(text, keys[i]);
        if (line)
            gauge->io[i] = strtoull(line + strlen(keys[i]), NULL, 10);
    }
}

static void write_memory(const struct gauges *gauges, struct gauge *gauge, uint64_t resident,
                         uint64_t now)
{
    skopa_stream *stream = gauges->lives->stream;
    skopa_value *values =
        resident != gauge->resident ? stream->add(stream, gauges->memory, gauge->track, now) : NULL;
    if (values)
        values[SKOPA_RESIDENT_BYTES].u = gauge->resident = resident;
}

/* Through a thread, since the first one may have ended. */
static void read_memory(const struct gauges *gauges, struct gauge *gauge, int32_t tid, uint64_t now)
{
    char text[128];
    (void)procfs_read_start(gauge->pid, tid, "statm", text, sizeof text);
    const char *field = strchr(text, ' ');
    uint64_t pages = field ? strtoull(field, NULL, 10) : 0;
    if (pages > 0)
        write_memory(gauges, gauge, pages * (uint64_t)sysconf(_SC_PAGESIZE), now);
}

static void write_io(const struct gauges *gauges, struct gauge *gauge, uint64_t now)
{
    skopa_stream *stream = gauges->lives->stream;
    bool is_idle = true;
    for (size_t i = 0; i < GAUGE_IO_KINDS; i++)
        is_idle &= gauge->io[i] <= gauge->io_accounted[i];
    if (!is_idle || !gauge->was_idle) {
        skopa_value *values = stream->add(stream, gauges->io, gauge->track, gauge->io_since);
        if (!values)
            return;
        values[SKOPA_IO_DURATION].u = now - gauge->io_since;
        for (size_t i = 0; i < GAUGE_IO_KINDS; i++)
            values[SKOPA_IO_READ + i].u =
                event_advance_total(&gauge->io_accounted[i], gauge->io[i]);
    }
    gauge->was_idle = is_idle;
    gauge->io_since = now;
}

/* Children were followed after their parents, so going backwards hands theirs on first. */
static void drop_ended(struct gauges *gauges, uint64_t now)
{
    for (size_t i = gauges->followed.count; i > 0; i--) {
        struct gauge *gauge = gauges->followed.items[i - 1];
        struct gauge *parent = skopa_map_get(&gauges->all, &gauge->parent, sizeof gauge->parent);
        for (size_t j = 0; gauge->read_at != now && parent && j < GAUGE_IO_KINDS; j++)
            parent->io_accounted[j] += gauge->io_accounted[j];
    }
    size_t kept = 0;
    for (size_t i = 0; i < gauges->followed.count; i++) {
        struct gauge *gauge = gauges->followed.items[i];
        if (gauge->read_at == now)
            gauges->followed.items[kept++] = gauge;
        else
            gauge->read_at = 0;
    }
    gauges->followed.count = kept;
}

void gauges_read(struct gauges *gauges, uint64_t now)
{
    const struct lives *lives = gauges->lives;
    for (size_t i = 0; i < lives->living.count; i++) {
        const struct life *life = lives->living.items[i];
        struct gauge *gauge = follow(gauges, life->pid);
        if (!gauge || gauge->read_at == now)
            continue;
        gauge->read_at = now;
        read_io(gauge);
        if (gauges->read_at != 0)
            read_memory(gauges, gauge, life->tid, now);
    }
    drop_ended(gauges, now);
    for (size_t i = 0; i < gauges->followed.count; i++) {
        struct gauge *gauge = gauges->followed.items[i];
        if (gauges->read_at != 0) {
            write_io(gauges, gauge, now);
        } else {
            memcpy(gauge->io_accounted, gauge->io, sizeof gauge->io);
            gauge->io_since = now;
        }
    }
    gauges->read_at = now;
}
