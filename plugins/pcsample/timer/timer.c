/* Sampling on CPU timers: the module's channel, and the rate that came of it. */
#include "timer.h"

#include "../cpu_time.h"
#include "messages.h"
#include "silence.h"

#include "common/fact.h"
#include "common/seccomp.h"
#include "common/system.h"

#include <skopa/schemas.h>
#include <skopa/util/clock.h>

#include <inttypes.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LEAST_SILENCE (100 * SKOPA_MILLISECOND)
#define SILENT_PERIODS 4
#define SAMPLES_PER_RING 4
/* A file that only the program can see must be opened while the program lives. */
#define DRAIN_INTERVAL (10 * SKOPA_MILLISECOND)

struct timer {
    skopa_stream *stream;
    uint64_t frequency; /* as asked for */
    struct timer_setup setup;
    struct images images;
    struct silence silence;
    struct cpu_time cpu_time;
};

enum skopa_availability timer_probe(const struct options *options, skopa_error *why)
{
    if (options->event == EVENT_CYCLES) {
        skopa_fail(why, SKOPA_ERROR_INVALID, "method: timer cannot sample on cycles");
        skopa_advise(why, "Leave out event: cycles, or choose method: perf.");
        return SKOPA_UNAVAILABLE;
    }
    struct sigevent event = {.sigev_notify = SIGEV_NONE};
    int timer;
    if (syscall(SYS_timer_create, (long)CLOCK_THREAD_USER_TICKS, &event, &timer) == 0) {
        (void)syscall(SYS_timer_delete, (long)timer);
        return SKOPA_AVAILABLE;
    }
    int failure = errno;
    skopa_fail_errno(why, failure, "cannot create a CPU timer");
    if (failure == EAGAIN)
        skopa_advise(why, "Raise the limit on pending signals: ulimit -i 4096");
    return SKOPA_UNAVAILABLE;
}

static bool open_channel(struct timer *timer, const skopa_host *host, uint64_t ring_size,
                         skopa_error *error)
{
    struct images *images = &timer->images;
    const skopa_channels *channels = host->extension(host, SKOPA_EXT_CHANNELS);
    images->stacks = host->extension(host, SKOPA_EXT_STACKS);
    if (!channels || !images->stacks)
        return skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "this skopa lacks the extension %s",
                          channels ? SKOPA_EXT_STACKS : SKOPA_EXT_CHANNELS);
    static const skopa_stream_info about = SKOPA_STREAM_ABOUT(SKOPA_SUBJECT_SAMPLES);
    skopa_channel_info info = {.size = sizeof info,
                               .kind = SKOPA_CHANNEL_RINGS,
                               .name = TIMER_CHANNEL,
                               .buffer_size = ring_size,
                               .setup = &timer->setup,
                               .setup_size = sizeof timer->setup,
                               .stream = &about,
                               .context = images,
                               .message = images_take,
                               .closed = images_close};
    images->schema = host->define_schema(host, skopa_schema_samples(), error);
    images->channel = images->schema ? channels->open(host, &info, error) : NULL;
    return images->channel != NULL;
}

struct timer *timer_open(const skopa_host *host, skopa_stream *stream,
                         const struct options *options, skopa_error *error)
{
    struct timer *timer = calloc(1, sizeof *timer);
    if (!timer) {
        skopa_fail_memory(error);
        return NULL;
    }
    struct timer_setup setup = {SKOPA_SECOND / options->frequency, system_tick(),
                                options->stack_size, !seccomp_blocks_memory_reads()};
    *timer = (struct timer){.stream = stream,
                            .frequency = options->frequency,
                            .setup = setup,
                            .images.host = host,
                            .silence.threshold = LEAST_SILENCE + SILENT_PERIODS * setup.period};
    uint64_t least = SAMPLES_PER_RING * setup.stack_size;
    if (!cpu_time_init(&timer->cpu_time, host, stream, error) ||
        !open_channel(timer, host, options->ring_size > least ? options->ring_size : least,
                      error)) {
        timer_close(timer);
        return NULL;
    }
    stream->fact(stream, "event", "user-time");
    fact_set_number(stream, "frequency",
                    setup.period < setup.tick ? (SKOPA_SECOND + setup.tick / 2) / setup.tick
                                              : options->frequency);
    return timer;
}

bool timer_prepare(struct timer *timer, const skopa_launch *launch, skopa_error *error)
{
    return timer->images.channel->preload(timer->images.channel, launch, error);
}

void timer_start(struct timer *timer)
{
    const skopa_host *host = timer->images.host;
    timer->images.start = host->now(host);
    cpu_time_start(&timer->cpu_time, timer->images.start);
}

bool timer_poll(struct timer *timer, skopa_error *error)
{
    const skopa_host *host = timer->images.host;
    skopa_stream *samples = timer->images.channel->stream;
    uint64_t now = host->now(host);
    if (now >= cpu_time_due(&timer->cpu_time)) {
        if (!samples->congested(samples))
            silence_look(&timer->silence, &timer->images);
        if (!cpu_time_write(&timer->cpu_time, now, error))
            return false;
    }
    host->poll_at(host, now + DRAIN_INTERVAL);
    return !timer->images.out_of_memory || skopa_fail_memory(error);
}

static void report_rate(const struct timer *timer)
{
    const struct images *images = &timer->images;
    if (images->weight == 0)
        return;
    uint64_t rate =
        (uint64_t)((double)images->sample_count * SKOPA_SECOND / (double)images->weight + 0.5);
    fact_set_number(timer->stream, "measured_frequency", rate);
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK,
               "method: timer took %" PRIu64 " samples per second of sampled time", rate);
    if (timer->setup.period < timer->setup.tick)
        skopa_advise(&notice,
                     "It cannot reach a frequency of %" PRIu64
                     ": CPU timers fire on the kernel's tick.",
                     timer->frequency);
    images->host->notice(images->host, &notice);
}

bool timer_cut(struct timer *timer, uint64_t time, skopa_error *error)
{
    return cpu_time_cut(&timer->cpu_time, time, error);
}

bool timer_stop(struct timer *timer, skopa_error *error)
{
    const skopa_host *host = timer->images.host;
    report_rate(timer);
    silence_report(&timer->silence, host);
    return cpu_time_write(&timer->cpu_time, host->now(host), error) &&
           (!timer->images.out_of_memory || skopa_fail_memory(error));
}

void timer_close(struct timer *timer)
{
    if (!timer)
        return;
    images_free(&timer->images);
    silence_free(&timer->silence);
    cpu_time_close(&timer->cpu_time);
    free(timer);
}
