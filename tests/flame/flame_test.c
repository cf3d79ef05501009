/* The call tree, and the flame graph that draws it. */
#include "browser.h"
#include "calls/call_tree.h"
#include "capture/reader.h"
#include "page.h"
#include "states.h"

#include <sys/stat.h>

#define MARKUP "</script><img src=x onerror=alert(1)>"
#define FETCH "io::fetch(Buffer<payload>&)"

/* The graph's rows are 20 pixels high. */
#define AT(percent, depth) test_format(".flame @ %d%%,%d", percent, (depth)*20 + 10)
#define CLICK(percent, depth) DO(test_format("click %s", AT(percent, depth)))
#define HOVER(percent, depth) DO(test_format("hover %s", AT(percent, depth)))
#define SELECTED(text) SEE("text .flame-details > div", text)
#define TIP(text) SEE("text .flame-tip > div", text)
#define MATCHED(text) SEE("text .flame-matched", text)
#define SEARCH(text) DO("click .flame-toolbar input"), DO(SELECT_TEXT), DO("type " text)
#define SELECT_TEXT "eval document.activeElement.select()"
/* "r", "g" or "b": what is strongest in the colour there, or "grey". */
#define TINT(percent, depth)                                                                       \
    test_format("eval ((canvas) => { const [r, g, b] = canvas.getContext('2d')"                    \
                ".getImageData(canvas.width * %d / 100, %d, 1, 1).data, most = Math.max(r, g, b);" \
                "return most - Math.min(r, g, b) < 30 ? 'grey' : most === r ? 'r' : most === g ? " \
                "'g' : 'b'; })(document.querySelector('.flame canvas'))",                          \
                percent, (depth)*20 + 2)
#define IS_LIGHT                                                                                   \
    "eval document.querySelector('.flame canvas').getContext('2d')"                                \
    ".getImageData(600, 2, 1, 1).data[0] > 128"

/* Adds the run in a folder: its threads, or else all of it as one series. */
static void add_run(struct call_tree *tree, const char *folder, struct read_options options,
                    bool by_thread)
{
    skopa_error error;
    struct reader *reader = reader_open(test_format("%s/capture.skopa", folder), &options, &error);
    REQUIRE_OK(reader, &error);
    struct profile profile = profile_make(reader_catalog(reader));
    struct stack_totals totals = stack_totals_make(reader_catalog(reader));
    skopa_batch batch;
    enum read_result result;
    while ((result = reader_next(reader, &batch, &error)) == READ_BATCH)
        REQUIRE_OK(profile_consume(&profile, &batch, &error) &&
                       stack_totals_consume(&totals, &batch, &error),
                   &error);
    REQUIRE_OK(result == READ_END, &error);
    REQUIRE_OK(by_thread ? call_tree_add_threads(tree, &totals, &profile, &error)
                         : call_tree_add_run(tree, &profile, &error),
               &error);
    stack_totals_free(&totals);
    profile_free(&profile);
    reader_close(reader);
}

/* A line "main;solve 700" for each stack of a series, with its own milliseconds. */
static const char *fold(const struct call_tree *tree, uint32_t series)
{
    const char *lines = "";
    for (uint32_t id = 1; id <= skopa_map_count(&tree->weights); id++) {
        const struct call_weight *weight = skopa_map_value(&tree->weights, id);
        if (weight->series != series)
            continue;
        const char *line = test_format(" %d\n", (int)(weight->tally.weight / MILLISECOND));
        for (uint32_t at = weight->node; at; at = call_tree_node(tree, at)->parent)
            line = test_format("%s%s%s", call_tree_node(tree, at)->parent ? ";" : "",
                               call_tree_function(tree, call_tree_node(tree, at)->function)->name,
                               line);
        lines = test_format("%s%s", lines, line);
    }
    return lines;
}

/* Frees the tree. */
static void write_page(const char *path, struct call_tree *tree, const struct call_change *changes)
{
    skopa_error error;
    struct page page;
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    REQUIRE_OK(page_begin(&page, file, path, ARGUMENTS(FLAME_ASSETS), &error) &&
                   call_tree_write(tree, changes, &page.sink, &error) && page_finish(&page, &error),
               &error);
    page_free(&page);
    call_tree_free(tree);
    REQUIRE(fclose(file) == 0);
}

/* Two runs in which `solve` grows from 50% to 70%, `load` shrinks and `old` goes. */
static struct call_tree merge_two_runs(void)
{
    struct fixture *fixture = fixture_begin("base");
    reports_add_samples(fixture, "main;solve", 0, 50);
    reports_add_samples(fixture, "main;load", 50, 30);
    reports_add_samples(fixture, "main;old", 80, 20);
    fixture_finish(fixture);
    fixture = fixture_begin("new");
    reports_add_samples(fixture, "/build/app!main;/build/app!load", 0, 58);
    reports_add_samples(fixture, "/build/app!main;/build/app!solve~", 58, 140);
    reports_set_times(fixture, 200, 198, 2);
    fixture_finish(fixture);
    struct call_tree tree = call_tree_make();
    add_run(&tree, "base", (struct read_options){0}, false);
    add_run(&tree, "new", (struct read_options){0}, false);
    return tree;
}

TEST(runs_are_merged_by_name_across_rebuilds)
{
    struct call_tree tree = merge_two_runs();
    CHECK_TEXT(fold(&tree, 0), "main;solve 50\nmain;load 30\nmain;old 20\n");
    CHECK_TEXT(fold(&tree, 1), "[kernel] 2\nmain;load 58\nmain;solve 140\n");
    REQUIRE(call_tree_count(&tree) == 5);
    struct tally sums[6];
    call_tree_sum(&tree, 1, sums);
    CHECK_EQUAL(sums[0].weight, 200 * MILLISECOND);
    CHECK_EQUAL(sums[1].weight, 198 * MILLISECOND);
    CHECK_EQUAL(sums[1].count, 198);
    call_tree_free(&tree);
}

TEST(a_wait_counts_for_its_part_in_the_window)
{
    fixture_finish(states_begin_pair("switches"));
    struct call_tree tree = call_tree_make();
    add_run(&tree, "run", (struct read_options){.from = 500 * MILLISECOND}, true);
    REQUIRE(tree.series.count == 3);
    CHECK_TEXT(tree.series.items[1].name, "reader");
    CHECK_TEXT(fold(&tree, 0),
               "_start;main;update;pthread_mutex_lock;__lll_lock_wait;[lock] 200\n");
    CHECK_TEXT(fold(&tree, 1), "clone;fetch;read;[I/O] 200\n");
    CHECK_TEXT(fold(&tree, 2), "[unseen] 50\n");
    call_tree_free(&tree);
}

TEST(the_lightest_of_many_threads_share_a_series)
{
    struct fixture *fixture = fixture_begin("run");
    for (int32_t tid = 1; tid <= CALL_TREE_THREADS + 3; tid++)
        states_add_sample(fixture, fixture_thread(fixture, 1, tid, NULL), 0, "work", (uint64_t)tid);
    fixture_finish(fixture);
    struct call_tree tree = call_tree_make();
    add_run(&tree, "run", (struct read_options){0}, true);
    CHECK_EQUAL(tree.series.items[0].tid, CALL_TREE_THREADS + 3);
    CHECK_EQUAL(tree.series.items[CALL_TREE_THREADS].threads, 3);
    CHECK_TEXT(fold(&tree, CALL_TREE_THREADS), "work 6\n");
    call_tree_free(&tree);
}

/* 500 ms in main;solve, and 500 stacks of 1 ms, of which 400 end in memcpy. */
static struct call_tree prune_light_stacks(void)
{
    struct fixture *fixture = fixture_begin("light");
    reports_add_samples(fixture, "main;solve", 0, 500);
    for (int i = 0; i < 499; i++)
        reports_add_samples(fixture, test_format("main;f%d;%s", i, i < 400 ? "memcpy" : "g"), 0, 1);
    reports_add_samples(fixture, "main;rare", 0, 1);
    fixture_finish(fixture);
    skopa_error error;
    struct call_tree tree = call_tree_make();
    add_run(&tree, "light", (struct read_options){0}, true);
    REQUIRE_OK(call_tree_fit(&tree, 100, &error), &error);
    return tree;
}

/* Each series needs a row of its own, so these are too many for a page whatever is pruned. */
TEST(a_tree_that_cannot_fit_still_keeps_all_its_time)
{
    enum { SERIES = 280000 };
    struct call_tree tree = call_tree_make();
    uint32_t node = call_tree_descend(
        &tree, 0, call_tree_name(&tree, (struct call_function){CALL_CODE, "main", NULL}));
    for (uint32_t i = 0; i < SERIES; i++)
        REQUIRE(call_tree_add_series(&tree, (struct call_series){.activity = ACTIVITY_CPU}) &&
                call_tree_weigh(&tree, (struct call_weight){node, i, {3 * MILLISECOND, 1}}));
    skopa_error error;
    REQUIRE_OK(call_tree_fit(&tree, 100, &error), &error);
    CHECK_EQUAL(skopa_map_count(&tree.weights), SERIES);
    CHECK_TEXT(fold(&tree, SERIES - 1), "[pruned] 3\n");
    CHECK_BETWEEN(tree.pruned_below, 1, 1);
    call_tree_free(&tree);
}

TEST(pruning_keeps_all_the_time_and_the_hot_leaves)
{
    struct call_tree tree = prune_light_stacks();
    CHECK_TEXT(fold(&tree, 0),
               "main;solve 500\nmain;[pruned];memcpy 400\nmain;[pruned];g 99\nmain;[pruned] 1\n");
    CHECK_BETWEEN(tree.pruned_below, 0.001, 0.002);
    call_tree_free(&tree);
}

TEST(a_tree_is_pruned_for_the_size_of_its_names_too)
{
    struct fixture *fixture = fixture_begin("run");
    reports_add_samples(fixture, "main;solve", 0, 100);
    for (int i = 0; i < 700; i++)
        reports_add_samples(fixture, test_format("main;f%010000d", i), 0, 1);
    fixture_finish(fixture);
    skopa_error error;
    struct call_tree tree = call_tree_make();
    add_run(&tree, "run", (struct read_options){0}, false);
    REQUIRE_OK(call_tree_fit(&tree, CALL_TREE_NODES, &error), &error);
    REQUIRE(call_tree_count(&tree) == 3);
    CHECK_TEXT(fold(&tree, 0), "main;solve 100\nmain;[pruned] 700\n");
    call_tree_free(&tree);
}

/* 1 s of CPU time. From the left, under the root:
 *   main 600 (solve 400 (memcpy 100), load 200 (memcpy 200)), fetch 200 (MARKUP 200), [cut] 100,
 *   [kernel] 60 and [unsampled] 40. */
static void export_known_run(void)
{
    struct fixture *fixture = states_begin_pair("switches");
    skopa_track_id app = fixture_thread(fixture, 7, 7, "app");
    skopa_track_id reader = fixture_thread(fixture, 7, 8, "reader");
    states_add_sample(fixture, app, 1, "main;load;libc.so.6!memcpy", 200);
    states_add_sample(fixture, app, 2, "main;solve", 300);
    states_add_sample(fixture, app, 3, "main;solve;libc.so.6!memcpy", 100);
    states_add_sample(fixture, reader, 4, FETCH ";" MARKUP, 200);
    fixture_record(fixture, skopa_schema_samples(), reader, 5,
                   FIXTURE_VALUES({fixture_stack(fixture, "solve", SKOPA_STACK_CUT)},
                                  {100 * MILLISECOND}, {0}));
    reports_set_times(fixture, 1000, 940, 60);
    fixture_finish(fixture);
    SUCCEED(SKOPA("export", "run", "-e", "html"));
}

TEST(the_graph_is_zoomed_searched_and_inverted_by_mouse_and_keys)
{
    export_known_run();
    CHECK_CONTAINS(REPORT("--view", "functions").out, "40.0%   400 ms  50.0%");
    BROWSE(
        "run/report.html#flame",
        SELECTED("All CPU time\n100.0% of the CPU time, 1.00 s, 5 samples"),
        /* What is in no whole stack. */
        HOVER(93, 1), SEE_PART("text .flame-tip", "[kernel] 6.0% of the CPU time, 60.0 ms"),
        HOVER(98, 1), SEE_PART("text .flame-tip", "[unsampled] 4.0%"), HOVER(85, 1),
        SEE_PART("text .flame-tip", "[cut] 10.0%"),
        SEE_PART("text .flame-notes", "10.0% of this time has stacks whose outer part is missing"),
        /* Names stay text, and the space under a function's own time is empty. */
        HOVER(70, 2), SEE("text .flame-tip .name", MARKUP), SEE("eval document.images.length", "0"),
        HOVER(30, 3), TIP(""),
        /* Zoom. */
        CLICK(30, 2), SELECTED("solve\n40.0% of the CPU time, 400 ms, 2 samples; self 30.0% · app"),
        HOVER(20, 3), SEE_PART("text .flame-tip", "memcpy 10.0%"), CLICK(90, 1), HOVER(80, 2),
        SEE_PART("text .flame-tip", "load 20.0%"),
        DO("eval new Promise((done) => { onhashchange = done; history.back(); })"),
        SEE("text .flame-details .name", "solve"),
        /* Search: a stack counts once, and the shares are those of the report. */
        SEARCH("MEMCPY"), MATCHED("Matched 30.0%, 25.0% of the zoom"),
        DO("click button :: Reset zoom"), MATCHED("Matched 30.0%"), SEE(TINT(55, 3), "r"),
        SEARCH("solve"), MATCHED("Matched 50.0%"), DO("key Enter"),
        SEE_PART("text .flame-details", "solve 40.0%"), DO("key Enter"),
        SEE_PART("text .flame-details", "solve 10.0%"), SEARCH("/^(main|load)$/"),
        MATCHED("Matched 60.0%"), SEARCH("\"mem\""), MATCHED("No function matches"), SEARCH("/(/"),
        SEE_PART("text .flame-matched", "Invalid regular expression"),
        /* "load" is in "payload" too. */ SEARCH("payload"), MATCHED("Matched 20.0%"),
        SEARCH("load"),
        /* Inverted. */
        DO("click button :: Inverted"), MATCHED("Matched 20.0%"), HOVER(20, 1),
        TIP("solve\n40.0% of the CPU time, 400 ms, 2 samples · app"), CLICK(50, 1),
        SEE_PART("text .flame-details", "memcpy 30.0%"),
        MATCHED("Matched 20.0%, 66.7% of the zoom"), HOVER(90, 2),
        SEE_PART("text .flame-tip", "solve 10.0%"),
        /* Keys. */
        DO("key i"), DO("key ArrowDown"), DO("key ArrowDown"), DO("key ArrowRight"),
        SEE("text .flame-details .name", "load"), DO("key ArrowRight"),
        SEE("text .flame-details .name", MARKUP), DO("key ArrowLeft"), DO("key Enter"),
        MATCHED("Matched 20.0%, 100.0% of the zoom"), DO("key Backspace"),
        MATCHED("Matched 20.0%, 33.3% of the zoom"), DO("key Escape"), MATCHED("Matched 20.0%"),
        /* One thread, and waiting. */
        SEE("eval [...document.querySelector('.flame-toolbar select').options].map((o) => o.text)",
            "All threads, 1.00 s,app 7, 600 ms,reader 8, 300 ms"),
        DO("eval document.querySelector('.flame-toolbar select').focus()"), DO("key End"),
        HOVER(30, 1), TIP(FETCH "\n66.7% of this thread's sampled time, 200 ms, 1 sample · app"),
        DO("click button :: Waiting"), HOVER(50, 4),
        SEE_PART("text .flame-tip", "[I/O] 100.0% of this thread's waiting time, 500 ms, 1 wait"),
        DO("open run/report.html#flame?activity=waiting&inverted=1"), HOVER(10, 1),
        SEE_PART("text .flame-tip", "[lock] 52.2% of the waiting time, 600 ms"), HOVER(98, 1),
        SEE_PART("text .flame-tip", "[unseen] 4.3%"),
        /* To the function's callers, and back to its widest box. */
        DO("click button :: CPU"), CLICK(50, 1), DO("click .flame-details a"),
        DO("click a :: Show in the flame graph"), MATCHED("Matched 30.0%"),
        SEE_PART("text .flame-details", "memcpy 20.0%"),
        /* Light and dark. */
        SEE(IS_LIGHT, "true"), DO("scheme dark"), SEE(IS_LIGHT, "false"));
}

static void write_differential_page(const char *path)
{
    /* The root, main, solve, load, old and [kernel]. */
    const struct call_change changes[] = {{1, 1, false},      {1, 0.99, false}, {0.5, 0.7, true},
                                          {0.3, 0.29, false}, {0.2, 0, true},   {0, 0.01, false}};
    struct call_tree tree = merge_two_runs();
    REQUIRE(call_tree_count(&tree) == 5);
    write_page(path, &tree, changes);
}

static void write_deepest_page(const char *path)
{
    struct fixture *fixture = fixture_begin("deep");
    skopa_frame_info frame = {.size = sizeof frame, .function = "down"};
    skopa_stack_id stack = 0;
    for (int depth = 1; depth <= SKOPA_MAX_STACK_DEPTH; depth++) {
        frame.function = depth == SKOPA_MAX_STACK_DEPTH ? "bottom" : "down";
        stack = encoder_stack(fixture->encoder, stack, encoder_frame(fixture->encoder, &frame), 0);
    }
    fixture_record(fixture, skopa_schema_samples(), 0, 0, FIXTURE_VALUES({stack}, {1}, {0}));
    fixture_finish(fixture);
    struct call_tree tree = call_tree_make();
    add_run(&tree, "deep", (struct read_options){0}, true);
    write_page(path, &tree, NULL);
}

TEST(huge_pruned_deep_and_differential_graphs_are_drawn)
{
    REQUIRE(mkdir("run", 0777) == 0);
    SUCCEED(RUN(test_stage("tests/workloads/many-stacks"), "run/capture.skopa", "100000", "2"));
    SUCCEED(SKOPA("export", "run", "-e", "html"));
    size_t size;
    test_read_file("run/report.html", &size);
    CHECK_BETWEEN(size, 1000000, 10000000);
    struct call_tree pruned = prune_light_stacks();
    write_page("pruned.html", &pruned, NULL);
    write_deepest_page("deep.html");
    write_differential_page("changes.html");
    BROWSE("run/report.html#flame?search=hot_leaf", MATCHED("Matched 25.0%"),
           SEE("eval skopa.rows('flame_stacks').length", "100000"), SEE("text .flame-notes", ""),
           CLICK(3, 5),
           SEE_PART("text .flame-details", "of the sampled time, 6.25 s, 6,250 samples"),
           DO("key i"), HOVER(10, 1), SEE_PART("text .flame-tip", "hot_leaf 25.0%"),

           DO("open pruned.html#flame?inverted=1"),
           SEE_PART("text .flame-notes", "merged into [pruned], which is in the stacks of 50.0%"),
           HOVER(60, 1), SEE_PART("text .flame-tip", "memcpy 40.0%"),

           DO("open deep.html"), SEARCH("bottom"), DO("key Enter"),
           SEE("text .flame-details .name", "bottom"),
           SEE("eval document.querySelector('.flame').scrollTop > 65000 * 20", "true"),

           DO("open changes.html"), HOVER(60, 2),
           TIP("solve\n50.0% → 70.0% of the CPU time, +20.0 points · app"), SEE(TINT(60, 2), "r"),
           HOVER(90, 2), SEE_PART("text .flame-tip", "−1.0 points, within the noise"),
           SEE(TINT(90, 2), "grey"), DO("click button :: Widths of base"), HOVER(90, 2),
           SEE_PART("text .flame-tip", "old 20.0% → 0.0%"), SEE(TINT(90, 2), "b"));
}
