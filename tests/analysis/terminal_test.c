/* Reports on a real pseudo-terminal: its width, and colour. */
#include "reports.h"

#include "gpu_counter_fixture.h"
#include "pc_fixture.h"
#include "slice_fixture.h"

#include <skopa/threads.h>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define OUTPUT_SIZE 65536
#define METHOD                                                                                     \
    "physics::detail::Grid<std::vector<double, std::allocator<double> >, "                         \
    "physics::Boundary<physics::Periodic, 3ul> >::relax(std::span<double const>, int) const"

/* What a report of the folder "run" prints on a terminal that is so wide. `words` are a shell's. */
static const char *show_with(const char *words, unsigned short width, int status)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0 || unlockpt(terminal) != 0)
        test_skip("this machine has no pseudo-terminals");
    struct termios raw;
    REQUIRE(tcgetattr(terminal, &raw) == 0);
    cfmakeraw(&raw);
    REQUIRE(tcsetattr(terminal, TCSANOW, &raw) == 0 &&
            ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_col = width}) == 0);
    struct process process =
        process_start(ARGUMENTS("sh", "-c", test_format("exec \"$0\" report run >\"$1\" %s", words),
                                test_stage("bin/skopa"), ptsname(terminal)));
    static char text[OUTPUT_SIZE];
    size_t size = 0;
    for (ssize_t got; (got = read(terminal, text + size, sizeof text - 1 - size)) > 0;)
        size += (size_t)got;
    CHECK_EQUAL(process_wait(process).status, status);
    (void)close(terminal);
    return test_format("%.*s", (int)size, text);
}

static const char *show(const char *view, unsigned short width)
{
    return show_with(test_format("--view %s", view), width, 0);
}

static void add_threads(struct fixture *fixture)
{
    for (int32_t tid = 1234567; tid < 1234570; tid++) {
        skopa_track_id thread = fixture_thread(fixture, 1234567, tid, "pool-3-thread-1");
        uint64_t ran = (uint64_t)(tid - 1234566) * 300 * MILLISECOND;
        skopa_value stack = {
            fixture_stack(fixture, "main;" METHOD ";libc.so.6!read", SKOPA_STACK_COMPLETE)};
        fixture_record(fixture, skopa_schema_thread_states(), thread, 0,
                       FIXTURE_VALUES(fixture_text(fixture, SKOPA_STATE_RUNNING), {ran}, {0}, {0}));
        fixture_record(fixture, skopa_schema_thread_states(), thread, ran,
                       FIXTURE_VALUES(fixture_text(fixture, SKOPA_STATE_WAITING), {ran},
                                      {SKOPA_MISSING_UNSIGNED}, {0}));
        fixture_record(fixture, skopa_schema_waits(), thread, ran,
                       FIXTURE_VALUES(fixture_text(fixture, SKOPA_WAIT_FOR_IO), {ran},
                                      fixture_text(fixture, "read"), stack, {ran}, {0}));
    }
    fixture_record(fixture, skopa_schema_process_memory(),
                   fixture_process(fixture, 1234567, 0, "long-named-proc", NULL), 0,
                   FIXTURE_VALUES({123456789}));
}

static void add_metrics(struct fixture *fixture)
{
    fixture_group(fixture, "neoverse-v1", 0, "CPU_CYCLES STALL_BACKEND");
    fixture_group(fixture, "neoverse-v1", 1, "CPU_CYCLES INST_RETIRED");
    fixture_metric(fixture, "neoverse-v1",
                   (struct fixture_metric){.name = "backend_stalled_cycles_in_all",
                                           .formula = "100 * STALL_BACKEND / CPU_CYCLES",
                                           .unit = "%",
                                           .section = SKOPA_SECTION_TOPDOWN});
    for (uint64_t turn = 0; turn < 40; turn++)
        fixture_slice(fixture, (struct fixture_slice){.turn = turn,
                                                      .group = turn % 2,
                                                      .round = turn / 2,
                                                      .counts = {123456789, 61234567 + turn}});
}

/* Something for every view, under long names. */
static void write_run(void)
{
    struct fixture *fixture = reports_begin_solver();
    reports_add_samples(fixture, "main;" METHOD ";libmkl_intel_thread.so.2!" METHOD, 1000, 900);
    fixture_region(fixture, test_format("phase %0150d", 1), 0, 1900 * MILLISECOND);
    fixture_sample(fixture, fixture_thread(fixture, 7, 8, NULL), 0, "main;memset", 1);
    add_threads(fixture);
    add_metrics(fixture);
    fixture_gpu(fixture, 0);
    fixture_gpu_event(fixture, 0, "SQ_WAVES", NULL, NULL, NULL);
    struct fixture_work work = {METHOD, 100 * MILLISECOND, 123 * MILLISECOND, .call = 3};
    fixture_kernel(fixture, work);
    fixture_gpu_reading(fixture, work, "SQ_WAVES", 123456789);
    FIXTURE_COPY(fixture, .duration = MILLISECOND, .target = 0, .bytes = 123456789);
    fixture_sampling(fixture, "stochastic", 1048576, "cycles");
    FIXTURE_WAVE(fixture, METHOD, 0x1a18, "global_load_dwordx4 v[10:13], v[0:1], off offset:16",
                 1234, 400, "ALU dependency");
    fixture_loss(fixture, 0, "pcsample", 5, "the kernel's ring was full", "samples");
    fixture_finish(fixture);
}

static size_t widest_line(const char *text)
{
    size_t widest = 0;
    for (size_t length; *text; text += length + 1) {
        length = strcspn(text, "\n");
        widest = length > widest ? length : widest;
        REQUIRE(text[length] == '\n');
    }
    return widest;
}

TEST(every_view_fits_the_terminal_with_its_tables_unbroken)
{
    /* With a row of each, which would end otherwise if its line had been broken. */
    static const char *const views[][2] = {{"summary", " solve\n"},
                                           {"functions", " solve\n"},
                                           {"callers", " load\n"},
                                           {"source", "self 37."},
                                           {"threads", "1234569  pool-3-thread-1\n"},
                                           {"counters", "STALL_BACKEND"},
                                           {"metrics", "backend_stalled_cycles_in_all  ~49.6%"},
                                           {"regions", "0001 [roctx]\n"},
                                           {"region-functions", " memset\n"},
                                           {"kernels", ">::relax"},
                                           {"pc", "offset:16\n"},
                                           {"gpu-counters", "SQ_WAVES  123,456,789"}};
    static const unsigned short widths[] = {60, 80, 120, 0};
    write_run();
    for (size_t i = 0; i < sizeof views / sizeof views[0]; i++) {
        for (const unsigned short *width = widths; *width; width++) {
            const char *text = show(views[i][0], *width);
            CHECK_BETWEEN(widest_line(text), 1, *width);
            CHECK_CONTAINS(text, views[i][1]);
        }
    }
}

TEST(long_cpp_names_lose_their_middle_and_optional_columns_give_way)
{
    write_run();
    const char *wide = show("functions", 120);
    CHECK_CONTAINS(wide, "  physics::detail::Grid<...>::relax(...)\n");
    CHECK_CONTAINS(wide, "samples");
    CHECK_LACKS(wide, "left out");
    const char *narrow = show("functions", 60);
    CHECK_CONTAINS(narrow, ">::relax\n");
    CHECK_LACKS(narrow, " samples  ");
    CHECK_CONTAINS(narrow, "note: some columns are left out");
    CHECK_CONTAINS(REPORT("--view", "functions").out, METHOD "\n");
}

TEST(columns_sets_the_width_and_a_wrapped_note_loses_nothing)
{
    struct fixture *fixture = reports_begin_solver();
    encoder_notice(fixture->encoder, "acme",
                   &(skopa_error){.what = "one two three four five six seven took 250 ms in all",
                                  .remedy = "To see it all: skopa run -c threading -- PROGRAM"});
    fixture_finish(fixture);
    static const char wrapped[] = "note: acme: one two three four five six seven\n"
                                  "      took 250 ms in all\n"
                                  "  To see it all:\n"
                                  "    skopa run -c threading -- PROGRAM\n";
    REQUIRE(setenv("COLUMNS", "47", 1) == 0);
    CHECK_CONTAINS(show("summary", 200), wrapped);
    CHECK_CONTAINS(SUMMARY(), wrapped);
    CHECK_CONTAINS(REPORT("--format", "csv").out, "five six seven took 250 ms in all");
    REQUIRE(setenv("COLUMNS", "wide", 1) == 0);
    CHECK_CONTAINS(show("summary", 47), wrapped);
}

TEST(only_a_willing_terminal_gets_colour)
{
    write_run();
    REQUIRE(setenv("TERM", "xterm", 1) == 0 && setenv("NO_COLOR", "", 1) == 0);
    const char *text = show("summary", 120);
    CHECK_CONTAINS(text, "\033[1mProfile of ./solver --size 4096\033[0m\n  exit status 0\n");
    CHECK_CONTAINS(text, "\n\033[1;33mnote:\033[0m ");
    CHECK_LACKS(SUMMARY(), "\033");
    REQUIRE(setenv("NO_COLOR", "1", 1) == 0);
    CHECK_LACKS(show("summary", 120), "\033");
    REQUIRE(unsetenv("NO_COLOR") == 0 && setenv("TERM", "dumb", 1) == 0);
    CHECK_LACKS(show("summary", 120), "\033");
}

TEST(csv_keeps_control_characters_for_a_program_and_spells_them_out_on_a_terminal)
{
    struct fixture *fixture = reports_begin_solver();
    fixture_region(fixture, "a\033]0;title\a\rb", 0, MILLISECOND);
    fixture_finish(fixture);
    CHECK_CONTAINS(REPORT("--view", "regions", "--format", "csv").out, "a\033]0;title\a\rb");
    const char *shown = show_with("--view regions --format csv", 80, 0);
    CHECK_CONTAINS(shown, "\n\"a\\x1b]0;title\\x07\\x0db\",");
    CHECK_LACKS(shown, "\r");
}

TEST(an_error_is_wrapped_on_a_terminal_but_not_within_a_word_or_a_command)
{
    fixture_finish(reports_begin_solver());
    CHECK_TEXT(show_with("--view ranks 2>&1", 40, 1),
               "skopa: this run has no ranks:\n"
               "  it was not recorded as a job\n"
               "  Put the launcher first: mpirun skopa run -o DIR -- PROGRAM\n");
    const char *path = "/a/folder/whose/name/is/longer/than/the/terminal/is/wide";
    CHECK_CONTAINS(show_with(test_format("--source-dir %s 2>&1", path), 40, 1), path);
}
