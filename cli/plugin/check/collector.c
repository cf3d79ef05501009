/* A collector's trials. They are real runs, in which the recorder is given guards for callbacks. */
#include "check.h"

#include "launch/supervisor.h"
#include "symbols.h"

#include <skopa/ext/events.h>
#include <skopa/ext/selection.h>

#include <sys/wait.h>
#include <unistd.h>

#define MAX_REFUSALS 64
/* A whole run with our own program may take this many timeouts. */
#define RUN_TIMEOUTS 8

/* It computes, starts a child, and lasts for a few polls. */
static const char *const script[] = {
    "/bin/sh", "-c", "i=0; while [ $i -lt 5000 ]; do i=$((i+1)); done; sleep 0.15", NULL};

static const struct plugin *real;

static bool gives_up(const char *callback, skopa_error *error)
{
    const char *at = check->trial.stop_at;
    return at && strcmp(at, callback) == 0 &&
           !skopa_fail(error, SKOPA_ERROR_INVALID, "the trial ends here");
}

static uint32_t probe(const skopa_host *host, skopa_error *why)
{
    guard_host(host);
    process_call("probe", why);
    uint32_t answer = real->collector.probe ? real->collector.probe(host, why) : SKOPA_AVAILABLE;
    bool may_be_true = answer == SKOPA_DEGRADED && !why->code;
    if (may_be_true)
        BROKEN(
            "Return SKOPA_AVAILABLE, which is not `true`; or say with skopa_fail what is lacking.",
            "its probe returned SKOPA_DEGRADED without filling the error");
    (void)process_return(answer == SKOPA_AVAILABLE || may_be_true, why);
    if (answer == SKOPA_DEGRADED)
        check->trial.failed_in = NULL;
    if (answer > SKOPA_UNAVAILABLE)
        BROKEN("Return a skopa_availability.", "its probe returned %u", answer);
    process_expect_nothing_left("probe");
    return answer;
}

static void *create(const skopa_host *host, skopa_error *error)
{
    process_call("create", error);
    void *self = real->collector.create(host, error);
    (void)process_return(self != NULL, error);
    return self;
}

static bool prepare(void *self, const skopa_launch *launch, skopa_error *error)
{
    if (gives_up("prepare", error))
        return false;
    guard_launch(launch);
    process_call("prepare", error);
    bool good = !real->collector.prepare || real->collector.prepare(self, launch, error);
    /* The program's process is made next, and takes its output from this one. */
    if (process_return(good, error))
        process_send_output_to(check->program_output);
    return good;
}

static bool attach(void *self, const skopa_target *target, skopa_error *error)
{
    process_send_output_to(check->printed);
    if (gives_up("attach", error))
        return false;
    process_call("attach", error);
    return process_return(!real->collector.attach || real->collector.attach(self, target, error),
                          error);
}

static bool call(const char *callback, bool (*function)(void *, skopa_error *), void *self,
                 skopa_error *error)
{
    if (gives_up(callback, error))
        return false;
    process_call(callback, error);
    return process_return(!function || function(self, error), error);
}

static bool start(void *self, skopa_error *error)
{
    return call("start", real->collector.start, self, error);
}

static bool poll_collector(void *self, skopa_error *error)
{
    return call("poll", real->collector.poll, self, error);
}

static bool stop(void *self, skopa_error *error)
{
    bool good = call("stop", real->collector.stop, self, error);
    guard_note_stop();
    return good;
}

static void destroy(void *self)
{
    process_enter("destroy");
    if (real->collector.destroy)
        real->collector.destroy(self);
    process_leave();
}

static bool cut(void *self, uint64_t time, skopa_error *error)
{
    const skopa_edges *edges = real->descriptor.extension(SKOPA_EXT_EDGES);
    process_call("cut", error);
    return process_return(edges->cut(self, time, error), error);
}

static const void *find_extension(const char *name)
{
    static const skopa_edges edges = {sizeof edges, cut};
    if (strcmp(name, SKOPA_EXT_EDGES) == 0)
        return check->has_edges ? &edges : NULL;
    return real->descriptor.extension(name);
}

static const struct plugin *load_guarded(skopa_error *error)
{
    static struct plugin guarded;
    if (!(real = check_load(error)))
        return NULL;
    guarded = *real;
    guarded.descriptor.collector = &guarded.collector;
    guarded.descriptor.extension = real->descriptor.extension ? find_extension : NULL;
    guarded.collector.probe = probe;
    guarded.collector.create = create;
    guarded.collector.prepare = prepare;
    guarded.collector.attach = attach;
    guarded.collector.start = start;
    guarded.collector.poll = poll_collector;
    guarded.collector.stop = stop;
    guarded.collector.destroy = destroy;
    return &guarded;
}

static void visit_event(void *context, const skopa_event_info *event)
{
    (void)context;
    if (!event->size || !event->name)
        BROKEN("Set its `size` and its `name`.", "it lists an event with no name");
}

static void list_events(const skopa_host *host)
{
    const skopa_events *events =
        real->descriptor.extension ? real->descriptor.extension(SKOPA_EXT_EVENTS) : NULL;
    if (!events || !SKOPA_HAS(skopa_events, events, list) || !events->list)
        return;
    skopa_error error;
    process_call("list", &error);
    (void)process_return(events->list(host, NULL, visit_event, NULL, &error), &error);
    process_expect_nothing_left("list");
}

static void probe_alone(void)
{
    watch_crashes(&check->watch);
    struct config config;
    skopa_error error;
    const struct plugin *plugin =
        trial_configure(&config, NULL, NULL) ? load_guarded(&error) : NULL;
    struct settings *settings =
        plugin ? settings_bind(&plugin->descriptor, config.collectors.items, &error) : NULL;
    if (settings) {
        struct host host;
        host_init(&host, plugin, settings, cli_extensions());
        host_configure(&host, &config, config.collectors.items);
        check->is_unavailable = host_probe(&host, &error) == SKOPA_UNAVAILABLE;
        list_events(&host.api);
    } else if (plugin) {
        check->refusal = error;
    }
    settings_free(settings);
    config_free(&config);
}

/* The guards have noted each failure, and the result has a death. */
static void ignore(const char *source, const skopa_error *message)
{
    (void)source;
    (void)message;
}

static void judge_program(const struct config *config, int status)
{
    if (!config->command || check->trial.death.code)
        return;
    if (check->command && status != 0)
        UNCHECKED("If it ends well without skopa, the plugin is the cause.",
                  "a run that ends well, since the program exited with %d", status);
    else if (status != 0)
        BROKEN("Look at what its agent module and its variables do to a program.",
               "a sound program exited with %d under it", status);
    if (!check->command && lseek(check->program_output, 0, SEEK_END) > 0)
        BROKEN("An agent module prints nothing, and its variables must name what exists.",
               "a silent program printed under it");
}

static void record(const struct config *config, const struct target *target)
{
    const struct role alone = {.chosen = &config->ranks, .records = true, .leads = true};
    struct run_request request = {.config = config,
                                  .role = &alone,
                                  .target = target,
                                  .folder = check->folder,
                                  .extensions = cli_extensions(),
                                  .create_resolver = symbols_create,
                                  .destroy_resolver = symbols_destroy,
                                  .tell = ignore,
                                  .quit = _exit};
    static struct run_result result;
    loader_substitute(load_guarded);
    bool is_timed = !check->command || check->trial.stop_at || target;
    if (is_timed)
        watch_enter(&check->watch, check->name, "the program");
    supervisor_run(&request, &result);
    if (is_timed)
        watch_leave(&check->watch);
    exports_free(&result.exports);
    check->trial.death = result.death;
    check->trial.death_kind = result.death_kind;
    if (result.started && !check->trial.stop_at) {
        judge_program(config, result.exit_status);
        capture_inspect(result.capture);
    } else if (!result.started && !check->trial.failed_in && !check->trial.stop_at) {
        check->refusal = result.error;
    }
}

static void run_program(void)
{
    static const char *const selection[] = {"delay=20ms", NULL};
    struct config config;
    const char *const *command = check->command && !check->trial.stop_at ? check->command : script;
    if (trial_configure(&config, command, check->trial.is_full ? selection : NULL))
        record(&config, NULL);
    config_free(&config);
}

/* It ends at the first signal, whichever that is. */
static _Noreturn void be_target(void)
{
    sigset_t all;
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_BLOCK, &all, NULL);
    (void)sigwaitinfo(&all, NULL);
    _exit(EXIT_FAILURE);
}

static void run_attached(void)
{
    pid_t child = watch_fork(&check->refusal);
    if (child == 0)
        be_target();
    if (child < 0)
        return;
    char pid[16];
    (void)snprintf(pid, sizeof pid, "%d", child);
    struct config config;
    struct target target = {0};
    if (trial_configure(&config, NULL, (const char *const[]){"duration=120ms", NULL})) {
        if (target_find(&target, pid, &check->trial.failure) &&
            target_configure(&target, &config, &check->trial.failure))
            record(&config, &target);
        else
            check->trial.failed_in = "attach";
    }
    if (waitpid(child, NULL, WNOHANG | WUNTRACED) != 0)
        BROKEN("Leave a running process as it is, or drop SKOPA_COLLECTOR_ATTACHES.",
               "it signalled or stopped the process that it attached to");
    target_free(&target);
    config_free(&config);
}

static bool hold_run(struct trial trial, void (*work)(void))
{
    uint64_t limit = check->timeout;
    return trial_hold(trial, work,
                      limit < UINT64_MAX / RUN_TIMEOUTS ? limit * RUN_TIMEOUTS : limit);
}

/* Whether the trial ran to its end. A failure with its reason breaks no rule. */
static bool hold_whole_run(struct trial trial, void (*work)(void))
{
    if (!hold_run(trial, work))
        return false;
    const struct trial *held = &check->trial;
    if (held->failed_in)
        UNCHECKED(held->failure.remedy, "the rest of %s, since its %s failed: %s", trial.name,
                  held->failed_in, held->failure.what);
    else
        trial_count();
    return !held->failed_in;
}

static void give_up_early(void)
{
    static const struct trial trials[] = {
        {.name = "a run that is given up after create", .stop_at = "prepare"},
        {.name = "a run that is given up after prepare", .stop_at = "attach"},
        {.name = "a run that is given up after attach", .stop_at = "start"}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(trials); i++) {
        if (hold_run(trials[i], run_program))
            trial_count();
    }
    struct trial trial = {.name = "runs in which a call to the host fails", .stop_at = "start"};
    do {
        trial.refuse_call++;
        if (!hold_run(trial, run_program))
            return;
    } while (check->trial.has_refused && trial.refuse_call < MAX_REFUSALS);
    trial_count();
}

static void hold_runs(void)
{
    if (!hold_whole_run((struct trial){.name = "a whole run"}, run_program)) {
        UNCHECKED("", "runs that go wrong, since a plain one did not reach its end");
        return;
    }
    if (check->records == 0)
        UNCHECKED("Name a program that gives it work: skopa plugin check FILE -- PROGRAM",
                  "its records, since it wrote none");
    give_up_early();
    struct trial full = {.name = "a run with a full pipeline and a delay", .is_full = true};
    (void)hold_whole_run(full, run_program);
    struct trial fenced = {.name = "a run with a fence after each record", .is_fenced = true};
    (void)hold_whole_run(fenced, run_program);
    if (check->attaches)
        (void)hold_whole_run((struct trial){.name = "a run with --pid"}, run_attached);
}

void check_collector(void)
{
    if (!trial_hold((struct trial){.name = "a probe alone"}, probe_alone, check->timeout)) {
        UNCHECKED("", "its life cycle, since its probe did not return");
    } else {
        trial_count();
        if (check->is_unavailable)
            UNCHECKED(check->trial.failure.remedy,
                      "its life cycle and records, since it is unavailable here: %s",
                      check->trial.failure.what);
        else
            hold_runs();
    }
    check_modules();
}
