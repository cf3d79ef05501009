/* One sweep through time, with the regions that are open on each thread. */
#include "regions/interiors.h"

#include "compare.h"
#include "published.h"
#include "table/number.h"

#define NEVER UINT64_MAX

struct level {
    uint64_t end;
    uint32_t region;
};

/* Until when a thread is in some region of one name. So recursion counts a sample once, and a
 * thousand overlapping ranges cost a sample no more than one. */
struct cover {
    uint64_t until; /* 0 when it is not among its thread's */
    uint32_t region;
};

struct interior_thread {
    uint64_t credited;                /* self time is given out up to here */
    SKOPA_ARRAY(struct level) levels; /* the innermost last; their ends fall */
    SKOPA_ARRAY(struct cover *) covers;
};

struct tally_key {
    uint32_t region;
    skopa_string_id function; /* 0 for a sample with no stack */
    skopa_string_id module;
};

/* Gives the time up to `time` to whichever region was innermost. */
static void credit(struct interiors *interiors, struct interior_thread *thread, uint64_t time)
{
    while (thread->levels.count > 0) {
        const struct level *level = &thread->levels.items[thread->levels.count - 1];
        uint64_t until = level->end < time ? level->end : time;
        uint64_t span = until - thread->credited;
        struct interior *interior = &interiors->all.items[level->region];
        interior->self_ns =
            number_sum(interior->self_ns,
                       window_part(&interiors->profile->window, thread->credited, span, span));
        thread->credited = until;
        if (level->end > time)
            break;
        thread->levels.count--;
    }
    thread->credited = time;
}

static bool nest(struct interiors *interiors, struct interior_thread *thread, uint64_t start,
                 struct level level)
{
    credit(interiors, thread, start);
    /* One that this outlasts will never be the innermost again. */
    while (thread->levels.count > 0 &&
           thread->levels.items[thread->levels.count - 1].end <= level.end)
        thread->levels.count--;
    /* An open region has no duration, and so no self time either. */
    if (level.end == NEVER)
        return true;
    struct level *added = SKOPA_ARRAY_PUSH(&thread->levels);
    if (added)
        *added = level;
    return added != NULL;
}

static bool cover(struct interiors *interiors, skopa_track_id track, struct level level)
{
    uint32_t key[] = {track, level.region};
    interiors->covers.value_size = sizeof(struct cover);
    struct cover *found = skopa_map_put(&interiors->covers, key, sizeof key, NULL);
    if (!found || level.end <= found->until)
        return found != NULL;
    if (found->until == 0) {
        struct cover **listed = SKOPA_ARRAY_PUSH(&interiors->threads.items[track].covers);
        if (!listed)
            return false;
        *listed = found;
    }
    *found = (struct cover){level.end, level.region};
    return true;
}

static bool add_region(struct interiors *interiors, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct level level = {number_sum(record->time, values[SKOPA_REGION_DURATION].u),
                          regions_find(&interiors->profile->regions, record)};
    struct interior_thread *thread = SKOPA_ARRAY_REACH(&interiors->threads, record->track);
    struct interior *interior = SKOPA_ARRAY_REACH(&interiors->all, level.region);
    if (!thread || !interior)
        return false;
    bool nests = values[SKOPA_REGION_DEPTH].u != SKOPA_MISSING_UNSIGNED;
    interior->has_self |= nests && level.end != NEVER;
    return (!nests || nest(interiors, thread, record->time, level)) &&
           (interiors->profile->samples.count == 0 || cover(interiors, record->track, level));
}

static bool add_sample(struct interiors *interiors, const skopa_record *record)
{
    if (record->track >= interiors->threads.count)
        return true;
    const skopa_catalog *catalog = interiors->profile->catalog;
    const skopa_value *values = skopa_record_values(record);
    const skopa_stack *stack = catalog->stack(catalog, (uint32_t)values[SKOPA_SAMPLE_STACK].u);
    const skopa_frame *leaf = stack ? catalog->frame(catalog, stack->frame) : &(skopa_frame){0};
    struct interior_thread *thread = &interiors->threads.items[record->track];
    interiors->tallies.value_size = sizeof(struct tally);
    for (size_t i = thread->covers.count; i-- > 0;) {
        struct cover *each = thread->covers.items[i];
        if (each->until <= record->time) {
            each->until = 0;
            thread->covers.items[i] = thread->covers.items[--thread->covers.count];
            continue;
        }
        struct tally_key key = {each->region, leaf->function, leaf->module};
        struct tally *tally = skopa_map_put(&interiors->tallies, &key, sizeof key, NULL);
        if (!tally)
            return false;
        tally_add(tally, values[SKOPA_SAMPLE_WEIGHT].u);
    }
    return true;
}

bool interiors_consume(void *context, const skopa_batch *batch, skopa_error *error)
{
    struct interiors *interiors = context;
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        enum published kind = profile_kind(interiors->profile, record->schema);
        if ((kind == PUBLISHED_REGIONS && !add_region(interiors, record)) ||
            (kind == PUBLISHED_SAMPLES && !add_sample(interiors, record)))
            return skopa_fail_memory(error);
    }
    return true;
}

static int compare_functions(const void *first, const void *second)
{
    const struct interior_function *one = first;
    const struct interior_function *other = second;
    if (one->region != other->region)
        return one->region < other->region ? -1 : 1;
    if (one->samples.weight != other->samples.weight)
        return one->samples.weight > other->samples.weight ? -1 : 1;
    int order = strcmp(one->name, other->name);
    return order ? order : compare_text(one->module, other->module);
}

bool interiors_finish(struct interiors *interiors, skopa_error *error)
{
    const skopa_catalog *catalog = interiors->profile->catalog;
    for (size_t i = 0; i < interiors->threads.count; i++)
        credit(interiors, &interiors->threads.items[i], NEVER);
    if (!SKOPA_ARRAY_RESIZE(&interiors->functions, skopa_map_count(&interiors->tallies)))
        return skopa_fail_memory(error);
    for (uint32_t id = 1; id <= interiors->functions.count; id++) {
        const struct tally_key *key = skopa_map_key(&interiors->tallies, id);
        interiors->functions.items[id - 1] = (struct interior_function){
            key->function ? catalog->string(catalog, key->function) : "[no stack]",
            catalog->string(catalog, key->module),
            *(const struct tally *)skopa_map_value(&interiors->tallies, id), key->region};
    }
    skopa_map_free(&interiors->tallies);
    SKOPA_ARRAY_SORT(&interiors->functions, compare_functions);
    for (size_t i = 0; i < interiors->functions.count; i++) {
        const struct interior_function *function = &interiors->functions.items[i];
        struct interior *interior = &interiors->all.items[function->region];
        interior->sampled_ns = number_sum(interior->sampled_ns, function->samples.weight);
        if (interior->function_count++ == 0)
            interior->functions = function;
    }
    return true;
}

void interiors_free(struct interiors *interiors)
{
    for (size_t i = 0; i < interiors->threads.count; i++) {
        SKOPA_ARRAY_FREE(&interiors->threads.items[i].levels);
        SKOPA_ARRAY_FREE(&interiors->threads.items[i].covers);
    }
    SKOPA_ARRAY_FREE(&interiors->threads);
    SKOPA_ARRAY_FREE(&interiors->all);
    SKOPA_ARRAY_FREE(&interiors->functions);
    skopa_map_free(&interiors->covers);
    skopa_map_free(&interiors->tallies);
}

const struct interior *interiors_get(const struct interiors *interiors, uint32_t region)
{
    static const struct interior unknown;
    return region < interiors->all.count ? &interiors->all.items[region] : &unknown;
}
