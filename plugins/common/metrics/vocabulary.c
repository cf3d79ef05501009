/* The sources are asked in the order of their cost: an alias needs no file, and libpfm4 takes
 * milliseconds to load. */
#include "common/metrics/vocabulary.h"

#include "common/event.h"
#include "common/metrics/aliases.h"

bool vocabulary_load(struct vocabulary *vocabulary, skopa_error *error)
{
    if (vocabulary->folder)
        return true;
    const char *folder = vocabulary->folder = model_find_folder(error);
    if (folder && vocabulary->file)
        return model_read_file(&vocabulary->model, folder, vocabulary->file, error);
    return folder && model_read_core(&vocabulary->model, folder, vocabulary->kind->core, error);
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    free(vocabulary->folder);
    model_free(&vocabulary->model);
    model_free(&vocabulary->others);
}

static enum encoding_answer find_elsewhere(struct vocabulary *vocabulary, const char *name,
                                           struct encoding *encoding, skopa_error *error)
{
    bool is_loaded = vocabulary->others.paths.count > 0;
    for (const char *const *core = vocabulary->family->cores; !is_loaded && *core; core++) {
        if (!model_read_core(&vocabulary->others, vocabulary->folder, *core, error))
            return ENCODING_FAILED;
    }
    if (!encoding_from_model(&vocabulary->others, name, encoding))
        return ENCODING_UNKNOWN;
    (void)snprintf(encoding->obstacle, sizeof encoding->obstacle, "not an event of %s",
                   vocabulary->core);
    return ENCODING_FOUND;
}

static enum encoding_answer find(struct vocabulary *vocabulary, const char *name,
                                 struct encoding *encoding, skopa_error *error)
{
    const struct library *library = vocabulary->family->library;
    if (library && !vocabulary->file && encoding_from_alias(name, encoding))
        return ENCODING_FOUND;
    if (!vocabulary_load(vocabulary, error))
        return ENCODING_FAILED;
    if (encoding_from_model(&vocabulary->model, name, encoding) ||
        encoding_from_alias(name, encoding))
        return ENCODING_FOUND;
    *encoding = (struct encoding){0};
    (void)snprintf(encoding->name, sizeof encoding->name, "%s", name);
    enum encoding_answer answer = library ? library->encode(encoding, error) : ENCODING_UNKNOWN;
    struct alias alias;
    if (answer == ENCODING_FAILED && aliases_find(name, strcspn(name, ":"), &alias))
        return ENCODING_UNKNOWN;
    return answer == ENCODING_UNKNOWN ? find_elsewhere(vocabulary, name, encoding, error) : answer;
}

static bool is_known(const struct vocabulary *vocabulary, const char *name)
{
    struct alias alias;
    return aliases_find(name, strlen(name), &alias) || model_find(&vocabulary->model, name);
}

/* Whether it is two names with a minus between them. */
static bool is_difference(const struct vocabulary *vocabulary, char *name)
{
    bool found = false;
    for (char *minus = strchr(name, '-'); minus && !found; minus = strchr(minus + 1, '-')) {
        *minus = '\0';
        found = is_known(vocabulary, name) && is_known(vocabulary, minus + 1);
        *minus = '-';
    }
    return found;
}

static bool refuse_name(const struct vocabulary *vocabulary, const char *name, unsigned other_kinds,
                        skopa_error *error)
{
    const char *event = strstr(name, "::") ? strstr(name, "::") + 2 : name;
    char bare[ENCODING_MAX_NAME + 1];
    (void)snprintf(bare, sizeof bare, "%.*s", (int)strcspn(event, ":"), event);
    struct encoding encoding;
    if (event == name && (encoding_from_alias(bare, &encoding) ||
                          encoding_from_model(&vocabulary->model, bare, &encoding))) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "unknown modifier in the event '%s'", name);
        return skopa_advise(error, "This event takes :u for user mode, :k for the kernel, or :uk.");
    }
    struct nearest nearest = {.typed = bare};
    struct alias alias;
    for (size_t i = 0; aliases_get(i, &alias); i++)
        nearest_consider(&nearest, alias.name);
    nearest_consider_model(&nearest, &vocabulary->model, 1U << DEFINITION_EVENT | other_kinds);
    if (vocabulary->family->library)
        vocabulary->family->library->visit_names(nearest_consider, &nearest);
    skopa_fail(error, SKOPA_ERROR_INVALID, "unknown %s '%s'",
               other_kinds ? "event or metric" : "event", name);
    const struct definition *known = model_find(&vocabulary->model, name);
    if (known && known->kind != DEFINITION_TERM)
        skopa_advise(error, "It is a %s: name it under `metrics`.",
                     known->kind == DEFINITION_SET ? "set of metrics" : "metric");
    else if (!other_kinds && strpbrk(name, ", "))
        skopa_advise(error, "Give each event as an item of its own: events: [cycles, branches]");
    else if (!other_kinds || !is_difference(vocabulary, bare))
        nearest_advise(&nearest, error);
    if (other_kinds && strchr(name, '-'))
        skopa_advise(error, "A minus between two names needs spaces around it.");
    return skopa_advise(error, "See the events with: skopa list events");
}

/* The raw type is also that of a hybrid Intel's large cores, where the library means those only. */
static bool is_for_another_kind(const struct vocabulary *vocabulary, const char *name,
                                const struct encoding *encoding)
{
    struct encoding ours;
    return encoding->attributes.type == PERF_TYPE_RAW &&
           strncmp(vocabulary->kind->pmu, "cpu_", strlen("cpu_")) == 0 &&
           vocabulary->kind->type != PERF_TYPE_RAW && !encoding_from_alias(name, &ours) &&
           !encoding_from_model(&vocabulary->model, name, &ours);
}

bool vocabulary_encode(struct vocabulary *vocabulary, const char *name, unsigned other_kinds,
                       struct encoding *encoding, skopa_error *error)
{
    if (strlen(name) > ENCODING_MAX_NAME)
        return skopa_fail(error, SKOPA_ERROR_LIMIT, "the event '%.40s...' is longer than %d bytes",
                          name, ENCODING_MAX_NAME);
    enum encoding_answer answer = find(vocabulary, name, encoding, error);
    if (answer != ENCODING_FOUND)
        return answer == ENCODING_UNKNOWN && refuse_name(vocabulary, name, other_kinds, error);
    if (!encoding->obstacle[0] && event_is_hardware(&encoding->attributes) &&
        (is_for_another_kind(vocabulary, name, encoding) ||
         !kinds_address(vocabulary->kinds, vocabulary->kind, &encoding->attributes)))
        (void)snprintf(encoding->obstacle, sizeof encoding->obstacle,
                       "an event of another kind of core");
    return true;
}
