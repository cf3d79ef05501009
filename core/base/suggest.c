/* A name is near when a third of it, at most, must be edited, or when one name starts the other.
 * Letter case, and '-' for '_', cost nothing. */
#include "base/suggest.h"

#include <ctype.h>

static bool alike(char first, char second)
{
    return tolower(first == '-' ? '_' : (unsigned char)first) ==
           tolower(second == '-' ? '_' : (unsigned char)second);
}

static size_t least(size_t first, size_t second)
{
    return first < second ? first : second;
}

/* An edit adds, drops or changes a letter, or swaps two neighbours. */
static size_t count_edits(const char *from, size_t rows, const char *to, size_t columns)
{
    unsigned char edits[SUGGEST_MAX_NAME + 1][SUGGEST_MAX_NAME + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = least(edits[i - 1][j], edits[i][j - 1]) + 1;
                best = least(best, edits[i - 1][j - 1] + (alike(from[i - 1], to[j - 1]) ? 0U : 1U));
            }
            if (i > 1 && j > 1 && alike(from[i - 1], to[j - 2]) && alike(from[i - 2], to[j - 1]))
                best = least(best, edits[i - 2][j - 2] + 1U);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[rows][columns];
}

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
    size_t typed_length = strlen(suggestion->typed);
    size_t known_length = strlen(known);
    if (typed_length > SUGGEST_MAX_NAME || known_length > SUGGEST_MAX_NAME)
        return;
    size_t shorter = least(typed_length, known_length);
    size_t distance = count_edits(suggestion->typed, typed_length, known, known_length);
    bool near = distance < shorter && distance <= (typed_length + known_length + 2) / 6;
    bool starts = shorter >= 3 && count_edits(suggestion->typed, shorter, known, shorter) == 0;
    if ((near || starts) && (!suggestion->nearest[0] || distance < suggestion->distance)) {
        memcpy(suggestion->nearest, known, known_length + 1);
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
