/* Sharing a job's ranks out among workers, and saying which the output lacks. */
#include "export/crew.h"

#include "base/threads.h"
#include "export/exports.h"
#include "job/roster.h"

/* More would only queue at the file system, and a login node is shared. */
#define MOST_WORKERS 16

struct crew_rank {
    uint64_t start;
    uint32_t number;
    uint32_t state; /* a skopa_rank_state, written by the worker that took it */
};

/* In memory that the workers share. */
struct crew {
    struct read_options part;
    struct export_board *board;
    uint32_t count;
    atomic_uint taken;
    struct crew_rank ranks[];
};

static size_t crew_size(uint32_t count)
{
    return sizeof(struct crew) + count * sizeof(struct crew_rank);
}

/* The job's reader knows who belongs to it, and when each began. */
static struct crew *muster(const struct export_request *request, struct export_board *board)
{
    struct read_options options = {.ranks = request->part.ranks};
    struct reader *reader = reader_open(request->capture, &options, &board->error);
    if (!reader)
        return NULL;
    const skopa_catalog *catalog = reader_catalog(reader);
    uint32_t count = catalog->count(catalog, SKOPA_CATALOG_RANKS);
    struct crew *crew = shared_create(crew_size(count), &board->error);
    for (uint32_t i = 0; crew && i < count; i++) {
        const skopa_rank *rank = catalog->rank(catalog, i + 1);
        bool is_late = request->part.to && request->part.to <= rank->start;
        crew->ranks[i] = (struct crew_rank){rank->start, rank->number, SKOPA_RANK_PENDING};
        if (rank->state == SKOPA_RANK_MISSING || is_late)
            crew->ranks[i].state = is_late ? SKOPA_RANK_FILTERED : SKOPA_RANK_MISSING;
    }
    reader_close(reader);
    if (crew) {
        crew->part = request->part;
        crew->part.ranks = NULL;
        crew->part.filter.is_lenient = true;
        crew->board = board;
        crew->count = count;
    }
    return crew;
}

bool crew_take(struct crew *crew, struct crew_task *task)
{
    for (uint32_t index; (index = atomic_fetch_add(&crew->taken, 1)) < crew->count;) {
        const struct crew_rank *rank = &crew->ranks[index];
        if (rank->state != SKOPA_RANK_PENDING)
            continue;
        *task = (struct crew_task){index, rank->number, crew->part};
        task->part.from = crew->part.from > rank->start ? crew->part.from - rank->start : 0;
        task->part.to = crew->part.to ? crew->part.to - rank->start : 0;
        atomic_store(&crew->board->progress, (unsigned)(UINT64_C(1000) * index / crew->count));
        return true;
    }
    return false;
}

void crew_settle(struct crew *crew, const struct crew_task *task, enum skopa_rank_state state)
{
    crew->ranks[task->index].state = state;
}

bool crew_excuse(struct crew *crew, const struct crew_task *task, const skopa_error *cause)
{
    bool is_filtered =
        cause->code == SKOPA_ERROR_NOT_FOUND && read_filter_is_set(&task->part.filter);
    crew_settle(crew, task, is_filtered ? SKOPA_RANK_FILTERED : SKOPA_RANK_MISSING);
    return is_filtered || roster_problem(cause->code) != NULL;
}

void crew_stop(struct crew *crew)
{
    atomic_store(&crew->taken, crew->count);
}

static uint32_t count_workers(const struct crew *crew)
{
    uint32_t count = (uint32_t)threads_count_cpus();
    count = count < MOST_WORKERS ? count : MOST_WORKERS;
    return count < crew->count ? count : crew->count;
}

/* Passes on what the workers said, and the first failure. */
static bool gather(const struct exports *exports, struct export_board *board)
{
    for (size_t i = 0; i < exports->jobs.count; i++) {
        const struct export_board *own = exports->jobs.items[i].board;
        for (unsigned n = 0; n < own->notice_count && n < MAX_EXPORT_NOTICES; n++)
            worker_add_notice(board, &own->notices[n]);
        if (own->outcome == EXPORT_WRITTEN)
            continue;
        skopa_fail(&board->error, own->error.code, "rank %u: %.1000s", own->rank, own->error.what);
        return skopa_advise(&board->error, "%.1000s", own->error.remedy);
    }
    return true;
}

/* Names the ranks in that state, if any, and returns their number. */
static uint32_t tell_of(const struct crew *crew, enum skopa_rank_state state, const char *what)
{
    rank_set set = {0};
    skopa_buffer phrase = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < crew->count; i++) {
        if (crew->ranks[i].state == state) {
            count++;
            phrase.failed |= !rank_set_add(&set, crew->ranks[i].number);
        }
    }
    if (count > 0) {
        skopa_error notice;
        rank_set_add_phrase(&phrase, &set);
        skopa_fail(&notice, SKOPA_OK, "%s %s", what,
                   phrase.failed ? "some ranks" : skopa_buffer_text(&phrase));
        worker_add_notice(crew->board, &notice);
    }
    skopa_buffer_free(&phrase);
    SKOPA_ARRAY_FREE(&set);
    return count;
}

static bool account(const struct crew *crew)
{
    uint32_t missing = tell_of(crew, SKOPA_RANK_MISSING, "there is no capture to read for");
    uint32_t incomplete = tell_of(crew, SKOPA_RANK_INCOMPLETE, "there is only a part of");
    uint32_t filtered = tell_of(crew, SKOPA_RANK_FILTERED, "the options choose nothing of");
    crew->board->capture_incomplete = missing + incomplete > 0;
    return missing + filtered < crew->count ||
           skopa_fail(&crew->board->error, SKOPA_ERROR_NOT_FOUND, "no rank is left to export");
}

static void show_nothing(double progress)
{
    (void)progress;
}

bool crew_export(const struct export_request *request, const struct config_plugin *entry,
                 const char *workspace, struct export_board *board)
{
    struct crew *crew = muster(request, board);
    if (!crew)
        return false;
    struct exports exports = {.request = *request};
    exports.request.folder = workspace;
    exports.request.crew = crew;
    bool good = true;
    for (uint32_t i = count_workers(crew); good && i > 0; i--)
        good = exports_start(&exports, entry, false, &board->error);
    if (good) {
        /* To cancel, the parent kills this process, and its workers die with it. */
        sigset_t none;
        (void)sigemptyset(&none);
        exports_wait(&exports, &none, show_nothing);
    }
    good = good && gather(&exports, board) && account(crew);
    exports_free(&exports);
    shared_destroy(crew, crew_size(crew->count));
    return good;
}
