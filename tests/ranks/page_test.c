/* A job in the HTML report, used in Chromium. */
#include "browser.h"
#include "job.h"

#define TITLES "eval [...document.querySelectorAll('.ranks .columns div')].map((e) => e.title)"

TEST(the_page_of_a_job_leads_to_the_slow_rank_and_its_function)
{
    for (uint32_t rank = 0; rank < 300; rank++) {
        if (rank != 4)
            job_end_rank(job_begin_rank(rank, 300, rank == 77 ? 50 : 10), 50);
    }
    SUCCEED(SKOPA("export", "run", "-e", "html", "-o", "run"));
    REQUIRE(rename("run", "many") == 0);
    job_write_slow_rank("main;<img src=x>");
    SUCCEED(SKOPA("export", "run", "-e", "html", "-o", "run"));
    BROWSE(
        "run/report.html", SEE_PART("text .tiles > *", "Ranks 4 on 1 host"),
        SEE_PART(
            "text .verdicts li:first-child .what",
            "rank 2 on node worked 1.20 s, and the mean is 525 ms; the excess is in <img src=x>"),
        DO("click .verdicts .evidence"), SEE("text h1", "Ranks"),
        SEE(TITLES "[1]", "rank 1: 300 ms work, 900 ms MPI"),
        SEE_PART("text [data-table=rank_totals] tbody tr",
                 "2 1.20 s 0 ns 0 ns 1.20 s 1.20 s node complete"),
        SEE("text [data-kind=function] tbody tr", "75.0% 0 ns 225 ms 900 ms 2 <img src=x> app 1\n"
                                                  "0.0% 300 ms 300 ms 300 ms 0 relax app 4"),
        DO("click [data-kind=function] tbody a"), SEE("text .chosen", "<img src=x>"),

        DO("open many/report.html#ranks"), SEE(TITLES ".length", "150"),
        SEE(TITLES "[38]", "ranks 76 to 77, on average: 30.0 ms work, most on rank 77: 50.0 ms"),
        SEE_PART("eval document.querySelector('.troubled').title", "ranks 4 to 5"));
}
