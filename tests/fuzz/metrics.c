/* An input is a file of metrics, and then the formula of a config, after "\n--formula ".
 *
 * Each metric is refused with a cause, or is written out in events that are all ordered. It then
 * has the value that comes of working its definitions out one by one. */
#include "common/metrics/request.h"
#include "fuzz.h"

#include <skopa/util/formula.h>
#include <skopa/util/map.h>

#include <math.h>

#define MOST_METRICS 6
#define OWN_METRIC "mine"

static bool identify(struct kinds *kinds, skopa_error *error)
{
    (void)error;
    kinds->items[0].core = plugin_family.cores[0];
    return true;
}

const struct family plugin_family = {.cores = (const char *const[]){"zen6", NULL},
                                     .identify = identify};

struct host {
    skopa_host api;
    skopa_setting core_file, events, metrics, formulas;
};

static const skopa_setting *find_setting(const skopa_host *api, const char *name)
{
    const struct host *host = (const struct host *)api;
    return strcmp(name, "core_file") == 0 ? &host->core_file
           : strcmp(name, "events") == 0  ? &host->events
           : strcmp(name, "metrics") == 0 ? &host->metrics
                                          : &host->formulas;
}

/* Events that count the same have one value. */
static double value_of(const struct encoding *event)
{
    return 1 + skopa_map_hash(&event->attributes, sizeof event->attributes) % 1000;
}

typedef double name_valuer(struct request *request, const char *name);

/* NOLINTBEGIN(misc-no-recursion): a metric that was accepted nests to a bounded depth. */
static double evaluate(struct request *request, const char *text, name_valuer *value)
{
    skopa_formula formula;
    skopa_error error;
    double values[SKOPA_FORMULA_MAX_NAMES] = {0};
    char *exact = fuzz_copy_text(text, strlen(text));
    EXPECT_OK(skopa_formula_parse(exact, &formula, &error), &error);
    for (size_t i = 0; i < formula.name_count; i++) {
        char *name = fuzz_copy_text(formula.names[i].text, formula.names[i].length);
        values[i] = value(request, name);
        free(name);
    }
    free(exact);
    return skopa_formula_evaluate(&formula, values);
}

static double value_as_defined(struct request *request, const char *name)
{
    struct vocabulary *vocabulary = &request->parts[0].vocabulary;
    const struct definition *definition = model_find(&vocabulary->model, name);
    if (definition && definition->formula)
        return evaluate(request, definition->formula, value_as_defined);
    struct encoding event;
    skopa_error error;
    EXPECT_OK(vocabulary_encode(vocabulary, name, 0, &event, &error), &error);
    return value_of(&event);
}
/* NOLINTEND(misc-no-recursion) */

static double value_as_ordered(struct request *request, const char *name)
{
    const struct encoding *event = encodings_find(&request->parts[0].events, name);
    event = event ? event : encodings_find(&request->software, name);
    EXPECT(event);
    return value_of(event);
}

static void check_order(struct request *request)
{
    const struct order *order = &request->orders[0];
    for (size_t i = 0; i < order->metric_count; i++) {
        const struct order_metric *metric = &order->metrics[i];
        EXPECT(!metric->formula != !metric->reason);
        if (!metric->formula)
            continue;
        double ordered = evaluate(request, metric->formula, value_as_ordered);
        double defined = value_as_defined(request, metric->name);
        if (ordered != defined && !(isnan(ordered) && isnan(defined)))
            fuzz_abort(__FILE__, __LINE__, "written out, it has the same value", metric->formula);
    }
}

static void read_request(struct request *request, struct host *host)
{
    skopa_error error = {0};
    EXPECT_OK(request_open(request, &host->api, NULL, &error), &error);
    struct vocabulary *vocabulary = &request->parts[0].vocabulary;
    if (!vocabulary_load(vocabulary, &error)) {
        fuzz_expect_cause(&error);
        return;
    }
    /* The file's own metrics, and its last set. */
    const struct model *model = &vocabulary->model;
    const char *names[MOST_METRICS] = {0};
    size_t count = 0;
    for (size_t i = model->definitions.count; i-- > 0 && count < MOST_METRICS;) {
        const struct definition *each = &model->definitions.items[i];
        if (each->kind == DEFINITION_METRIC ? each->formula || each->reason
                                            : each->kind == DEFINITION_SET && count == 0)
            names[count++] = each->name;
    }
    host->metrics = (skopa_setting){.count = count, .items = names};
    if (request_read(request, &host->api, &error))
        check_order(request);
    else
        fuzz_expect_cause(&error);
    host->metrics = (skopa_setting){0};
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    const uint8_t *file = bytes;
    fuzz_write_file("core.metrics", file, fuzz_take_piece(&bytes, &size, "\n--formula "));
    char *formula = fuzz_copy_text(bytes, size);
    struct host host = {.api.setting = find_setting,
                        .core_file = {.present = true, .text = "/core.metrics"},
                        .formulas = {.count = size > 0,
                                     .keys = (const char *[]){OWN_METRIC},
                                     .items = (const char *[]){formula}}};
    struct request request = {0};
    read_request(&request, &host);
    request_free(&request);
    free(formula);
    return true;
}
