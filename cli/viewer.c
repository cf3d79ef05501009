/* skopa view: hands a run's trace to the Perfetto UI. */
#include "cli.h"

#include "capture/format.h"
#include "export/folder.h"
#include "run_argument.h"
#include "serve.h"

#include <fcntl.h>
#include <pwd.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The only port of the loopback that the UI's Content-Security-Policy lets it fetch from, but for
 * its own. */
#define UI_PORT 9001

static const char help[] =
    "usage: skopa view RUN [OPTION...]\n"
    "\n"
    "Opens a run's trace in the Perfetto UI. It serves the trace on 127.0.0.1, to you alone, "
    "until\n"
    "Ctrl-C, and prints the link and the ssh command that reaches it from another machine. The "
    "UI\n"
    "runs in your browser: nothing is uploaded. RUN is an output folder, its capture.skopa, or a\n"
    ".pftrace file. A missing trace is exported first.\n"
    "\n"
    "      --ui DIR       serve this copy of the UI too, in place of ui.perfetto.dev\n"
    "      --port NUMBER  listen there; 0 is any free port (default: 9001)\n"
    "      --no-browser   only print the link\n"
    "\n"
    "Exit status: 1 if it cannot serve the trace, 2 for wrong usage.\n"
    "\n"
    "Examples:\n"
    "  skopa view out\n"
    "  skopa view out --ui ~/perfetto-ui\n";

struct viewer_options {
    const char *run;
    const char *ui;
    long port; /* or -1 */
    bool opens_browser;
};

static bool parse_port(const char *text, long *port)
{
    char *end;
    *port = strtol(text, &end, 10);
    if (end != text && !*end && *port >= 0 && *port <= UINT16_MAX)
        return true;
    return !cli_usage_error(&view_command, "--port takes a number up to 65535, not '%s'", text);
}

/* A display that ssh forwards has a host in its name. A browser would crawl through it. */
static bool has_display(void)
{
    const char *wayland = getenv("WAYLAND_DISPLAY");
    const char *x11 = getenv("DISPLAY");
    return (wayland && *wayland) || (x11 && *x11 == ':');
}

static bool parse(int count, char **arguments, struct viewer_options *options)
{
    enum { UI = 256, PORT, NO_BROWSER };
    static const struct option known[] = {{"ui", required_argument, NULL, UI},
                                          {"port", required_argument, NULL, PORT},
                                          {"no-browser", no_argument, NULL, NO_BROWSER},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    *options = (struct viewer_options){.port = -1, .opens_browser = has_display()};
    for (int option;
         (option = cli_next_option(&view_command, count, arguments, "", known)) != -1;) {
        if (option == '?' || (option == PORT && !parse_port(optarg, &options->port)))
            return false;
        options->ui = option == UI ? optarg : options->ui;
        options->opens_browser &= option != NO_BROWSER;
    }
    options->run = run_argument_take(&view_command, count, arguments);
    return options->run != NULL;
}

static bool check_file(const char *path, skopa_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return skopa_fail_errno(error, errno, "cannot read %s", path);
    return S_ISREG(status.st_mode) ||
           skopa_fail(error, SKOPA_ERROR_INVALID, "%s is not a file", path);
}

static bool find_ui(const char *given, char folder[PATH_MAX], skopa_error *error)
{
    char index[PATH_MAX];
    if (!realpath(given, folder))
        skopa_fail_errno(error, errno, "cannot open %s", given);
    else if (folder_join(index, given, "index.html", error) && check_file(index, error))
        return true;
    return skopa_advise(error,
                        "--ui takes the folder of a built Perfetto UI, with its index.html.");
}

static bool advise_export(const char *capture, skopa_error *error)
{
    skopa_buffer word = {0};
    skopa_buffer_add_shell_word(&word, capture);
    skopa_advise(error, "Make one in a folder of yours, and view that:");
    skopa_advise(error, "  skopa export %s -e perfetto -o DIR && skopa view DIR",
                 skopa_buffer_text(&word));
    skopa_buffer_free(&word);
    return false;
}

/* In a child, since the command takes over the signals of its process. */
static bool export_trace(char *capture, skopa_error *error)
{
    fputs("skopa: the run has no trace yet; exporting it\n", stderr);
    pid_t child = fork();
    if (child == 0) {
        optind = 0;
        _exit(
            export_command.run(5, (char *[]){(char[]){"export"}, (char[]){"-qe"},
                                             (char[]){"perfetto"}, (char[]){"--"}, capture, NULL}));
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return skopa_fail_errno(error, errno, "cannot run the export");
    return status == 0 ||
           skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "there is no trace of %s", capture);
}

static bool has_ending(const char *path, const char *wanted)
{
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, wanted) == 0;
}

static bool find_beside(char *capture, char trace[PATH_MAX], skopa_error *error)
{
    const char *slash = strrchr(capture, '/');
    int length = slash ? (int)(slash + 1 - capture) : 0;
    if (strcmp(capture + length, CAPTURE_FILE_NAME) != 0) {
        /* A trace beside it may well be another run's. */
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s is not a trace, and not a run's %s", capture,
                   CAPTURE_FILE_NAME);
        if (has_ending(capture, ".html"))
            return skopa_advise(error, "A report needs no server: open it in a browser.");
        return advise_export(capture, error);
    }
    (void)snprintf(trace, PATH_MAX, "%.*s%s", length, capture, SERVE_TRACE_NAME);
    if (access(trace, F_OK) == 0)
        return true;
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s.", length, capture);
    if (access(folder, W_OK) == 0)
        return export_trace(capture, error);
    skopa_fail(error, SKOPA_ERROR_DENIED, "there is no %s, and its folder is not writable", trace);
    return advise_export(capture, error);
}

/* A folder that `export -o` made has a trace and no capture. */
static bool find_trace(const char *run, char trace[PATH_MAX], skopa_error *error)
{
    if (!folder_join(trace, run, SERVE_TRACE_NAME, error))
        return false;
    if (*run && access(trace, F_OK) == 0)
        return true;
    if (has_ending(run, ".pftrace"))
        return snprintf(trace, PATH_MAX, "%s", run) > 0;
    char *capture = reader_locate(run, error);
    bool found = capture && find_beside(capture, trace, error);
    free(capture);
    return found;
}

/* As when it was exported while the program still ran. It is not replaced, since it may be a part
 * that the user has cut. */
static void warn_if_stale(const char *trace)
{
    const char *slash = strrchr(trace, '/');
    int length = slash ? (int)(slash + 1 - trace) : 0;
    char capture[PATH_MAX + sizeof CAPTURE_FILE_NAME];
    (void)snprintf(capture, sizeof capture, "%.*s%s", length, trace, CAPTURE_FILE_NAME);
    struct stat made;
    struct stat recorded;
    if (strcmp(trace + length, SERVE_TRACE_NAME) != 0 || stat(trace, &made) != 0 ||
        stat(capture, &recorded) != 0 || made.st_mtime >= recorded.st_mtime)
        return;
    skopa_buffer word = {0};
    skopa_buffer_add_shell_word(&word, capture);
    fprintf(stderr,
            "skopa: the trace is older than the capture, and may lack its end\n"
            "  To make it anew: skopa export %s -e perfetto\n",
            skopa_buffer_text(&word));
    skopa_buffer_free(&word);
}

/* On a shared node someone else may have the port. Any other does as well, unless a browser on this
 * very machine is to fetch from it for the hosted UI. */
static bool listen_somewhere(struct server *server, const struct viewer_options *options,
                             skopa_error *error)
{
    if (serve_listen(server, options->port < 0 ? UI_PORT : (uint16_t)options->port, error))
        return true;
    if (errno != EADDRINUSE && errno != EACCES)
        return false;
    if (options->port >= 0)
        return skopa_advise(error, "Choose another --port, or 0 for any that is free.");
    if (options->ui || !options->opens_browser)
        return serve_listen(server, 0, error);
    skopa_advise(error, "ui.perfetto.dev fetches from no other port. End what uses it, such as an "
                        "earlier skopa view.");
    return skopa_advise(error, "With --ui DIR, or through a tunnel (--port 0), any port will do.");
}

static void add_login(skopa_buffer *out, const char *host)
{
    const struct passwd *user = getpwuid(getuid());
    skopa_buffer_add_char(out, ' ');
    if (user) {
        skopa_buffer_add_shell_word(out, user->pw_name);
        skopa_buffer_add_char(out, '@');
    }
    skopa_buffer_add_shell_word(out, host);
}

/* A compute node is reached through the node that its job was submitted from. */
static void print_tunnel(unsigned browser_port, unsigned port)
{
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, sizeof host - 1);
    skopa_buffer line = {0};
    const char *login = getenv("SLURM_SUBMIT_HOST");
    if (login && *login && strcmp(login, host) != 0) {
        skopa_buffer_add_text(&line, " -J");
        add_login(&line, login);
    }
    add_login(&line, host);
    printf("  ssh -N -L %u:127.0.0.1:%u%s\n", browser_port, port, skopa_buffer_text(&line));
    skopa_buffer_free(&line);
}

/* In a session of its own, so that the Ctrl-C which ends skopa spares it. */
static void open_browser(char *link)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    (void)posix_spawn_file_actions_init(&files);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        (void)posix_spawn_file_actions_addopen(&files, descriptor, "/dev/null", O_RDWR, 0);
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    char *programs[] = {getenv("BROWSER"), (char[]){"xdg-open"}};
    bool is_started = false;
    for (size_t i = 0; !is_started && i < SKOPA_COUNT_OF(programs); i++)
        is_started = programs[i] && posix_spawnp(&(pid_t){0}, programs[i], &files, &attributes,
                                                 (char *[]){programs[i], link, NULL}, environ) == 0;
    if (!is_started)
        fputs("skopa: cannot start a browser\n  Open the link yourself, or set BROWSER.\n", stderr);
    (void)posix_spawnattr_destroy(&attributes);
    (void)posix_spawn_file_actions_destroy(&files);
}

static void announce(const struct server *server, const struct site *site, bool opens_browser)
{
    unsigned port = ntohs(server->address.sin_port);
    unsigned browser_port = site->ui ? port : UI_PORT;
    char base[80];
    char link[256];
    (void)snprintf(base, sizeof base, "http://127.0.0.1:%u/%s", browser_port, site->secret);
    (void)snprintf(link, sizeof link, "%s/#!/?url=%s/%s", site->ui ? base : SERVE_HOSTED_UI, base,
                   SERVE_TRACE_NAME);
    printf("Serving %s on 127.0.0.1:%u. Open:\n  %s\n", site->trace, port, link);
    if (browser_port == port)
        puts("If your browser is on another machine, first run this there:");
    else
        printf("The UI fetches from port %u alone, so first run this where your browser is:\n",
               UI_PORT);
    print_tunnel(browser_port, port);
    /* Everyone can read a browser's command line, and there the link is all that it takes. */
    if (!server->knows_users)
        puts("This kernel does not tell who connects: anyone here with the link can read the "
             "trace.");
    else if (opens_browser && browser_port == port)
        open_browser(link);
    puts(site->ui ? "Press Ctrl-C when you are done." : "Press Ctrl-C when the trace has loaded.");
    (void)fflush(stdout);
}

static int view(int count, char **arguments)
{
    struct viewer_options options;
    if (!parse(count, arguments, &options))
        return EXIT_USAGE;
    char trace[PATH_MAX];
    char ui[PATH_MAX];
    struct site site = {.trace = trace, .ui = options.ui ? ui : NULL};
    struct server server;
    skopa_error error;
    (void)signal(SIGCHLD, SIG_DFL);
    if ((!options.ui || find_ui(options.ui, ui, &error)) &&
        find_trace(options.run, trace, &error) && check_file(trace, &error) &&
        serve_make_secret(&site, &error) && listen_somewhere(&server, &options, &error)) {
        warn_if_stale(trace);
        announce(&server, &site, options.opens_browser);
        (void)serve_forever(&server, &site, &error);
        (void)close(server.listener);
    }
    cli_print_error(NULL, &error);
    return EXIT_FAILURE;
}

const struct command view_command = {"view", "open a run's trace in the Perfetto UI", help, view};
