/* skopa view, as a browser and as other clients meet it. Every connection here goes to the port
 * that the test's own server printed, and the only browser that skopa can find is a script. */
#include "fixture.h"
#include "process.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOSTED "https://ui.perfetto.dev"
#define HOST "Host: 127.0.0.1:9001\r\n"

struct viewer {
    struct process process;
    const char *printed;
    const char *link;
    const char *secret;
    uint16_t port;
};

static void make_run(void)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_process(fixture, 4242, 1, "solver", "solver");
    fixture_sample(fixture, fixture_thread(fixture, 4242, 4242, "solver"), 1000, "main;solve", 500);
    fixture_finish(fixture);
}

static void make_trace(void)
{
    REQUIRE(mkdir("run", 0700) == 0 && mkdir("ui", 0700) == 0);
    test_write_file("run/trace.pftrace", "the trace");
    test_write_file("run/config.yaml", "private");
    test_write_file("ui/index.html", "the page");
}

/* With that display, or none for "". The server dies with the test, should that end early. */
#define VIEW(display, ...)                                                                         \
    start(ARGUMENTS("setpriv", "--pdeathsig", "KILL", "env",                                       \
                    "WAYLAND_DISPLAY=", test_format("DISPLAY=%s", display), "BROWSER=./browser",   \
                    test_stage("bin/skopa"), "view", __VA_ARGS__))

static struct viewer start(const char *const *arguments)
{
    test_write_file("browser", "#!/bin/sh\necho \"$1\" >>opened\n");
    REQUIRE(chmod("browser", 0700) == 0);
    struct viewer viewer = {.process = process_start(arguments)};
    viewer.printed = process_await_text(viewer.process.out_path, "Ctrl-C");
    const char *address = strstr(viewer.printed, " on 127.0.0.1:");
    const char *link = strstr(viewer.printed, "  http");
    const char *trace = link ? strstr(link, "/trace.pftrace\n") : NULL;
    REQUIRE(address && trace);
    viewer.port = (uint16_t)strtol(strchr(address, ':') + 1, NULL, 10);
    viewer.link = test_format("%.*s", (int)strcspn(link + 2, "\n"), link + 2);
    viewer.secret = test_format("%.32s", trace - 32);
    return viewer;
}

/* Gives what it wrote to stderr. */
static const char *stop(const struct viewer *viewer)
{
    REQUIRE(kill(viewer->process.pid, SIGTERM) == 0);
    struct outcome outcome = process_wait(viewer->process);
    CHECK_EQUAL(outcome.status, 128 + SIGTERM);
    return outcome.err;
}

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static int begin_request(const struct viewer *viewer, const char *text)
{
    struct sockaddr_in address = loopback(viewer->port);
    int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    REQUIRE(client >= 0 && connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    REQUIRE(send(client, text, strlen(text), MSG_NOSIGNAL) == (ssize_t)strlen(text));
    return client;
}

/* `body_size` may be NULL. */
static const char *read_reply(int client, size_t *body_size)
{
    skopa_buffer reply = {0};
    char block[65536];
    for (ssize_t count; (count = read(client, block, sizeof block)) > 0;)
        skopa_buffer_append(&reply, block, (size_t)count);
    (void)close(client);
    size_t size = reply.size;
    const char *text = test_keep(skopa_buffer_take(&reply));
    const char *gap = strstr(text, "\r\n\r\n");
    REQUIRE(gap);
    if (body_size)
        *body_size = size - (size_t)(gap + 4 - text);
    return text;
}

static const char *ask(const struct viewer *viewer, const char *text)
{
    return read_reply(begin_request(viewer, text), NULL);
}

static const char *request(const struct viewer *viewer, const char *method, const char *name,
                           const char *headers)
{
    return test_format("%s /%s/%s HTTP/1.1\r\n%s\r\n", method, viewer->secret, name, headers);
}

static const char *get(const struct viewer *viewer, const char *name, const char *headers)
{
    return ask(viewer, request(viewer, "GET", name, headers));
}

static void check_refusal(const char *reply, const char *status)
{
    CHECK_CONTAINS(reply, test_format("HTTP/1.1 %s ", status));
    CHECK_LACKS(reply, "Access-Control");
    CHECK_LACKS(reply, "the trace");
    CHECK_LACKS(reply, "private");
}

TEST(gives_the_trace_to_the_hosted_ui_and_nothing_else_to_anyone)
{
    make_trace();
    struct viewer viewer = VIEW("", "run", "--port", "0");
    CHECK_TEXT(viewer.link, test_format(HOSTED "/#!/?url=http://127.0.0.1:9001/%s/trace.pftrace",
                                        viewer.secret));
    CHECK_CONTAINS(test_read_file("/proc/net/tcp", NULL),
                   test_format(" 0100007F:%04X 00000000:0000 0A", viewer.port));
    const char *reply = get(&viewer, "trace.pftrace", HOST "origin:" HOSTED "\r\n");
    CHECK_CONTAINS(reply, "\r\nAccess-Control-Allow-Origin: " HOSTED "\r\n");
    CHECK_CONTAINS(reply, "\r\nContent-Length: 9\r\n");
    CHECK_CONTAINS(reply, "\r\n\r\nthe trace");
    CHECK_CONTAINS(get(&viewer, "trace.pftrace", "Host: localhost\r\n"), "the trace");
    CHECK_CONTAINS(
        ask(&viewer, request(&viewer, "OPTIONS", "trace.pftrace", HOST "Origin: " HOSTED "\r\n")),
        "Access-Control-Allow-Private-Network: true");
    reply = ask(&viewer, request(&viewer, "HEAD", "trace.pftrace", HOST));
    CHECK_CONTAINS(reply, "Content-Length: 9\r\n");
    CHECK_LACKS(reply, "the trace");

    const char *const strangers[] = {HOST "Origin: https://ui.perfetto.dev.invalid\r\n",
                                     HOST "Origin: null\r\n", "Host: rebound.invalid:9001\r\n",
                                     "Host: 127.0.0.1.invalid\r\n", ""};
    for (size_t i = 0; i < sizeof strangers / sizeof *strangers; i++)
        check_refusal(get(&viewer, "trace.pftrace", strangers[i]), "403");
    check_refusal(get(&viewer, "config.yaml", HOST), "404");
    check_refusal(get(&viewer, "", HOST), "404");
    check_refusal(ask(&viewer, "GET /trace.pftrace HTTP/1.1\r\n" HOST "\r\n"), "404");
    /* The UI asks this first, and would take a success for a trace processor. */
    check_refusal(ask(&viewer, "POST /status HTTP/1.1\r\n" HOST "\r\n"), "404");
    check_refusal(ask(&viewer, request(&viewer, "PUT", "trace.pftrace", HOST)), "501");
    check_refusal(get(&viewer, "trace.pftrace", HOST HOST), "400");
    check_refusal(ask(&viewer, "\n\n"), "400");
    check_refusal(get(&viewer, "trace.pftrace", test_format(HOST "X: %40000s\r\n", "")), "431");

    struct viewer other = VIEW("", "run/trace.pftrace", "--port", "0");
    check_refusal(ask(&other, request(&viewer, "GET", "trace.pftrace", HOST)), "404");
    CHECK_TEXT(stop(&other), "");
    CHECK_TEXT(stop(&viewer), "");
}

TEST(serves_a_local_ui_and_nothing_outside_its_folder)
{
    make_trace();
    test_write_file("ui/an engine.wasm", "the engine");
    test_write_file("ui/.hidden", "private");
    test_write_file("ui-notes", "private");
    REQUIRE(symlink("../run/config.yaml", "ui/out") == 0 && symlink("index.html", "ui/in") == 0 &&
            mkfifo("ui/pipe", 0600) == 0);
    struct viewer viewer = VIEW("", "run", "--port", "0", "--ui", "ui/");
    CHECK_CONTAINS(get(&viewer, "", HOST), "the page");
    CHECK_CONTAINS(get(&viewer, "in", HOST), "the page");
    const char *reply =
        get(&viewer, "an%20engine.wasm?v=1", HOST "Origin: http://127.0.0.1:9001\r\n");
    CHECK_CONTAINS(reply, "Content-Type: application/wasm\r\n");
    CHECK_CONTAINS(reply, "the engine");
    CHECK_LACKS(get(&viewer, "trace.pftrace", HOST), "Access-Control");
    check_refusal(get(&viewer, "trace.pftrace", HOST "Origin: " HOSTED "\r\n"), "403");
    check_refusal(get(&viewer, "trace.pftrace", HOST "Origin: http://127.0.0.1:80\r\n"), "403");
    const char *const outside[] = {"../run/config.yaml",
                                   "%2e%2e%2frun/config.yaml",
                                   "../ui-notes",
                                   "out",
                                   ".hidden",
                                   "pipe",
                                   ".",
                                   "index.html%00",
                                   "%",
                                   "%2"};
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++)
        check_refusal(get(&viewer, outside[i], HOST), "404");
    check_refusal(get(&viewer, test_format("%09000d", 0), HOST), "404");
    CHECK_TEXT(stop(&viewer), "");
}

TEST(idle_slow_and_vanishing_clients_hold_up_no_other)
{
    enum { SIZE = 24 << 20, IDLE = 200 };
    make_trace();
    REQUIRE(truncate("run/trace.pftrace", SIZE) == 0);
    struct viewer viewer = VIEW("", "run", "--port", "0", "--ui", "ui");
    const char *whole = request(&viewer, "GET", "trace.pftrace", HOST);
    int slow = begin_request(&viewer, whole);
    REQUIRE(recv(slow, &(char){0}, 1, MSG_PEEK) == 1);
    for (int i = 0; i < IDLE; i++)
        (void)begin_request(&viewer, "GET /");
    int vanishing = begin_request(&viewer, whole);
    REQUIRE(recv(vanishing, &(char){0}, 1, 0) == 1 && close(vanishing) == 0);
    int halting = begin_request(&viewer, test_format("GET /%s/ HTTP/1.1\r\n" HOST, viewer.secret));
    CHECK_CONTAINS(get(&viewer, "", HOST), "the page");
    REQUIRE(write(halting, "\r\n", 2) == 2);
    CHECK_CONTAINS(read_reply(halting, NULL), "the page");
    size_t size;
    CHECK_CONTAINS(read_reply(slow, &size), "the trace");
    CHECK_EQUAL(size, SIZE);
    CHECK_TEXT(stop(&viewer), "");
}

TEST(opens_a_browser_only_on_a_display_of_this_machine)
{
    make_trace();
    struct viewer viewers[] = {
        VIEW("", "run", "--port", "0", "--ui", "ui"),
        VIEW("localhost:10.0", "run", "--port", "0", "--ui", "ui"),
        VIEW(":0", "run", "--port", "0", "--ui", "ui", "--no-browser"),
        VIEW(":0", "run", "--port", "0"), /* whoever has 9001 would be sent the secret */
        VIEW(":0", "run", "--port", "0", "--ui", "ui")};
    CHECK_TEXT(process_await_text("opened", viewers[4].link), test_format("%s\n", viewers[4].link));
    for (size_t i = 0; i < sizeof viewers / sizeof *viewers; i++)
        CHECK_TEXT(stop(&viewers[i]), "");
}

TEST(takes_another_port_on_a_shared_node_and_prints_the_tunnel_to_it)
{
    make_trace();
    struct sockaddr_in address = loopback(9001);
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    REQUIRE(holder >= 0 && setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, 4) == 0);
    if (bind(holder, (struct sockaddr *)&address, sizeof address) == 0) /* else it is taken now */
        (void)listen(holder, 1);
    REQUIRE(setenv("SLURM_SUBMIT_HOST", "login 1", 1) == 0);
    struct viewer viewer = VIEW("", "run");
    char host[256] = "";
    REQUIRE(viewer.port != 9001 && gethostname(host, sizeof host - 1) == 0);
    CHECK_CONTAINS(viewer.printed, test_format("  ssh -N -L 9001:127.0.0.1:%u -J ", viewer.port));
    CHECK_CONTAINS(viewer.printed, "'login 1' ");
    CHECK_CONTAINS(viewer.printed, test_format("%s\n", host));
    struct outcome refused = SKOPA("view", "run", "--no-browser", "--port", "9001");
    CHECK_EQUAL(refused.status, 1);
    CHECK_CONTAINS(refused.err, "127.0.0.1:9001: address already in use\n  Choose another --port");
    refused = RUN("env", "DISPLAY=:0", "BROWSER=./browser", test_stage("bin/skopa"), "view", "run");
    CHECK_EQUAL(refused.status, 1);
    CHECK_CONTAINS(refused.err, "ui.perfetto.dev fetches from no other port");
    CHECK_TEXT(stop(&viewer), "");
}

TEST(names_the_remedy_when_there_is_nothing_to_serve)
{
    make_run();
    REQUIRE(chmod("run", 0500) == 0);
    struct outcome outcome = SKOPA("view", "run", "--no-browser");
    REQUIRE(chmod("run", 0700) == 0);
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "skopa export run/capture.skopa -e perfetto -o DIR");
    CHECK_CONTAINS(SKOPA("view", "missing").err, "Name the output folder of a run");
    CHECK_CONTAINS(SKOPA("view", "run", "--ui", "run").err, "the folder of a built Perfetto UI");
    CHECK_EQUAL(SKOPA("view", "run", "--port", "65536").status, 2);
    test_write_file("report.html", "");
    CHECK_CONTAINS(SKOPA("view", "report.html").err, "open it in a browser");
    test_write_file("run/capture.skopa", "not a capture");
    CHECK_CONTAINS(SKOPA("view", "run").err, "there is no trace of run/capture.skopa");
}

TEST(warns_of_a_trace_that_the_capture_has_outgrown)
{
    SUCCEED(SKOPA("run", "-c", "hotspots", "-o", "run", "--", "true"));
    struct viewer viewer = VIEW("", "run", "--port", "0");
    CHECK_TEXT(stop(&viewer), "");
    SUCCEED(RUN("touch", "-d", "1 minute ago", "run/trace.pftrace"));
    viewer = VIEW("", "run", "--port", "0");
    CHECK_CONTAINS(stop(&viewer), "may lack its end\n  To make it anew: skopa export run/capture");
}

static size_t served_size(const struct viewer *viewer)
{
    size_t size;
    (void)read_reply(begin_request(viewer, request(viewer, "GET", "trace.pftrace", HOST)), &size);
    return size;
}

static size_t file_size(const char *path)
{
    struct stat status;
    REQUIRE(stat(path, &status) == 0);
    return (size_t)status.st_size;
}

TEST(chosen_ranks_are_served_without_touching_the_jobs_own_trace)
{
    for (uint32_t rank = 0; rank < 3; rank++)
        fixture_finish(fixture_begin_rank("job", rank, 3, 0));
    SUCCEED(SKOPA("export", "job", "-e", "perfetto", "--ranks", "1", "-o", "one"));
    struct viewer viewer = VIEW("", "job", "--port", "0");
    size_t whole = file_size("job/trace.pftrace");
    CHECK_EQUAL(served_size(&viewer), whole);
    CHECK_CONTAINS(stop(&viewer), "exporting");

    REQUIRE(mkdir("temporary", 0700) == 0 && setenv("TMPDIR", "temporary", 1) == 0);
    viewer = VIEW("", "job", "--ranks", "1", "--port", "0");
    CHECK_EQUAL(served_size(&viewer), file_size("one/trace.pftrace"));
    CHECK_EQUAL(file_size("job/trace.pftrace"), whole);
    CHECK_TEXT(SUCCEED(RUN("ls", "-A", "temporary")).out, "");
    CHECK_LACKS(stop(&viewer), "only a part");
    CHECK_CONTAINS(SKOPA("view", "job/trace.pftrace", "--ranks", "1").err, "a finished trace");

    SUCCEED(RUN("touch", "-d", "1 minute", "job/rank-2/capture.skopa"));
    viewer = VIEW("", "job", "--port", "0");
    CHECK_CONTAINS(stop(&viewer), "older than a rank's capture");
}

TEST(exports_a_missing_trace_and_the_real_ui_loads_it)
{
    if (!test_exists(test_stage("tests/rigs/perfetto/installed")))
        test_needs("Perfetto's UI, which tests/rigs/perfetto/install gets with micromamba");
    process_needs("node");
    process_needs("chromium");
    make_run();
    struct viewer viewer =
        VIEW("", "run/capture.skopa", "--port", "0", "--ui", test_stage("tests/rigs/perfetto/ui"));
    struct outcome shown =
        SUCCEED(RUN("node", test_stage("tests/viewer/open.js"), viewer.link, "solver"));
    CHECK_CONTAINS(shown.out, "solver 4242");
    CHECK_LACKS(shown.out, "something went wrong");
    CHECK_CONTAINS(stop(&viewer), "exporting");
}
