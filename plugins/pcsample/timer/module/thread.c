/* A thread's timer, from the thread's start to its end. */
#include "module.h"

#include <skopa/util/clock.h>

#include <sys/syscall.h>
#include <unistd.h>

/* Has a value in every thread of ours, so that its destructor runs however the thread ends. */
static pthread_key_t ending;

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};
    (void)syscall(SYS_clock_gettime, (long)clock, &time);
    return skopa_from_timespec(time);
}

static struct cpu_clocks read_clocks(void)
{
    struct cpu_clocks clocks;
    clocks.user_ticks = read_clock(CLOCK_THREAD_USER_TICKS);
    clocks.all_ticks = read_clock(CLOCK_THREAD_TICKS);
    clocks.exact = read_clock(CLOCK_THREAD_CPUTIME_ID);
    return clocks;
}

/* Deadlines keep their own pace, so that the rate holds for a period between two ticks. */
static void set_timer(void)
{
    uint64_t now = self.clocks.user_ticks;
    self.deadline += module.setup.period;
    if (self.deadline <= now)
        self.deadline = now + 1;
    uint64_t delay = self.deadline - now;
    struct itimerspec once = {
        .it_value = {(time_t)(delay / SKOPA_SECOND), (long)(delay % SKOPA_SECOND)}};
    (void)syscall(SYS_timer_settime, (long)self.timer, 0L, &once, NULL);
}

uint64_t thread_advance(void)
{
    if (!self.is_sampled)
        return 0;
    struct cpu_clocks now = read_clocks();
    uint64_t weight =
        weight_between(&self.clocks, &now, module.setup.period + 2 * module.setup.tick);
    self.clocks = now;
    set_timer();
    return weight;
}

bool is_from_timer(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == &module;
}

static bool introduce(void)
{
    struct begin_message *message =
        module.outlet->open_ring(module.outlet, &self.ring)
            ? skopa_ring_begin(module.outlet, &self.ring, sizeof *message)
            : NULL;
    if (!message)
        return false;
    *message = (struct begin_message){module.image_start, self.covered, getppid()};
    skopa_ring_commit(&self.ring, TIMER_BEGIN, sizeof *message);
    return true;
}

void thread_begin(void)
{
    self.is_sampled = false;
    self.mappings_sent = 0;
    self.covered = read_clock(CLOCK_THREAD_CPUTIME_ID);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TIMER_SIGNAL,
                             .sigev_value.sival_ptr = &module};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    if (pthread_setspecific(ending, &self) != 0 || !introduce() ||
        syscall(SYS_timer_create, (long)CLOCK_THREAD_USER_TICKS, &event, &self.timer) != 0)
        return;
    self.clocks = read_clocks();
    self.deadline = self.clocks.user_ticks;
    self.is_sampled = true;
    set_timer();
}

static void end_thread(void *unused)
{
    (void)unused;
    bool has_timer = self.is_sampled && module_is_active();
    self.is_sampled = false;
    if (has_timer)
        (void)syscall(SYS_timer_delete, (long)self.timer);
    module.outlet->close_ring(module.outlet, &self.ring);
    signal_stack_end();
}

/* Destructors run in the order of their keys, and ours should come before the agent closes the
 * ring. */
bool threads_prepare(void)
{
    return pthread_key_create(&ending, end_thread) == 0;
}
