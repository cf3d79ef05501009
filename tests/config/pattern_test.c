/* The output folder, alone and under a launcher. The launchers' variables are set by hand. */
#include "config/launcher.h"
#include "config/pattern.h"
#include "loading.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#define TIMED "skopa-solver-2???[01]?[0-3][0-9]-[0-2]?[0-5]?[0-6]?"

/* Leaves HOME and the variables given as "NAME=VALUE". */
static void set_environment(const char *const *variables)
{
    const char *home = test_format("%s", getenv("HOME"));
    REQUIRE(clearenv() == 0 && setenv("HOME", home, 1) == 0);
    for (; *variables; variables++)
        REQUIRE(putenv(test_keep(strdup(*variables))) == 0);
}

static const char *folder(const char *pattern)
{
    const struct config *config =
        load_request((struct config_request){.output = pattern,
                                             .assignments = ARGUMENTS("env.THREADS=8"),
                                             .command = ARGUMENTS("../bin/solver", "x")});
    skopa_error error;
    char *path = pattern_output_folder(config, &error);
    return path ? test_keep(path) : test_format("%s", error.what);
}

TEST(each_field_of_a_pattern_is_filled)
{
    const char *host = SUCCEED(RUN("uname", "-n")).out;
    set_environment(ARGUMENTS("CASE=wing", "THREADS=1"));
    CHECK_TEXT(folder("runs/%n-%q{CASE}-%q{THREADS}-100%%/"), "runs/solver-wing-8-100%");
    CHECK_TEXT(folder("%h\n"), host);
    CHECK_TEXT(folder("%p-%r-%j"), test_format("%d-0-0", (int)getpid()));
    CHECK_TEXT(folder("~/%n"), absolute("solver"));
    CHECK_EQUAL(fnmatch(TIMED, folder(NULL), 0), 0);
    CHECK_CONTAINS(folder("%q{OTHER}"), "needs OTHER, which is not set");
    const char *const wrong[] = {"100%", "%z", "%q", "%q{A", "%q{}"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(wrong); i++)
        CHECK_CONTAINS(refusal_of_request((struct config_request){.output = wrong[i]}),
                       "The fields are");
    CHECK_CONTAINS(refusal_of_request((struct config_request){.output = ""}), "-o: the output");
}

TEST(a_fields_value_cannot_leave_its_folder)
{
    set_environment(ARGUMENTS("UP=..", "DOT=.", "DEEP=../a/b", "EMPTY=", "TILDE=~"));
    CHECK_TEXT(folder("runs/%q{UP}/x"), "runs/__/x");
    CHECK_TEXT(folder("runs/.%q{DOT}/x"), "runs/._/x");
    CHECK_TEXT(folder("runs/%q{DEEP}"), "runs/.._a_b");
    CHECK_TEXT(folder("%q{EMPTY}/x"), "_/x");
    CHECK_TEXT(folder("%q{TILDE}/x"), "~/x");
}

TEST(runs_within_one_second_get_folders_of_their_own)
{
    set_environment(ARGUMENTS("A=1"));
    for (int i = 0; i < 5; i++)
        CHECK_EQUAL(mkdir(folder(NULL), 0777), 0);
    REQUIRE(mkdir("out", 0777) == 0);
    CHECK_TEXT(folder("out"), "out");
}

TEST(the_ranks_of_a_job_agree_on_the_folder)
{
    set_environment(ARGUMENTS("SLURM_PROCID=3", "SLURM_JOB_ID=77", "SLURM_STEP_ID=2"));
    CHECK_TEXT(folder(NULL), "skopa-solver-77.2");
    CHECK_TEXT(folder("out-%r"), "out-3");
    /* Under mpirun, only the ranks on other nodes are inside a Slurm step. */
    set_environment(ARGUMENTS("OMPI_COMM_WORLD_RANK=0", "PMIX_NAMESPACE=9", "SLURM_JOB_ID=77"));
    CHECK_TEXT(folder(NULL), "skopa-solver-77.9");
    set_environment(ARGUMENTS("OMPI_COMM_WORLD_RANK=8", "PMIX_NAMESPACE=9", "SLURM_JOB_ID=77",
                              "SLURM_PROCID=1", "SLURM_STEP_ID=0"));
    CHECK_TEXT(folder(NULL), "skopa-solver-77.9");
    CHECK_TEXT(folder("runs/%t-%r"), "runs/77.9-8");
    set_environment(ARGUMENTS("PMI_RANK=1", "PMI_SIZE=2"));
    CHECK_TEXT(folder(NULL), "skopa-solver-job");
}

TEST(a_shell_in_a_job_can_run_skopa_again_and_again)
{
    set_environment(ARGUMENTS("SLURM_PROCID=0", "SLURM_JOB_ID=77", "ENVIRONMENT=BATCH"));
    CHECK_TEXT(folder("out-%j"), "out-77");
    CHECK_EQUAL(fnmatch(TIMED, folder(NULL), 0), 0);
    set_environment(ARGUMENTS("SLURM_PROCID=0", "SLURM_JOB_ID=77", "SLURM_STEP_ID=0",
                              "SLURM_STEP_NUM_TASKS=1"));
    CHECK_EQUAL(fnmatch(TIMED, folder(NULL), 0), 0);
}

TEST(a_rank_that_is_not_a_number_is_no_rank)
{
    set_environment(ARGUMENTS("PMI_RANK=../1"));
    CHECK(!launcher_ask().has_rank);
    CHECK_TEXT(folder("out-%r"), "out-0");
}

TEST(srun_tells_how_many_ranks_share_each_node)
{
    static const uint32_t expected[] = {2, 2, 2, 1, 16, 0};
    for (unsigned node = 0; node < SKOPA_COUNT_OF(expected); node++) {
        set_environment(ARGUMENTS("PMIX_RANK=5", "SLURM_PROCID=5", "SLURM_STEP_NUM_TASKS=23",
                                  "SLURM_STEP_TASKS_PER_NODE=2(x3),1,16",
                                  test_format("SLURM_NODEID=%u", node)));
        CHECK_EQUAL(launcher_ask().size, 23);
        CHECK_EQUAL(launcher_ask().local_size, expected[node]);
    }
}

TEST(the_step_that_started_a_launchers_daemons_is_not_taken_for_the_job)
{
    set_environment(ARGUMENTS("PMIX_RANK=5", "SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=8"));
    CHECK_EQUAL(launcher_ask().rank, 5);
    CHECK_EQUAL(launcher_ask().size, 0);
}

TEST(mpichs_ranks_are_not_those_of_the_shell_that_srun_started)
{
    set_environment(ARGUMENTS("PMIX_RANK=0", "SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS=1",
                              "PMI_RANK=3", "PMI_SIZE=4", "MPI_LOCALNRANKS=2"));
    CHECK_EQUAL(launcher_ask().rank, 3);
    CHECK_EQUAL(launcher_ask().size, 4);
    CHECK_EQUAL(launcher_ask().local_size, 2);
    set_environment(ARGUMENTS("PMI_RANK=0", "PMI_SIZE=1", "PMIX_RANK=3"));
    CHECK_EQUAL(launcher_ask().rank, 3);
}

TEST(pals_is_known_whichever_interface_it_speaks)
{
    static const char *const ranks[] = {"PMI_RANK=5", "PMIX_RANK=5"};
    for (size_t i = 0; i < 2; i++) {
        set_environment(ARGUMENTS(ranks[i], "PALS_RANKID=5", "PALS_LOCAL_SIZE=4", "PALS_APID=a1",
                                  "PBS_JOBID=77"));
        CHECK_EQUAL(launcher_ask().local_size, 4);
        CHECK_TEXT(folder(NULL), "skopa-solver-77.a1");
    }
}
