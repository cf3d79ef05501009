/* skopa.py in Debian's Python. */
#include "recording.h"

#include <stdlib.h>

#define PYTHON "/usr/bin/python3", "-B", test_stage("tests/markers/marked.py")

/* Gives the program's output, which must be the same with skopa and without. */
static const char *record(const char *way)
{
    process_needs("/usr/bin/python3");
    setenv("PYTHONPATH", test_stage("share/skopa/python"), 1);
    const char *alone = SUCCEED(RUN(PYTHON, way)).out;
    CHECK_TEXT(SUCCEED(RUN(MARKERS_RUN(""), PYTHON, way)).out, alone);
    CHECK_TEXT(losses(), "");
    return alone;
}

TEST(pythons_regions_nest_as_context_managers_and_decorators)
{
    CHECK_TEXT(record("nest"), "2 factorial Multiplies.\n");
    CHECK_TEXT(query(REGIONS_SQL), "outer \xe2\x82\xac|skopa|0|0\nfactorial|skopa|1|0\n"
                                   "factorial|skopa|2|0\nfails|skopa|1|0\nwrapped|skopa|1|0");
    CHECK_TEXT(query("select m.name, c.name, value from marks m, mark_counters c"),
               "here|level|3.0");
}

TEST(regions_of_generators_and_coroutines_overlap_and_end_where_they_do)
{
    CHECK_TEXT(record("suspend"), "1\n5 []\nshort long\nTrue True\n");
    CHECK_TEXT(query("select name, depth from regions order by end"),
               "caller|0\ngenerator|\nwrapped|\nshort|\ncoroutine|\nwrapped|\nlong|\ncoroutine|");
}

TEST(a_greenlets_region_outlasts_that_of_the_one_that_started_it)
{
    if (RUN("/usr/bin/python3", "-c", "import greenlet").status != 0)
        test_needs("python3-greenlet");
    record("switch");
    CHECK_TEXT(query("select name, depth from regions order by end"), "main|0\nvisitor|");
}

TEST(pythons_threads_share_a_region_and_its_pools_have_their_own)
{
    CHECK_TEXT(record("share"), "1\n1\n");
    CHECK_TEXT(query("select name, count(distinct pid), count(distinct tid), sum(open) from "
                     "regions group by name"),
               "factorial|2|2|0\nshared|1|3|0");
}

TEST(python_refuses_what_it_cannot_mark_with_skopa_and_without)
{
    CHECK_TEXT(record("misuse"), "skopa.region cannot decorate an asynchronous generator; put "
                                 "`with skopa.region(...)` inside it\n"
                                 "a marker's name is a str, not function\n");
}
