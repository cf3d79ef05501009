/* Reads the runs, and pairs each with the base's run of the same batch and round. */
#include "results.h"

#include <math.h>

enum { PROGRAM, MODE, IS_CURRENT, BATCH, ROUND, IS_OK, REASON, IS_FLOOR, FIRST_MEASURE };

static const char query[] =
    "SELECT program, mode, id IN (SELECT id FROM current_runs), batch, round, status = 'ok', "
    "reason, profiler_peak_is_floor" MEASURE_COLUMNS " FROM runs "
    "WHERE NOT ?2 OR batch = (SELECT max(batch) FROM runs) "
    "ORDER BY program, mode <> ?1, mode, batch, round";

/* Anybody may have edited the database. */
static const char *text_of(struct cell cell)
{
    return cell.type == CELL_TEXT ? cell.text : "";
}

static double number_of(struct cell cell)
{
    return cell.type == CELL_REAL && cell.real >= 0 && cell.real < 0x1p63 ? cell.real : NAN;
}

static uint64_t whole_of(struct cell cell)
{
    return isnan(number_of(cell)) ? 0 : (uint64_t)cell.real;
}

static struct result *find_result(struct results *results, const char *program, const char *mode,
                                  skopa_error *error)
{
    struct result *result = results->count ? &results->items[results->count - 1] : NULL;
    if (result && strcmp(result->program, program) == 0 && strcmp(result->mode, mode) == 0)
        return result;
    result = SKOPA_ARRAY_PUSH(results);
    if (!result) {
        skopa_fail_memory(error);
        return NULL;
    }
    result->program = pool_printf(&results->pool, error, "%s", program);
    result->mode = pool_printf(&results->pool, error, "%s", mode);
    result->is_base = strcmp(mode, results->choice->against) == 0;
    return result->program && result->mode ? result : NULL;
}

static bool take_row(void *context, const struct cell *cells, skopa_error *error)
{
    struct results *results = context;
    if (!choice_has(results->choice, text_of(cells[PROGRAM]), text_of(cells[MODE])))
        return true;
    struct result *result =
        find_result(results, text_of(cells[PROGRAM]), text_of(cells[MODE]), error);
    if (!result)
        return false;
    if (!whole_of(cells[IS_CURRENT])) {
        result->outdated++;
        return true;
    }
    if (!whole_of(cells[IS_OK])) {
        result->failures++;
        result->last_failure = pool_printf(&results->pool, error, "%s", text_of(cells[REASON]));
        return result->last_failure != NULL;
    }
    struct round_values *run = SKOPA_ARRAY_PUSH(&result->runs);
    if (!run)
        return skopa_fail_memory(error);
    run->when = whole_of(cells[BATCH]) << 32 | whole_of(cells[ROUND]);
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        run->values[i] = number_of(cells[FIRST_MEASURE + i]);
    result->profiler_peak_is_floor |= whole_of(cells[IS_FLOOR]) != 0;
    return true;
}

static int compare_values(const void *one, const void *other)
{
    double first = *(const double *)one;
    double second = *(const double *)other;
    return (first > second) - (first < second);
}

/* `values` has room for all the runs. */
static void summarise(struct result *result, size_t measure, double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < result->runs.count; i++) {
        values[count] = result->runs.items[i].values[measure];
        count += isnan(values[count]) ? 0 : 1;
    }
    qsort(values, count, sizeof *values, compare_values);
    result->figures[measure] =
        (struct figure){.runs = count,
                        .mean = paired_mean(values, count),
                        .median = count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN,
                        .ratio = {NAN, NAN, NAN}};
}

/* `values` has room for all the runs twice. */
static void compare(struct result *result, const struct result *base, size_t measure,
                    double *values)
{
    double *bases = values + result->runs.count;
    size_t count = 0;
    for (size_t i = 0, j = 0; i < result->runs.count; i++) {
        const struct round_values *run = &result->runs.items[i];
        while (j < base->runs.count && base->runs.items[j].when < run->when)
            j++;
        if (j == base->runs.count || base->runs.items[j].when != run->when)
            continue;
        values[count] = run->values[measure];
        bases[count] = base->runs.items[j].values[measure];
        count += !isnan(values[count]) && !isnan(bases[count]);
    }
    result->figures[measure].pairs = count;
    /* Nothing follows from a ratio to or of a least value. */
    if (measure != MEASURE_PROFILER_PEAK ||
        !(result->profiler_peak_is_floor || base->profiler_peak_is_floor))
        result->figures[measure].ratio = paired_ratio(values, bases, count);
}

bool results_read(struct results *results, struct ledger *ledger, const struct choice *choice,
                  skopa_error *error)
{
    *results = (struct results){.choice = choice};
    const struct cell parameters[] = {cell_text(choice->against),
                                      cell_unsigned(choice->only_latest)};
    struct sql_request request = {query, parameters, SKOPA_COUNT_OF(parameters), take_row, results};
    if (!ledger_query(ledger, &request, error))
        return false;
    const struct result *base = NULL;
    for (size_t i = 0; i < results->count; i++) {
        struct result *result = &results->items[i];
        double *values = calloc(2 * result->runs.count + 1, sizeof *values);
        if (!values)
            return skopa_fail_memory(error);
        if (result->is_base)
            base = result;
        for (size_t measure = 0; measure < MEASURE_COUNT; measure++) {
            summarise(result, measure, values);
            if (base && base != result && strcmp(base->program, result->program) == 0)
                compare(result, base, measure, values);
        }
        free(values);
    }
    return true;
}

void results_free(struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        SKOPA_ARRAY_FREE(&results->items[i].runs);
    SKOPA_ARRAY_FREE(results);
    pool_free(&results->pool);
}
