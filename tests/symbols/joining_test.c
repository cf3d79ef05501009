/* Joining from earlier samples, where the thread's memory cannot be read. */
#include "tracee.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEPTH 40
#define COPY_SIZE 16384

static struct tracee tracee;

__attribute__((noinline)) static void descend(int depth)
{
    volatile char frame[1000] = {0};
    if (depth > 0)
        descend(depth - 1);
    else
        (void)raise(SIGSTOP);
    (void)frame[0];
}

static skopa_snapshot snapshot_of_a_deep_child(void)
{
    tracee.pid = fork();
    REQUIRE(tracee.pid >= 0);
    if (tracee.pid == 0) {
        if (tracee_request(PTRACE_TRACEME, 0, 0))
            descend(DEPTH);
        _exit(0);
    }
    REQUIRE(waitpid(tracee.pid, NULL, 0) == tracee.pid);
    (void)tracee_report_mappings(&tracee);
    tracee_take_snapshot(&tracee, tracee.pid);
    REQUIRE(kill(tracee.pid, SIGKILL) == 0 && waitpid(tracee.pid, NULL, 0) == tracee.pid);
    return tracee.snapshot;
}

TEST(a_partial_copy_is_continued_from_an_earlier_sample_of_the_same_thread_alone)
{
    bench_open();
    skopa_snapshot whole = snapshot_of_a_deep_child();
    whole.tid = BENCH_PID;
    skopa_snapshot part = whole;
    part.stack_size[0] = COPY_SIZE;
    part.stack_size[1] = 0;
    part.flags = SKOPA_SNAPSHOT_PARTIAL;
    CHECK_EQUAL(bench_unwind(&part)->status, SKOPA_STACK_CUT);

    const struct trace *trace = bench_unwind(&whole);
    CHECK_EQUAL(trace->status, SKOPA_STACK_COMPLETE);
    const char *frames = bench_describe(bench_name(trace), true);
    trace = bench_unwind(&part);
    CHECK_EQUAL(trace->status, SKOPA_STACK_JOINED);
    CHECK_TEXT(bench_describe(bench_name(trace), true), frames);

    part.tid--;
    CHECK_EQUAL(bench_unwind(&part)->status, SKOPA_STACK_CUT);
    tracee_free(&tracee);
    bench_close();
}
