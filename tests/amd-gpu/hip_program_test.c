/* An unmodified HIP program, hip_app.hip, under skopa. */
#include "hip_run.h"
#include "perfetto.h"

#include <signal.h>
#include <stdlib.h>

#define APP amd_rig_hip_workload("hip-app")

/* The program's kernels, without HIP's own, under their names without the arguments. */
#define WITH_OURS                                                                                  \
    "with ours as (select substr(name, 1, instr(name, '(') - 1) kernel, * from kernels"            \
    " where name not glob '__amd*') "

/* From a line "NAME VALUE" of the program's. */
static long long told(struct outcome outcome, const char *name)
{
    const char *line = strstr(outcome.err, test_format("%s ", name));
    REQUIRE(line);
    return strtoll(line + strlen(name), NULL, 10);
}

static struct outcome record(const char *scene)
{
    struct outcome outcome = SUCCEED(RUN(HIP_RUN(""), APP, scene));
    CHECK_TEXT(query("select * from losses"), "");
    return outcome;
}

static void check_results(struct outcome outcome)
{
    CHECK_CONTAINS(outcome.out, "pageable: intact\npinned: intact\n2D: intact\n");
    CHECK_CONTAINS(outcome.out, "callback: the other stream has copied\ncallback: ended\n");
    CHECK_CONTAINS(outcome.out, "error: hipErrorInvalidValue hipErrorInvalidValue\n");
    if (amd_rig_is_real() && told(outcome, "gpus") == 1)
        return;
    CHECK_CONTAINS(outcome.out, "peer: intact\n");
    CHECK_TEXT(query(WITH_OURS "select distinct device, kernel = 'on_second_gpu' from ours"
                               " order by device"),
               "0|0\n1|1");
}

static double kernels_span(const char *kernel)
{
    return query_number(test_format(
        WITH_OURS "select max(end) - min(start) from ours where kernel = '%s'", kernel));
}

/* The time between two events holds the work between them, and lies within the program's own time
 * from recording the first until it has waited for the second. The margin is for the runtime's
 * conversion of ticks, which drifts. */
static void check_elapsed(struct outcome outcome, const char *name, double work)
{
    CHECK(work > 0);
    CHECK_BETWEEN(told(outcome, name), 0.99 * work,
                  1.01 * (double)told(outcome, test_format("%s_on_host", name)));
}

static void check_events(struct outcome outcome)
{
    check_elapsed(outcome, "between_events", kernels_span("between_events"));
    check_elapsed(outcome, "with_own_events", kernels_span("with_own_events"));
    check_elapsed(
        outcome, "around_copies",
        query_number("select max(m.end) - min(m.start) from memory_copies m"
                     " join gpu_calls c using (corr_id) where c.name = 'hipMemcpyAsync'"));
    if (!amd_rig_is_real()) /* 1 ns for each work-item */
        CHECK_BETWEEN(kernels_span("with_own_events") / (20000 * 256), 0.99, 1.01);
}

static void check_launches(struct outcome outcome)
{
    CHECK_TEXT(query(test_format(
                   WITH_OURS
                   "select kernel, count(*), count(distinct corr_id), c.name, stream_id,"
                   " case c.tid when %lld then 'main' when %lld then 'other' end"
                   " from ours join gpu_calls c using (corr_id, tid)"
                   " where kernel not in ('on_other_thread', 'on_second_gpu', 'on_second_stream')"
                   " group by 1, 4, 5, 6 order by min(corr_id)",
                   told(outcome, "main_thread"), told(outcome, "other_thread"))),
               "between_events|3|3|hipLaunchKernel|1|main\n"
               "with_own_events|1|1|hipExtLaunchKernel|1|main\n"
               "on_default_stream|10|10|hipLaunchKernel|0|main\n"
               "on_first_stream|10|10|hipLaunchKernel|1|main\n"
               "in_graph|6|2|hipGraphLaunch|1|main\n"
               "before_callback|1|1|hipLaunchKernel|1|main\n"
               "after_callback|1|1|hipLaunchKernel|1|main\n"
               "on_later_stream|1|1|hipLaunchKernel|4|main");
    /* These two threads race for the streams' numbers 2 and 3. */
    CHECK_TEXT(query(WITH_OURS "select count(distinct corr_id), tid from ours"
                               " join gpu_calls using (corr_id, tid) where stream_id in (2, 3)"
                               " group by kernel, stream_id, tid order by kernel"),
               test_format("10|%lld\n10|%lld", told(outcome, "other_thread"),
                           told(outcome, "main_thread")));
    CHECK_TEXT(query("select l.name from gpu_launches l join gpu_calls c using (corr_id)"
                     " where time_ns not between start_ns and start_ns + duration_ns"),
               "");
    if (amd_rig_import_log(HIP_DATABASE)) /* which has both runs */
        CHECK_TEXT(query("select count(*) from ran_kernels where pid in (select pid from kernels)"
                         " and workgroup_x = 256"),
                   query("select count(*) from kernels"));
}

static void check_calls(void)
{
    CHECK_TEXT(query("select name from gpu_calls order by start_ns limit 1"), "hipMalloc");
    CHECK_TEXT(query("select count(*) = count(distinct corr_id) from gpu_calls"), "1");
    CHECK_TEXT(query("select name, kind, category, count(*) from gpu_calls where name in"
                     " ('hipEventSynchronize', 'hipGraphLaunch', 'hipHostFree', 'hipMemcpy2D',"
                     " 'hipMemset', 'hipExtLaunchKernel') group by 1, 2, 3 order by 1"),
               "hipEventSynchronize|synchronization|hip|3\nhipExtLaunchKernel|launch|hip|1\n"
               "hipGraphLaunch|graph launch|hip|2\nhipHostFree|allocation|hip|2\n"
               "hipMemcpy2D|copy|hip|2\nhipMemset|copy|hip|1");
    CHECK_TEXT(query("select c.name, m.name, sum(size), stream_id from memory_copies m"
                     " join gpu_calls c using (corr_id, tid)"
                     " where c.name in ('hipMemcpyAsync', 'hipMemcpy2D')"
                     " group by 1, 2, 4 order by min(corr_id)"),
               "hipMemcpyAsync|MEMORY_COPY_HOST_TO_DEVICE|4194304|1\n"
               "hipMemcpyAsync|MEMORY_COPY_DEVICE_TO_HOST|4194304|1\n"
               "hipMemcpy2D|MEMORY_COPY_HOST_TO_DEVICE|4194304|0");
}

static void check_trace(void)
{
    const char *kernels = query("select count(*) from kernels");
    PERFETTO_CHECK(perfetto_export("out"),
                   {"select count(*) from slice where category = 'kernels'", kernels},
                   {"select count(*), count(distinct slice_in), count(distinct slice_out) from flow"
                    " join slice k on k.id = slice_in join slice l on l.id = slice_out"
                    " where k.category = 'kernels' and l.name = k.name and l.ts <= k.ts",
                    test_format("%s|%s|%s", kernels, kernels, kernels)},
                   {"select count(*) from flow",
                    query("select (select count(*) from kernels) + count(*) from memory_copies")},
                   {"select count(*) from slice where category = 'gpu_calls' and depth = 0",
                    query("select count(*) from gpu_calls")},
                   {"select name from slice where dur < 0 or name is null", ""});
}

static void check_tour(enum amd_runtime runtime)
{
    amd_rig_use(runtime);
    struct outcome outcome = record("tour");
    CHECK_TEXT(outcome.out, SUCCEED(RUN(APP, "tour")).out);
    check_results(outcome);
    check_events(outcome);
    check_launches(outcome);
    check_calls();
    check_trace();
}

TEST(streams_events_copies_graphs_and_callbacks_work_and_are_recorded_with_rocm_5)
{
    check_tour(AMD_ROCR_5);
}

TEST(streams_events_copies_graphs_and_callbacks_work_and_are_recorded_with_rocm_6)
{
    check_tour(AMD_ROCR_6);
}

static void check_memory(enum amd_runtime runtime)
{
    (void)runtime;
    record("memory");
    /* What is in use as each call returns. HIP takes a little for itself. */
    CHECK_TEXT(query("select c.name, (select bytes / (32 << 20) * 32 from gpu_memory m"
                     "  where device = 0 and time_ns <= start_ns + duration_ns"
                     "  order by time_ns desc limit 1)"
                     " from gpu_calls c order by start_ns"),
               "hipMalloc|96\nhipMalloc|128\nhipFree|32\nhipMalloc|96\nhipFree|64\nhipFree|0");
    CHECK_TEXT(query("select c.name, a.name, size >> 20 from gpu_allocations a"
                     " join gpu_calls c using (corr_id, tid) where size >= 32 << 20 and device = 0"
                     " order by time_ns"),
               "hipMalloc|allocate|96\nhipMalloc|allocate|32\nhipFree|free|96\n"
               "hipMalloc|allocate|64\nhipFree|free|32\nhipFree|free|64");
}

TEST(memory_in_use_follows_hipmalloc_and_hipfree)
{
    on_each_runtime(check_memory);
}

static const char *count_kernels(void)
{
    return query(WITH_OURS "select kernel, count(*) from ours group by 1 order by 1");
}

static void check_exit(enum amd_runtime runtime)
{
    (void)runtime;
    SUCCEED(RUN(HIP_RUN(""), APP, "in-flight"));
    CHECK_TEXT(query("select count(*) from gpu_calls where kind = 'launch'"), "8");
    CHECK_TEXT(query(WITH_OURS "select count(*) + (select total(count) from losses) from ours"),
               "8.0");
}

TEST(work_in_flight_at_exit_is_recorded_or_counted_as_lost)
{
    on_each_runtime(check_exit);
}

static void check_destructors(enum amd_runtime runtime)
{
    (void)runtime;
    CHECK_TEXT(record("destructors").out, "farewell\ncleanup: hipSuccess\n");
    CHECK_TEXT(count_kernels(), "in_destructor|1\nin_flight|8");
    CHECK_TEXT(query("select count(*) from gpu_calls where name = 'hipFree'"), "2");
}

TEST(global_destructors_may_call_hip)
{
    on_each_runtime(check_destructors);
}

static void check_abort(enum amd_runtime runtime)
{
    (void)runtime;
    CHECK_EQUAL(RUN(HIP_RUN(""), APP, "abort").status, 128 + SIGABRT);
    CHECK_TEXT(count_kernels(), "before_abort|50");
    CHECK_TEXT(query("select name from gpu_calls order by start_ns desc limit 1"),
               "hipDeviceSynchronize");
}

TEST(what_the_program_waited_for_survives_its_abort)
{
    on_each_runtime(check_abort);
}

/* By HIP's own log. It gives a dispatch a signal when it times it. */
static int count_untimed_dispatches(const char *log)
{
    int count = 0;
    while ((log = strstr(log, "Dispatch Header")) && (log = strstr(log, "completion_signal=")))
        count += strtoull(log + strlen("completion_signal="), NULL, 16) == 0;
    return count;
}

static void check_without_calls(enum amd_runtime runtime)
{
    struct outcome outcome =
        SUCCEED(RUN(HIP_RUN("calls: false"), "env", "AMD_LOG_LEVEL=4", APP, "destructors"));
    CHECK_EQUAL(count_untimed_dispatches(outcome.err), 9);
    CHECK_TEXT(query("select name from sqlite_master where name = 'gpu_calls'"), "");
    CHECK_TEXT(query(WITH_OURS "select count(*), count(stream_id) from ours"),
               runtime == AMD_ROCR_5 ? "9|0" : "9|9");
}

TEST(without_calls_only_the_hook_that_costs_nothing_is_set)
{
    on_each_runtime(check_without_calls);
}
