/* An exporter's trials. skopa's own worker feeds it, through guards, captures that are made here.
 */
#include "check.h"

#include "base/clock.h"
#include "capture/writer.h"
#include "export/exports.h"
#include "export/folder.h"
#include "launch/facts.h"

#include <dirent.h>
#include <unistd.h>

#define WORKING_FOLDER "working"

static const struct plugin *real;
static skopa_export_host *host;
static skopa_export_host real_host;

static void add_notice(const skopa_export_host *api, const skopa_error *notice)
{
    if (gettid() != getpid())
        BROKEN("Call the host on the exporter's thread.",
               "it called notice from a thread of its own");
    check_message(notice, "a notice");
    real_host.notice(api, notice);
}

static const skopa_setting *find_setting(const skopa_export_host *api, const char *name)
{
    const skopa_setting *setting = real_host.setting(api, name);
    if (!setting)
        guard_note_unknown_setting(&real->descriptor, name);
    return setting;
}

static void *create(const skopa_export_host *api, skopa_error *error)
{
    static char nowhere[PATH_MAX];
    host = guard_unlock(api);
    real_host = *api;
    host->notice = add_notice;
    host->setting = find_setting;
    if (check->trial.is_unwritable &&
        folder_join(nowhere, "/dev/null", real->exporter.output, error))
        host->path = nowhere;
    /* Here a file under a relative name comes to light, and does no harm. */
    if (chdir(check->folder) != 0 || chdir(WORKING_FOLDER) != 0)
        skopa_fail_errno(&check->refusal, errno, "cannot enter %s", check->folder);
    process_call("create", error);
    void *self = real->exporter.create(api, error);
    (void)process_return(self != NULL, error);
    return self;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    process_call("consume", error);
    return process_return(real->exporter.consume(self, batch, error), error);
}

static bool flush(void *self, skopa_error *error)
{
    process_call("flush", error);
    bool good = process_return(!real->exporter.flush || real->exporter.flush(self, error), error);
    check->trial.has_flushed = true;
    return good;
}

static bool finish(void *self, skopa_error *error)
{
    if (check->trial.stop_at)
        return skopa_fail(error, SKOPA_ERROR_INVALID, "the trial ends here");
    process_call("finish", error);
    if (!process_return(real->exporter.finish(self, error), error))
        return false;
    if (check->trial.is_unwritable)
        BROKEN("Test each open, write and close, and fail with skopa_fail_errno.",
               "it reported success though it could not write its output");
    else if (access(host->path, F_OK) != 0)
        BROKEN("Create a file or folder at the host's `path`, even with nothing to put in it.",
               "its finish succeeded, and there is no output");
    return true;
}

static bool may_lie_beside(const char *name)
{
    for (const char *const *side = real->exporter.side_files; side && *side; side++) {
        if (strcmp(name, *side) == 0)
            return true;
    }
    return strcmp(name, real->exporter.output) == 0;
}

static void look_for_strays(const char *folder, bool is_beside_output)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (*name != '.' && !(is_beside_output && may_lie_beside(name)))
            BROKEN("Write to the host's `path` alone. For several files, make that a folder.",
                   "it wrote %s %s", name,
                   is_beside_output ? "beside its output" : "in the working directory");
    }
    (void)closedir(listing);
}

static void destroy(void *self)
{
    process_enter("destroy");
    real->exporter.destroy(self);
    process_leave();
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s", (int)(basename(real_host.path) - real_host.path),
                   real_host.path);
    look_for_strays(folder, true);
    look_for_strays(".", false);
}

static const struct plugin *load_guarded(skopa_error *error)
{
    static struct plugin guarded;
    if (!(real = check_load(error)))
        return NULL;
    guarded = *real;
    guarded.descriptor.exporter = &guarded.exporter;
    guarded.exporter.create = create;
    guarded.exporter.consume = consume;
    guarded.exporter.flush = flush;
    guarded.exporter.finish = finish;
    guarded.exporter.destroy = destroy;
    return &guarded;
}

static void show_nothing(double progress)
{
    (void)progress;
}

static bool end_capture(struct capture_writer *writer, skopa_error *error)
{
    struct ending ending = {.ended = true, .time = check->began + SKOPA_SECOND};
    facts_add_end(capture_writer_encoder(writer), &ending, check->began, true);
    return capture_writer_finish(writer, error);
}

/* A live exporter starts on a capture with no records, and gets them after its first flush. */
static bool feed(struct exports *exports, struct capture_writer *writer, skopa_error *error)
{
    struct encoder *encoder = capture_writer_encoder(writer);
    const struct config_plugin *entry = exports->request.config->exporters.items;
    bool is_live = check->trial.is_live;
    facts_add_start(encoder, "./program", 1000, check->began);
    if (is_live &&
        (!capture_writer_flush(writer, error) || !exports_start(exports, entry, true, error)))
        return false;
    while (is_live && exports->jobs.items[0].pid && !check->trial.has_flushed) {
        (void)nanosleep(&(struct timespec){.tv_nsec = 5 * SKOPA_MILLISECOND}, NULL);
        exports_tend(exports);
    }
    if (check->trial.subject)
        oddities_add(encoder);
    return end_capture(writer, error) && (is_live || exports_start(exports, entry, false, error));
}

static void conclude(const struct export_board *board)
{
    struct trial *trial = &check->trial;
    trial->death_kind = board->watch.end;
    if (!trial->has_ended_well && board->outcome == EXPORT_FAILED)
        trial->death = board->error;
    else if (!trial->has_ended_well)
        skopa_fail(&trial->death, SKOPA_ERROR_PLUGIN, "crashed or hung while it was unloaded");
    else if (board->outcome == EXPORT_FAILED && board->error.code == SKOPA_ERROR_INVALID &&
             !trial->failed_in && !trial->stop_at)
        check->refusal = board->error;
}

static void export_capture(void)
{
    skopa_error *error = &check->refusal;
    char capture[PATH_MAX], output[PATH_MAX], working[PATH_MAX];
    struct config config;
    struct exports exports = {.request = {.config = &config, .capture = capture, .folder = output}};
    bool is_ready = trial_configure(&config, NULL, NULL) &&
                    folder_join(capture, check->folder, CAPTURE_FILE_NAME, error) &&
                    folder_join(output, check->folder, "output", error) &&
                    folder_join(working, check->folder, WORKING_FOLDER, error) &&
                    folder_create(output, error) && folder_create(working, error);
    /* These captures are tiny, so a call gets one timeout. */
    config.plugin_timeout /= LONG_TIMEOUT_FACTOR;
    sigset_t none, child;
    (void)sigemptyset(&none);
    child = none;
    (void)sigaddset(&child, SIGCHLD);
    (void)sigprocmask(SIG_BLOCK, &child, NULL);
    loader_substitute(load_guarded);
    struct capture_writer *writer = is_ready ? capture_writer_create(capture, error) : NULL;
    if (writer && feed(&exports, writer, error)) {
        exports_wait(&exports, &none, show_nothing);
        conclude(exports.jobs.items[0].board);
    }
    capture_writer_destroy(writer);
    exports_free(&exports);
    config_free(&config);
}

void check_exporter(void)
{
    static const struct trial trials[] = {
        {.name = "an empty capture"},
        {.name = "a capture with unknown schemas and odd values", .subject = "oddities"},
        {.name = "a live export", .subject = "oddities", .is_live = true},
        {.name = "an export that is given up", .subject = "oddities", .stop_at = "finish"},
        {.name = "a path that cannot be written", .subject = "oddities", .is_unwritable = true}};
    const struct trial *held = &check->trial;
    for (size_t i = 0; i < SKOPA_COUNT_OF(trials); i++) {
        if (!trial_hold(trials[i], export_capture, check->timeout)) {
            UNCHECKED("", "the rest of %s", trials[i].name);
            continue;
        }
        bool may_fail = held->is_unwritable || held->stop_at;
        if (may_fail || !held->failed_in)
            trial_count();
        else if (strcmp(held->failed_in, "create") == 0)
            UNCHECKED(held->failure.remedy, "%s, since its create failed: %s", held->name,
                      held->failure.what);
        else
            BROKEN("An exporter takes any capture: go by shapes and roles, and skip what it "
                   "cannot show.",
                   "its %s failed: %s", held->failed_in, held->failure.what);
    }
}
