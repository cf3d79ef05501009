/* A process's first marker calls the loader, wherever the program has put it. */
#include "recording.h"

#define FIRST_MARKER MARKERS_RUN("roctx: on"), test_stage("tests/workloads/first_marker")
#define MARKS_SQL "select name, category from marks order by name"

TEST(a_first_marker_inside_malloc_does_not_recurse)
{
    SUCCEED(RUN(FIRST_MARKER, "skopa"));
    CHECK_TEXT(query(MARKS_SQL), "malloc|skopa");
    SUCCEED(RUN(FIRST_MARKER, "roctx"));
    CHECK_TEXT(query(MARKS_SQL), "malloc|roctx");
}

TEST(a_first_marker_does_not_deadlock_with_one_in_a_constructor)
{
    const char *library = test_stage("tests/libraries/libconstructor.so");
    SUCCEED(RUN(FIRST_MARKER, "skopa", library));
    CHECK_TEXT(query(MARKS_SQL), "constructor|skopa\nthread|skopa");
    SUCCEED(RUN(FIRST_MARKER, "roctx", library));
    CHECK_TEXT(query(MARKS_SQL), "constructor|roctx\nthread|roctx");
}
