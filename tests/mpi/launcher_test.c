/* Four ranks under the real launchers of MPICH and Open MPI, which are told to stay on this host,
 * on loopback and shared memory. */
#include "rank_run.h"

#include <signal.h>
#include <sys/stat.h>

#define RANKS 4
#define MAX_WORDS 64
#define SKOPA_RUN test_stage("bin/skopa"), "run", "-o", "out"
#define LAUNCH(mpi, ...) launch(mpi, ARGUMENTS(__VA_ARGS__))

struct mpi {
    const char *name;
    const char *const *options;
};

static const struct mpi mpich = {
    "mpich", ARGUMENTS("-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1")};
static const struct mpi openmpi = {"openmpi",
                                   ARGUMENTS("--oversubscribe", "--mca", "plm", "isolated", "--mca",
                                             "oob_tcp_if_include", "lo", "--mca", "pml", "ob1",
                                             "--mca", "btl", "self,vader", "--mca", "osc", "sm",
                                             "--mca", "odls_base_sigkill_timeout", "0")};

static const char *workload(const struct mpi *mpi)
{
    const char *path = test_stage(test_format("tests/workloads/imbalance-%s", mpi->name));
    if (!test_exists(path))
        test_needs(test_format("the headers of %s", mpi->name));
    return path;
}

static struct process launch(const struct mpi *mpi, const char *const *command)
{
    const char *launcher = test_format("mpirun.%s", mpi->name);
    process_needs(launcher);
    REQUIRE(setenv("UCX_TLS", "self,sm", 1) == 0 &&
            setenv("TMPDIR", test_format("%s", getenv("HOME")), 1) == 0 &&
            setenv("HWLOC_COMPONENTS", "-gl,-opencl", 1) == 0);
    /* Its input never ends. MPICH's launcher passes an end on, and dies of SIGPIPE without a word
     * if the ranks have gone by then. */
    REQUIRE(test_exists("input") || mkfifo("input", 0600) == 0);
    const char *words[MAX_WORDS] = {"sh",     "-c", "exec \"$0\" \"$@\" <>input",
                                    launcher, "-n", test_format("%d", RANKS)};
    size_t count = 6;
    for (const char *const *option = mpi->options; *option; option++)
        words[count++] = *option;
    while (*command && count < MAX_WORDS - 1)
        words[count++] = *command++;
    return process_start(words);
}

static void check_slow_rank_is_named(const struct mpi *mpi)
{
    struct outcome job =
        SUCCEED(process_wait(LAUNCH(mpi, SKOPA_RUN, "--", workload(mpi), "2", "2", "25")));
    CHECK_TEXT(job.out, "sum 10\n");
    CHECK_EQUAL(count_of(job.err, "Profile of"), 1);
    CHECK_TEXT(list_folder("out"), "rank-0\nrank-1\nrank-2\nrank-3\n");
    const char *view = SUCCEED(SKOPA("report", "out", "--view", "ranks")).out;
    CHECK_CONTAINS(view, "the excess is in refine_mesh");
    CHECK_CONTAINS(view, "MPI_Allreduce\n");
    const char *report = SUCCEED(SKOPA("report", "out")).out;
    CHECK_CONTAINS(report, "%: rank 2 on ");
    CHECK_CONTAINS(report, "the excess is in refine_mesh");
    /* It works for 200 ms and the others for 50, so the mean lies 56% below. */
    const char *share = strstr(report, "load imbalance of ");
    CHECK_BETWEEN(share ? strtod(share + strlen("load imbalance of "), NULL) : 0, 40, 65);
}

TEST(under_mpich_the_report_names_the_slow_rank_and_its_function)
{
    check_slow_rank_is_named(&mpich);
}

TEST(under_open_mpi_the_report_names_the_slow_rank_and_its_function)
{
    /* With more ranks than cores it would yield as it waits, and not spin. */
    REQUIRE(setenv("OMPI_MCA_mpi_yield_when_idle", "0", 1) == 0);
    check_slow_rank_is_named(&openmpi);
}

/* Returns what the launcher said. */
static const char *check_lost_rank_is_named(const struct mpi *mpi, const char *end,
                                            const char *signal)
{
    struct outcome job =
        process_wait(LAUNCH(mpi, SKOPA_RUN, "--", workload(mpi), "2", "1", "20", end));
    CHECK(job.status != 0);
    const char *report = SUCCEED(SKOPA("report", "out", "--view", "ranks")).out;
    CHECK_CONTAINS(report, test_format("rank 2 killed by %s", signal));
    CHECK_CONTAINS(report, "refine_mesh");
    return test_format("%s%s", job.out, job.err);
}

TEST(under_mpich_a_crashed_rank_is_named_and_keeps_its_samples)
{
    CHECK_CONTAINS(check_lost_rank_is_named(&mpich, "crash", "SIGSEGV"), "(signal 11)");
}

TEST(under_open_mpi_a_killed_rank_is_named_and_keeps_its_samples)
{
    CHECK_CONTAINS(check_lost_rank_is_named(&openmpi, "kill", "SIGKILL"), "on signal 9");
}

TEST(ranks_that_record_and_ranks_that_do_not_work_together_in_mpichs_default_folder)
{
    struct outcome job = SUCCEED(process_wait(LAUNCH(
        &mpich, test_stage("bin/skopa"), "run", "--ranks=1,3", workload(&mpich), "0", "1", "1")));
    CHECK_TEXT(job.out, "sum 10\n");
    CHECK_TEXT(RUN("sh", "-c", "ls skopa-imbalance-mpich-[0-9]*").out, "rank-1\nrank-3\n");
}

TEST(a_signal_to_the_launcher_reaches_each_rank_once)
{
    struct process job = LAUNCH(&openmpi, SKOPA_RUN, workload(&openmpi), "0", "0", "0", "wait");
    process_await_text(job.out_path, "waiting");
    REQUIRE(kill(job.pid, SIGUSR1) == 0);
    process_await_text(job.out_path, "got SIGUSR1\ngot SIGUSR1\ngot SIGUSR1\ngot SIGUSR1\n");
    REQUIRE(kill(job.pid, SIGTERM) == 0);
    CHECK_EQUAL(count_of(process_wait(job).out, "got SIGUSR1"), RANKS);
}

TEST(a_mistake_on_the_command_line_is_told_once)
{
    struct outcome job = process_wait(LAUNCH(&mpich, SKOPA_RUN, "--frequency", "true"));
    CHECK_EQUAL(job.status, 125);
    CHECK_EQUAL(count_of(job.err, "has no option --frequency"), 1);
    job = process_wait(LAUNCH(&mpich, test_stage("bin/skopa"), "./solver"));
    CHECK_EQUAL(count_of(job.err, "there is no command"), 1);
    job = process_wait(LAUNCH(&openmpi, SKOPA_RUN, "./absent"));
    CHECK_EQUAL(job.status, 127);
    CHECK_EQUAL(count_of(job.err, "cannot run ./absent"), 1);
    CHECK(!test_exists("out"));
}
