/* Gathers the nearest name and the list of all, and words the advice. */
#include "base/suggest.h"

static void add_to_all(struct suggestion *suggestion, const char *known)
{
    size_t used = strlen(suggestion->all);
    size_t room = sizeof suggestion->all - used;
    if (used > 0 && suggestion->all[used - 1] == '.')
        return;
    (void)snprintf(suggestion->all + used, room, "%s%s", used ? ", " : "",
                   strlen(known) + sizeof ", , ..." <= room ? known : "...");
}

void suggest_consider(struct suggestion *suggestion, const char *known)
{
    add_to_all(suggestion, known);
    size_t distance = skopa_suggest_distance(suggestion->typed, known);
    if (distance != SKOPA_SUGGEST_FAR &&
        (!suggestion->nearest[0] || distance < suggestion->distance)) {
        memcpy(suggestion->nearest, known, strlen(known) + 1);
        suggestion->distance = distance;
    }
}

bool suggest_advise(const struct suggestion *suggestion, const char *plural, skopa_error *error)
{
    if (suggestion->nearest[0])
        return skopa_advise(error, "Did you mean '%s'?", suggestion->nearest);
    size_t length = strlen(suggestion->all);
    if (length == 0)
        return skopa_advise(error, "There are no %s.", plural);
    return skopa_advise(error, "The %s are: %s%s", plural, suggestion->all,
                        suggestion->all[length - 1] == '.' ? "" : ".");
}

bool suggest_among(const char *typed, const char *const *known, const char *plural,
                   skopa_error *error)
{
    struct suggestion suggestion = {.typed = typed};
    for (; *known; known++)
        suggest_consider(&suggestion, *known);
    return suggest_advise(&suggestion, plural, error);
}
