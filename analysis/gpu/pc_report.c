/* Grouping sightings: each group's key is a sighting with all else blanked out. */
#include "gpu/pc_report.h"

#include "compare.h"
#include "table/number.h"

#include <fnmatch.h>
#include <regex.h>

#define MISSING SKOPA_MISSING_UNSIGNED
#define UNKNOWN_REASON "[unknown]"
/* In place of a level: the whole kernel. */
#define KERNELS PC_LEVELS

struct grouping {
    const skopa_catalog *catalog;
    enum pc_level level;
    skopa_map rows;   /* a struct pc_row by key */
    skopa_map stalls; /* a count by a row's id and a reason */
};

static struct gpu_sighting key_of(const struct gpu_sighting *sighting, enum pc_level level)
{
    struct gpu_sighting key = {.offset = MISSING, .line = MISSING, .kernel = sighting->kernel};
    if (level == PC_INSTRUCTIONS) {
        key.offset = sighting->offset;
        key.instruction = sighting->instruction;
    }
    if (level == PC_INSTRUCTIONS || level == PC_LINES) {
        key.file = sighting->file;
        key.line = sighting->line;
    }
    if (level == PC_STALLS)
        key.stall_reason = sighting->stall_reason;
    return key;
}

static int compare_null_last(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) : (one == NULL) - (other == NULL);
}

static bool add_stall(struct grouping *grouping, uint32_t row_id, skopa_string_id reason_id,
                      uint64_t count)
{
    uint32_t key[] = {row_id, reason_id};
    uint64_t *sum = skopa_map_put(&grouping->stalls, key, sizeof key, NULL);
    if (!sum)
        return false;
    *sum = number_sum(*sum, count);
    struct pc_row *row = skopa_map_value(&grouping->rows, row_id);
    const char *reason =
        reason_id ? grouping->catalog->string(grouping->catalog, reason_id) : UNKNOWN_REASON;
    if (*sum > row->stalled ||
        (*sum == row->stalled && compare_null_last(reason, row->stall_reason) < 0)) {
        row->stalled = *sum;
        row->stall_reason = reason;
    }
    return true;
}

static bool add_sighting(struct grouping *grouping, const struct gpu_sighting *sighting,
                         const struct gpu_sighting_total *total)
{
    const skopa_catalog *catalog = grouping->catalog;
    struct gpu_sighting key = key_of(sighting, grouping->level);
    bool added;
    uint32_t id = skopa_map_intern(&grouping->rows, &key, sizeof key, &added);
    if (!id)
        return false;
    struct pc_row *row = skopa_map_value(&grouping->rows, id);
    if (added)
        *row = (struct pc_row){.code_object = catalog->string(catalog, total->code_object),
                               .instruction = catalog->string(catalog, key.instruction),
                               .file = catalog->string(catalog, key.file),
                               .offset = key.offset,
                               .line = key.line};
    if (!row->source && key.line != MISSING)
        row->source = catalog->string(catalog, sighting->source);
    row->samples = number_sum(row->samples, total->count);
    if (sighting->state != WAVE_UNKNOWN)
        row->explained = number_sum(row->explained, total->count);
    if (sighting->state == WAVE_ISSUED)
        row->issued = number_sum(row->issued, total->count);
    return sighting->state != WAVE_STALLED ||
           add_stall(grouping, id, sighting->stall_reason, total->count);
}

/* `places` has each kernel's place in the report, by the id of its name, counting from 1. */
static bool place_row(struct pc_report *report, skopa_map *places, const struct grouping *grouping,
                      uint32_t id)
{
    const struct gpu_sighting *key = skopa_map_key(&grouping->rows, id);
    const struct pc_row *row = skopa_map_value(&grouping->rows, id);
    uint32_t place = skopa_map_intern(places, &key->kernel, sizeof key->kernel, NULL);
    struct pc_kernel *kernel = place ? SKOPA_ARRAY_REACH(&report->kernels, place - 1) : NULL;
    if (!kernel)
        return false;
    kernel->has_lines |= row->line != MISSING;
    report->has_instructions |= row->instruction != NULL;
    report->has_stalls |= row->explained > 0;
    if (grouping->level == KERNELS) {
        kernel->name = grouping->catalog->string(grouping->catalog, key->kernel);
        kernel->total = *row;
        kernel->is_chosen = true;
        return true;
    }
    struct pc_rows *rows = &kernel->levels[grouping->level];
    struct pc_row *slot = SKOPA_ARRAY_PUSH(&rows->list);
    if (slot)
        *slot = *row;
    rows->shown = rows->list.count;
    return slot != NULL;
}

static bool group(struct pc_report *report, skopa_map *places, const struct profile *profile,
                  enum pc_level level)
{
    const skopa_map *sightings = &profile->gpu_samples.sightings;
    struct grouping grouping = {.catalog = profile->catalog,
                                .level = level,
                                .rows.value_size = sizeof(struct pc_row),
                                .stalls.value_size = sizeof(uint64_t)};
    bool good = true;
    for (uint32_t id = 1; good && id <= skopa_map_count(sightings); id++) {
        const struct gpu_sighting *sighting = skopa_map_key(sightings, id);
        good = (level == PC_STALLS && sighting->state != WAVE_STALLED) ||
               add_sighting(&grouping, sighting, skopa_map_value(sightings, id));
    }
    for (uint32_t id = 1; good && id <= skopa_map_count(&grouping.rows); id++)
        good = place_row(report, places, &grouping, id);
    skopa_map_free(&grouping.rows);
    skopa_map_free(&grouping.stalls);
    return good;
}

static int compare_places(const void *first, const void *second)
{
    const struct pc_row *one = first;
    const struct pc_row *other = second;
    int order = compare_rising(one->offset, other->offset);
    order = order ? order : compare_null_last(one->file, other->file);
    order = order ? order : compare_rising(one->line, other->line);
    order = order ? order : compare_null_last(one->instruction, other->instruction);
    return order ? order : compare_null_last(one->stall_reason, other->stall_reason);
}

static int compare_counts(const void *first, const void *second)
{
    const struct pc_row *one = first;
    const struct pc_row *other = second;
    int order = compare_rising(other->samples, one->samples);
    return order ? order : compare_places(first, second);
}

static int compare_kernels(const void *first, const void *second)
{
    const struct pc_kernel *one = first;
    const struct pc_kernel *other = second;
    int order = compare_rising(other->total.samples, one->total.samples);
    return order ? order : compare_null_last(one->name, other->name);
}

bool pc_report_build(struct pc_report *report, const struct profile *profile, skopa_error *error)
{
    *report = (struct pc_report){.samples = profile->gpu_samples.count};
    skopa_map places = {0};
    bool good = true;
    for (enum pc_level level = 0; good && level <= KERNELS; level++)
        good = group(report, &places, profile, level);
    skopa_map_free(&places);
    if (!good)
        return skopa_fail_memory(error);
    SKOPA_ARRAY_SORT(&report->kernels, compare_kernels);
    for (size_t i = 0; i < report->kernels.count; i++) {
        for (enum pc_level level = 0; level < PC_LEVELS; level++)
            SKOPA_ARRAY_SORT(&report->kernels.items[i].levels[level].list, compare_counts);
    }
    return true;
}

void pc_report_free(struct pc_report *report)
{
    for (size_t i = 0; i < report->kernels.count; i++) {
        for (enum pc_level level = 0; level < PC_LEVELS; level++)
            SKOPA_ARRAY_FREE(&report->kernels.items[i].levels[level].list);
    }
    SKOPA_ARRAY_FREE(&report->kernels);
}

static void arrange_rows(struct pc_rows *rows, size_t limit, enum pc_order order)
{
    if (rows->shown > limit)
        rows->shown = limit;
    if (order == PC_BY_OFFSET && rows->shown > 1)
        qsort(rows->list.items, rows->shown, sizeof(struct pc_row), compare_places);
}

void pc_report_arrange(struct pc_report *report, size_t limit, enum pc_order order)
{
    for (size_t i = 0; i < report->kernels.count; i++) {
        arrange_rows(&report->kernels.items[i].levels[PC_INSTRUCTIONS], limit, order);
        arrange_rows(&report->kernels.items[i].levels[PC_LINES], limit, order);
    }
}

static bool name_matches(const char *name, const char *pattern, const regex_t *expression)
{
    return name && (strstr(name, pattern) || fnmatch(pattern, name, 0) == 0 ||
                    (expression && regexec(expression, name, 0, NULL, 0) == 0));
}

bool pc_report_choose(struct pc_report *report, const char *pattern)
{
    bool is_index = pattern[strspn(pattern, "0123456789")] == '\0';
    regex_t expression;
    bool is_expression = !is_index && regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) == 0;
    bool has_any = false;
    for (size_t i = 0; i < report->kernels.count; i++) {
        struct pc_kernel *kernel = &report->kernels.items[i];
        kernel->is_chosen =
            is_index ? strtoull(pattern, NULL, 10) == i
                     : name_matches(kernel->name, pattern, is_expression ? &expression : NULL);
        has_any |= kernel->is_chosen;
    }
    if (is_expression)
        regfree(&expression);
    return has_any;
}
