/* Following a capture as it grows. The test is the exporters' host, so nothing depends on timing;
 * sqlite3 reads their output from another process. */
#include "capture/reader.h"
#include "loader/loader.h"
#include "tables.h"

#include <sys/stat.h>

struct follower {
    skopa_export_host host;
    const skopa_exporter *exporter;
    void *self;
};

struct live {
    struct fixture *fixture;
    struct reader *reader;
    struct follower followers[2];
};

static skopa_error last_notice;

static void keep_notice(const skopa_export_host *host, const skopa_error *notice)
{
    (void)host;
    last_notice = *notice;
}

/* The first of any option's choices. */
static const skopa_setting *give_setting(const skopa_export_host *host, const char *name)
{
    (void)host;
    (void)name;
    static const skopa_setting setting = {.size = sizeof setting, .present = true};
    return &setting;
}

static void start(struct live *live)
{
    static const char *const names[] = {"csv", "sqlite"};
    skopa_error error;
    live->fixture = fixture_begin("run");
    live->reader = reader_open("run/capture.skopa", &(struct read_options){.follow = true}, &error);
    REQUIRE_OK(live->reader, &error);
    for (size_t i = 0; i < 2; i++) {
        const struct plugin *plugin =
            loader_open(test_stage(test_format("lib/skopa/%s.so", names[i])), &error);
        REQUIRE_OK(plugin, &error);
        struct follower *follower = &live->followers[i];
        follower->exporter = &plugin->exporter;
        follower->host = (skopa_export_host){.size = sizeof follower->host,
                                             .live = true,
                                             .path = test_format("run/%s", plugin->exporter.output),
                                             .catalog = reader_catalog(live->reader),
                                             .setting = give_setting,
                                             .notice = keep_notice};
        follower->self = follower->exporter->create(&follower->host, &error);
        REQUIRE_OK(follower->self, &error);
    }
}

/* Gives the exporters all that is new, and then flushes or finishes them. */
static void catch_up(struct live *live)
{
    skopa_error error;
    skopa_batch batch;
    enum read_result result;
    do {
        result = reader_next(live->reader, &batch, &error);
        REQUIRE_OK(result != READ_FAILED, &error);
        for (struct follower *each = live->followers; each < live->followers + 2; each++)
            REQUIRE_OK(result == READ_BATCH ? each->exporter->consume(each->self, &batch, &error)
                       : result == READ_WAITING ? each->exporter->flush(each->self, &error)
                                                : each->exporter->finish(each->self, &error),
                       &error);
    } while (result == READ_BATCH);
}

static void record(struct live *live, const char *frames, uint64_t weight)
{
    fixture_sample(live->fixture, fixture_thread(live->fixture, 7, 7, frames), 0, frames, weight);
    fixture_flush(live->fixture);
    catch_up(live);
}

static void finish(struct live *live)
{
    fixture_finish(live->fixture);
    reader_stop_following(live->reader);
    catch_up(live);
    for (size_t i = 0; i < 2; i++)
        live->followers[i].exporter->destroy(live->followers[i].self);
    reader_close(live->reader);
}

TEST(a_flush_makes_all_so_far_readable)
{
    struct live live;
    start(&live);
    CHECK_BOTH("samples", "select count(*) from samples", "0");
    record(&live, "main", 5);
    CHECK_BOTH("samples", "select weight_ns from samples", "5");
    CHECK_BOTH("run", "select value from run where key = 'complete'", "0");
    record(&live, "main", 6);
    record(&live, "main;work", 20);
    CHECK_BOTH("samples", "select weight_ns from samples", "5\n6\n20");
    CHECK_BOTH("stack_frames", "select function from stack_frames", "main\nwork\nmain");
    CHECK_BOTH("functions", "select function, total_ns from functions where module = 'app'",
               "work|20\nmain|31");
    CHECK_BOTH("threads", "select name from threads", "main;work");
    for (int i = 0; i < 1000; i++)
        fixture_sample(live.fixture, 0, 0, "main", 1);
    record(&live, "main", 1);
    CHECK_BOTH("samples", "select count(*) from samples", "1004");
    finish(&live);
    CHECK_BOTH("samples", "select count(*) from samples", "1004");
    CHECK_BOTH("run", "select value from run where key = 'complete'", "1");
    CHECK_TEXT(process_query(DATABASE, "pragma journal_mode"), "delete");
    CHECK(!test_exists(DATABASE "-wal") && !test_exists(DATABASE "-shm"));
    CHECK_TEXT(last_notice.what, "");
}

TEST(a_reader_that_never_lets_go_stops_nothing)
{
    struct live live;
    start(&live);
    record(&live, "main", 5);
    process_needs("sqlite3");
    REQUIRE(mkfifo("release", 0600) == 0);
    const char *database = DATABASE;
    struct process reader = process_start(ARGUMENTS("sqlite3", "-readonly", database,
                                                    "begin; select count(*) from samples",
                                                    ".shell echo reading > state; cat release"));
    process_await_text("state", "reading");
    record(&live, "main", 6);
    finish(&live);
    CHECK_CONTAINS(last_notice.what, "another program still has it open");
    CHECK_BOTH("samples", "select weight_ns from samples", "5\n6");
    SUCCEED(RUN("sh", "-c", ": > release"));
    CHECK_TEXT(SUCCEED(process_wait(reader)).out, "1\n");
    CHECK_BOTH("run", "select value from run where key = 'complete'", "1");
}
