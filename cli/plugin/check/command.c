/* skopa plugin check: the command line and the report. */
#include "check.h"

#include "base/clock.h"
#include "base/units.h"
#include "command_line.h"
#include "config/path.h"
#include "export/folder.h"
#include "table/escape.h"
#include "terminal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: skopa plugin check FILE [OPTION...] [-- PROGRAM [ARGUMENT...]]\n"
    "\n"
    "Drives a collector or an exporter through its life cycle in child processes, on good days\n"
    "and bad, and reports each rule of the SDK that it breaks, and what could not be checked.\n"
    "It runs the plugin's code with your rights.\n"
    "\n"
    "      --set OPTION=VALUE    give one of the plugin's options a value; may be repeated\n"
    "      --timeout TIME        how long one callback may take (default: as plugin_timeout)\n"
    "\n"
    "A collector records PROGRAM, three times, or else a short shell script. Name one that gives\n"
    "it work to do.\n"
    "\n"
    "Exit status: 0, also for a collector that is unavailable on this machine; 1 if a rule is\n"
    "broken; 2 if the check cannot be made.\n"
    "\n"
    "Example:\n"
    "  skopa plugin check build/plugins/my-gpu.so --set interval=10ms -- ./vector-add\n";

struct check *check;

static unsigned add_findings(skopa_buffer *out, enum finding_kind kind, const char *label)
{
    unsigned count = 0;
    for (size_t i = 0; i < CHECK_MAX_FINDINGS; i++) {
        const struct finding *finding = &check->findings[i];
        if (!finding->is_filled || finding->kind != kind)
            continue;
        skopa_buffer_printf(out, "%s%s: ", count++ ? "" : "\n", label);
        escape_terminal(out, finding->text.what);
        skopa_buffer_add_char(out, '\n');
        if (kind == FINDING_BROKEN && finding->trial)
            skopa_buffer_printf(out, "  First seen in %s.\n", finding->trial);
        terminal_add_lines(out, finding->text.remedy, 2);
    }
    return count;
}

static int report(void)
{
    skopa_buffer out = {0};
    escape_terminal(&out, check->name);
    skopa_buffer_add_text(&out, *check->version ? " " : "");
    escape_terminal(&out, check->version);
    skopa_buffer_printf(&out, "%s\n",
                        !check->loads        ? ""
                        : check->is_exporter ? ", an exporter"
                                             : ", a collector");
    for (const char *const *name = check->held; *name; name++)
        skopa_buffer_printf(&out, "  tried %s\n", *name);
    if (check->records)
        skopa_buffer_printf(&out, "  read back %llu record%s\n", (unsigned long long)check->records,
                            check->records == 1 ? "" : "s");
    unsigned broken = add_findings(&out, FINDING_BROKEN, "broken");
    (void)add_findings(&out, FINDING_ADVICE, "advice");
    unsigned unchecked = add_findings(&out, FINDING_UNCHECKED, "not checked");
    skopa_buffer_add_char(&out, '\n');
    escape_terminal(&out, check->name);
    if (broken)
        skopa_buffer_printf(&out, " failed: %s%u broken rule%s.\n",
                            check->finding_count > CHECK_MAX_FINDINGS ? "at least " : "", broken,
                            broken == 1 ? "" : "s");
    else if (unchecked)
        skopa_buffer_add_text(&out, " broke no rule in what was tried, but not all was checked.\n");
    else
        skopa_buffer_add_text(&out, " passed.\n");
    fputs(skopa_buffer_text(&out), stdout);
    skopa_buffer_free(&out);
    return broken ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* A link keeps its own name and folder, as it does on the plugin path. */
static bool name_plugin(const char *file, struct pool *pool, skopa_error *error)
{
    struct stat status;
    if (stat(file, &status) != 0 || access(file, R_OK) != 0) {
        skopa_fail_errno(error, errno, "cannot open %s", file);
        return skopa_advise(error, "Give the path of the plugin's file, such as build/NAME.so.");
    }
    if (!S_ISREG(status.st_mode)) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s is not a file", file);
        return skopa_advise(error, "Give the path of the plugin's file, such as build/NAME.so.");
    }
    /* A copy, since the recorder writes over its arguments. */
    const char *copy = pool_printf(pool, error, "%s", file);
    check->path = copy ? path_resolve(pool, NULL, copy, error) : NULL;
    const char *name = basename(file);
    const char *dot = strrchr(name, '.');
    check->name = pool_printf(pool, error, "%.*s", dot ? (int)(dot - name) : NAME_MAX, name);
    return check->path && check->name;
}

static int create_output_file(const char *scratch, const char *name, skopa_error *error)
{
    char path[PATH_MAX];
    if (!folder_join(path, scratch, name, error))
        return -1;
    int descriptor = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0)
        skopa_fail_errno(error, errno, "cannot create %s", path);
    return descriptor;
}

static void hold_trials(const char *scratch)
{
    skopa_error *error = &check->refusal;
    if (!folder_join(check->folder, scratch, "trial", error) ||
        (check->printed = create_output_file(scratch, "printed", error)) < 0 ||
        (check->program_output = create_output_file(scratch, "program", error)) < 0)
        return;
    check->began = clock_now();
    check_symbols();
    if (!check_descriptor())
        UNCHECKED("", "its life cycle, since skopa cannot use the file");
    else if (check->is_exporter && check->command)
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s is an exporter, which records no program",
                   check->name);
    else if (check->is_exporter)
        check_exporter();
    else
        check_collector();
}

static bool read_timeout(const char *text, struct pool *pool, skopa_error *error)
{
    const char *assignment = text ? pool_printf(pool, error, "plugin_timeout=%s", text) : NULL;
    const char *const assignments[] = {"preset=null", assignment, NULL};
    struct config config;
    bool good = config_load(&config, &(struct config_request){.assignments = assignments}, error);
    check->timeout = config.plugin_timeout;
    config_free(&config);
    return good && (assignment || !text);
}

static int examine(const char *file, const char *timeout, struct pool *pool)
{
    skopa_error *error = &check->refusal;
    const char *temporary = getenv("TMPDIR");
    char *scratch = name_plugin(file, pool, error) && read_timeout(timeout, pool, error)
                        ? pool_printf(pool, error, "%s/skopa-check-XXXXXX",
                                      temporary && *temporary == '/' ? temporary : "/tmp")
                        : NULL;
    if (scratch && mkdtemp(scratch)) {
        error->code = SKOPA_OK;
        hold_trials(scratch);
        skopa_error ignored;
        (void)folder_remove_tree(scratch, &ignored);
    } else if (scratch) {
        skopa_fail_errno(error, errno, "cannot create %s", scratch);
        skopa_advise(error, "Set TMPDIR to a folder that you can write in.");
    }
    if (check->interruption) {
        (void)raise(check->interruption);
        cli_unblock(check->interruption);
        return 128 + check->interruption;
    }
    if (!error->code)
        return report();
    cli_print_error(NULL, error);
    return EXIT_USAGE;
}

static int parse_and_examine(int count, char **arguments, const char **assignments,
                             struct pool *pool)
{
    enum { SET = 256, TIMEOUT };
    static const struct option known[] = {{"set", required_argument, NULL, SET},
                                          {"timeout", required_argument, NULL, TIMEOUT},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    const struct command *command = &plugin_check_command;
    int own = 1;
    while (own < count && strcmp(arguments[own], "--") != 0)
        own++;
    if (own + 1 < count)
        check->command = (const char *const *)arguments + own + 1;
    check->assignments = assignments;
    const char *timeout = NULL;
    for (int option; (option = cli_next_option(command, own, arguments, "", known)) != -1;) {
        if (option == '?')
            return EXIT_USAGE;
        skopa_error error;
        if (option == TIMEOUT && !units_parse_duration(optarg, &check->timeout, &error))
            return cli_refuse_value(command, known, option, &error);
        if (option == TIMEOUT)
            timeout = optarg;
        else
            *assignments++ = optarg;
    }
    if (optind == own)
        return cli_usage_error(command, "name the plugin's file: skopa plugin check NAME.so");
    if (optind + 1 < own)
        return cli_usage_error(command, "check one file at a time, and put -- before a program");
    return examine(arguments[optind], timeout, pool);
}

static int run(int count, char **arguments)
{
    struct pool pool = {0};
    skopa_error error;
    const char **assignments = pool_allocate(&pool, (size_t)count, sizeof *assignments, &error);
    int status = EXIT_USAGE;
    if (assignments && (check = shared_create(sizeof *check, &error)))
        status = parse_and_examine(count, arguments, assignments, &pool);
    else
        cli_print_error(NULL, &error);
    shared_destroy(check, sizeof *check);
    pool_free(&pool);
    return status;
}

const struct command plugin_check_command = {"plugin check",
                                             "report each rule that a plugin breaks", help, run};
