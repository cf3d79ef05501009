/* Compares what /proc says that a process has used with what its samples cover. Its threads are
 * read only when that shortfall has grown. */
#include "silence.h"

#include <skopa/util/proc.h>

#include <signal.h>

#define MAX_NAMED 5
/* /proc and the samples divide time between the modes a little differently. */
#define TOLERANCE_DIVISOR 4

static uint64_t shortfall(uint64_t used, uint64_t covered)
{
    return used > covered ? used - covered : 0;
}

/* After an exec into a program that the module did not enter, the rings are only left over. */
static bool has_module(const struct images *images, int32_t pid, int32_t tid)
{
    skopa_buffer maps = {0};
    bool found = skopa_proc_read(pid, tid, "maps", &maps) &&
                 strstr(skopa_buffer_text(&maps), images->channel->module_path);
    skopa_buffer_free(&maps);
    return found;
}

static void look_at_thread(struct silence *silence, struct images *images, struct image *image,
                           int32_t tid)
{
    skopa_proc_stat stat;
    struct coverage *thread = skopa_map_put(&image->threads, &tid, sizeof tid, NULL);
    images->out_of_memory |= !thread;
    if (!thread || thread->is_named || !skopa_proc_read_stat(image->pid, tid, &stat))
        return;
    uint64_t missed = shortfall(stat.user_time, thread->covered);
    if (missed < silence->threshold || missed < stat.user_time / TOLERANCE_DIVISOR)
        return;
    thread->is_named = true;
    if (!has_module(images, image->pid, tid))
        return;
    enum silence_cause cause = thread->covered == 0               ? SILENCE_NO_TIMER
                               : stat.blocked >> (SIGURG - 1) & 1 ? SILENCE_BLOCKED
                                                                  : SILENCE_OTHER;
    size_t count = silence->threads[cause].count++;
    if (count < MAX_NAMED)
        skopa_buffer_printf(&silence->threads[cause].names, "%s%s (tid %d)", count ? ", " : "",
                            stat.name, tid);
}

void silence_look(struct silence *silence, struct images *images)
{
    skopa_proc_ids threads = {0};
    for (size_t i = 0; i < images->all.count; i++) {
        struct image *image = images->all.items[i];
        skopa_proc_stat stat;
        if (!skopa_proc_read_stat(image->pid, 0, &stat))
            continue;
        uint64_t missed = shortfall(stat.user_time, image->covered);
        if (missed < image->shortfall + silence->threshold)
            continue;
        image->shortfall = missed;
        skopa_proc_list_threads(image->pid, &threads);
        for (size_t j = 0; j < threads.count; j++)
            look_at_thread(silence, images, image, threads.items[j]);
    }
    SKOPA_ARRAY_FREE(&threads);
}

void silence_report(struct silence *silence, const skopa_host *host)
{
    static const char *const causes[] = {
        [SILENCE_BLOCKED] =
            "the timer's signal, SIGURG, was blocked by name or by a raw system call",
        [SILENCE_NO_TIMER] = "only threads from pthread_create, thrd_create and fork get a timer, "
                             "and only as many as skopa has buffers for",
        [SILENCE_OTHER] = "the timer's signal, SIGURG, was held back or taken over, or no timer "
                          "was left (ulimit -i)"};
    for (size_t cause = 0; cause < SILENCE_CAUSES; cause++) {
        size_t count = silence->threads[cause].count;
        if (count == 0)
            continue;
        skopa_error notice;
        skopa_fail(&notice, SKOPA_ERROR_UNSUPPORTED, "%zu %s unsampled, wholly or in part: %s%s",
                   count, count == 1 ? "thread went" : "threads went",
                   skopa_buffer_text(&silence->threads[cause].names),
                   count > MAX_NAMED ? " and others" : "");
        skopa_advise(&notice, "That time is in [unsampled]: %s.", causes[cause]);
        skopa_advise(&notice, "Where perf events are allowed, method: perf samples every thread.");
        host->notice(host, &notice);
    }
}

void silence_free(struct silence *silence)
{
    for (size_t cause = 0; cause < SILENCE_CAUSES; cause++)
        skopa_buffer_free(&silence->threads[cause].names);
}
