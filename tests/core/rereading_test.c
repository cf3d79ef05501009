/* A second reading, which may have been sorted while the first went on. */
#include "capture/rereading.h"
#include "capture/sorter.h"
#include "fixture.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *const samples[] = {"samples", NULL};
static const char *const both[] = {"cpu_time", "samples", NULL};

static bool list_times(void *times, const skopa_batch *batch, skopa_error *error)
{
    (void)error;
    for (uint32_t i = 0; i < batch->count; i++)
        skopa_buffer_printf(times, "%" PRIu64 " ", batch->records[i]->time);
    return true;
}

static void check_times(struct rereading *rereading, const char *const *schemas, const char *wanted)
{
    skopa_buffer times = {0};
    skopa_error error;
    REQUIRE_OK(rereading_read(rereading, schemas, list_times, &times, &error), &error);
    CHECK_TEXT(skopa_buffer_text(&times), wanted);
    skopa_buffer_free(&times);
}

/* The capture gains a sample between the first reading and the sorting, if it `grows`. */
static void check_rereading(const char *const *expected, bool grows)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "worker");
    fixture_sample(fixture, thread, 30, "main", 1);
    fixture_cpu_time(fixture, 20, 5, 5);
    fixture_loss(fixture, 15, "source", 1, "reason", NULL);
    fixture_sample(fixture, thread, 10, "main", 1);
    fixture_flush(fixture);
    skopa_error error;
    struct reader *first = reader_open("run/" CAPTURE_FILE_NAME, &(struct read_options){0}, &error);
    skopa_buffer times = {0};
    REQUIRE_OK(first && reader_read_all(first, list_times, &times, &error), &error);
    if (grows) {
        fixture_sample(fixture, thread, 5, "main;late", 1);
        fixture_flush(fixture);
    }
    struct rereading rereading = {.first = first, .sort_folder = "."};
    rereading_expect(&rereading, expected);
    check_times(&rereading, samples, "10 30 ");
    check_times(&rereading, both, "10 20 30 ");
    check_times(&rereading, samples, "10 30 ");
    check_times(&rereading, NULL, "30 20 15 10 ");
    rereading_free(&rereading);
    reader_close(first);
    skopa_buffer_free(&times);
    fixture_abandon(fixture);
}

TEST(a_rereading_gives_the_schemas_asked_for_when_more_were_expected)
{
    check_rereading(both, false);
}

TEST(a_rereading_gives_the_schemas_asked_for_when_fewer_were_expected)
{
    check_rereading(samples, false);
}

TEST(a_rereading_leaves_out_what_was_recorded_after_the_first_reading)
{
    check_rereading(both, true);
}

static unsigned count_temporary_files(void)
{
    unsigned count = 0;
    for (int descriptor = 0; descriptor < 64; descriptor++) {
        char target[PATH_MAX] = "";
        if (readlink(test_format("/proc/self/fd/%d", descriptor), target, sizeof target - 1) > 0)
            count += strstr(target, "/.sorting-") != NULL;
    }
    return count;
}

/* The page of html does without the sort, if the disk then has room for the page. */
TEST(a_sort_that_fails_gives_back_its_disk_space_at_once)
{
    static const char *const wide[] = {"wide", NULL};
    static skopa_field fields[SKOPA_MAX_FIELDS];
    static const skopa_value values[SKOPA_MAX_FIELDS];
    for (unsigned i = 0; i < SKOPA_MAX_FIELDS; i++)
        fields[i] = (skopa_field){.name = test_format("field_%u", i), .type = SKOPA_TYPE_UNSIGNED};
    const skopa_schema schema = SKOPA_SCHEMA("wide", SKOPA_SHAPE_INSTANT, fields);
    struct fixture *fixture = fixture_begin("run");
    for (uint64_t i = 0; i < SORTER_MEMORY * 3 / 4 / sizeof values; i++)
        fixture_record(fixture, &schema, 0, i, values);
    fixture_finish(fixture);
    skopa_error error;
    struct reader *first = reader_open("run/" CAPTURE_FILE_NAME, &(struct read_options){0}, &error);
    skopa_buffer times = {0};
    REQUIRE_OK(first && reader_read_all(first, list_times, &times, &error), &error);

    REQUIRE(signal(SIGXFSZ, SIG_IGN) != SIG_ERR &&
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}) == 0);
    struct rereading rereading = {.first = first, .sort_folder = "."};
    rereading_expect(&rereading, wide);
    CHECK(!rereading_read(&rereading, wide, list_times, &times, &error));
    CHECK_TEXT(error.what, "cannot write a temporary file in .: file too large");
    CHECK_EQUAL(count_temporary_files(), 0);
    rereading_free(&rereading);
    reader_close(first);
    skopa_buffer_free(&times);
}
