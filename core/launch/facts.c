/* The rows of the `run` table that skopa itself knows. */
#include "launch/facts.h"

#include "base/clock.h"
#include "base/watch.h"

#include <sys/timex.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

char *facts_quote_command(const char *const *command)
{
    skopa_buffer text = {0};
    for (const char *const *word = command; *word; word++) {
        if (word != command)
            skopa_buffer_add_char(&text, ' ');
        skopa_buffer_add_shell_word(&text, *word);
    }
    return skopa_buffer_take(&text);
}

static void add_wall_clock(struct encoder *encoder, uint64_t origin)
{
    uint64_t start = skopa_clock_read(CLOCK_REALTIME) - (clock_now() - origin);
    time_t seconds = (time_t)(start / SKOPA_SECOND);
    struct tm parts;
    char text[32];
    if (gmtime_r(&seconds, &parts) && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts))
        encoder_fact(encoder, "start_time", text);
    encoder_number_fact(encoder, "start_unix_ns", start);
}

void facts_add_start(struct encoder *encoder, const char *command, pid_t pid, uint64_t origin)
{
    encoder_fact(encoder, "command", command);
    encoder_number_fact(encoder, "pid", (uint64_t)pid);
    encoder_fact(encoder, "skopa_version", SKOPA_VERSION);
    struct utsname machine;
    if (uname(&machine) == 0) {
        encoder_fact(encoder, "host", machine.nodename);
        encoder_fact(encoder, "kernel", machine.release);
        encoder_fact(encoder, "architecture", machine.machine);
    }
    long cpu_count = sysconf(_SC_NPROCESSORS_ONLN);
    if (cpu_count > 0)
        encoder_number_fact(encoder, "cpu_count", (uint64_t)cpu_count);
    add_wall_clock(encoder, origin);
}

/* What the time daemon last told the kernel. Asking needs no privilege. */
static void add_clock_quality(struct encoder *encoder)
{
    struct timex clock = {0};
    int state = adjtimex(&clock);
    if (state < 0)
        return;
    encoder_number_fact(encoder, "clock_synchronised", state != TIME_ERROR);
    if (state != TIME_ERROR)
        encoder_number_fact(encoder, "clock_error_ns", (uint64_t)clock.maxerror * 1000);
}

void facts_add_role(struct encoder *encoder, const struct role *role)
{
    const struct launch *launch = &role->launch;
    if (*launch->job)
        encoder_fact(encoder, "job", launch->job);
    if (!launch->has_rank)
        return;
    encoder_number_fact(encoder, "rank", launch->rank);
    if (launch->size)
        encoder_number_fact(encoder, "rank_count", launch->size);
    skopa_buffer ranks = {0};
    rank_set_add_text(&ranks, role->chosen, SIZE_MAX);
    if (ranks.failed)
        encoder_fail(encoder);
    else if (ranks.size)
        encoder_fact(encoder, "recorded_ranks", skopa_buffer_text(&ranks));
    skopa_buffer_free(&ranks);
    add_clock_quality(encoder);
}

void facts_add_end(struct encoder *encoder, const struct ending *ending, uint64_t origin,
                   bool complete)
{
    static const char *const causes[] = {[DETACHED_BY_DURATION] = "duration",
                                         [DETACHED_BY_SIGNAL] = "signal",
                                         [DETACHED_BY_EXIT] = "exit",
                                         [DETACHED_BY_FAILURE] = "failure"};
    if (ending->detachment)
        encoder_fact(encoder, "detached_by", causes[ending->detachment]);
    else
        encoder_number_fact(encoder, "exit_status", (uint64_t)ending_exit_status(ending));
    if (WIFSIGNALED(ending->wait_status))
        encoder_fact(encoder, "signal", signal_name(WTERMSIG(ending->wait_status)));
    encoder_number_fact(encoder, "complete", complete);
    encoder_number_fact(encoder, "duration_ns", ending->time - origin);
    if (ending->detachment && !ending->has_times)
        return;
    encoder_number_fact(encoder, "user_ns", ending->user_time);
    encoder_number_fact(encoder, "kernel_ns", ending->kernel_time);
    if (!ending->detachment)
        encoder_number_fact(encoder, "max_rss_bytes", ending->largest_resident_size);
}
