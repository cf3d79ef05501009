/* Runs one exporter: loads it, feeds it the capture, and puts its output in place. */
#include "export/worker.h"

#include "base/clock.h"
#include "config/settings.h"
#include "export/folder.h"
#include "loader/loader.h"

#include <skopa/ext/rereading.h>

#define FOLLOW_INTERVAL (50 * SKOPA_MILLISECOND)

struct worker {
    skopa_export_host api;
    struct export_board *board;
    const char *name;
    const skopa_exporter *exporter;
    struct settings *settings;
    struct reader *reader;
    const char *sort_folder;
    void *self;
    char path[PATH_MAX];
};

/* Sorting is skopa's work, so it does not count against the exporter's time. */
static bool reread(const skopa_export_host *api, uint32_t sorted_shapes,
                   bool (*consume)(void *, const skopa_batch *, skopa_error *), void *context,
                   skopa_error *error)
{
    const struct worker *worker = (const struct worker *)api;
    struct reader *reader =
        reader_reopen(worker->reader, sorted_shapes, worker->sort_folder, error);
    enum read_result result = reader ? READ_BATCH : READ_FAILED;
    while (result == READ_BATCH) {
        skopa_batch batch;
        watch_leave(&worker->board->watch);
        result = reader_next(reader, &batch, error);
        watch_enter(&worker->board->watch, worker->name, "finish");
        if (result == READ_BATCH && !consume(context, &batch, error))
            result = READ_FAILED;
    }
    reader_close(reader);
    return result == READ_END;
}

static const void *find_extension(const skopa_export_host *api, const char *name)
{
    static const skopa_rereading rereading = {sizeof rereading, reread};
    (void)api;
    return strcmp(name, SKOPA_EXT_REREADING) == 0 ? &rereading : NULL;
}

static const skopa_setting *find_setting(const skopa_export_host *api, const char *name)
{
    return settings_find(((const struct worker *)api)->settings, name);
}

static void add_notice(const skopa_export_host *api, const skopa_error *notice)
{
    struct export_board *board = ((const struct worker *)api)->board;
    if (board->notice_count < MAX_EXPORT_NOTICES)
        board->notices[board->notice_count++] = *notice;
}

static void enter(struct worker *worker, const char *callback, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_PLUGIN, "its %s failed and gave no reason", callback);
    watch_enter(&worker->board->watch, worker->name, callback);
}

static bool leave(struct worker *worker, bool succeeded)
{
    watch_leave(&worker->board->watch);
    return succeeded;
}

/* Calls `flush` or `finish`. */
static bool call(struct worker *worker, const char *callback,
                 bool (*function)(void *, skopa_error *), skopa_error *error)
{
    if (!function)
        return true;
    enter(worker, callback, error);
    return leave(worker, function(worker->self, error));
}

static bool feed(struct worker *worker, skopa_error *error)
{
    for (bool flushed = false;;) {
        /* Asked before reading, so that the last read comes after the last write. */
        if (atomic_load(&worker->board->recording_over))
            reader_stop_following(worker->reader);
        skopa_batch batch;
        enum read_result result = reader_next(worker->reader, &batch, error);
        if (result == READ_END || result == READ_FAILED)
            return result == READ_END && call(worker, "finish", worker->exporter->finish, error);
        if (result == READ_WAITING) {
            if (!flushed && !call(worker, "flush", worker->exporter->flush, error))
                return false;
            flushed = true;
            (void)nanosleep(&(struct timespec){.tv_nsec = FOLLOW_INTERVAL}, NULL);
            continue;
        }
        flushed = false;
        enter(worker, "consume", error);
        if (!leave(worker, worker->exporter->consume(worker->self, &batch, error)))
            return false;
        atomic_store(&worker->board->progress, (unsigned)(1000 * reader_progress(worker->reader)));
    }
}

static bool write_output(struct worker *worker, skopa_error *error)
{
    enter(worker, "create", error);
    worker->self = worker->exporter->create(&worker->api, error);
    if (!leave(worker, worker->self != NULL))
        return false;
    bool good = feed(worker, error);
    const char *complete = worker->api.catalog->find_fact(worker->api.catalog, "complete");
    worker->board->capture_incomplete = complete && strcmp(complete, "0") == 0;
    if (worker->exporter->destroy) {
        watch_enter(&worker->board->watch, worker->name, "destroy");
        worker->exporter->destroy(worker->self);
        watch_leave(&worker->board->watch);
    }
    return good;
}

/* A live output's are claimed, so that they go with the run even if this process is killed. */
static bool clear_side_files(const struct worker *worker, const char *folder, skopa_error *error)
{
    for (const char *const *name = worker->exporter->side_files; name && *name; name++) {
        if (!folder_may_replace(folder, *name, true, error) ||
            !folder_remove(folder, *name, error) ||
            (worker->api.live && !folder_claim(folder, *name, error)))
            return false;
    }
    return true;
}

static bool export(struct worker *worker, const struct export_request *request,
                   const char *workspace, skopa_error *error)
{
    const char *output = worker->exporter->output;
    const char *place = workspace ? workspace : request->folder;
    struct read_options options = request->part;
    options.sorted_shapes = worker->exporter->sorted_shapes;
    options.sort_folder = place;
    options.follow = !workspace;
    worker->sort_folder = place;
    worker->reader = reader_open(request->capture, &options, error);
    if (!worker->reader || !folder_join(worker->path, place, output, error))
        return false;
    worker->api = (skopa_export_host){.size = sizeof worker->api,
                                      .live = !workspace,
                                      .path = worker->path,
                                      .catalog = reader_catalog(worker->reader),
                                      .extension = find_extension,
                                      .setting = find_setting,
                                      .notice = add_notice};
    if (!workspace)
        return folder_may_replace(place, output, false, error) &&
               folder_claim(place, output, error) && clear_side_files(worker, place, error) &&
               folder_join(worker->board->path, place, output, error) &&
               write_output(worker, error);
    return write_output(worker, error) && clear_side_files(worker, request->folder, error) &&
           folder_install(request->folder, output, worker->path, error) &&
           folder_join(worker->board->path, request->folder, output, error);
}

void worker_run(const struct export_request *request, const struct config_plugin *entry,
                const char *workspace, struct export_board *board)
{
    struct worker worker = {.board = board, .name = entry->name};
    skopa_error *error = &board->error;
    watch_crashes(&board->watch);
    enter(&worker, "loading", error);
    const struct plugin *plugin = loader_load(request->config, entry, error);
    if (!leave(&worker, plugin != NULL)) {
        board->outcome = entry->from_preset ? EXPORT_ABSENT : EXPORT_FAILED;
        return;
    }
    worker.exporter = &plugin->exporter;
    worker.settings = settings_bind(&plugin->descriptor, entry, error);
    bool good = worker.settings && export(&worker, request, workspace, error);
    board->outcome = good ? EXPORT_WRITTEN : EXPORT_FAILED;
    reader_close(worker.reader);
    settings_free(worker.settings);
}
