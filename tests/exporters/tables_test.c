/* The tables in CSV and SQLite, both read by the sqlite3 program. */
#include "slice_fixture.h"
#include "tables.h"

#include <math.h>

TEST(an_empty_capture_has_every_promised_table)
{
    tables_export(fixture_begin("run"));
    CHECK_COLUMNS("processes", "pid,parent_pid,name,command");
    CHECK_COLUMNS("threads", "pid,tid,name");
    CHECK_COLUMNS("samples", "time_ns,pid,tid,track,stack_id,stack_status,weight_ns,cpu");
    CHECK_COLUMNS("stack_frames", "stack_id,depth,function,module,file,line,inlined,address");
    CHECK_COLUMNS("functions", "function,module,self_ns,total_ns,samples,self_share,total_share");
    CHECK_COLUMNS("function_metrics",
                  "function,module,name,value,unit,low,high,coverage,status,reason,flags,core");
    CHECK_COLUMNS("counters", "name,value,unit,low,high,coverage,status,reason,flags,core,note");
    CHECK_COLUMNS("metrics", "name,value,unit,low,high,coverage,status,reason,flags,core,section,"
                             "parent,description,formula");
    CHECK_COLUMNS("losses", "time_ns,pid,tid,track,source,count,reason,duration_ns,subject");
    CHECK_COLUMNS("regions", "start,pid,tid,track,name,duration,category,depth,open,end,id,guid,"
                             "stack_id,corr_id,marker_category");
    CHECK_COLUMNS("notices", "source,what,remedy,subject");
    CHECK_BOTH("run", "select key, value from run limit 5",
               "command|\nexit_status|\ncomplete|1\nhost|\nrank|");
    CHECK_TEXT(process_query(DATABASE, "select count(*) from run where value is null"), "4");
    CHECK_TEXT(SUCCEED(RUN("env", "LC_ALL=C", "ls", "-A", "run/csv")).out,
               "counters.csv\nfunction_metrics.csv\nfunctions.csv\nlosses.csv\nmetrics."
               "csv\nnotices.csv\nprocesses.csv\n"
               "region_functions.csv\nregion_totals.csv\nregions.csv\nrun.csv\n"
               "samples.csv\nstack_frames.csv\nthreads.csv\n");
}

TEST(both_outputs_hold_what_was_recorded)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_process(fixture, 7, 1, "app", "./app --fast");
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "unnamed");
    fixture_sample(fixture, thread, 10, "main;solve", 700);
    fixture_sample(fixture, fixture_thread(fixture, 9, 9, NULL), 20, "main", 200);
    fixture_thread(fixture, 7, 8, "worker");
    fixture_reading(fixture, "cycles", 0, 50, 30, 100, 25);
    fixture_event(fixture, "joules", "J", "no sensor", NULL);
    fixture_loss(fixture, 30, "pcsample", 12, "full", "samples");
    encoder_notice(fixture->encoder, "", &(skopa_error){.what = "beware"});
    encoder_fact(fixture->encoder, "user_ns", "920");
    encoder_fact(fixture->encoder, "kernel_ns", "80");
    tables_export(fixture);
    CHECK_BOTH("processes", "select * from processes", "7|1|app|./app --fast\n9|||");
    CHECK_BOTH("threads", "select * from threads", "7|8|worker\n9|9|");
    CHECK_BOTH("samples", "select time_ns, pid, tid, stack_status, weight_ns, cpu from samples",
               "10|7|8|complete|700|\n20|9|9|complete|200|");
    CHECK_BOTH("functions", "select function, self_ns, total_ns, samples from functions",
               "solve|700|700|1\nmain|200|900|1\n[kernel]|80|80|\n[unsampled]|20|20|");
    CHECK_BOTH("counters", "select name, value, unit, coverage, status from counters",
               "cycles|120||0.25|estimated\njoules||J||missing");
    CHECK_BOTH("counter_readings", "select value, running_ns from counter_readings", "30|25");
    CHECK_BOTH("losses", "select source, count, reason from losses", "pcsample|12|full");
    CHECK_BOTH("notices", "select * from notices", "|beware||");
    CHECK_BOTH("run", "select value from run where key = 'user_ns'", "920");
    CHECK_TEXT(process_query(DATABASE, "pragma integrity_check"), "ok");
}

TEST(stack_frames_lists_the_stacks_in_use_from_the_leaf)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_stack(fixture, "main;unused", SKOPA_STACK_COMPLETE);
    for (int i = 0; i < 2; i++)
        fixture_sample(fixture, 0, 0, "main;step~;/lib/libm.so.6!exp", 5);
    skopa_stack_id cut = fixture_stack(fixture, "step", SKOPA_STACK_CUT);
    fixture_record(fixture, skopa_schema_samples(), 0, 0, FIXTURE_VALUES({cut}, {1}, {3}));
    tables_export(fixture);
    CHECK_BOTH("stack_frames",
               "select depth, function, module, file, line, inlined, address from stack_frames "
               "order by stack_id + 0, depth",
               "0|exp|libm.so.6|app.c|3|0|48\n1|step|app|app.c|4|1|64\n"
               "2|main|app|app.c|4|0|64\n0|step|app|app.c|4|0|64");
    const char *join = "select function, stack_status, sum(weight_ns) from samples "
                       "join stack_frames using (stack_id) where depth = 0 group by 1";
    CHECK_TEXT(process_query(DATABASE, join), "exp|complete|10\nstep|cut|1");
    const char *plan = process_query(DATABASE, test_format("explain query plan %s", join));
    CHECK_CONTAINS(plan, "PRIMARY KEY (stack_id=? AND depth=?)");
}

TEST(a_schema_that_no_exporter_has_seen_gets_a_table)
{
    static const skopa_field fields[] = {
        {"label", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
        {"duration_ns", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_DURATION, 0},
        {"origin", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_NONE, 0},
        {"drift", NULL, SKOPA_TYPE_SIGNED, SKOPA_ROLE_NONE, SKOPA_FIELD_OPTIONAL},
        {"ratio", NULL, SKOPA_TYPE_REAL, SKOPA_ROLE_NONE, 0}};
    static const skopa_schema jobs = SKOPA_SCHEMA("acme_jobs", SKOPA_SHAPE_SLICE, fields);
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id process = fixture_process(fixture, 7, 0, NULL, NULL);
    skopa_track_id device = fixture_track(fixture, SKOPA_TRACK_DEVICE, process, 0, "NPU 0");
    skopa_stack_id stack = fixture_stack(fixture, "launch", SKOPA_STACK_JOINED);
    fixture_record(
        fixture, &jobs, fixture_track(fixture, SKOPA_TRACK_QUEUE, device, 3, NULL), 10,
        FIXTURE_VALUES(fixture_text(fixture, "fft"), {5}, {stack}, {.i = -2}, {.real = -0.125}));
    fixture_record(fixture, &jobs, 0, 20,
                   FIXTURE_VALUES({0}, {0}, {0}, {.i = SKOPA_MISSING_SIGNED}, {.real = NAN}));
    tables_export(fixture);
    CHECK_COLUMNS("acme_jobs",
                  "start_ns,pid,tid,track,label,duration_ns,origin_id,origin_status,drift,ratio");
    CHECK_BOTH("acme_jobs", "select * from acme_jobs",
               test_format("10|7||NPU 0/queue 3|fft|5|%u|joined|-2|-0.125\n20|||||0||||", stack));
    CHECK_BOTH("stack_frames", "select function from stack_frames", "launch");
    CHECK_TEXT(process_query(DATABASE, "select typeof(label), typeof(drift), typeof(ratio) "
                                       "from acme_jobs"),
               "text|integer|real\nnull|null|null");
}

TEST(a_table_name_that_is_taken_gets_a_prefix)
{
    static const skopa_field fields[] = {{"n", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0}};
    static const char *const names[][2] = {{"plugin_run", "plugin_plugin_run"},
                                           {"run", "plugin_run"},
                                           {"samples", "plugin_samples"},
                                           {"stack_frames", "plugin_stack_frames"},
                                           {"thread_totals", "plugin_thread_totals"},
                                           {"parallelism", "plugin_parallelism"},
                                           {"imbalance", "plugin_imbalance"},
                                           {"wait_totals", "plugin_wait_totals"},
                                           {"process_totals", "plugin_process_totals"},
                                           {"sqlite_master", "plugin_sqlite_master"},
                                           {"plugin_free", "plugin_free"},
                                           {"select", "select"}};
    const size_t count = sizeof names / sizeof names[0];
    struct fixture *fixture = fixture_begin("run");
    for (size_t i = 0; i < count; i++) {
        skopa_schema schema = SKOPA_SCHEMA(names[i][0], SKOPA_SHAPE_INSTANT, fields);
        fixture_record(fixture, &schema, 0, 0, FIXTURE_VALUES({i}));
    }
    tables_export(fixture);
    for (size_t i = 0; i < count; i++)
        CHECK_BOTH(names[i][1], test_format("select n from \"%s\"", names[i][1]),
                   test_format("%zu", i));
    CHECK_BOTH("samples", "select count(weight_ns) from samples", "0");
    CHECK_BOTH("run", "select value from run where key = 'complete'", "1");
}

TEST(a_column_name_that_is_taken_gets_a_prefix)
{
    static const skopa_field fields[] = {
        {"pid", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
        {"plugin_pid", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
        {"at_id", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
        {"at", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_NONE, 0},
        {"time_ns", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
        {"order", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0}};
    static const skopa_schema clash = SKOPA_SCHEMA("clash", SKOPA_SHAPE_INSTANT, fields);
    struct fixture *fixture = fixture_begin("run");
    fixture_record(fixture, &clash, 0, 9, FIXTURE_VALUES({1}, {2}, {3}, {0}, {4}, {5}));
    tables_export(fixture);
    CHECK_COLUMNS("clash", "time_ns,pid,tid,track,plugin_plugin_pid,plugin_pid,plugin_at_id,at_id,"
                           "at_status,plugin_time_ns,order");
    CHECK_BOTH("clash", "select * from clash", "9||||1|2|3|||4|5");
}

TEST(a_published_schema_that_gained_a_field_keeps_its_table)
{
    skopa_field fields[] = {{0}, {0}, {0}, {"core", NULL, SKOPA_TYPE_SIGNED, SKOPA_ROLE_NONE, 0}};
    memcpy(fields, skopa_schema_samples()->fields, 3 * sizeof fields[0]);
    skopa_schema newer = SKOPA_SCHEMA("samples", SKOPA_SHAPE_SAMPLE, fields);
    struct fixture *fixture = fixture_begin("run");
    skopa_stack_id stack = fixture_stack(fixture, "main", SKOPA_STACK_COMPLETE);
    fixture_record(fixture, &newer, 0, 0, FIXTURE_VALUES({stack}, {5}, {1}, {42}));
    tables_export(fixture);
    CHECK_BOTH("samples", "select weight_ns, core from samples", "5|42");
    CHECK_BOTH("functions", "select function, self_ns from functions limit 1", "main|5");
}

TEST(awkward_values_come_out_alike)
{
    static const skopa_field fields[] = {{"text", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NONE, 0},
                                         {"mask", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
                                         {"real", NULL, SKOPA_TYPE_REAL, SKOPA_ROLE_NONE, 0}};
    static const skopa_schema odd = SKOPA_SCHEMA("odd", SKOPA_SHAPE_INSTANT, fields);
    const char *quoted = "'); drop table odd; --\"a\",\nb";
    struct fixture *fixture = fixture_begin("run");
    fixture_record(fixture, &odd, 0, 0,
                   FIXTURE_VALUES(fixture_text(fixture, quoted), {INT64_MAX}, {.real = 1.0 / 3}));
    fixture_record(
        fixture, &odd, 0, 1,
        FIXTURE_VALUES(fixture_text(fixture, "é\xff\"\xc3"), {UINT64_MAX}, {.real = -INFINITY}));
    fixture_sample(fixture, 0, 0, "=cmd|' /C calc'", 1);
    tables_export(fixture);
    CHECK_BOTH(
        "odd", "select text, mask, real + 0 in (1.0 / 3, -9e999) from odd",
        test_format("%s|9223372036854775807|1\né\\xff\"\\xc3|18446744073709551615|1", quoted));
    CHECK_TEXT(process_query(DATABASE, "select function from stack_frames"), "=cmd|' /C calc'");
    CHECK_CONTAINS(test_read_file("run/csv/functions.csv", NULL), "\r\n'=cmd|' /C calc',app,1,");
}

TEST(an_incomplete_capture_is_marked_in_both)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_sample(fixture, 0, 0, "main", 5);
    fixture_abandon(fixture);
    SUCCEED(SKOPA("export", "run", "-e", "csv,sqlite"));
    CHECK_BOTH("run", "select value from run where key = 'complete'", "0");
    CHECK_BOTH("notices", "select what like '%incomplete%' from notices", "1");
    CHECK_BOTH("functions", "select function, self_ns from functions",
               "main|5\n[kernel]|\n[unsampled]|");
}

TEST(raw_counts_are_found_by_the_name_of_their_event)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_group(fixture, "v1", 0, "cycles a b");
    fixture_group(fixture, "v1", 1, "cycles b");
    fixture_metric(fixture, "v1", (struct fixture_metric){"ratio", .formula = "a / b"});
    fixture_slice(fixture, (struct fixture_slice){0, 0, 0, .counts = {100, 2, 8}});
    fixture_slice(fixture, (struct fixture_slice){1, 1, 0, .counts = {200, 30}});
    tables_export(fixture);
    CHECK_TEXT(process_query(DATABASE, "select name, sum(count) from counter_counts group by 1"),
               "a|2\nb|38\ncycles|300");
    CHECK_BOTH("metrics", "select name, value, low, status, core from metrics",
               "ratio|0.25||estimated|v1");
}
