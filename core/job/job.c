/* Takes the ranks' parcels in turn, and keeps the account of how each rank ended. A fault of one
 * capture costs that rank alone. */
#include "job/job.h"

#include "job/facts.h"
#include "job/merge.h"
#include "job/notices.h"
#include "job/roster.h"

#include <skopa/plugin.h>

/* A rank that a reading takes. */
struct turn {
    uint32_t rank_id;
    size_t track_count; /* as the first reading found */
};

struct job {
    char *folder;
    struct read_options options;
    struct merge *merge; /* its own, or that of the reading which it repeats */
    bool is_repeat;
    SKOPA_ARRAY(struct turn) turns;
    SKOPA_ARRAY(struct feed_item) items;   /* one for each turn */
    SKOPA_ARRAY(struct file_place) places; /* the same: what was read of it */
    struct feed *feed;

    size_t turn;
    struct parcel *parcel; /* of that turn, or NULL */
    size_t words_used;
    struct translation translation;
    bool has_dropped; /* records of that rank */
    bool is_concluded;

    rank_set strangers;
    struct job_notices notices;
    struct pattern_marks misfits; /* in every rank so far */
    skopa_error first_failure;
};

static skopa_rank *current_rank(const struct job *job)
{
    return &job->merge->catalog.ranks.items[job->turns.items[job->turn].rank_id - 1];
}

static bool take_facts(struct job *job, const struct parcel *parcel)
{
    bool good = true;
    for (size_t i = 0; good && i < parcel->facts.count; i++)
        good = catalog_set_rank_fact(&job->merge->catalog, job->translation.rank_id,
                                     parcel->facts.items[i].key, parcel->facts.items[i].value);
    return good;
}

static bool fail_for_change(const struct job *job, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_INVALID, "the capture of rank %u changed while it was read",
               current_rank(job)->number);
    return skopa_advise(error, "Try again once nothing writes to %s.", job->folder);
}

static bool take_parcel(struct job *job, skopa_error *error)
{
    struct parcel *parcel = job->parcel = feed_take(job->feed, job->turn);
    struct turn *turn = &job->turns.items[job->turn];
    job->words_used = 0;
    if (!parcel)
        return skopa_fail_memory(error);
    if (parcel->error.code && (job->is_repeat || !roster_problem(parcel->error.code))) {
        *error = parcel->error;
        return false;
    }
    if (parcel->is_last && (!parcel->file || parcel->is_filtered))
        return true;
    if (job->is_repeat && parcel->tracks.count > turn->track_count)
        return fail_for_change(job, error);
    bool good = (job->translation.rank_id == turn->rank_id ||
                 merge_begin_rank(job->merge, &job->translation, turn->rank_id)) &&
                merge_definitions(job->merge, &job->translation, parcel);
    if (good && !job->is_repeat) {
        turn->track_count = parcel->tracks.count;
        good = merge_tracks(job->merge, &job->translation, parcel) && take_facts(job, parcel);
    }
    return good || skopa_fail_memory(error);
}

/* That the capture is damaged or has no end is said with the rank's problem. */
static bool take_remarks(struct job *job, const struct capture_file *file)
{
    static const skopa_notice unplaced = {
        "", "its start is lost, so it is placed at the job's time 0",
        "Its durations and totals hold. Do not compare its times with other ranks'.", ""};
    static const skopa_notice dropped = {
        "", "records are left out whose table has other columns in a lower rank",
        "Record all ranks with the same plugins, or choose those that have them with --ranks.", ""};
    const struct catalog *own = capture_file_catalog(file);
    uint32_t number = current_rank(job)->number;
    bool is_placed = own->api.find_fact(&own->api, "start_unix_ns") ||
                     !own->api.find_fact(&own->api, "lost_chunks");
    bool good = (is_placed || job_notices_add(&job->notices, number, &unplaced)) &&
                (!job->has_dropped || job_notices_add(&job->notices, number, &dropped));
    for (size_t i = 0; good && i < own->notices.count - capture_file_damage_notices(file); i++)
        good = job_notices_add(&job->notices, number, &own->notices.items[i]);
    for (uint32_t i = 1; good && own->left_out && i <= skopa_map_count(own->left_out); i++) {
        skopa_track_id id = *(const skopa_track_id *)skopa_map_key(own->left_out, i);
        id += job->translation.group;
        good = skopa_map_intern(&job->merge->left_out, &id, sizeof id, NULL) != 0;
    }
    return good;
}

/* NULL if it is whole. */
static const char *find_problem(const skopa_catalog *own)
{
    const char *complete = own->find_fact(own, "complete");
    if (!complete || strcmp(complete, "1") == 0)
        return NULL;
    return own->find_fact(own, "exit_status") || own->find_fact(own, "lost_chunks")
               ? "a part of the recording is lost"
               : "the recording was killed, failed or still goes on";
}

/* For a rank that gives no records. */
static bool judge_absent(struct job *job, const struct parcel *last)
{
    static const char *const keys[] = {"exit_status", "signal", "duration_ns"};
    skopa_rank *rank = current_rank(job);
    const skopa_catalog *own = last->file ? &capture_file_catalog(last->file)->api : NULL;
    rank->state = own ? SKOPA_RANK_FILTERED : SKOPA_RANK_MISSING;
    rank->problem = own ? find_problem(own) : roster_problem(last->error.code);
    if (!job->first_failure.code) {
        job->first_failure = last->error;
        if (own && job->turns.count > 1)
            skopa_advise(&job->first_failure,
                         "That is of rank %u. Nothing fits in the others either.", rank->number);
    }
    bool good = true;
    for (size_t i = 0; own && good && i < SKOPA_COUNT_OF(keys); i++) {
        const char *value = own->find_fact(own, keys[i]);
        good = !value || catalog_set_rank_fact(&job->merge->catalog,
                                               job->turns.items[job->turn].rank_id, keys[i], value);
    }
    return good;
}

static bool judge_rank(struct job *job, const struct parcel *last)
{
    if (!last->file || last->is_filtered)
        return judge_absent(job, last);
    skopa_rank *rank = current_rank(job);
    const struct catalog *own = capture_file_catalog(last->file);
    rank->problem = last->error.code ? roster_problem(last->error.code) : find_problem(&own->api);
    rank->state = rank->problem ? SKOPA_RANK_INCOMPLETE : SKOPA_RANK_COMPLETE;
    job->places.items[job->turn] = capture_file_place(last->file);
    struct pattern_marks misfits = capture_file_misfits(last->file);
    job->misfits.processes &= misfits.processes;
    job->misfits.threads &= misfits.threads;
    job->misfits.regions &= misfits.regions;
    return take_remarks(job, last->file);
}

/* Lets go of a parcel whose records are used up. */
static bool finish_parcel(struct job *job, skopa_error *error)
{
    struct parcel *parcel = job->parcel;
    bool good = !parcel->is_last || job->is_repeat || judge_rank(job, parcel);
    job->has_dropped &= !parcel->is_last;
    job->turn += parcel->is_last;
    job->parcel = NULL;
    parcel_free(parcel);
    return good || skopa_fail_memory(error);
}

static bool check_patterns(const struct patterns *patterns, uint32_t misfits, const char *option,
                           skopa_error *error)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (misfits >> i & 1) {
            skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "--%s '%s' fits nothing in any chosen rank",
                       option, patterns->items[i]);
            return skopa_advise(error, "Given alone, it has skopa list the names that there are.");
        }
    }
    return true;
}

static bool conclude(struct job *job, skopa_error *error)
{
    const struct read_filter *filter = &job->options.filter;
    struct catalog *catalog = &job->merge->catalog;
    job->is_concluded = true;
    return job->is_repeat ||
           (check_patterns(&filter->processes, job->misfits.processes, "process", error) &&
            check_patterns(&filter->threads, job->misfits.threads, "thread", error) &&
            check_patterns(&filter->regions, job->misfits.regions, "region", error) &&
            ((job_facts_end(catalog) &&
              job_notices_publish(&job->notices, &job->strangers, job->folder, catalog)) ||
             skopa_fail_memory(error)));
}

enum read_result job_next(struct job *job, skopa_record *record, skopa_error *error)
{
    for (;;) {
        const struct parcel *parcel = job->parcel;
        if (parcel && job->words_used < parcel->words.count) {
            const skopa_record *next = (const void *)(parcel->words.items + job->words_used);
            memcpy(record, next, next->size);
            job->words_used += next->size / sizeof(uint64_t);
            if (merge_record(&job->translation, record))
                return READ_BATCH;
            job->has_dropped = true;
        } else if (job->turn == job->turns.count) {
            return job->is_concluded || conclude(job, error) ? READ_END : READ_FAILED;
        } else if (!(parcel ? finish_parcel(job, error) : take_parcel(job, error))) {
            return READ_FAILED;
        }
    }
}

static bool add_turn(struct job *job, struct turn turn, struct file_place place)
{
    struct turn *added = SKOPA_ARRAY_PUSH(&job->turns);
    struct feed_item *item = SKOPA_ARRAY_PUSH(&job->items);
    if (!added || !item || !SKOPA_ARRAY_RESIZE(&job->places, job->turns.count))
        return false;
    *added = turn;
    *item = (struct feed_item){job->merge->catalog.ranks.items[turn.rank_id - 1].number, place};
    return true;
}

static bool start_feed(struct job *job)
{
    job->feed = feed_start(job->folder, &job->options, job->items.items, job->items.count);
    return job->feed != NULL;
}

static bool plan_turns(struct job *job)
{
    const struct catalog *catalog = &job->merge->catalog;
    for (uint32_t id = 1; id <= catalog->ranks.count; id++) {
        const skopa_rank *rank = &catalog->ranks.items[id - 1];
        if (rank->state == SKOPA_RANK_PENDING &&
            !add_turn(job, (struct turn){.rank_id = id}, (struct file_place){.start = rank->start}))
            return false;
    }
    return true;
}

/* Goes on to the first rank that opens, for the facts that a filter sets. */
static bool find_first_rank(struct job *job, skopa_error *error)
{
    while (job->turn < job->turns.count) {
        if (!take_parcel(job, error))
            return false;
        if (job->translation.rank_id)
            return job_facts_begin(&job->merge->catalog) || skopa_fail_memory(error);
        if (!finish_parcel(job, error))
            return false;
    }
    *error = job->first_failure;
    return false;
}

static struct job *create(const char *folder, const struct read_options *options)
{
    struct job *job = calloc(1, sizeof *job);
    if (!job || !(job->folder = strdup(folder))) {
        free(job);
        return NULL;
    }
    job->options = *options;
    job->options.follow = false;
    job->options.filter.is_lenient = true;
    job->misfits = (struct pattern_marks){UINT32_MAX, UINT32_MAX, UINT32_MAX};
    return job;
}

struct job *job_open(const char *folder, const struct read_options *options, skopa_error *error)
{
    struct job *job = create(folder, options);
    if (job)
        job->merge = malloc(sizeof *job->merge);
    if (!job || !job->merge || !merge_init(job->merge) ||
        !catalog_set_window(&job->merge->catalog, options->from, options->to))
        skopa_fail_memory(error);
    else if (roster_call(folder, options->ranks, &job->merge->catalog, &job->strangers, error) &&
             ((plan_turns(job) && start_feed(job)) || skopa_fail_memory(error)) &&
             find_first_rank(job, error))
        return job;
    job_close(job);
    return NULL;
}

struct job *job_reopen(const struct job *first, skopa_error *error)
{
    struct job *job = create(first->folder, &first->options);
    bool good = job != NULL;
    if (good) {
        job->is_repeat = true;
        job->merge = first->merge;
    }
    for (size_t i = 0; good && i < first->turns.count; i++) {
        if (first->places.items[i].end_offset > 0)
            good = add_turn(job, first->turns.items[i], first->places.items[i]);
    }
    if (good && start_feed(job))
        return job;
    job_close(job);
    skopa_fail_memory(error);
    return NULL;
}

void job_close(struct job *job)
{
    if (!job)
        return;
    parcel_free(job->parcel);
    feed_stop(job->feed);
    if (job->merge && !job->is_repeat) {
        merge_free(job->merge);
        free(job->merge);
    }
    translation_free(&job->translation);
    job_notices_free(&job->notices);
    SKOPA_ARRAY_FREE(&job->strangers);
    SKOPA_ARRAY_FREE(&job->turns);
    SKOPA_ARRAY_FREE(&job->items);
    SKOPA_ARRAY_FREE(&job->places);
    free(job->folder);
    free(job);
}

const skopa_catalog *job_catalog(const struct job *job)
{
    return &job->merge->catalog.api;
}

double job_progress(const struct job *job)
{
    return job->turns.count ? (double)job->turn / (double)job->turns.count : 1;
}
