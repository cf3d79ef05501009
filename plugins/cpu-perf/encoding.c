/* What an event's name means to the kernel: one of perf's aliases if it can be, since libpfm4 takes
 * milliseconds to load. */
#include "encoding.h"

#include "aliases.h"
#include "pfm.h"

#include "common/event.h"

#include <skopa/util/suggest.h>

struct nearest {
    char typed[ENCODING_MAX_NAME + 1];
    char name[SKOPA_SUGGEST_MAX_NAME + 1];
    size_t distance;
};

/* perf's :u, :k and :uk. */
static bool parse_alias(const char *name, struct encoding *encoding)
{
    size_t length = strcspn(name, ":");
    const char *modes = name + length;
    bool user = strpbrk(modes, "uU");
    bool kernel = strpbrk(modes, "kK");
    struct alias alias;
    if (modes[strspn(modes, ":uUkK")] || (*modes && !user && !kernel) ||
        !aliases_find(name, length, &alias))
        return false;
    (void)snprintf(encoding->name, sizeof encoding->name, "%s%s%s%s", alias.name, *modes ? ":" : "",
                   user ? "u" : "", kernel ? "k" : "");
    encoding->modes_chosen = user || kernel;
    encoding->attributes = event_attributes(alias.type, alias.config);
    encoding->attributes.exclude_user = kernel && !user;
    encoding->attributes.exclude_kernel = user && !kernel;
    encoding->attributes.exclude_hv = encoding->modes_chosen;
    return true;
}

static void consider(void *context, const char *known)
{
    struct nearest *nearest = context;
    size_t distance = skopa_suggest_distance(nearest->typed, known);
    if (distance < nearest->distance) {
        nearest->distance = distance;
        (void)snprintf(nearest->name, sizeof nearest->name, "%s", known);
    }
}

static bool refuse_name(const char *name, skopa_error *error)
{
    const char *event = strstr(name, "::") ? strstr(name, "::") + 2 : name;
    struct nearest nearest = {.distance = SKOPA_SUGGEST_FAR};
    (void)snprintf(nearest.typed, sizeof nearest.typed, "%.*s", (int)strcspn(event, ":"), event);
    struct alias alias;
    for (size_t i = 0; aliases_get(i, &alias); i++)
        consider(&nearest, alias.name);
    pfm_visit_names(consider, &nearest);
    skopa_fail(error, SKOPA_ERROR_INVALID, "unknown event '%s'", name);
    if (strpbrk(name, ", "))
        skopa_advise(error, "Give each event as an item of its own: events: [cycles, branches]");
    else if (nearest.name[0])
        skopa_advise(error, "Did you mean '%s'?", nearest.name);
    return skopa_advise(error, "See the events with: skopa list events");
}

static bool refuse_modifier(const char *name, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_INVALID, "unknown modifier in the event '%s'", name);
    return skopa_advise(error, "This event takes :u for user mode, :k for the kernel, or :uk.");
}

bool encoding_parse(const char *name, struct encoding *encoding, skopa_error *error)
{
    *encoding = (struct encoding){0};
    if (strlen(name) > ENCODING_MAX_NAME)
        return skopa_fail(error, SKOPA_ERROR_LIMIT, "the event '%.40s...' is longer than %d bytes",
                          name, ENCODING_MAX_NAME);
    if (parse_alias(name, encoding))
        return true;
    (void)snprintf(encoding->name, sizeof encoding->name, "%s", name);
    enum pfm_answer answer = pfm_encode(encoding, error);
    if (answer == PFM_ENCODED)
        return true;
    struct alias alias;
    if (aliases_find(name, strcspn(name, ":"), &alias))
        return refuse_modifier(name, error);
    return answer == PFM_UNKNOWN && refuse_name(name, error);
}
