/* The threads that read ahead, and their queues. One lock guards all of those: it is taken twice
 * for each megabyte. */
#include "job/feed.h"

#include "base/threads.h"
#include "job/members.h"

#define PARCEL_WORDS ((size_t)1 << 17)
#define MOST_PARCELS 96 /* in all queues together */
#define MOST_FINISHED 2 /* ranks in one queue; each keeps its file and its catalog */

struct worker {
    struct feed *feed;
    pthread_t thread;
    bool has_thread;

    size_t item;
    struct capture_file *file; /* of that item, once begun */
    size_t strings_sent;
    size_t frames_sent;
    size_t stacks_sent;

    /* Under the lock. */
    struct parcel *first;
    struct parcel *last;
    size_t queued;
    size_t finished;
    bool has_ended;
};

struct feed {
    const char *folder;
    const struct read_options *options;
    const struct feed_item *items;
    size_t item_count;
    struct worker workers[MOST_HELPING_THREADS];
    size_t worker_count;
    pthread_mutex_t lock;
    pthread_cond_t change;
    bool is_stopping;
};

void parcel_free(struct parcel *parcel)
{
    if (!parcel)
        return;
    SKOPA_ARRAY_FREE(&parcel->strings);
    SKOPA_ARRAY_FREE(&parcel->frames);
    SKOPA_ARRAY_FREE(&parcel->stacks);
    SKOPA_ARRAY_FREE(&parcel->tracks);
    SKOPA_ARRAY_FREE(&parcel->schemas);
    SKOPA_ARRAY_FREE(&parcel->facts);
    SKOPA_ARRAY_FREE(&parcel->words);
    capture_file_close(parcel->file);
    free(parcel);
}

#define COPY_FROM(copy, array, first)                                                              \
    ((array)->count == (first) || (SKOPA_ARRAY_RESIZE(copy, (array)->count - (first)) &&           \
                                   memcpy((copy)->items, (array)->items + (first),                 \
                                          (copy)->count * SKOPA_ARRAY_ITEM_SIZE(copy))))

static bool pack_definitions(struct worker *worker, struct parcel *parcel)
{
    const struct catalog *catalog = capture_file_catalog(worker->file);
    bool good = COPY_FROM(&parcel->strings, &catalog->strings, worker->strings_sent) &&
                COPY_FROM(&parcel->frames, &catalog->frames, worker->frames_sent) &&
                COPY_FROM(&parcel->stacks, &catalog->stacks, worker->stacks_sent) &&
                COPY_FROM(&parcel->tracks, &catalog->tracks, 0) &&
                COPY_FROM(&parcel->schemas, &catalog->schemas, 0) &&
                SKOPA_ARRAY_RESIZE(&parcel->facts, skopa_map_count(&catalog->facts));
    for (uint32_t i = 0; good && i < parcel->facts.count; i++)
        parcel->facts.items[i] = *catalog->api.fact(&catalog->api, i + 1);
    worker->strings_sent = catalog->strings.count;
    worker->frames_sent = catalog->frames.count;
    worker->stacks_sent = catalog->stacks.count;
    return good;
}

/* READ_BATCH if the parcel is full. */
static enum read_result pack_records(struct worker *worker, struct parcel *parcel,
                                     skopa_error *error)
{
    if (!SKOPA_ARRAY_RESERVE(&parcel->words, PARCEL_WORDS)) {
        skopa_fail_memory(error);
        return READ_FAILED;
    }
    enum read_result result = READ_BATCH;
    size_t used = 0;
    while (result == READ_BATCH && used + MAX_RECORD_WORDS <= PARCEL_WORDS) {
        skopa_record *record = (skopa_record *)(void *)(parcel->words.items + used);
        result = capture_file_next(worker->file, record, error);
        used += result == READ_BATCH ? record->size / sizeof(uint64_t) : 0;
    }
    parcel->words.count = used;
    if (pack_definitions(worker, parcel))
        return result;
    skopa_fail_memory(error);
    return READ_FAILED;
}

static bool open_item(struct worker *worker, skopa_error *error)
{
    const struct feed *feed = worker->feed;
    const struct feed_item *item = &feed->items[worker->item];
    char *path = members_capture(feed->folder, item->number);
    if (!path)
        return skopa_fail_memory(error);
    worker->file = capture_file_open(path, feed->options, item->place, error);
    worker->strings_sent = worker->frames_sent = worker->stacks_sent = 0;
    free(path);
    return worker->file != NULL;
}

static struct parcel *pack(struct worker *worker)
{
    struct parcel *parcel = calloc(1, sizeof *parcel);
    if (!parcel)
        return NULL;
    skopa_error error;
    enum read_result result = READ_FAILED;
    if (worker->file || open_item(worker, &error)) {
        const skopa_error *unfitness = capture_file_unfitness(worker->file);
        parcel->is_filtered = unfitness != NULL;
        if (unfitness)
            error = *unfitness;
        else
            result = pack_records(worker, parcel, &error);
    }
    if (result == READ_BATCH)
        return parcel;
    if (result == READ_FAILED)
        parcel->error = error;
    parcel->is_last = true;
    parcel->file = worker->file;
    worker->file = NULL;
    worker->item += worker->feed->worker_count;
    return parcel;
}

/* Returns whether to go on, once there is room. NULL ends the queue. */
static bool deliver(struct worker *worker, struct parcel *parcel)
{
    struct feed *feed = worker->feed;
    (void)pthread_mutex_lock(&feed->lock);
    if (parcel) {
        *(worker->first ? &worker->last->next : &worker->first) = parcel;
        worker->last = parcel;
        worker->queued++;
        worker->finished += parcel->is_last;
    }
    worker->has_ended = !parcel;
    (void)pthread_cond_broadcast(&feed->change);
    while (
        parcel && !feed->is_stopping &&
        (worker->queued >= MOST_PARCELS / feed->worker_count || worker->finished >= MOST_FINISHED))
        (void)pthread_cond_wait(&feed->change, &feed->lock);
    bool goes_on = parcel && !feed->is_stopping;
    (void)pthread_mutex_unlock(&feed->lock);
    return goes_on;
}

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    while (deliver(worker, worker->item < worker->feed->item_count ? pack(worker) : NULL))
        continue;
    return NULL;
}

struct feed *feed_start(const char *folder, const struct read_options *options,
                        const struct feed_item *items, size_t count)
{
    struct feed *feed = malloc(sizeof *feed);
    if (!feed)
        return NULL;
    *feed = (struct feed){.folder = folder,
                          .options = options,
                          .items = items,
                          .item_count = count,
                          .worker_count = threads_count(),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .change = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < feed->worker_count && i < count; i++) {
        struct worker *worker = &feed->workers[i];
        *worker = (struct worker){.feed = feed, .item = i};
        worker->has_thread = threads_start(&worker->thread, run_worker, worker);
    }
    return feed;
}

void feed_stop(struct feed *feed)
{
    if (!feed)
        return;
    (void)pthread_mutex_lock(&feed->lock);
    feed->is_stopping = true;
    (void)pthread_cond_broadcast(&feed->change);
    (void)pthread_mutex_unlock(&feed->lock);
    for (size_t i = 0; i < feed->worker_count; i++) {
        struct worker *worker = &feed->workers[i];
        if (worker->has_thread)
            (void)pthread_join(worker->thread, NULL);
        for (struct parcel *parcel; (parcel = worker->first);) {
            worker->first = parcel->next;
            parcel_free(parcel);
        }
        capture_file_close(worker->file);
    }
    free(feed);
}

struct parcel *feed_take(struct feed *feed, size_t item)
{
    struct worker *worker = &feed->workers[item % feed->worker_count];
    if (!worker->has_thread)
        return pack(worker);
    (void)pthread_mutex_lock(&feed->lock);
    while (!worker->first && !worker->has_ended)
        (void)pthread_cond_wait(&feed->change, &feed->lock);
    struct parcel *parcel = worker->first;
    if (parcel) {
        worker->first = parcel->next;
        worker->queued--;
        worker->finished -= parcel->is_last;
        (void)pthread_cond_broadcast(&feed->change);
    }
    (void)pthread_mutex_unlock(&feed->lock);
    return parcel;
}
