#include "recording.h"

#include <stdio.h>

static bool advance(void (*use)(enum amd_runtime))
{
    static unsigned used;
    if (used == 2) {
        used = 0;
        return false;
    }
    enum amd_runtime runtime = used++ == 0 ? AMD_ROCR_5 : AMD_ROCR_6;
    fprintf(stderr, "On ROCm %s:\n", runtime == AMD_ROCR_5 ? "5" : "6");
    use(runtime);
    return true;
}

bool next_runtime(void)
{
    return advance(amd_rig_use);
}

bool next_runtime_on_stand_in(void)
{
    return advance(amd_rig_use_stand_in);
}

const char *hsa_app(void)
{
    if (!test_exists(test_stage("tests/workloads/hsa_app-first-gfx90a.hsaco")))
        test_needs("clang-15 and lld-15");
    return test_stage("tests/workloads/hsa_app");
}

const char *query(const char *sql)
{
    return process_query(
        DATABASE, test_format("pragma temp_store = memory; pragma cache_size = -50000; %s", sql));
}

void amend(const char *command)
{
    SUCCEED(RUN("sqlite3", "-bail", DATABASE, command));
}

struct outcome record_config(const char *scene, const char *config)
{
    process_needs("sqlite3");
    test_write_file("launched.csv", "");
    amd_rig_clear_log();
    test_write_file("hsa.yaml", test_format("exporters: [sqlite]\n%s\n", config));
    struct outcome outcome =
        SKOPA("run", "-c", "hsa.yaml", "-o", "out", "--force", "--", hsa_app(), scene);
    if (!test_exists(DATABASE))
        test_abort(__FILE__, __LINE__, outcome.err, NULL);
    amd_rig_import_log(DATABASE);
    /* The program read the clock just before each of these markers. */
    SUCCEED(RUN("sqlite3", "-bail", DATABASE,
                "create table launched(pid int, tid int, device int, queue int, symbol text,"
                " grid_x int, grid_y int, grid_z int, workgroup_x int, workgroup_y int,"
                " workgroup_z int, lds_size int, scratch_size int, earliest int, latest int);"
                "create view origin as select cast(max(value - time_ns) as int) as time"
                " from mark_counters where name = 'boot time'",
                ".import --csv launched.csv launched"));
    return outcome;
}

struct outcome record_with(const char *scene, const char *options, const char *settings)
{
    return record_config(scene,
                         test_format("collectors: {markers: {}, amd-gpu: {telemetry: off, %s}}\n%s",
                                     options, settings));
}

struct outcome record(const char *scene, const char *options)
{
    return record_with(scene, options, "");
}

/* Each query counts the rows that match, and then those in which each thing is wrong. */

static void check_against_ledger(unsigned count)
{
    CHECK_TEXT(query("select count(*), count(distinct l.rowid), count(distinct dispatch_id),"
                     " 'symbol', sum(k.symbol is not l.symbol),"
                     " 'thread', sum(k.tid is not l.tid),"
                     " 'device', sum(k.device is not l.device),"
                     " 'workgroup', sum((k.workgroup_x, k.workgroup_y, k.workgroup_z) is not"
                     "                  (l.workgroup_x, l.workgroup_y, l.workgroup_z)),"
                     " 'lds', sum(k.lds_size is not l.lds_size),"
                     " 'scratch', sum(k.scratch_size is not l.scratch_size),"
                     " 'queue', count(distinct l.queue || ' ' || k.queue_id) * 2"
                     "          - count(distinct l.queue) - count(distinct k.queue_id),"
                     " 'name', sum(k.name is not case l.symbol"
                     "   when '_Z5scalePf' then 'scale(float*)'"
                     "   when '_Z5shiftPf' then 'shift(float*)'"
                     "   when '_Z5spillPf' then 'spill(float*)'"
                     "   when 'crowded' then 'crowded'"
                     "   else 'void blas::reverse<float, 256>(float*)' end)"
                     " from kernels k left join launched l " SAME_DISPATCH),
               test_format("%u|%u|%u|symbol|0|thread|0|device|0|workgroup|0|lds|0|scratch|0|queue|0"
                           "|name|0",
                           count, count, count));
}

/* The origin is known to within the time that a marker takes. */
#define SLACK "5000"

static void check_launches(unsigned count)
{
    CHECK_TEXT(query("select count(*),"
                     " 'thread', sum(g.tid is not l.tid),"
                     " 'name', sum(g.name is not k.name),"
                     " 'time', sum(g.time_ns + (select time from origin)"
                     "             not between l.earliest - " SLACK " and l.latest),"
                     " 'order', sum(k.start < g.time_ns or k.duration <= 0)"
                     " from kernels k join launched l " SAME_DISPATCH
                     " join gpu_launches g using (pid, dispatch_id)"),
               test_format("%u|thread|0|name|0|time|0|order|0", count));
}

/* What one thread put in one queue began in that order. */
static void check_order(void)
{
    CHECK_TEXT(
        query("select count(*) from (select start - lag(start) over (partition by l.tid,"
              " l.queue order by l.rowid) as step from kernels join launched l " SAME_DISPATCH
              ") where step < 0"),
        "0");
}

/* The GPUs' clocks tick every 40 ns. */
static void check_against_log(unsigned count)
{
    CHECK_TEXT(query("select count(*),"
                     " 'device', sum(k.device is not r.device),"
                     " 'start', sum(abs(k.start + (select time from origin) - r.start) > " SLACK
                     "),"
                     " 'duration', sum(abs(k.duration - (r.end - r.start)) > 80)"
                     " from kernels k join ran_kernels r " SAME_DISPATCH),
               test_format("%u|device|0|start|0|duration|0", count));
}

void check_kernels(unsigned count)
{
    check_against_ledger(count);
    check_launches(count);
    check_order();
    if (!amd_rig_is_real())
        check_against_log(count);
}

void check_all_kernels(unsigned count)
{
    CHECK_TEXT(query("select count(*) from launched"), test_format("%u", count));
    CHECK_TEXT(query("select * from losses; select * from notices"), "");
    check_kernels(count);
    if (!amd_rig_is_real())
        CHECK_TEXT(query("select count(*) from ran_kernels"), test_format("%u", count));
}
