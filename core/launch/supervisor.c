/* The supervisor. It is a subreaper, so if the recorder dies the program becomes its child. */
#include "launch/supervisor.h"

#include "base/clock.h"
#include "base/stall.h"
#include "export/folder.h"
#include "launch/facts.h"
#include "launch/recorder.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK (100 * SKOPA_MILLISECOND)
#define RELAY_TICK (5 * SKOPA_MILLISECOND)
/* A signal this long after the program's end is no longer meant for the program. */
#define IMPATIENCE (2 * SKOPA_SECOND)

struct supervisor {
    const struct run_request *request;
    struct run_result *result;
    struct inheritance inheritance;
    uint64_t origin;
    casualty_list casualties;
    struct board *board;
    struct relay relay;
    pid_t recorder; /* 0 once it is reaped */
    struct watchdog watchdog;
    struct stall_guard guard;
    unsigned guarded_call; /* the value of `disk_calls` for which the guard runs */
    bool knows_folder;
    bool saw_ctrl_c;
    bool wants_detachment;
};

static bool start_recorder(struct supervisor *supervisor, skopa_error *error)
{
    memset(supervisor->board, 0, sizeof *supervisor->board);
    supervisor->board->awaits_children = supervisor->request->config->wait_for_children;
    supervisor->watchdog = (struct watchdog){0};
    supervisor->board->wants_detachment = supervisor->wants_detachment;
    pid_t self = getpid();
    pid_t child = watch_fork(error);
    if (child == 0) {
        struct recorder recorder = {.request = supervisor->request,
                                    .inheritance = &supervisor->inheritance,
                                    .casualties = &supervisor->casualties,
                                    .board = supervisor->board,
                                    .origin = supervisor->origin,
                                    .supervisor = self};
        recorder_run(&recorder);
        watch_enter(&supervisor->board->watch, "", "unloading");
        exit(EXIT_SUCCESS);
    }
    supervisor->recorder = child > 0 ? child : 0;
    return child > 0;
}

/* The collector whose own thread crashed, known by the shared object that it crashed in. */
static const char *find_owner(const struct config *config, const char *object)
{
    for (size_t i = 0; i < config->collectors.count; i++) {
        const char *name = config->collectors.items[i].name;
        if (strncmp(object, name, strlen(name)) == 0 && strcmp(object + strlen(name), ".so") == 0)
            return name;
    }
    return NULL;
}

/* Puts on the board why the recorder died. Returns whether a plugin is to blame. */
static bool explain_death(struct supervisor *supervisor, int wait_status)
{
    struct board *board = supervisor->board;
    skopa_error cause;
    const char *plugin = watch_explain(&board->watch, &supervisor->watchdog, wait_status, &cause);
    if (!supervisor->result->death.code) {
        supervisor->result->death = cause;
        supervisor->result->death_kind = board->watch.end;
    }
    if (!plugin || !*plugin)
        plugin = find_owner(supervisor->request->config, board->watch.crashed_in);
    bool running = atomic_load(&board->phase) != PHASE_PREPARING;
    (void)snprintf(board->failure_source, sizeof board->failure_source, "%s", plugin ? plugin : "");
    skopa_fail(&board->failure, cause.code, "%s%.900s%s", plugin ? "" : "the recorder ", cause.what,
               running && !board->capture_finished ? ", which ended the recording" : "");
    skopa_advise(&board->failure, "%s", cause.remedy);
    if (plugin && cause.code == SKOPA_ERROR_PLUGIN)
        skopa_advise(
            &board->failure,
            "Please tell the plugin's maker. To do without it, take it out of the config.");
    if (running)
        supervisor->request->tell(board->failure_source, &board->failure);
    board->has_told = running;
    return plugin != NULL;
}

/* A broken plugin must not cost the job: begins again without it. */
static bool retry_without(struct supervisor *supervisor)
{
    const struct config *config = supervisor->request->config;
    struct board *board = supervisor->board;
    if (supervisor->casualties.count > config->collectors.count + config->exporters.count)
        return false;
    struct casualty *casualty = SKOPA_ARRAY_PUSH(&supervisor->casualties);
    if (!casualty)
        return false;
    memcpy(casualty->name, board->failure_source, sizeof casualty->name);
    casualty->error = board->failure;
    return start_recorder(supervisor, &board->failure);
}

static void reap_recorder(struct supervisor *supervisor)
{
    struct board *board = supervisor->board;
    int status = 0;
    (void)waitpid(supervisor->recorder, &status, 0);
    supervisor->recorder = 0;
    int phase = atomic_load(&board->phase);
    if (phase == PHASE_REFUSED || board->failure.code || (board->capture_finished && status == 0))
        return;
    bool plugin_to_blame = explain_death(supervisor, status);
    board->is_flawed |= plugin_to_blame;
    if (phase == PHASE_PREPARING && !(plugin_to_blame && retry_without(supervisor))) {
        board->refusal_status = STATUS_CANNOT_START;
        atomic_store(&board->phase, PHASE_REFUSED);
    }
}

static void reap_children(struct supervisor *supervisor)
{
    struct board *board = supervisor->board;
    struct exports *exports = &supervisor->result->exports;
    exports_tend(exports);
    for (pid_t child; (child = child_find_ended()) > 0;) {
        if (child == supervisor->recorder)
            reap_recorder(supervisor);
        else if (exports_has_worker(exports, child))
            exports_tend(exports);
        else if (!supervisor->recorder || child == board->program)
            child_reap(child, board->program, &board->ending);
        else /* not the program's: the shell that became us may have left it */
            (void)waitpid(child, NULL, 0);
    }
}

static void start_exporters(struct supervisor *supervisor, bool live)
{
    const struct config *config = supervisor->request->config;
    struct run_result *result = supervisor->result;
    for (size_t i = 0; i < config->exporters.count; i++) {
        const struct config_plugin *entry = &config->exporters.items[i];
        if (supervisor->board->exporter_loads[i] && entry->live == live &&
            !exports_start(&result->exports, entry, live, &result->error))
            result->flawless = false;
    }
}

static void learn_folder(struct supervisor *supervisor)
{
    struct run_result *result = supervisor->result;
    if (supervisor->knows_folder)
        return;
    supervisor->knows_folder = true;
    /* No thread runs at a fork. */
    stall_guard_stop(&supervisor->guard);
    atomic_store(&supervisor->guard.is_urged, false);
    /* Not sooner: another recorder might have had to hand them on. */
    inheritance_release_pipes(&supervisor->inheritance);
    memcpy(result->folder, supervisor->board->folder, sizeof result->folder - 1);
    (void)folder_join(result->capture, result->folder, CAPTURE_FILE_NAME, &result->error);
    start_exporters(supervisor, true);
}

/* Goes where the recorder has put the capture, if it had to put it anew. */
static void follow_capture(struct supervisor *supervisor)
{
    struct run_result *result = supervisor->result;
    const char *start = inheritance_lost_folder(&supervisor->inheritance);
    if (start)
        (void)!chdir(start);
    if (!*supervisor->board->refuge)
        return;
    memcpy(result->folder, supervisor->board->refuge, sizeof result->folder - 1);
    (void)folder_join(result->capture, result->folder, CAPTURE_FILE_NAME, &result->error);
}

/* No signal is passed on to a process that skopa did not start. */
static void take_own_signal(struct supervisor *supervisor, int number)
{
    bool is_hangup = number == SIGHUP && sigismember(&supervisor->inheritance.ignored, SIGHUP) != 1;
    if (number != SIGINT && number != SIGTERM && number != SIGQUIT && !is_hangup)
        return;
    supervisor->wants_detachment = true;
    atomic_store(&supervisor->board->wants_detachment, true);
    /* It only wakes the recorder. */
    if (supervisor->recorder)
        (void)kill(supervisor->recorder, SIGCHLD);
}

static void take_signal(struct supervisor *supervisor, const siginfo_t *signal)
{
    const struct ending *ending = &supervisor->board->ending;
    supervisor->saw_ctrl_c |= signal_is_ctrl_c(signal);
    int number = signal->si_signo;
    /* Whoever asks the job to end does not want to wait for a daemon that never hears of it. */
    bool ends_wait = (number == SIGINT || number == SIGTERM || number == SIGQUIT) &&
                     atomic_exchange(&supervisor->board->awaits_children, false);
    bool has_ended = atomic_load(&ending->ended);
    bool is_impatient = has_ended && !ends_wait && clock_now() - ending->time > IMPATIENCE;
    /* The signal that ends the program asks for the outputs, however slow their disk is. */
    if ((number == SIGINT || number == SIGTERM) &&
        (is_impatient || atomic_load(&supervisor->board->phase) == PHASE_PREPARING))
        atomic_store(&supervisor->guard.is_urged, true);
    if (!has_ended && supervisor->request->target)
        take_own_signal(supervisor, number);
    else if (!has_ended)
        relay_hold(&supervisor->relay, signal);
    else if (number == SIGINT && is_impatient && supervisor->recorder)
        (void)kill(supervisor->recorder, SIGKILL);
}

/* While skopa waits for nothing but the recorder's disk. Before the program starts, only once the
 * user has asked for the end, since --force may have much to remove. The recorder is left to finish
 * the capture, should the disk come back. */
static void guard_recorder(struct supervisor *supervisor, int phase)
{
    const struct board *board = supervisor->board;
    struct stall_guard *guard = &supervisor->guard;
    unsigned calls = atomic_load(&board->disk_calls);
    bool has_ended = atomic_load(&board->ending.ended);
    bool is_needed = supervisor->recorder && calls % 2 == 1 &&
                     (has_ended || (phase == PHASE_PREPARING && atomic_load(&guard->is_urged)));
    if (!is_needed || calls != supervisor->guarded_call)
        stall_guard_stop(guard);
    if (!is_needed || guard->is_running)
        return;
    supervisor->guarded_call = calls;
    guard->status = has_ended ? ending_exit_status(&board->ending) : STATUS_CANNOT_START;
    stall_guard_start(guard);
}

static void supervise(struct supervisor *supervisor, const sigset_t *signals)
{
    struct board *board = supervisor->board;
    while (supervisor->recorder ||
           (atomic_load(&board->phase) != PHASE_REFUSED && !atomic_load(&board->ending.ended))) {
        struct timespec tick = {.tv_nsec = supervisor->relay.count ? RELAY_TICK : TICK};
        siginfo_t signal;
        int number = sigtimedwait(signals, &signal, &tick);
        if (number < 0 && errno == EAGAIN)
            relay_forget_strays(&supervisor->relay);
        else if (number > 0 && number != SIGCHLD)
            take_signal(supervisor, &signal);
        reap_children(supervisor);
        if (supervisor->recorder)
            watchdog_check(&supervisor->watchdog, &board->watch, supervisor->recorder,
                           supervisor->request->config->plugin_timeout);
        int phase = atomic_load(&board->phase);
        if (phase == PHASE_RUNNING)
            learn_folder(supervisor);
        guard_recorder(supervisor, phase);
        if (phase < PHASE_RELEASED || atomic_load(&board->ending.ended))
            continue;
        if (!supervisor->request->target)
            relay_settle(&supervisor->relay, board->program, supervisor->recorder);
        else if (!supervisor->recorder)
            ending_detach(&board->ending, DETACHED_BY_FAILURE);
    }
}

/* Gives the capture the end that the recorder could not. */
static void mend_capture(struct supervisor *supervisor)
{
    struct board *board = supervisor->board;
    struct run_result *result = supervisor->result;
    skopa_error error;
    struct capture_writer *writer = capture_writer_resume(result->capture, &error);
    if (writer) {
        struct encoder *encoder = capture_writer_encoder(writer);
        encoder_notice(encoder, board->failure_source, &board->failure);
        facts_add_end(encoder, &board->ending, supervisor->origin, false);
    }
    if ((!writer || !capture_writer_finish(writer, &error)) && !board->has_told) {
        memcpy(result->error_source, board->failure_source, sizeof result->error_source);
        result->error = board->failure;
    }
    capture_writer_destroy(writer);
}

static void conclude(struct supervisor *supervisor, const sigset_t *signals)
{
    struct board *board = supervisor->board;
    struct run_result *result = supervisor->result;
    if (atomic_load(&board->phase) == PHASE_REFUSED) {
        memcpy(result->error_source, board->failure_source, sizeof result->error_source);
        result->error = board->failure;
        result->exit_status = board->refusal_status;
        return;
    }
    result->started = true;
    result->exit_status = ending_exit_status(&board->ending);
    result->flawless &= board->capture_finished && !board->is_flawed;
    learn_folder(supervisor);
    follow_capture(supervisor);
    if (!board->capture_finished) {
        supervisor->guard.status = result->exit_status;
        supervisor->guard.minds_caller = true;
        stall_guard_start(&supervisor->guard);
        mend_capture(supervisor);
        stall_guard_stop(&supervisor->guard);
    }
    /* What is pending was meant for the program, and must not cancel the exports. */
    for (siginfo_t signal; sigtimedwait(signals, &signal, &(struct timespec){0}) > 0;)
        supervisor->saw_ctrl_c |= signal_is_ctrl_c(&signal);
    int status = board->ending.wait_status;
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result->interrupted = supervisor->saw_ctrl_c && result->signal == SIGINT;
    start_exporters(supervisor, false);
}

void supervisor_run(const struct run_request *request, struct run_result *result)
{
    *result = (struct run_result){.exit_status = STATUS_CANNOT_START, .flawless = true};
    result->exports.request = (struct export_request){
        .config = request->config, .capture = result->capture, .folder = result->folder};
    result->exports.request.launched = request->role->launch.has_rank;
    struct supervisor supervisor = {.request = request, .result = result, .origin = clock_now()};
    supervisor.guard = (struct stall_guard){.folder = request->folder,
                                            .patience = request->config->plugin_timeout,
                                            .tell = request->tell,
                                            .quit = request->quit};
    inheritance_save(&supervisor.inheritance);
    sigset_t signals;
    relay_signals(&signals);
    (void)sigprocmask(SIG_BLOCK, &signals, NULL);
    /* If it stayed ignored, the kernel would reap the program and its status would be gone. */
    (void)signal(SIGCHLD, SIG_DFL);
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);

    supervisor.board = shared_create(sizeof *supervisor.board, &result->error);
    if (supervisor.board && start_recorder(&supervisor, &result->error)) {
        supervisor.relay.witness = &supervisor.board->witness;
        supervise(&supervisor, &signals);
        conclude(&supervisor, &signals);
    }
    shared_destroy(supervisor.board, sizeof *supervisor.board);
    SKOPA_ARRAY_FREE(&supervisor.casualties);
}
