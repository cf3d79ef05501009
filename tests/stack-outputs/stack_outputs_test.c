/* The callgraph, pprof and folded exporters, judged by Graphviz and by Go's pprof. */
#include "fixture.h"
#include "process.h"

#include <skopa/threads.h>

#include <glob.h>

#define HOSTILE "a\"];\\N &lt;b>;\n\xff 12"

static void add_sample(struct fixture *fixture, skopa_track_id thread, skopa_stack_id stack,
                       uint64_t milliseconds)
{
    fixture_record(fixture, skopa_schema_samples(), thread, 1000,
                   FIXTURE_VALUES([SKOPA_SAMPLE_STACK] = {.u = stack},
                                  [SKOPA_SAMPLE_WEIGHT] = {.u = milliseconds * MILLISECOND},
                                  [SKOPA_SAMPLE_CPU] = {.u = 0}));
}

/* One second of CPU time, of which 900 ms are sampled, and a wait of 250 ms. */
static void make_run(void)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "command", "./app --size 3");
    encoder_number_fact(fixture->encoder, "user_ns", 930 * MILLISECOND);
    encoder_number_fact(fixture->encoder, "kernel_ns", 70 * MILLISECOND);
    encoder_number_fact(fixture->encoder, "duration_ns", 2000 * MILLISECOND);
    fixture_process(fixture, 7, 1, "app", "./app");
    skopa_track_id first = fixture_thread(fixture, 7, 7, "app");
    skopa_track_id worker = fixture_thread(fixture, 7, 8, "worker");
    fixture_sample(fixture, first, 1000, "main;solve;solve;solve", 300 * MILLISECOND);
    fixture_sample(fixture, first, 2000, "main;solve;dot~", 200 * MILLISECOND);
    fixture_sample(fixture, worker, 3000, "main;solve;dot~", 100 * MILLISECOND);
    fixture_sample(fixture, first, 4000, "main;load;libm.so.6!exp", 40 * MILLISECOND);
    fixture_sample(fixture, first, 5000, "main;<module>;libm.so.6!exp", 60 * MILLISECOND);
    fixture_sample(fixture, first, 6000, "main", 110 * MILLISECOND);
    add_sample(fixture, first, fixture_stack(fixture, "solve", SKOPA_STACK_CUT), 80);
    add_sample(fixture, first, 0, 10);
    skopa_value asleep = {.u = 250 * MILLISECOND};
    skopa_stack_id stack = fixture_stack(fixture, "main;take", SKOPA_STACK_COMPLETE);
    fixture_record(fixture, skopa_schema_waits(), worker, 7000,
                   FIXTURE_VALUES(fixture_text(fixture, "lock"), asleep,
                                  fixture_text(fixture, "futex"), {.u = stack}, asleep, {.u = 0}));
    fixture_finish(fixture);
}

/* For comparing tables whatever their alignment. */
static const char *squeeze(const char *text)
{
    char *squeezed = test_keep(strdup(text));
    char *to = squeezed;
    for (; *text; text++) {
        if (*text != ' ' || (to > squeezed && to[-1] != ' ' && to[-1] != '\n'))
            *to++ = *text;
    }
    *to = '\0';
    return squeezed;
}

/* The program itself, which `go tool pprof` would run. */
static const char *find_pprof(void)
{
    glob_t found;
    if (glob("/usr/lib/go-*/pkg/tool/*/pprof", 0, NULL, &found) != 0)
        test_needs("Go's pprof, from the package golang-1.19-go");
    const char *path = test_format("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

#define PPROF(...) squeeze(SUCCEED(RUN(find_pprof(), __VA_ARGS__, "run/profile.pb.gz")).out)

static const char *draw(const char *format)
{
    process_needs("dot");
    struct outcome outcome = SUCCEED(RUN("dot", format, "run/callgraph.dot"));
    CHECK_TEXT(outcome.err, "");
    return outcome.out;
}

/* A line for each node's label, and for each edge, as Graphviz reads them. */
static const char *read_graph(void)
{
    process_needs("gvpr");
    return squeeze(
        SUCCEED(RUN("gvpr",
                    "N { print(label) }"
                    "E { print(tail.tooltip, \" ->\", label, \" \", head.tooltip, \" \", style) }",
                    "run/callgraph.dot"))
            .out);
}

TEST(dot_draws_self_and_total_shares_with_recursion_counted_once)
{
    make_run();
    SUCCEED(SKOPA("export", "run", "-e", "callgraph"));
    const char *graph = read_graph();
    CHECK_CONTAINS(graph, "main\\napp\\ntotal 81.0% (810 ms)\\nself 11.0% (110 ms)\n");
    CHECK_CONTAINS(graph, "solve\\napp\\ntotal 68.0% (680 ms)\\nself 38.0% (380 ms)\n");
    CHECK_CONTAINS(graph, "exp\\nlibm.so.6\\ntotal 10.0% (100 ms)\\nself 10.0% (100 ms)\n");
    CHECK_CONTAINS(graph, "[kernel]\\n7.0% (70.0 ms)\n");
    CHECK_CONTAINS(graph, "[unsampled]\\n3.0% (30.0 ms)\n");
    CHECK_CONTAINS(graph, "main -> 60.0% solve \n");
    CHECK_CONTAINS(graph, "solve -> 30.0% solve \n");
    CHECK_CONTAINS(graph, "is missing -> 8.0% solve \n");
    CHECK_LACKS(graph, "take");
    CHECK_LACKS(graph, "dashed");
    const char *picture = draw("-Tsvg");
    CHECK_CONTAINS(picture, ">&lt;module&gt;</text>");
    CHECK_CONTAINS(picture, "Shares of 1.00 s of CPU time");
    CHECK_LACKS(picture, "INCOMPLETE");
}

TEST(pruning_keeps_the_time_and_the_way_to_what_stays)
{
    make_run();
    SUCCEED(SKOPA("export", "run", "-e", "callgraph", "--set",
                  "exporters.callgraph.min_node_percent=9", "--set",
                  "exporters.callgraph.min_edge_percent=35"));
    const char *graph = read_graph();
    CHECK_LACKS(graph, "load");
    CHECK_LACKS(graph, "solve -> 30.0% solve");
    CHECK_CONTAINS(graph, "solve -> 30.0% dot \n");
    CHECK_CONTAINS(graph, "main -> 10.0% exp dashed\n");
    CHECK_CONTAINS(draw("-Tsvg"), "Showing 4 of 9 functions");

    struct fixture *fixture = fixture_begin("deep");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    fixture_sample(fixture, thread, 1, "main;a;b;c;fork;left", 70);
    fixture_sample(fixture, thread, 2, "main;a;b;c;fork;x;fork;y;fork;right", 30);
    fixture_finish(fixture);
    SUCCEED(SKOPA("export", "deep", "-o", "run", "-e", "callgraph", "--set",
                  "exporters.callgraph.max_nodes=3"));
    graph = read_graph();
    CHECK_CONTAINS(graph, "main -> 100.0% fork dashed\n");
    CHECK_CONTAINS(graph, "fork -> 30.0% fork dashed\n");
    CHECK_CONTAINS(graph, "fork -> 70.0% left \n");
}

TEST(pprof_shows_the_known_times_by_function_thread_and_wait)
{
    make_run();
    SUCCEED(SKOPA("export", "run", "-e", "pprof"));
    const char *top = PPROF("-top", "-unit=ms");
    CHECK_CONTAINS(top, "File: app\n");
    CHECK_CONTAINS(top, "./app --size 3\nType: cpu\nDuration: 2s, Total samples = 1000ms");
    CHECK_CONTAINS(top, "\n380ms 38.00% 38.00% 680ms 68.00% solve\n"
                        "300ms 30.00% 68.00% 300ms 30.00% dot (inline)\n"
                        "110ms 11.00% 79.00% 810ms 81.00% main\n"
                        "100ms 10.00% 89.00% 100ms 10.00% exp\n"
                        "70ms 7.00% 96.00% 70ms 7.00% [kernel]\n"
                        "30ms 3.00% 99.00% 30ms 3.00% [unsampled]\n"
                        "10ms 1.00% 100% 10ms 1.00% [no stack]\n");
    CHECK_CONTAINS(top, " 60ms 6.00% <module>\n");
    CHECK_CONTAINS(top, " 80ms 8.00% [cut]\n");
    CHECK_CONTAINS(PPROF("-top", "-lines"), "app.c:5\n");
    CHECK_CONTAINS(PPROF("-top", "-unit=ms", "-tagfocus=thread=worker"), "100ms 10.00% dot");
    CHECK_CONTAINS(PPROF("-top", "-sample_index=samples", "-tagfocus=tid=7"), "accounting for 7,");
    CHECK_CONTAINS(PPROF("-top", "-sample_index=waiting", "-tagfocus=reason=lock"),
                   "250ms 100% 100% 250ms 100% take\n");
}

TEST(pprof_top_agrees_with_the_report_on_a_real_run)
{
    process_needs("sqlite3");
    SUCCEED(SKOPA("run", "-c", "hotspots", "-e", "pprof", "-o", "run", "--", "sqlite3", ":memory:",
                  "select count(distinct hex(randomblob(8))) from generate_series(1, 100000)"));
    test_write_file("report.csv",
                    SUCCEED(SKOPA("report", "run", "--view", "functions", "--format", "csv")).out);
    /* pprof knows a function by its name alone. */
    const char *query = "select self_ns, total_ns, function from report"
                        " group by function having count(*) = 1 and self_ns + 0 > 0";
    char *rows = test_keep(
        strdup(SUCCEED(RUN("sqlite3", ":memory:", ".import --csv report.csv report", query)).out));
    skopa_buffer shown = {0};
    char *top = test_keep(strdup(PPROF("-top", "-unit=ns", "-nodefraction=0")));
    for (char *line; (line = strsep(&top, "\n"));) {
        char *words[5];
        for (size_t i = 0; i < 5; i++)
            words[i] = strsep(&line, " ");
        if (line)
            skopa_buffer_printf(&shown, "\n%lld|%lld|%.*s\n", strtoll(words[0], NULL, 10),
                                strtoll(words[3], NULL, 10), (int)strcspn(line, " "), line);
    }
    const char *all = test_keep(skopa_buffer_take(&shown));
    int compared = 0;
    for (const char *row; (row = strsep(&rows, "\n")) && *row; compared++)
        CHECK_CONTAINS(all, test_format("\n%.*s\n", (int)strcspn(row, " "), row));
    CHECK(compared >= 5);
}

static const char *fold(const char *setting)
{
    SUCCEED(SKOPA("export", "run", "-e", "folded", "--set", setting));
    return test_read_file("run/stacks.folded", NULL);
}

TEST(folded_stacks_add_up_to_the_cpu_time_or_to_the_waits)
{
    make_run();
    CHECK_TEXT(fold("exporters.folded.time=cpu"), "[cut];solve 80000000\n"
                                                  "[kernel] 70000000\n"
                                                  "[no stack] 10000000\n"
                                                  "[unsampled] 30000000\n"
                                                  "main 110000000\n"
                                                  "main;<module>;exp 60000000\n"
                                                  "main;load;exp 40000000\n"
                                                  "main;solve;dot 300000000\n"
                                                  "main;solve;solve;solve 300000000\n");
    CHECK_TEXT(fold("exporters.folded.time=waiting"), "main;take;[waiting: lock] 250000000\n");
    CHECK_CONTAINS(fold("exporters.folded.time=both"), "solve 300000000\nmain;take;[waiting");
    CHECK_CONTAINS(fold("exporters.folded.split=process"),
                   "\napp (pid 7);main;solve;dot 300000000\n");
    CHECK_CONTAINS(fold("exporters.folded.split=thread"),
                   "\napp (pid 7);worker (tid 8);main;solve;dot 100000000\n");
    SUCCEED(SKOPA("export", "run", "-e", "folded,callgraph", "--thread", "8"));
    CHECK_TEXT(test_read_file("run/stacks.folded", NULL), "main;solve;dot 100000000\n");
    CHECK_CONTAINS(test_read_file("run/callgraph.dot", NULL), "Filtered by --thread 8");
}

TEST(names_stay_text_and_a_damaged_run_says_so)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "command", HOSTILE);
    skopa_track_id thread = fixture_thread(fixture, 7, 7, HOSTILE);
    fixture_sample(fixture, thread, 1, test_format("a\"]\\N &lt<b>&amp\n\xff 12;%02000d", 0), 5);
    fixture_loss(fixture, 2, "pcsample", 1234, "full", "samples");
    fixture_flush(fixture);
    fixture_abandon(fixture);
    SUCCEED(SKOPA("export", "run", "-e", "callgraph,pprof"));
    const char *picture = draw("-Tsvg");
    CHECK_CONTAINS(picture, ">a&quot;];\\N &amp;lt;b&gt;;\\n\\xff 12</text>");
    CHECK_CONTAINS(picture, ">a&quot;]\\N &amp;lt&lt;b&gt;&amp;amp\\n\\xff 12</text>");
    CHECK_CONTAINS(picture, "The capture is INCOMPLETE.");
    CHECK_CONTAINS(PPROF("-top"), "The capture is INCOMPLETE.\nRecords lost: 1,234.\n");
    CHECK_CONTAINS(fold("exporters.folded.split=thread"),
                   ";a\"]:\\N &lt:b>:\\n\\xff 12 (tid 7);a\"]\\N &lt<b>&amp\\n\\xff_12;000");
}

TEST(a_run_with_no_samples_gets_valid_files_and_a_remedy)
{
    fixture_finish(fixture_begin("run"));
    struct outcome outcome = SUCCEED(SKOPA("export", "run", "-e", "callgraph,pprof,folded"));
    CHECK_CONTAINS(outcome.err, "callgraph: there are no CPU samples to show\n  The collector");
    CHECK_CONTAINS(draw("-Tsvg"), "Showing 0 of 0 functions");
    CHECK_CONTAINS(PPROF("-raw"), "cpu/nanoseconds");
    CHECK_TEXT(test_read_file("run/stacks.folded", NULL), "");
}

TEST(live_stacks_can_be_read_while_the_program_runs)
{
    const char *script = "until grep -qs ';' run/stacks.folded; do i=0;"
                         " while [ $i -lt 20000 ]; do i=$((i + 1)); done; sleep 0.1; done";
    SUCCEED(SKOPA("run", "-c", "hotspots", "-e", "folded", "--set", "exporters.folded.live=true",
                  "-o", "run", "--", "sh", "-c", script));
    CHECK_CONTAINS(test_read_file("run/stacks.folded", NULL), ";");
    CHECK(!test_exists("run/stacks.folded.unfinished"));
}

TEST(ranks_with_one_pid_can_be_told_apart)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = fixture_begin_rank("run", rank, 3, 0);
        fixture_process(fixture, 7, 1, "app", "./app");
        fixture_sample(fixture, fixture_thread(fixture, 7, 7, "app"), 1000, "main;solve",
                       (rank + 1) * MILLISECOND * 100);
        fixture_finish(fixture);
    }
    SUCCEED(SKOPA("export", "run", "-e", "callgraph,pprof,folded"));
    CHECK_TEXT(test_read_file("run/stacks.folded", NULL), "main;solve 300000000\n");
    CHECK_CONTAINS(draw("-Tsvg"), "The sum of 2 of 3 ranks (missing: 2).");
    CHECK_CONTAINS(PPROF("-top", "-tagfocus=rank=0"), "accounting for 100ms");
    CHECK_CONTAINS(PPROF("-top", "-tagfocus=rank=1"), "accounting for 200ms");
    CHECK_CONTAINS(PPROF("-top", "-tagfocus=host=node"), "accounting for 300ms");
    SUCCEED(SKOPA("export", "run", "-e", "folded", "--set", "exporters.folded.split=rank"));
    CHECK_TEXT(test_read_file("run/stacks.folded", NULL),
               "[rank 0];main;solve 100000000\n[rank 1];main;solve 200000000\n");
    SUCCEED(SKOPA("export", "run", "-e", "folded", "--set", "exporters.folded.split=process"));
    CHECK_CONTAINS(test_read_file("run/stacks.folded", NULL),
                   "[rank 1];app (pid 7);main;solve 200000000");
}

TEST(a_large_jobs_stacks_are_added_up_unless_a_split_is_asked_for)
{
    for (uint32_t rank = 0; rank < 129; rank++) {
        struct fixture *fixture = fixture_begin_rank("run", rank, 129, 0);
        fixture_sample(fixture, fixture_thread(fixture, 7, 7, "app"), 1000, "main", MILLISECOND);
        fixture_finish(fixture);
    }
    const char *told = SUCCEED(SKOPA("export", "run", "-e", "pprof,html,folded", "--set",
                                     "exporters.folded.split=rank"))
                           .err;
    CHECK_CONTAINS(told, "pprof: with more than 128 ranks");
    CHECK_CONTAINS(told, "html: with more than 128 ranks");
    CHECK_CONTAINS(test_read_file("run/stacks.folded", NULL), "[rank 128];main 1000000\n");
    const char *traces = PPROF("-traces");
    CHECK_CONTAINS(traces, "129ms main");
    CHECK_LACKS(traces, "tid:");
    CHECK_TEXT(SUCCEED(SKOPA("export", "run", "-qe", "pprof", "--ranks", "1-")).err, "");
    CHECK_CONTAINS(PPROF("-top", "-tagfocus=rank=128"), "accounting for 1ms");
}
