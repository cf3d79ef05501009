/* skopa view: hands a run's trace to the Perfetto UI. */
#include "command_line.h"

#include "export/folder.h"
#include "run_argument.h"
#include "serve.h"
#include "table/escape.h"
#include "viewer_trace.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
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
    "runs in your browser: nothing is uploaded. RUN is an output folder, its capture.skopa, a\n"
    ".pftrace file, or a job's folder. A missing trace is exported first, and so is a part.\n"
    "\n"
    "      --ui DIR       serve this copy of the UI too, in place of ui.perfetto.dev\n"
    "      --port NUMBER  listen there; 0 is any free port (default: 9001)\n"
    "      --no-browser   only print the link\n"
    "\n" RUN_ARGUMENT_HELP "\n"
    "Exit status: 1 if it cannot serve the trace; 2 for wrong usage.\n"
    "\n"
    "Examples:\n"
    "  skopa view out\n"
    "  skopa view job --ranks 0,8-15\n"
    "  skopa view out --ui ~/perfetto-ui\n";

struct viewer_options {
    const char *run;
    const char *ui;
    long port; /* or -1 */
    bool opens_browser;
    struct part_options part;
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

static void keep_option(struct part_options *part, const struct option *known, int option)
{
    while (known->val != option)
        known++;
    part->words[part->count++] = known->name;
    part->words[part->count++] = optarg;
}

static bool parse(int count, char **arguments, struct viewer_options *options)
{
    enum { UI = 256, PORT, NO_BROWSER };
    static const struct option known[] = {{"ui", required_argument, NULL, UI},
                                          {"port", required_argument, NULL, PORT},
                                          {"no-browser", no_argument, NULL, NO_BROWSER},
                                          RUN_ARGUMENT_OPTIONS,
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct read_options part = {0};
    for (int option;
         (option = cli_next_option(&view_command, count, arguments, "", known)) != -1;) {
        if (option == '?' || (option == PORT && !parse_port(optarg, &options->port)))
            return false;
        if (run_argument_is_option(option)) {
            if (!run_argument_parse(&view_command, option, optarg, &part))
                return false;
            keep_option(&options->part, known, option);
        }
        options->ui = option == UI ? optarg : options->ui;
        options->opens_browser &= option != NO_BROWSER;
    }
    options->run = run_argument_take(&view_command, count, arguments);
    return options->run && run_argument_check(&view_command, &part);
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

static void announce(const struct server *server, const struct site *site,
                     const struct viewer_options *options)
{
    unsigned port = ntohs(server->address.sin_port);
    unsigned browser_port = site->ui ? port : UI_PORT;
    bool is_part = options->part.count > 0;
    char base[80];
    char link[256];
    (void)snprintf(base, sizeof base, "http://127.0.0.1:%u/%s", browser_port, site->secret);
    (void)snprintf(link, sizeof link, "%s/#!/?url=%s/%s", site->ui ? base : SERVE_HOSTED_UI, base,
                   SERVE_TRACE_NAME);
    skopa_buffer name = {0};
    escape_terminal(&name, is_part ? options->run : site->trace);
    printf("Serving %s%s on 127.0.0.1:%u. Open:\n  %s\n", is_part ? "a part of " : "",
           skopa_buffer_text(&name), port, link);
    skopa_buffer_free(&name);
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
    else if (options->opens_browser && browser_port == port)
        open_browser(link);
    puts(site->ui ? "Press Ctrl-C when you are done." : "Press Ctrl-C when the trace has loaded.");
    (void)fflush(stdout);
}

/* Returns only when it fails. */
static void serve(const struct viewer_options *options)
{
    char trace[PATH_MAX];
    char ui[PATH_MAX];
    struct site site = {.trace = trace, .ui = options->ui ? ui : NULL};
    struct server server;
    skopa_error error;
    (void)signal(SIGCHLD, SIG_DFL);
    if ((!options->ui || find_ui(options->ui, ui, &error)) &&
        viewer_find_trace(options->run, &options->part, trace, &error) &&
        check_file(trace, &error) && serve_make_secret(&site, &error) &&
        listen_somewhere(&server, options, &error)) {
        viewer_warn_if_stale(trace);
        announce(&server, &site, options);
        (void)serve_forever(&server, &site, &error);
        (void)close(server.listener);
    }
    cli_print_error(NULL, &error);
}

static int view(int count, char **arguments)
{
    struct viewer_options options = {
        .port = -1, .opens_browser = has_display(), .part.words = cli_allocate_list(2 * count)};
    if (!options.part.words)
        return EXIT_FAILURE;
    bool is_understood = parse(count, arguments, &options);
    if (is_understood)
        serve(&options);
    free((void *)options.part.words);
    return is_understood ? EXIT_FAILURE : EXIT_USAGE;
}

const struct command view_command = {"view", "open a run's trace in the Perfetto UI", help, view};
