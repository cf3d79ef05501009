/* The program's environment. Variables keep their order, and those that nobody sets stay untouched.
 */
#include "launch/environment.h"

#include <skopa/util/buffer.h>

#include <unistd.h>

/* The entry for `name`, or else the closing NULL. */
static char **find_entry(const struct environment *environment, const char *name)
{
    size_t length = strlen(name);
    char **entry = environment->entries.items;
    while (*entry && (strncmp(*entry, name, length) != 0 || (*entry)[length] != '='))
        entry++;
    return entry;
}

/* Takes over `text`, which may be NULL for want of memory. */
static bool append(struct environment *environment, char *text)
{
    size_t count = environment->entries.count;
    if (!text || !SKOPA_ARRAY_RESIZE(&environment->entries, count + 1)) {
        free(text);
        return false;
    }
    environment->entries.items[count - 1] = text;
    return true;
}

static const char *get_variable(const skopa_launch *api, const char *name)
{
    const char *entry = *find_entry((const struct environment *)api, name);
    return entry ? entry + strlen(name) + 1 : NULL;
}

static bool set_variable(const skopa_launch *api, const char *name, const char *value,
                         skopa_error *error)
{
    /* Plugins get the table as const; the environment around it is ours to change. */
    struct environment *environment;
    memcpy(&environment, &api, sizeof(void *));
    if (!*name || strchr(name, '='))
        return skopa_fail(error, SKOPA_ERROR_INVALID, "'%s' cannot name a variable", name);
    char **entry = find_entry(environment, name);
    if (!value) {
        for (; *entry; entry = find_entry(environment, name)) {
            char **end = environment->entries.items + --environment->entries.count;
            free(*entry);
            memmove(entry, entry + 1, (size_t)(end - entry) * sizeof *entry);
        }
        return true;
    }
    skopa_buffer buffer = {0};
    skopa_buffer_printf(&buffer, "%s=%s", name, value);
    char *text = skopa_buffer_take(&buffer);
    if (!text || !*entry)
        return append(environment, text) || skopa_fail_memory(error);
    free(*entry);
    *entry = text;
    return true;
}

bool environment_init(struct environment *environment, const struct config *config,
                      skopa_error *error)
{
    *environment = (struct environment){.api = {.size = sizeof environment->api,
                                                .command = config->command,
                                                .get_variable = get_variable,
                                                .set_variable = set_variable}};
    if (!SKOPA_ARRAY_RESIZE(&environment->entries, 1))
        return skopa_fail_memory(error);
    for (char **entry = environ; entry && *entry; entry++) {
        if (!append(environment, strdup(*entry)))
            return skopa_fail_memory(error);
    }
    for (size_t i = 0; i < config->env.count; i++) {
        const struct config_variable *variable = &config->env.items[i];
        if (!set_variable(&environment->api, variable->name, variable->value, error))
            return false;
    }
    return true;
}

void environment_free(struct environment *environment)
{
    for (size_t i = 0; i < environment->entries.count; i++)
        free(environment->entries.items[i]);
    SKOPA_ARRAY_FREE(&environment->entries);
}
