/* The stand-in's counts follow from a dispatch's grid, which no two share. So each output is held
 * against the program's own ledger of what it launched. */
#include "perfetto.h"
#include "recording.h"

/* Two passes: the five of TCC do not fit its four registers. */
#define COUNTERS "counters: [SQ_WAVES, gpu_busy, l2_hit_rate, TCC_REQ, TCC_READ, TCC_WRITE]"

/* A counter is `value` for each work-item, and a metric is `value` itself. */
#define WITH_PLANTED                                                                               \
    "with planted(counter, value, is_metric) as (values ('SQ_WAVES', 1008.0, 0),"                  \
    " ('GRBM_COUNT', 256.0, 0), ('GRBM_GUI_ACTIVE', 254.0, 0), ('TCC_HIT', 7648.0, 0),"            \
    " ('TCC_MISS', 7584.0, 0), ('gpu_busy', 99.21875, 1), ('l2_hit_rate', 100 * 239 / 476.0, 1)) "
#define IS_PLANTED(found, items)                                                                   \
    "abs(" found " / (p.value * iif(is_metric, 1, " items ")) - 1) < 1e-7"
#define ITEMS "l.grid_x * l.grid_y * l.grid_z"

/* `rows` gives a pid, a dispatch_id, a counter and what was found. */
static void check_dispatches(const char *rows, const char *expected)
{
    CHECK_TEXT(
        query(test_format(
            WITH_PLANTED
            ", rows(pid, dispatch_id, counter, found) as (%s)"
            " select counter, count(*), sum(" IS_PLANTED(
                "found",
                ITEMS) ") from launched l"
                       " join kernels k " SAME_DISPATCH
                       " join rows r on r.pid + 0 = k.pid and r.dispatch_id + 0 = k.dispatch_id"
                       " join planted p using (counter) group by counter order by counter",
            rows)),
        expected);
}

static void check_kernel_means(const char *table)
{
    CHECK_TEXT(
        query(test_format(
            WITH_PLANTED
            ", items(kernel, counter, mean) as (select kernel_name, counter_name, avg(" ITEMS ")"
            " from launched l join kernels " SAME_DISPATCH
            " join counters_collection using (pid, dispatch_id) group by 1, 2)"
            " select count(*), sum(" IS_PLANTED(
                "t.mean", "i.mean") "), sum(dispatches + 0 = 10)"
                                    " from %s t join items i on i.kernel = t.kernel and i.counter "
                                    "= t.name join planted p using (counter)",
            table)),
        "28|28|28");
}

static void import(const char *path, const char *table)
{
    amend(test_format(".import --csv %s %s", path, table));
}

TEST(planted_gpu_counters_reach_their_dispatch_in_every_output)
{
    const char *counters =
        "GRBM_COUNT|20|20\nGRBM_GUI_ACTIVE|20|20\nSQ_WAVES|20|20\nTCC_HIT|20|20\nTCC_MISS|20|20";
    const char *all = test_format("%s\ngpu_busy|20|20\nl2_hit_rate|20|20", counters);
    amd_rig_use_stand_in(AMD_ROCR_6);
    amd_rig_add_aqlprofile();
    struct outcome run = SUCCEED(record("few", COUNTERS));
    CHECK_CONTAINS(run.err, "Counters per dispatch of ");
    CHECK_CONTAINS(run.err, "kernels were serialised");
    check_kernels(40);
    check_dispatches("select pid, dispatch_id, name, value from gpu_counter_readings", counters);
    check_dispatches("select pid, dispatch_id, counter_name, value from counters_collection", all);
    check_kernel_means("kernel_counters");

    SUCCEED(SKOPA("export", "out", "-e", "csv", "-o", "tables"));
    import("tables/csv/counters_collection.csv", "csv");
    check_dispatches("select pid, dispatch_id, counter_name, value from csv", all);
    import("tables/csv/kernel_counters.csv", "csv_kernels");
    check_kernel_means("csv_kernels");

    test_write_file(
        "view.csv",
        SUCCEED(SKOPA("report", "out", "--view", "gpu-counters", "--format", "csv")).out);
    import("view.csv", "report_csv");
    check_kernel_means("report_csv");
    test_write_file(
        "view.json",
        SUCCEED(SKOPA("report", "out", "--view", "gpu-counters", "--format", "json")).out);
    amend(
        "create table report_json as select value ->> 'kernel' as kernel, value ->> 'name' as name,"
        " value ->> 'mean' as mean, value ->> 'dispatches' as dispatches from "
        "json_each(readfile('view.json'))");
    check_kernel_means("report_json");
    const char *text = SUCCEED(SKOPA("report", "out", "--view", "gpu-counters")).out;
    CHECK_CONTAINS(text, "~99.2%");
    CHECK_CONTAINS(text, query("select printf('total ~%,d, from 5 of 10', total) from "
                               "kernel_counters where name = 'SQ_WAVES' limit 1"));

    SUCCEED(SKOPA("export", "out", "-e", "csv", "--set", "exporters.csv.layout=rocprofv3", "-o",
                  "amd"));
    SUCCEED(RUN("sh", "-c", "cp amd/csv/*/*_counter_collection.csv rocprofv3.csv"));
    import("rocprofv3.csv", "rocprofv3");
    check_dispatches("select Process_Id, Dispatch_Id, Counter_Name, Counter_Value from rocprofv3",
                     all);
    CHECK_TEXT(query("select count(*), sum(Counter_Value + 0 = 1008 * Grid_Size) from rocprofv3 "
                     "where Counter_Name = 'SQ_WAVES'"),
               "20|20");

#define ARGUMENT(name) "extract_arg(s.arg_set_id, 'debug." name "')"
    PERFETTO_CHECK(
        perfetto_export("out"),
        {WITH_PLANTED "select p.counter, count(*), sum(" IS_PLANTED(
             "c.value", ARGUMENT("grid_x") " * " ARGUMENT("grid_y") " * " ARGUMENT(
                            "grid_z")) " and exists (select 1 from counter e where e.track_id = "
                                       "t.id and e.ts = s.ts + s.dur and e.value = 0))"
                                       " from counter c join counter_track t on t.id = c.track_id"
                                       " join planted p on t.name = 'GPU 0 ' || p.counter || "
                                       "iif(is_metric, ' (%)', '')"
                                       " left join slice s on s.ts = c.ts and s.category = "
                                       "'kernels' where c.value != 0 group by 1 order by 1",
         all});
}

TEST(a_collectors_notices_and_omissions_keep_their_subjects)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    struct outcome run = SUCCEED(record("few", "counters: [SQ_WAVES], copies: false"));
    CHECK_CONTAINS(run.err, "No GPU counters were read\n  amd-gpu: ");
    CHECK_LACKS(run.err, "serialised");
    CHECK_TEXT(query("select distinct subject from notices"), "GPU counters");
    CHECK_TEXT(query("select subject, cause from omissions"),
               "GPU copies|copies were not recorded");
    CHECK_TEXT(query("select distinct mean, status from kernel_counters"), "|missing");

    run = SUCCEED(record("few", "kernels: [no_such_kernel]"));
    CHECK_CONTAINS(run.err, "No GPU kernels were recorded\n  amd-gpu: ");
    CHECK_TEXT(query("select distinct subject from notices"), "GPU work");
    CHECK_CONTAINS(query("select cause from omissions"), "kernels were filtered (");
}
