/* skopa diff on jobs. */
#include "fixture.h"
#include "process.h"

/* Milliseconds of each rank. */
struct load {
    uint64_t solve;
    uint64_t spin;
    const char *poller; /* the library's function that it spins in */
};

static void add_samples(struct fixture *fixture, const char *frames, uint64_t count)
{
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    skopa_stack_id stack = fixture_stack(fixture, frames, SKOPA_STACK_COMPLETE);
    for (uint64_t i = 0; i < count; i++)
        fixture_record(fixture, skopa_schema_samples(), thread, i * MILLISECOND,
                       FIXTURE_VALUES({stack}, {MILLISECOND}, {0}));
}

static void write_load(struct fixture *fixture, struct load load)
{
    add_samples(fixture, "main;solve", load.solve);
    add_samples(fixture, "main;parse", 2000);
    add_samples(fixture, "main;pack", 1500);
    add_samples(fixture,
                test_format("main;libmpi.so.40!MPI_Allreduce;libmpi.so.40!%s", load.poller),
                load.spin);
    encoder_number_fact(fixture->encoder, "exit_status", 0);
    fixture_finish(fixture);
}

static void write_job(const char *job, uint32_t written, uint32_t size, struct load load)
{
    for (uint32_t rank = 0; rank < written; rank++)
        write_load(fixture_begin_rank(job, rank, size, 0), load);
}

static const struct load usual = {2000, 1000, "poll_queue"};

TEST(waiting_in_mpi_is_one_row_and_no_yardstick)
{
    write_job("base", 2, 2, usual);
    write_job("waits", 2, 2, (struct load){2000, 20000, "poll_network"});
    write_job("worse", 2, 2, (struct load){2600, 20000, "poll_network"});
    const char *text = SUCCEED(SKOPA("diff", "base", "waits", "--fail-above", "5%")).out;
    CHECK_CONTAINS(text, "base, 2 ranks, 13,000 samples");
    CHECK_CONTAINS(text, "No change beyond noise.");
    CHECK_CONTAINS(text, "the shares of MPI calls and of [kernel] are not judged");
    CHECK_LACKS(text, "poll_");
    CHECK_CONTAINS(SUCCEED(SKOPA("diff", "base", "waits", "--format", "csv")).out,
                   "function,MPI_Allreduce,libmpi.so.40,unjudged,19");
    CHECK_CONTAINS(SUCCEED(SKOPA("diff", "base", "worse")).out,
                   "Beyond noise: the function solve grew by 30.0% against the rest.\n");
}

TEST(three_jobs_a_side_judge_the_time_in_mpi)
{
    for (int i = 0; i < 6; i++)
        write_job(test_format("%d", i), 2, 2, (struct load){2000, i < 3 ? 1000 : 2000, "poll"});
    CHECK_CONTAINS(SUCCEED(SKOPA("diff", "0", "1", "2", "--vs", "3", "4", "5")).out,
                   "the function MPI_Allreduce rose by 100.0%");
}

TEST(jobs_of_other_sizes_are_compared_with_a_note_and_never_gated)
{
    write_job("two", 2, 2, usual);
    write_job("four", 4, 4, usual);
    write_job("torn", 3, 4, usual);
    write_load(fixture_begin("plain"), usual);
    const char *text = SUCCEED(SKOPA("diff", "two", "four")).out;
    CHECK_CONTAINS(text, "No change beyond noise.");
    CHECK_CONTAINS(text, "it adds up 4 ranks, against 2 ranks in two");
    struct outcome gated = SKOPA("diff", "two", "four", "--fail-above", "5%");
    CHECK_EQUAL(gated.status, 1);
    CHECK_CONTAINS(gated.err, "two and four have different numbers of ranks");
    CHECK_CONTAINS(SUCCEED(SKOPA("diff", "four", "torn")).out, "3 of 4 ranks (missing: 3)");
    SUCCEED(SKOPA("diff", "four", "torn", "--ranks", "0-2", "--fail-above", "5%"));
    CHECK_CONTAINS(
        SUCCEED(SKOPA("diff", "plain", "four", "--ranks", "1", "--fail-above", "5%")).out,
        "four, 1 of 4 ranks (chosen: 1), 6,500 samples");
    CHECK_EQUAL(SKOPA("diff", "plain", "plain", "--ranks", "1").status, 1);
}
