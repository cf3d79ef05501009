/* Signals reach the program once, and leave the outputs whole. */
#include "ticker_run.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LISTENER test_stage("tests/workloads/listener")

/* skopa forwards in order, so once a last signal has come through, any double would have too. */
static const char *heard_so_far(pid_t skopa)
{
    REQUIRE(sigqueue(skopa, SIGRTMIN, (union sigval){.sival_int = 5}) == 0);
    const char *last = test_format("%d=5\n", SIGRTMIN);
    const char *heard = process_await_text("heard", last);
    return test_format("%.*s", (int)(strlen(heard) - strlen(last)), heard);
}

static void let_go(struct process skopa)
{
    test_write_file("go", "");
    CHECK_EQUAL(process_wait(skopa).status, 7);
    CHECK_CONTAINS(tally(), "complete=1");
}

TEST(a_signal_to_skopa_alone_is_forwarded)
{
    struct process skopa = process_start(ARGUMENTS(TICKER_RUN, LISTENER));
    await_pid();
    const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++)
        REQUIRE(kill(skopa.pid, signals[i]) == 0);
    CHECK_TEXT(heard_so_far(skopa.pid), "1\n2\n3\n10\n15\n");
    let_go(skopa);
}

TEST(a_signal_to_the_whole_group_is_not_forwarded_again)
{
    struct process skopa =
        process_start(ARGUMENTS(TICKER_RUN, "--set", "exporters.tally.live=true", LISTENER));
    await_pid();
    REQUIRE(kill(-skopa.pid, SIGTERM) == 0);
    CHECK_TEXT(heard_so_far(skopa.pid), "15\n");
    REQUIRE(kill(skopa.pid, SIGTERM) == 0);
    process_await_text("heard", "=5\n15\n");
    let_go(skopa);
}

TEST(a_program_in_a_group_of_its_own_still_gets_the_groups_signal)
{
    struct process skopa = process_start(ARGUMENTS(TICKER_RUN, LISTENER, "own-group"));
    await_pid();
    REQUIRE(kill(-skopa.pid, SIGTERM) == 0);
    CHECK_TEXT(heard_so_far(skopa.pid), "15\n");
    let_go(skopa);
}

TEST(a_signal_to_the_programs_parent_does_not_cost_a_later_one_to_skopa)
{
    struct process skopa =
        process_start(ARGUMENTS(TICKER_RUN, "sh", "-c", "kill -USR1 $PPID; exec \"$0\"", LISTENER));
    await_pid();
    /* Within a second, the two would count as one signal to the whole job. */
    sleep(2);
    REQUIRE(kill(skopa.pid, SIGUSR1) == 0);
    CHECK_TEXT(heard_so_far(skopa.pid), "10\n");
    let_go(skopa);
}

TEST(killing_by_name_finds_only_the_supervisor)
{
    struct process skopa = process_start(ARGUMENTS(TICKER_RUN, LISTENER));
    await_pid();
    pid_t recorder = first_child(skopa.pid);
    CHECK_TEXT(test_read_file(test_format("/proc/%d/comm", recorder), NULL), "recorder\n");
    size_t size;
    const char *line = test_read_file(test_format("/proc/%d/cmdline", recorder), &size);
    CHECK(!memmem(line, size, "skopa", 5));
    let_go(skopa);
}

TEST(a_schedulers_sigterm_ends_the_program_and_the_outputs_are_whole)
{
    struct process skopa = process_start(ARGUMENTS(TICKER_RUN, "sh", "-c", UNTIL_GO));
    await_pid();
    REQUIRE(kill(-skopa.pid, SIGTERM) == 0);
    struct outcome run = process_wait(skopa);
    CHECK_EQUAL(run.status, 128 + SIGTERM);
    CHECK_CONTAINS(run.err, "out/tally.txt");
    CHECK_CONTAINS(tally(), "signal=SIGTERM\ncomplete=1\n");
}

TEST(skopa_stops_and_continues_with_the_program)
{
    struct process skopa = process_start(ARGUMENTS(TICKER_RUN, LISTENER));
    await_pid();
    REQUIRE(kill(-skopa.pid, SIGTSTP) == 0);
    int status;
    REQUIRE(waitpid(skopa.pid, &status, WUNTRACED) == skopa.pid);
    CHECK(WIFSTOPPED(status) && WSTOPSIG(status) == SIGTSTP);
    process_await_text("heard", "20\n");
    REQUIRE(kill(-skopa.pid, SIGCONT) == 0);
    CHECK_TEXT(heard_so_far(skopa.pid), "20\n18\n");
    let_go(skopa);
}

/* Starts a command as the leader of a session with a terminal, whose other end is `*terminal`. */
static pid_t start_on_terminal(const char *const *arguments, int *terminal)
{
    *terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (*terminal < 0 || unlockpt(*terminal) != 0)
        test_skip("this machine gives no pseudo-terminal");
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child > 0)
        return child;
    (void)setsid();
    int own_end = open(ptsname(*terminal), O_RDWR | O_CLOEXEC);
    for (int descriptor = 0; descriptor < 3; descriptor++)
        (void)dup2(own_end, descriptor);
    (void)signal(SIGINT, SIG_DFL);
    char *const *writable;
    memcpy(&writable, &arguments, sizeof writable);
    execv(arguments[0], writable);
    _exit(127);
}

static int await_status(pid_t pid)
{
    int status;
    REQUIRE(waitpid(pid, &status, 0) == pid && WIFEXITED(status));
    return WEXITSTATUS(status);
}

static const char *await_on_terminal(int terminal, const char *text)
{
    static char shown[65536];
    for (size_t size = 0; !strstr(shown, text);) {
        ssize_t got = read(terminal, shown + size, sizeof shown - 1 - size);
        REQUIRE(got > 0);
        shown[size += (size_t)got] = '\0';
    }
    return shown;
}

TEST(ctrl_c_reaches_the_program_once)
{
    int terminal;
    pid_t skopa = start_on_terminal(ARGUMENTS(TICKER_RUN, LISTENER), &terminal);
    await_pid();
    REQUIRE(write(terminal, "\x03", 1) == 1);
    process_await_text("heard", "2\n");
    CHECK_TEXT(heard_so_far(skopa), "2\n");
    test_write_file("go", "");
    CHECK_EQUAL(await_status(skopa), 7);
}

TEST(ctrl_c_ends_the_program_and_the_outputs_are_whole)
{
    int terminal;
    pid_t skopa = start_on_terminal(ARGUMENTS(TICKER_RUN, "sh", "-c", UNTIL_GO), &terminal);
    await_pid();
    REQUIRE(write(terminal, "\x03", 1) == 1);
    CHECK_EQUAL(await_status(skopa), 128 + SIGINT);
    CHECK_CONTAINS(tally(), "signal=SIGINT\ncomplete=1\n");
}

TEST(ctrl_c_while_skopa_starts_is_not_lost)
{
    /* The collector opens its log in each callback, and waits there for the pipe's reader. */
    REQUIRE(mkfifo("log", 0600) == 0);
    int terminal;
    pid_t skopa = start_on_terminal(
        ARGUMENTS(TICKER_RUN, "--set", "collectors.ticker.log=log", "sleep", "20"), &terminal);
    process_await_text(test_format("/proc/%d/task/%d/children", skopa, skopa), " ");
    REQUIRE(write(terminal, "\x03", 1) == 1);
    await_on_terminal(terminal, "^C");
    process_await_text(test_format("/proc/%d/status", skopa), "ShdPnd:\t0000000000000000");
    REQUIRE(open("log", O_RDWR | O_CLOEXEC) >= 0);
    CHECK_EQUAL(await_status(skopa), 128 + SIGINT);
}

static void check_script_stops(pid_t shell, int terminal)
{
    REQUIRE(write(terminal, "\x03", 1) == 1);
    int status;
    REQUIRE(waitpid(shell, &status, 0) == shell);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    CHECK(!test_exists("went-on"));
}

#define SCRIPT "/bin/bash", "-c", "\"$@\"; touch went-on", "bash"
#define HANGING_EXPORT "--set", "exporters.tally.in=finish", "--set", "exporters.tally.fault=hang"

TEST(ctrl_c_stops_the_script_around_skopa_as_it_would_around_the_program)
{
    int terminal;
    pid_t shell = start_on_terminal(ARGUMENTS(SCRIPT, TICKER_RUN, "sh", "-c", UNTIL_GO), &terminal);
    await_pid();
    check_script_stops(shell, terminal);
    CHECK_CONTAINS(tally(), "signal=SIGINT\ncomplete=1\n");

    shell = start_on_terminal(ARGUMENTS(SCRIPT, test_stage("bin/skopa"), "export", "out", "-c",
                                        ticker_config(), HANGING_EXPORT),
                              &terminal);
    await_on_terminal(terminal, "skopa: exporting, ");
    check_script_stops(shell, terminal);
}

TEST(a_long_export_can_be_suspended)
{
    struct process skopa = process_start(ARGUMENTS(TICKER_RUN, HANGING_EXPORT, "true"));
    process_await_text(skopa.err_path, "Profile of true");
    REQUIRE(kill(skopa.pid, SIGTSTP) == 0);
    int status;
    REQUIRE(waitpid(skopa.pid, &status, WUNTRACED) == skopa.pid);
    CHECK(WIFSTOPPED(status));
    REQUIRE(kill(skopa.pid, SIGKILL) == 0);
    (void)process_wait(skopa);
}

TEST(a_long_export_shows_progress_and_ctrl_c_gives_it_up)
{
    int terminal;
    pid_t skopa = start_on_terminal(ARGUMENTS(TICKER_RUN, HANGING_EXPORT, "true"), &terminal);
    await_on_terminal(terminal, "skopa: exporting, ");
    REQUIRE(write(terminal, "\x03", 1) == 1);
    CHECK_CONTAINS(await_on_terminal(terminal, "`skopa export out` makes"),
                   "tally: cancelled by SIGINT");
    CHECK_EQUAL(await_status(skopa), 0);
    CHECK_TEXT(RUN("ls", "-A", "out").out, ".skopa-outputs\ncapture.skopa\nconfig.yaml\n");
}
