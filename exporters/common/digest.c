/* Adding up a capture for an exporter, and putting its one file in place. */
#include "digest.h"

#include "ranks/job_extent.h"
#include "table/number.h"

#include <skopa/util/file.h>

/* Telling threads apart takes memory for each rank's stacks over again. */
#define MOST_RANKS_APART 128

struct digest digest_make(const skopa_export_host *host, digest_writer *write)
{
    const skopa_catalog *catalog = host->catalog;
    struct digest digest = {.host = host,
                            .write = write,
                            .profile = profile_make(catalog),
                            .totals = stack_totals_make(catalog)};
    digest.totals.joins_threads = catalog->count(catalog, SKOPA_CATALOG_RANKS) > MOST_RANKS_APART;
    return digest;
}

void *digest_create(const skopa_export_host *host, digest_writer *write, skopa_error *error)
{
    struct digest *digest = malloc(sizeof *digest);
    if (!digest) {
        skopa_fail_memory(error);
        return NULL;
    }
    *digest = digest_make(host, write);
    digest->profile.ignores_regions = true;
    return digest;
}

void digest_destroy(void *self)
{
    struct digest *digest = self;
    stack_totals_free(&digest->totals);
    profile_free(&digest->profile);
    free(digest);
}

bool digest_consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    struct digest *digest = self;
    return profile_consume(&digest->profile, batch, error) &&
           stack_totals_consume(&digest->totals, batch, error);
}

static bool write_file(const struct digest *digest, const char *path, skopa_error *error)
{
    int file = skopa_file_create(path, error);
    if (file < 0)
        return false;
    if (digest->write(digest, file, error))
        return skopa_file_close(file, path, error);
    (void)close(file);
    return false;
}

bool digest_flush(void *self, skopa_error *error)
{
    const struct digest *digest = self;
    const char *path = digest->host->path;
    char *unfinished;
    if (asprintf(&unfinished, "%s" DIGEST_UNFINISHED, path) < 0)
        return skopa_fail_memory(error);
    bool good = write_file(digest, unfinished, error) &&
                (rename(unfinished, path) == 0 ||
                 skopa_fail_errno(error, errno, "cannot replace %s", path));
    if (!good)
        (void)unlink(unfinished);
    free(unfinished);
    return good;
}

bool digest_finish(void *self, skopa_error *error)
{
    struct digest *digest = self;
    digest->is_final = true;
    return digest->host->live ? digest_flush(digest, error)
                              : write_file(digest, digest->host->path, error);
}

static void add_window(const struct window *window, skopa_buffer *out)
{
    skopa_buffer_add_text(out, "Only from ");
    number_add_duration(out, (double)window->from);
    if (window->to != UINT64_MAX) {
        skopa_buffer_add_text(out, " to ");
        number_add_duration(out, (double)window->to);
    }
    skopa_buffer_add_text(out, ".\n");
}

void digest_add_caveats(const struct digest *digest, skopa_buffer *out)
{
    const struct profile *profile = &digest->profile;
    uint64_t complete = 0;
    (void)facts_number(profile->catalog, "complete", &complete);
    if (profile->is_job) {
        skopa_buffer_add_text(out, "The sum of ");
        job_extent_describe(profile->catalog, out);
        skopa_buffer_add_text(out, ".\n");
    }
    if (!complete)
        skopa_buffer_add_text(out, "The capture is INCOMPLETE.\n");
    if (profile->window.is_set)
        add_window(&profile->window, out);
    const char *filter = facts_filter(profile->catalog);
    if (filter)
        skopa_buffer_printf(out, "Filtered by %s.\n", filter);
    const char *selection = facts_selection(profile->catalog);
    if (selection && !(filter && strstr(filter, selection)))
        skopa_buffer_printf(out, "Selected: %s.\n", selection);
    uint64_t lost = profile_may_have_lost(profile, SKOPA_SUBJECT_SAMPLES);
    if (lost > 0) {
        skopa_buffer_add_text(out, "Records lost: ");
        number_add_count(out, lost);
        skopa_buffer_add_text(out, ".\n");
    }
}

const char *digest_task_name(const struct digest *digest, skopa_track_id track,
                             enum skopa_track_kind kind)
{
    const skopa_catalog *catalog = digest->host->catalog;
    const skopa_track *task = catalog->track(catalog, track);
    while (task && task->kind != kind)
        task = catalog->track(catalog, task->parent);
    return task ? catalog->string(catalog, task->name) : NULL;
}

void digest_warn_if_empty(const struct digest *digest, enum activity activity)
{
    if (!digest->is_final || digest->totals.sums[activity].count > 0)
        return;
    bool is_cpu = activity == ACTIVITY_CPU;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "there are no %s to show", is_cpu ? "CPU samples" : "waits");
    const char *widening = facts_widening(digest->host->catalog);
    skopa_advise(&notice, "%s",
                 widening ? widening
                 : is_cpu ? "The collector pcsample takes them: skopa run -c hotspots"
                          : "The collector threads records them: skopa run -c threading");
    digest->host->notice(digest->host, &notice);
}

void digest_tell_if_joined(const struct digest *digest)
{
    if (!digest->totals.joins_threads)
        return;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK,
               "with more than %d ranks, the stacks of all ranks and threads are added up",
               MOST_RANKS_APART);
    skopa_advise(&notice, "To tell them apart, choose fewer with --ranks LIST.");
    digest->host->notice(digest->host, &notice);
}
