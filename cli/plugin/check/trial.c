/* Holding a trial in a child process, and noting what it finds. */
#include "check.h"

#include "base/clock.h"
#include "export/folder.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK (50 * SKOPA_MILLISECOND)

void check_find(enum finding_kind kind, const char *remedy, const char *format, ...)
{
    char what[sizeof check->refusal.what];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < CHECK_MAX_FINDINGS; i++) {
        const struct finding *earlier = &check->findings[i];
        if (atomic_load(&earlier->is_filled) && strcmp(earlier->text.what, what) == 0)
            return;
    }
    /* Advice must not crowd out a broken rule. */
    if (kind == FINDING_ADVICE && atomic_load(&check->finding_count) >= CHECK_MAX_FINDINGS / 2)
        return;
    unsigned index = atomic_fetch_add(&check->finding_count, 1);
    if (index >= CHECK_MAX_FINDINGS)
        return;
    struct finding *finding = &check->findings[index];
    finding->kind = kind;
    finding->trial = check->trial.name;
    skopa_fail(&finding->text, SKOPA_ERROR_PLUGIN, "%s", what);
    skopa_advise(&finding->text, "%s", remedy);
    /* Pairs with the load above. */
    atomic_store(&finding->is_filled, true);
}

static _Noreturn void work_in_child(void (*work)(void), const sigset_t *mask)
{
    (void)setpgid(0, 0);
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void)sigprocmask(SIG_SETMASK, mask, NULL);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing >= 0) {
        (void)dup2(nothing, STDIN_FILENO);
        (void)close(nothing);
    }
    process_send_output_to(check->printed);
    work();
    watch_enter(&check->watch, check->name, "unloading");
    exit(EXIT_SUCCESS);
}

/* Ends all that the trial started. The child is reaped last, so that its group's id is still ours.
 */
static int await(pid_t child, const sigset_t *signals, struct watchdog *watchdog, uint64_t limit)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid)
            break;
        int number = sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = TICK});
        if (number > 0 && number != SIGCHLD) {
            check->interruption = number;
            break;
        }
        watchdog_check(watchdog, &check->watch, child, limit);
    }
    (void)kill(-child, SIGKILL);
    int status = 0;
    (void)waitpid(child, &status, 0);
    return status;
}

static void report_death(void)
{
    const struct trial *trial = &check->trial;
    skopa_error advice = {0};
    if (trial->death_kind == WATCH_HUNG)
        skopa_advise(&advice,
                     "A callback must not wait: use the host's `watch` or `poll_at`, or a thread.\n"
                     "If it is only slow, raise --timeout.");
    else if (trial->death_kind == WATCH_EXITED && !trial->has_sanitizer_report)
        skopa_advise(&advice, "A plugin never exits: fill the skopa_error and return a failure.");
    else if (trial->has_refused)
        skopa_advise(&advice, "`define_schema`, `open_stream`, `watch` and a channel's `open` can "
                              "fail: test each result.");
    else if (trial->is_full)
        skopa_advise(&advice,
                     "The stream's `add` returns NULL when the pipeline is full: test for that.");
    else if (trial->is_fenced)
        skopa_advise(&advice, "The stream's `add` gives one value for each field of the schema: "
                              "touch none after those.");
    else if (*trial->unknown_setting)
        skopa_advise(&advice, "`setting` gave it NULL for '%s', which is not among its options.",
                     trial->unknown_setting);
    else if (!trial->has_sanitizer_report)
        skopa_advise(&advice, "To find the line, build it with -g -fsanitize=address, and use it "
                              "as in:\n" CHECK_ASAN_PREFIX " skopa run ...");
    BROKEN(advice.remedy, "it %s", trial->death.what);
}

bool trial_hold(struct trial trial, void (*work)(void), uint64_t limit)
{
    static sigset_t signals, mask;
    if (sigismember(&signals, SIGCHLD) != 1) {
        signals = cli_cancel_on((const int[]){SIGINT, SIGTERM, SIGHUP, 0});
        (void)sigaddset(&signals, SIGCHLD);
        (void)sigprocmask(SIG_BLOCK, &signals, &mask);
        (void)signal(SIGCHLD, SIG_DFL);
    }
    skopa_error *error = &check->refusal;
    if (check->interruption || error->code || !folder_remove_tree(check->folder, error) ||
        !folder_create(check->folder, error))
        return false;
    memcpy(&check->trial, &trial, sizeof trial);
    memset(&check->watch, 0, sizeof check->watch);
    pid_t child = watch_fork(error);
    if (child == 0)
        work_in_child(work, &mask);
    if (child < 0)
        return false;
    (void)setpgid(child, child);
    struct watchdog watchdog = {0};
    int status = await(child, &signals, &watchdog, limit);
    if (check->interruption || error->code)
        return false;
    process_look_at_output("as its process ended");
    if (error->code)
        return false;
    skopa_error *death = &check->trial.death;
    if (status != 0 || (check->trial.has_loaded && !check->trial.has_ended_well && !death->code)) {
        (void)watch_explain(&check->watch, &watchdog, status, death);
        check->trial.death_kind = check->watch.end;
    }
    if (death->code)
        report_death();
    return !death->code;
}

void trial_count(void)
{
    size_t at = 0;
    while (check->held[at] && check->held[at] != check->trial.name)
        at++;
    if (at + 1 < SKOPA_COUNT_OF(check->held))
        check->held[at] = check->trial.name;
}

bool trial_configure(struct config *config, const char *const *command, const char *const *extra)
{
    struct pool pool = {0};
    skopa_error error;
    size_t count = 3;
    for (const char *const *each = check->assignments; *each; each++)
        count++;
    for (const char *const *each = extra; each && *each; each++)
        count++;
    const char **assignments = pool_allocate(&pool, count, sizeof *assignments, &error);
    const char *key = pool_printf(&pool, &error, "%s.%s",
                                  check->is_exporter ? "exporters" : "collectors", check->name);
    bool good = assignments && key;
    const char **next = assignments;
    if (good) {
        *next++ = "preset=null";
        good = (*next++ = pool_printf(&pool, &error, "%s=on", key)) != NULL;
    }
    /* The whole key, as for `skopa run`, does as well. */
    for (const char *const *each = check->assignments; good && *each; each++) {
        bool is_whole = strncmp(*each, key, strlen(key)) == 0 && (*each)[strlen(key)] == '.';
        good =
            (*next++ = is_whole ? *each : pool_printf(&pool, &error, "%s.%s", key, *each)) != NULL;
    }
    for (; good && extra && *extra; extra++)
        *next++ = *extra;
    *config = (struct config){0};
    struct config_request request = {.assignments = assignments, .command = command};
    good = good && config_load(config, &request, &error);
    pool_free(&pool);
    config->plugin_timeout = check->timeout;
    if (good && config->collectors.count + config->exporters.count == 0)
        good = skopa_fail(&error, SKOPA_ERROR_INVALID, "--set turns the plugin off");
    if (!good)
        check->refusal = error;
    return good;
}
