/* The folded exporter: a line `root;caller;leaf weight` for each stack, as flamegraph.pl and
 * speedscope read. Stacks that read the same are one line, and the lines are sorted. */
#include "digest.h"
#include "table/escape.h"
#include "table/number.h"

#include <skopa/util/file.h>

#include <inttypes.h>

#define OUTPUT "stacks.folded"
#define WRITE_SIZE 65536

enum { TIME_CPU, TIME_WAITING, TIME_BOTH };
static const char *const times[] = {"cpu", "waiting", "both", NULL};
enum { SPLIT_NONE, SPLIT_RANK, SPLIT_PROCESS, SPLIT_THREAD };
static const char *const splits[] = {"none", "rank", "process", "thread", NULL};

static const skopa_option options[] = {
    {.name = "time",
     .type = SKOPA_OPTION_CHOICE,
     .default_value = "cpu",
     .help = "The time on a CPU, the time spent waiting, or both",
     .choices = times},
    {.name = "split",
     .type = SKOPA_OPTION_CHOICE,
     .default_value = "none",
     .help =
         "Begin each stack with its rank in a job; with its process too; or with its thread too",
     .choices = splits},
};

struct line {
    const char *const *names; /* the leaf first */
    size_t count;
    uint64_t weight;
};

struct folding {
    const struct digest *digest;
    skopa_map names;                     /* as they are written */
    SKOPA_ARRAY(const char *) by_string; /* a function's key in `names`, by the id of its name */
    SKOPA_ARRAY(const char *) path;      /* the names of the line being made */
    skopa_map weights;                   /* a path to its uint64_t */
    bool failed;                         /* out of memory */
};

/* The format has no escapes: ';' parts frames, and a number after a space may pass for a weight. */
static void defuse(char *name, size_t size)
{
    for (char *at = name; (at = memchr(at, ';', size - (size_t)(at - name)));)
        *at = ':';
    char *space = strrchr(name, ' ');
    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
}

static const char *intern(struct folding *folding, const char *text)
{
    skopa_buffer escaped = {0};
    escape_terminal(&escaped, *text ? text : "[unnamed]");
    size_t size = escaped.size;
    char *name = skopa_buffer_take(&escaped);
    if (name)
        defuse(name, size);
    uint32_t id = name ? skopa_map_intern(&folding->names, name, size, NULL) : 0;
    free(name);
    return id ? skopa_map_key(&folding->names, id) : NULL;
}

static void push(struct folding *folding, const char *interned)
{
    const char **name = interned ? SKOPA_ARRAY_PUSH(&folding->path) : NULL;
    if (name)
        *name = interned;
    folding->failed |= !name;
}

SKOPA_PRINTF(2, 3)
static void push_format(struct folding *folding, const char *format, ...)
{
    skopa_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    skopa_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    push(folding, text.failed ? NULL : intern(folding, skopa_buffer_text(&text)));
    skopa_buffer_free(&text);
}

static void push_stack(struct folding *folding, skopa_stack_id id)
{
    const skopa_catalog *catalog = folding->digest->host->catalog;
    const skopa_stack *leaf = catalog->stack(catalog, id);
    for (const skopa_stack *stack = leaf; stack; stack = catalog->stack(catalog, stack->caller)) {
        skopa_string_id function = catalog->frame(catalog, stack->frame)->function;
        const char **name = SKOPA_ARRAY_REACH(&folding->by_string, function);
        if (name && !*name)
            *name = intern(folding, catalog->string(catalog, function));
        push(folding, name ? *name : NULL);
    }
    if (!leaf || leaf->status == SKOPA_STACK_CUT)
        push_format(folding, "%s", leaf ? "[cut]" : "[no stack]");
}

static void push_task(struct folding *folding, skopa_track_id id)
{
    const struct digest *digest = folding->digest;
    const skopa_catalog *catalog = digest->host->catalog;
    const skopa_track *track = catalog->track(catalog, id);
    int64_t split = digest_setting(digest, "split")->integer;
    if (!track || split == SPLIT_NONE)
        return;
    const char *thread = digest_task_name(digest, id, SKOPA_TRACK_THREAD);
    const char *process = digest_task_name(digest, id, SKOPA_TRACK_PROCESS);
    if (split == SPLIT_THREAD)
        push_format(folding, "%s (tid %d)", thread ? thread : "thread", track->tid);
    if (split >= SPLIT_PROCESS)
        push_format(folding, "%s (pid %d)", process ? process : "process", track->pid);
    if (track->rank)
        push_format(folding, "[rank %" PRIu32 "]", catalog->rank(catalog, track->rank)->number);
}

static void end_path(struct folding *folding, uint64_t weight)
{
    if (!folding->failed && weight > 0) {
        uint64_t *sum = skopa_map_put(&folding->weights, folding->path.items,
                                      folding->path.count * sizeof(char *), NULL);
        if (sum)
            *sum = number_sum(*sum, weight);
        folding->failed = !sum;
    }
    folding->path.count = 0;
}

static void fold(struct folding *folding, int64_t time)
{
    const struct digest *digest = folding->digest;
    const skopa_catalog *catalog = digest->host->catalog;
    for (size_t i = 0; !folding->failed && i < stack_totals_count(&digest->totals); i++) {
        const struct stack_total *total = stack_totals_get(&digest->totals, i);
        bool is_wait = total->activity == ACTIVITY_WAITING;
        if (time == (is_wait ? TIME_CPU : TIME_WAITING))
            continue;
        const char *reason = catalog->string(catalog, total->reason);
        if (is_wait)
            push_format(folding, "[waiting%s%s]", reason ? ": " : "", reason ? reason : "");
        push_stack(folding, total->stack);
        push_task(folding, total->track);
        end_path(folding, total->tally.weight);
    }
    if (time == TIME_WAITING)
        return;
    struct cpu_time cpu = profile_cpu_time(&digest->profile);
    push_format(folding, "[kernel]");
    end_path(folding, cpu.kernel);
    push_format(folding, "[unsampled]");
    end_path(folding, cpu.unsampled);
}

static int compare_lines(const void *first, const void *second)
{
    const struct line *one = first;
    const struct line *other = second;
    for (size_t i = one->count, k = other->count; i-- > 0 && k-- > 0;) {
        if (one->names[i] != other->names[k])
            return strcmp(one->names[i], other->names[k]);
    }
    return (one->count > other->count) - (one->count < other->count);
}

static bool write_lines(const skopa_map *weights, int file, const char *path, skopa_error *error)
{
    SKOPA_ARRAY(struct line) lines = {0};
    if (!SKOPA_ARRAY_RESIZE(&lines, skopa_map_count(weights)))
        return skopa_fail_memory(error);
    for (uint32_t id = 1; id <= lines.count; id++)
        lines.items[id - 1] = (struct line){skopa_map_key(weights, id),
                                            skopa_map_key_size(weights, id) / sizeof(char *),
                                            *(const uint64_t *)skopa_map_value(weights, id)};
    SKOPA_ARRAY_SORT(&lines, compare_lines);
    skopa_buffer out = {0};
    bool good = true;
    for (size_t i = 0; good && i < lines.count; i++) {
        for (size_t depth = lines.items[i].count; depth-- > 0;) {
            skopa_buffer_add_text(&out, lines.items[i].names[depth]);
            skopa_buffer_add_char(&out, depth ? ';' : ' ');
        }
        skopa_buffer_printf(&out, "%" PRIu64 "\n", lines.items[i].weight);
        if (out.size >= WRITE_SIZE || i + 1 == lines.count)
            good = skopa_file_drain(file, path, &out, error);
    }
    skopa_buffer_free(&out);
    SKOPA_ARRAY_FREE(&lines);
    return good;
}

static bool write_stacks(const struct digest *digest, int file, skopa_error *error)
{
    struct folding folding = {.digest = digest, .weights.value_size = sizeof(uint64_t)};
    int64_t time = digest_setting(digest, "time")->integer;
    fold(&folding, time);
    bool good = folding.failed ? skopa_fail_memory(error)
                               : write_lines(&folding.weights, file, digest->host->path, error);
    if (time != TIME_WAITING)
        digest_warn_if_empty(digest, ACTIVITY_CPU);
    if (time != TIME_CPU)
        digest_warn_if_empty(digest, ACTIVITY_WAITING);
    skopa_map_free(&folding.weights);
    skopa_map_free(&folding.names);
    SKOPA_ARRAY_FREE(&folding.by_string);
    SKOPA_ARRAY_FREE(&folding.path);
    return good;
}

static void *create(const skopa_export_host *host, skopa_error *error)
{
    struct digest *digest = digest_create(host, write_stacks, error);
    if (digest)
        digest->totals.joins_threads = digest_setting(digest, "split")->integer == SPLIT_NONE;
    return digest;
}

static const skopa_exporter exporter =
    DIGEST_EXPORTER(OUTPUT, create, digest_consume, digest_destroy);

const skopa_plugin skopa_plugin_entry =
    SKOPA_EXPORTER_PLUGIN("folded", SKOPA_VERSION, "Folded stacks for flame graph tools",
                          SKOPA_OPTIONS(options), &exporter);
