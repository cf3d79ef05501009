/* Runs one exporter: loads it, feeds it the capture, and puts its output in place. */
#include "export/worker.h"

#include "base/clock.h"
#include "capture/rereading.h"
#include "config/settings.h"
#include "export/crew.h"
#include "export/folder.h"
#include "export/merge.h"
#include "job/members.h"
#include "loader/loader.h"

#include <skopa/ext/rereading.h>

#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLLOW_INTERVAL (50 * SKOPA_MILLISECOND)
#define LARGE_BLOCK (1 << 20)

struct worker {
    skopa_export_host api;
    struct export_board *board;
    const char *name;
    const skopa_exporter *exporter;
    struct settings *settings;
    struct reader *reader;
    struct rereading *rereading;
    uint32_t rank;
    void *self;
    char path[PATH_MAX];
};

struct second_reading {
    const struct worker *worker;
    bool (*consume)(void *context, const skopa_batch *batch, skopa_error *error);
    void *context;
};

static bool consume_again(void *context, const skopa_batch *batch, skopa_error *error)
{
    const struct second_reading *reading = context;
    watch_enter(&reading->worker->board->watch, reading->worker->name, "finish");
    bool good = reading->consume(reading->context, batch, error);
    watch_leave(&reading->worker->board->watch);
    return good;
}

/* Sorting is skopa's work, so it does not count against the exporter's time. */
static bool reread(const skopa_export_host *api, const char *const *schemas,
                   bool (*consume)(void *, const skopa_batch *, skopa_error *), void *context,
                   skopa_error *error)
{
    const struct worker *worker = (const struct worker *)api;
    struct second_reading reading = {worker, consume, context};
    watch_leave(&worker->board->watch);
    bool good = rereading_read(worker->rereading, schemas, consume_again, &reading, error);
    watch_enter(&worker->board->watch, worker->name, "finish");
    return good;
}

static void expect_rereading(const skopa_export_host *api, const char *const *schemas)
{
    rereading_expect(((const struct worker *)api)->rereading, schemas);
}

static const void *find_extension(const skopa_export_host *api, const char *name)
{
    static const skopa_rereading rereading = {sizeof rereading, reread, expect_rereading};
    (void)api;
    return strcmp(name, SKOPA_EXT_REREADING) == 0 ? &rereading : NULL;
}

static const skopa_setting *find_setting(const skopa_export_host *api, const char *name)
{
    return settings_find(((const struct worker *)api)->settings, name);
}

void worker_add_notice(struct export_board *board, const skopa_error *notice)
{
    for (unsigned i = 0; i < board->notice_count && i < MAX_EXPORT_NOTICES; i++) {
        if (strncmp(board->notices[i].what, notice->what, sizeof notice->what) == 0)
            return;
    }
    if (board->notice_count < MAX_EXPORT_NOTICES)
        board->notices[board->notice_count++] = *notice;
}

static void add_notice(const skopa_export_host *api, const skopa_error *notice)
{
    worker_add_notice(((const struct worker *)api)->board, notice);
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
    rereading_free(worker->rereading);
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

static bool open_capture(struct worker *worker, const char *capture, struct read_options options,
                         const char *place, bool live, skopa_error *error)
{
    options.sorted_shapes = worker->exporter->sorted_shapes;
    options.sort_folder = place;
    options.follow = live;
    reader_close(worker->reader);
    worker->reader = reader_open(capture, &options, error);
    if (!worker->reader)
        return false;
    *worker->rereading = (struct rereading){.first = worker->reader, .sort_folder = place};
    worker->api = (skopa_export_host){.size = sizeof worker->api,
                                      .live = live,
                                      .path = worker->path,
                                      .catalog = reader_catalog(worker->reader),
                                      .extension = find_extension,
                                      .setting = find_setting,
                                      .notice = add_notice,
                                      .rank = worker->rank};
    return folder_join(worker->path, place, worker->exporter->output, error);
}

/* The exporter needs it in `create`, before the first batch. */
static bool learn_rank(struct worker *worker, skopa_error *error)
{
    if (!reader_begin(worker->reader, error))
        return false;
    const char *fact = worker->api.catalog->find_fact(worker->api.catalog, "rank");
    if (!fact || !rank_parse(fact, &worker->rank))
        worker->rank = 0;
    worker->api.rank = worker->rank;
    return true;
}

/* An exporter that holds its file open does not notice. */
static bool check_still_there(const char *path, skopa_error *error)
{
    return access(path, F_OK) == 0 || errno != ENOENT ||
           skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "%.900s was removed during the run", path);
}

/* Adds this rank's part to the output that all the ranks share, in the folder above their own. */
static bool join_job(struct worker *worker, const char *folder, skopa_error *error)
{
    const char *output = worker->exporter->output;
    const char *slash = strrchr(folder, '/');
    char job[PATH_MAX];
    char path[PATH_MAX];
    (void)snprintf(job, sizeof job, "%.*s", slash ? (int)(slash - folder) + 1 : 1,
                   slash ? folder : ".");
    /* The board's path comes last: after a failure, what that names is removed. */
    return folder_join(path, job, output, error) && folder_may_replace(job, output, false, error) &&
           folder_claim(job, output, error) && merge_remove_rank(path, worker->rank, error) &&
           merge_folder(worker->path, path, error) &&
           folder_join(worker->board->path, job, output, error);
}

static bool export(struct worker *worker, const struct export_request *request,
                   const char *workspace, skopa_error *error)
{
    const char *output = worker->exporter->output;
    const char *folder = request->folder;
    bool joins = worker->exporter->by_rank && request->launched;
    if (!open_capture(worker, request->capture, request->part, workspace ? workspace : folder,
                      !workspace, error) ||
        (worker->exporter->by_rank && !learn_rank(worker, error)))
        return false;
    if (!workspace)
        return folder_may_replace(folder, output, false, error) &&
               folder_claim(folder, output, error) && clear_side_files(worker, folder, error) &&
               folder_join(worker->board->path, folder, output, error) &&
               write_output(worker, error) && check_still_there(worker->path, error) &&
               (!joins || join_job(worker, folder, error));
    if (joins)
        return write_output(worker, error) && join_job(worker, folder, error);
    return write_output(worker, error) && clear_side_files(worker, folder, error) &&
           folder_install(folder, output, worker->path, error) &&
           folder_join(worker->board->path, folder, output, error);
}

/* As one of a crew, whose output grows in the request's folder. */
static bool export_ranks(struct worker *worker, const struct export_request *request,
                         const char *workspace, skopa_error *error)
{
    char merged[PATH_MAX];
    bool good = folder_join(merged, request->folder, worker->exporter->output, error);
    for (struct crew_task task; good && crew_take(request->crew, &task);) {
        worker->rank = worker->board->rank = task.rank;
        char *capture = members_capture(request->capture, task.rank);
        good = (capture || skopa_fail_memory(error)) &&
               open_capture(worker, capture, task.part, workspace, false, error);
        free(capture);
        if (!good) {
            good = crew_excuse(request->crew, &task, error);
            continue;
        }
        good = write_output(worker, error) && merge_folder(worker->path, merged, error);
        crew_settle(request->crew, &task,
                    worker->board->capture_incomplete ? SKOPA_RANK_INCOMPLETE
                                                      : SKOPA_RANK_COMPLETE);
    }
    if (!good)
        crew_stop(request->crew);
    return good;
}

static bool dispatch(struct worker *worker, const struct export_request *request,
                     const struct config_plugin *entry, const char *workspace, skopa_error *error)
{
    if (request->crew)
        return export_ranks(worker, request, workspace, error);
    if (!worker->exporter->by_rank || !members_are_in(request->capture))
        return export(worker, request, workspace, error);
    const char *output = worker->exporter->output;
    return folder_may_replace(request->folder, output, false, error) &&
           crew_export(request, entry, workspace, worker->board) &&
           folder_join(worker->path, workspace, output, error) &&
           folder_install(request->folder, output, worker->path, error) &&
           folder_join(worker->board->path, request->folder, output, error);
}

static bool make_workspace(const char *workspace, const char *folder, skopa_error *error)
{
    if (!workspace || mkdir(workspace, 0700) == 0)
        return true;
    skopa_fail_errno(error, errno, "cannot write in %s", folder);
    return *error->remedy ? false : skopa_advise(error, "Choose another folder with -o.");
}

void worker_run(const struct export_request *request, const struct config_plugin *entry,
                const char *workspace, struct export_board *board)
{
    struct rereading rereading = {0};
    struct worker worker = {.board = board, .name = entry->name, .rereading = &rereading};
    skopa_error *error = &board->error;
    /* Left to itself, malloc comes to keep large blocks that are freed, as a finished sort's. */
    (void)mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    watch_crashes(&board->watch);
    enter(&worker, "loading", error);
    const struct plugin *plugin = loader_load(request->config, entry, error);
    if (!leave(&worker, plugin != NULL)) {
        board->outcome = entry->from_preset ? EXPORT_ABSENT : EXPORT_FAILED;
        return;
    }
    worker.exporter = &plugin->exporter;
    worker.settings = settings_bind(&plugin->descriptor, entry, error);
    bool good = worker.settings && make_workspace(workspace, request->folder, error) &&
                dispatch(&worker, request, entry, workspace, error);
    board->outcome = good ? EXPORT_WRITTEN : EXPORT_FAILED;
    reader_close(worker.reader);
    settings_free(worker.settings);
}
