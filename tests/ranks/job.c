/* Jobs with known loads. */
#include "job.h"

struct fixture *job_begin_rank(uint32_t rank, uint32_t size, uint64_t work)
{
    struct fixture *fixture = fixture_begin_rank("run", rank, size, 0);
    encoder_fact(fixture->encoder, "command", "./solver");
    reports_add_samples(fixture, "main;relax", 0, work);
    return fixture;
}

void job_end_rank(struct fixture *fixture, uint64_t wall)
{
    reports_set_times(fixture, wall, wall, 0);
    fixture_finish(fixture);
}

void job_write_slow_rank(const char *frames)
{
    for (uint32_t rank = 0; rank < 4; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 4, 300);
        reports_add_samples(fixture, rank == 2 ? frames : ALLREDUCE, 300, 900);
        job_end_rank(fixture, 1200);
    }
}
