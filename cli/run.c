/* skopa run: records a program, exports, and prints the summary. */
#include "command_line.h"

#include "config/pattern.h"
#include "launch/program.h"
#include "launch/supervisor.h"
#include "outputs.h"
#include "report/summary.h"
#include "spokesman.h"
#include "symbols.h"

#include <skopa/util/clock.h>

#include <sys/prctl.h>
#include <unistd.h>

#define PEER_GRACE (750 * SKOPA_MILLISECOND)

static const char help[] =
    "usage: skopa run [OPTION...] [--] PROGRAM [ARGUMENT...]\n"
    "       skopa run [OPTION...] --pid PID\n"
    "       mpirun skopa run [OPTION...] [--] PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs the program, records it and all its children, writes the outputs, and prints a\n"
    "summary to stderr. The program keeps stdin and stdout, and signals are passed on to it.\n"
    "\n"
    "      --pid PID             record a running process, and leave it as it is; until it ends,\n"
    "                            --duration is over, or Ctrl-C\n"
    "  -c, --config FILE|PRESET  what to collect and export (default: overview)\n"
    "  -o, --output DIR          the output folder (default: " PATTERN_DEFAULT ")\n"
    "                            %n name, %t time, %h host, %p pid, %r rank, %j job, %q{VAR}\n"
    "  -e, --exporters NAME,...  these exporters in place of the config's\n"
    "      --set KEY=VALUE       override one key of the config; may be repeated\n"
    "      --delay TIME          keep nothing from before this time, such as 30s\n"
    "      --duration TIME       then record for so long; the program runs on to its end\n"
    "      --wait-for-children   record until the processes that it leaves have ended too\n"
    "      --ranks LIST          under mpirun or srun, record only these, such as 0,8-15\n"
    "      --force               replace an earlier run in the output folder\n"
    "      --strict              exit 125 instead of 0 if a plugin or an output failed\n"
    "  -q, --quiet               print only what went wrong\n"
    "\n"
    "The config may give the command, and then PROGRAM can be left out.\n"
    "\n"
    "Exit status: the program's, or 128+N if signal N ended it. Before it has started: 125 if\n"
    "skopa cannot record, 126 if the program cannot be executed, 127 if it is not found.\n"
    "With --pid: 0, or 125 if skopa cannot record.\n"
    "\n"
    "Examples:\n"
    "  skopa run -- ./solver --size 4096\n"
    "  skopa run -c hotspots --set collectors.pcsample.frequency=4000 -o out -- make -j\n"
    "  skopa run --pid 4242 --duration 10s\n"
    "  srun -n 512 skopa run -o out -- ./solver\n"
    "\n"
    "See also: skopa list presets, skopa list options, skopa doctor\n";

struct run_options {
    struct config_request config;
    const char *pid; /* or NULL */
    bool force;
    bool strict;
    bool quiet;
};

enum { SET = 256, DELAY, DURATION, FORCE, STRICT, WAIT, PID, RANKS };

static const struct option known[] = {{"config", required_argument, NULL, 'c'},
                                      {"output", required_argument, NULL, 'o'},
                                      {"exporters", required_argument, NULL, 'e'},
                                      {"set", required_argument, NULL, SET},
                                      {"delay", required_argument, NULL, DELAY},
                                      {"duration", required_argument, NULL, DURATION},
                                      {"wait-for-children", no_argument, NULL, WAIT},
                                      {"pid", required_argument, NULL, PID},
                                      {"ranks", required_argument, NULL, RANKS},
                                      {"force", no_argument, NULL, FORCE},
                                      {"strict", no_argument, NULL, STRICT},
                                      {"quiet", no_argument, NULL, 'q'},
                                      {"help", no_argument, NULL, 'h'},
                                      {0}};

static bool parse_option(int option, const char *value, struct run_options *options,
                         skopa_error *error)
{
    struct config_request *config = &options->config;
    config->source = option == 'c' ? value : config->source;
    config->output = option == 'o' ? value : config->output;
    config->delay = option == DELAY ? value : config->delay;
    config->duration = option == DURATION ? value : config->duration;
    options->force |= option == FORCE;
    options->strict |= option == STRICT;
    options->quiet |= option == 'q';
    return (option != 'e' ||
            cli_parse_once(value, &config->exporters, CLI_JOIN_EXPORTERS, error)) &&
           (option != RANKS || cli_parse_once(value, &config->ranks, CLI_JOIN_RANKS, error)) &&
           (option != PID || cli_parse_once(value, &options->pid, "It takes one process.", error));
}

/* `assignments` has room for as many as there are arguments. */
static bool parse(int count, char **arguments, const char **assignments,
                  struct run_options *options)
{
    options->config.assignments = assignments;
    for (int option;
         (option = cli_next_option(&run_command, count, arguments, "+c:o:e:q", known)) != -1;) {
        skopa_error error;
        if (option == '?')
            return false;
        if (option == SET || option == WAIT)
            *assignments++ = option == SET ? optarg : "wait_for_children=true";
        else if (!parse_option(option, optarg, options, &error))
            return !cli_refuse_value(&run_command, known, option, &error);
    }
    if (optind < count)
        options->config.command = (const char *const *)arguments + optind;
    return optind == count || !options->pid ||
           !cli_usage_error(&run_command,
                            "--pid records one process that runs already, so leave out either it "
                            "or '%s'",
                            arguments[optind]);
}

static struct role role;

static void tell(const char *source, const skopa_error *message)
{
    char named[96];
    (void)snprintf(named, sizeof named, "rank %u%s%.64s", role.launch.rank, *source ? ": " : "",
                   source);
    cli_print_error(role.launch.has_peers ? named : source, message);
}

static void await_turn_to_complain(void)
{
    spokesman_await_turn(&role, EXIT_CANNOT_START);
}

static int refuse(const char *source, const skopa_error *error, int status)
{
    spokesman_await_turn(&role, status);
    cli_print_error(source, error);
    return status;
}

static void print_retry_advice(const char *folder)
{
    skopa_buffer quoted = {0};
    skopa_buffer_add_shell_word(&quoted, folder);
    cli_tell("", "the capture is kept, and `skopa export %s` makes outputs from it",
             skopa_buffer_text(&quoted));
    skopa_buffer_free(&quoted);
}

static void print_job_advice(const struct run_request *request)
{
    const struct launch *launch = &request->role->launch;
    skopa_buffer quoted = {0};
    skopa_buffer_add_shell_word(&quoted, request->folder);
    const char *folder = skopa_buffer_text(&quoted);
    fprintf(stderr,
            "\nThis is rank %u alone. For the whole job, once it has ended:\n"
            "  skopa report %s\n  skopa report %s --view ranks\n  skopa export %s\n",
            launch->rank, folder, folder, folder);
    skopa_buffer_free(&quoted);
}

/* Returns whether all outputs were written. */
static bool present(struct run_result *result, bool quiet)
{
    /* With the program gone, Ctrl-Z is skopa's own again. */
    cli_unblock(SIGTSTP);
    skopa_error error;
    if (result->error.code)
        tell(result->error_source, &result->error);
    if (!quiet && !report_print_summary(result->capture, stderr, &error))
        cli_print_error(NULL, &error);
    /* A scheduler's SIGTERM asks for the outputs; only a person's Ctrl-C gives them up. */
    sigset_t cancel = cli_cancel_on((const int[]){SIGINT, 0});
    /* One that came during the summary was still meant for the program. */
    (void)sigtimedwait(&cancel, NULL, &(struct timespec){0});
    bool all_written = outputs_await(&result->exports, &cancel, quiet);
    bool has_capture = access(result->capture, F_OK) == 0;
    if (!all_written && has_capture)
        print_retry_advice(result->folder);
    if (!quiet) {
        fputc('\n', stderr);
        outputs_list(&result->exports, has_capture ? result->capture : NULL, stderr);
    }
    return all_written;
}

/* A launcher kills the job when a rank fails. Within this time the other ranks write what led up to
 * the failure, or end their own recordings. */
static void let_peers_write(int status)
{
    if (!role.launch.has_peers || status == 0)
        return;
    sigset_t cancel = cli_cancel_on((const int[]){SIGINT, SIGTERM, 0});
    (void)sigtimedwait(&cancel, NULL, &(struct timespec){.tv_nsec = PEER_GRACE});
}

/* A launcher names the signal that ended a rank. For an exit code MPICH names its own SIGKILL.
 * Not for SIGINT: MPICH ors the two numbers, and would call a Ctrl-C a segmentation fault. */
static void die_as_program_did(int number)
{
    /* A core of skopa would replace the program's. */
    (void)prctl(PR_SET_DUMPABLE, 0);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
    cli_unblock(number);
}

static void quit_strictly(int status)
{
    _exit(status ? status : EXIT_CANNOT_START);
}

static int record(const struct run_options *options, const struct config *config,
                  const struct target *target, const char *folder)
{
    struct run_request request = {.config = config,
                                  .target = target,
                                  .role = &role,
                                  .folder = folder,
                                  .force = options->force,
                                  .number_folder = strcmp(config->output, PATTERN_DEFAULT) == 0 &&
                                                   !role.launch.has_rank,
                                  .extensions = cli_extensions(),
                                  .create_resolver = symbols_create,
                                  .destroy_resolver = symbols_destroy,
                                  .tell = tell,
                                  .quit = options->strict ? quit_strictly : _exit};
    struct run_result result;
    supervisor_run(&request, &result);
    bool quiet = options->quiet || !role.leads;
    struct stall_guard guard = outputs_make_guard(&result.exports, result.exit_status);
    guard.tell = request.tell;
    guard.quit = request.quit;
    stall_guard_start(&guard);
    bool flawless = result.started && present(&result, quiet) && result.flawless;
    stall_guard_stop(&guard);
    if (!result.started)
        (void)refuse(result.error_source, &result.error, result.exit_status);
    else if (!quiet && role.launch.has_peers)
        print_job_advice(&request);
    exports_free(&result.exports);
    if (result.started)
        let_peers_write(result.exit_status);
    if (result.signal && result.signal != SIGINT && role.launch.has_peers)
        die_as_program_did(result.signal);
    if (result.interrupted)
        cli_die_of_ctrl_c();
    return options->strict && !flawless && result.exit_status == 0 ? EXIT_CANNOT_START
                                                                   : result.exit_status;
}

/* A launcher that is itself recorded gives one run of this host, with no ranks in it. */
static void advise_on_launcher(const char *program)
{
    static const char *const launchers[] = {"mpirun", "mpiexec", "srun", "aprun", "jsrun"};
    const char *name = basename(program);
    for (size_t i = 0; i < SKOPA_COUNT_OF(launchers); i++) {
        size_t length = strlen(launchers[i]);
        if (strncmp(name, launchers[i], length) != 0 || !strchr(".", name[length]))
            continue;
        skopa_error advice;
        skopa_fail(&advice, SKOPA_OK,
                   "this records %s and only what it starts on this host, as one run", name);
        skopa_advise(&advice, "For every rank, put skopa after it: %s ... skopa run -- PROGRAM",
                     name);
        cli_print_error(NULL, &advice);
    }
}

static int run_configured(const struct run_options *options, struct config *config)
{
    skopa_error error;
    if (!role.records)
        return options->pid ? EXIT_SUCCESS : refuse(NULL, &error, program_become(config, &error));
    if (role.launch.has_peers)
        role_drop_preset_exporters(config);
    if (config->command && !options->pid && !options->quiet && role.leads)
        advise_on_launcher(config->command[0]);
    struct target target = {0};
    bool good = !options->pid || (target_find(&target, options->pid, &error) &&
                                  target_configure(&target, config, &error));
    char *folder = good ? pattern_output_folder(config, &error) : NULL;
    int status = folder ? record(options, config, options->pid ? &target : NULL, folder)
                        : refuse(NULL, &error, EXIT_CANNOT_START);
    free(folder);
    target_free(&target);
    return status;
}

static int run_with(const struct run_options *options)
{
    struct config config;
    skopa_error error;
    int status = EXIT_CANNOT_START;
    if (!config_load(&config, &options->config, &error) || !role_find(&role, &config, &error))
        (void)refuse(NULL, &error, status);
    else if (!config.command && !options->pid)
        cli_usage_error(&run_command,
                        "name the program to run: skopa run -- PROGRAM [ARGUMENT...]");
    else
        status = run_configured(options, &config);
    config_free(&config);
    return status;
}

static int run(int count, char **arguments)
{
    role = role_guess();
    cli_before_complaint = await_turn_to_complain;
    struct run_options options = {0};
    const char **assignments = cli_allocate_list(count);
    int status = assignments && parse(count, arguments, assignments, &options) ? run_with(&options)
                                                                               : EXIT_CANNOT_START;
    spokesman_finish(&role);
    free(assignments);
    return status;
}

const struct command run_command = {"run", "record a program and write its profile", help, run};
