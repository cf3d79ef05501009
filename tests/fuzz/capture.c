/* An input is a byte of choices, a byte for the view, and a recipe. That makes a capture or a job,
 * which gives all its tables and one report, or a reason. */
#include "capture.h"

#include "base/pool.h"
#include "capture/decoder.h"
#include "capture/file.h"
#include "capture/format.h"
#include "capture/rereading.h"
#include "fuzz.h"
#include "recipe.h"
#include "records/dataset.h"
#include "report/view.h"

#include <skopa/ext/rereading.h>

#include <pthread.h>
#include <sys/stat.h>

enum { AS_JOB = 1, IN_WINDOW = 2, IN_REGION = 4, OF_THREAD = 8, NO_FILTER = 48, JOINED = 64 };

#define MOST_TABLES 512

static size_t accepted;

struct exporting {
    skopa_export_host host;
    struct rereading rereading;
};

/* Renders each table as JSON, which reads every cell. */
struct store {
    struct table_store api;
    struct table_renderer renderers[MOST_TABLES];
    size_t count;
    skopa_buffer out;
};

static struct table_sink *open_table(struct table_store *api, skopa_error *error)
{
    struct store *store = (struct store *)api;
    if (store->count == MOST_TABLES) {
        skopa_fail_memory(error);
        return NULL;
    }
    store->renderers[store->count] = table_renderer_make(TABLE_JSON, &store->out);
    return &store->renderers[store->count++].sink;
}

static bool reread(const skopa_export_host *host, const char *const *schemas,
                   batch_consumer *consume, void *context, skopa_error *error)
{
    struct rereading rereading = ((const struct exporting *)host)->rereading;
    bool good = rereading_read(&rereading, schemas, consume, context, error);
    rereading_free(&rereading);
    return good;
}

/* A thread that sorts meanwhile would make the coverage differ from run to run. */
static void ignore_expectation(const skopa_export_host *host, const char *const *schemas)
{
    (void)host;
    (void)schemas;
}

static const void *find_extension(const skopa_export_host *host, const char *name)
{
    static const skopa_rereading rereading = {sizeof rereading, reread, ignore_expectation};
    (void)host;
    return strcmp(name, SKOPA_EXT_REREADING) == 0 ? &rereading : NULL;
}

static bool consume(void *dataset, const skopa_batch *batch, skopa_error *error)
{
    return dataset_consume(dataset, batch, error);
}

static bool make_tables(const char *path, const struct read_options *options, bool can_join,
                        skopa_error *error)
{
    struct reader *reader = reader_open(path, options, error);
    if (!reader)
        return false;
    struct exporting exporting = {{.size = sizeof exporting.host,
                                   .catalog = reader_catalog(reader),
                                   .extension = find_extension},
                                  {.first = reader, .sort_folder = "."}};
    struct store store = {.api = {open_table, can_join}};
    struct dataset *dataset = dataset_create(&exporting.host, &store.api, error);
    bool good = dataset && reader_read_all(reader, consume, dataset, error) &&
                dataset_finish(dataset, error);
    dataset_destroy(dataset);
    for (size_t i = 0; i < store.count; i++)
        table_renderer_free(&store.renderers[i]);
    skopa_buffer_free(&store.out);
    reader_close(reader);
    return good;
}

static bool report(const char *path, const struct read_options *read, uint8_t choice,
                   skopa_error *error)
{
    static view_function *const views[] = {view_summary,  view_functions,        view_callers,
                                           view_counters, view_metrics,          view_pc,
                                           view_regions,  view_region_functions, view_threads,
                                           view_ranks,    view_kernels,          view_gpu_counters};
    const struct view_options options = {.read = *read, .format = TABLE_TEXT};
    FILE *stream = fopen("report", "we");
    if (!stream)
        abort();
    bool good = view_print(views[choice % SKOPA_COUNT_OF(views)], path, &options, stream, error);
    (void)fclose(stream);
    return good;
}

static void write_capture(const char *path, const uint8_t *bytes, size_t size, const char *rank)
{
    skopa_buffer capture = {0};
    recipe_cook(bytes, size, rank, &capture);
    fuzz_write_file(path, capture.data, capture.size);
    skopa_buffer_free(&capture);
}

/* The second rank has the first half of the recipe, so the two have much in common. */
static void write_job(const uint8_t *bytes, size_t size)
{
    (void)mkdir("job", 0755);
    (void)mkdir("job/rank-0", 0755);
    (void)mkdir("job/rank-1", 0755);
    write_capture("job/rank-0/" CAPTURE_FILE_NAME, bytes, size, "0");
    write_capture("job/rank-1/" CAPTURE_FILE_NAME, bytes, size / 2, "1");
}

static struct read_options choose_part(uint8_t choices)
{
    struct read_options options = {0};
    if (choices & NO_FILTER)
        return options;
    options.from = choices & IN_WINDOW ? 2 : 0;
    options.to = choices & IN_WINDOW ? 300000000 : 0;
    options.filter.regions = (struct patterns){{"*"}, choices & IN_REGION ? 1 : 0};
    options.filter.threads = (struct patterns){{"[ab]*"}, choices & OF_THREAD ? 1 : 0};
    return options;
}

/* A refusal must say why. So small a capture never needs all the memory. */
static void check_refusal(bool good, const skopa_error *error)
{
    EXPECT_OK(good || (error->what[0] && error->code != SKOPA_ERROR_LIMIT), error);
}

/* The reader's buffer has room to spare, which would hide a small overrun from a sanitizer. So the
 * decoder gets copies, on any of a job's threads, that last until the input is done with. */
static pthread_mutex_t contents_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pool contents;

void __real_decoder_begin(struct decoder *decoder, const void *content, size_t size);
void __wrap_decoder_begin(struct decoder *decoder, const void *content, size_t size);

void __wrap_decoder_begin(struct decoder *decoder, const void *content, size_t size)
{
    skopa_error error;
    (void)pthread_mutex_lock(&contents_lock);
    const void *copy = pool_keep(&contents, fuzz_copy(content, size), &error);
    (void)pthread_mutex_unlock(&contents_lock);
    EXPECT(copy);
    __real_decoder_begin(decoder, copy, size);
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    if (size < 2)
        return false;
    const char *path = bytes[0] & AS_JOB ? "job" : CAPTURE_FILE_NAME;
    if (bytes[0] & AS_JOB)
        write_job(bytes + 2, size - 2);
    else
        write_capture(path, bytes + 2, size - 2, NULL);
    const struct read_options options = choose_part(bytes[0]);
    skopa_error error = {0};
    bool good = make_tables(path, &options, bytes[0] & JOINED, &error);
    check_refusal(good, &error);
    accepted += good;
    error = (skopa_error){0};
    check_refusal(report(path, &options, bytes[1], &error), &error);
    pool_free(&contents);
    return true;
}

size_t fuzz_capture_accepted(void)
{
    return accepted;
}
