/* An input is a config file, and then any number of assignments, each after "\n--set ".
 *
 * It is refused with a cause, or gives an effective config that loads as itself. A byte order mark
 * and CRLF change neither. */
#include "config/effective.h"
#include "config/pattern.h"
#include "fuzz.h"

#include <skopa/util/file.h>

#define FILE_NAME "profile.yaml"
#define MOST_ASSIGNMENTS 4
#define MOST_PLUGINS 8

static const char *const choices[] = {"auto", "perf", "timer", "off", NULL};

/* Every plugin has these: one of each type. */
static const skopa_option options[] = {
    SKOPA_RANGED_OPTION("frequency", SKOPA_OPTION_INTEGER, "999", 1, 100000, ""),
    SKOPA_OPTION("offset", SKOPA_OPTION_INTEGER, NULL, ""),
    SKOPA_OPTION("by_function", SKOPA_OPTION_BOOL, "false", ""),
    SKOPA_OPTION("share", SKOPA_OPTION_REAL, "0.5", ""),
    SKOPA_OPTION("interval", SKOPA_OPTION_DURATION, "100ms", ""),
    SKOPA_OPTION("buffer_size", SKOPA_OPTION_SIZE, "64KiB", ""),
    SKOPA_OPTION("label", SKOPA_OPTION_TEXT, NULL, ""),
    SKOPA_OPTION("core_file", SKOPA_OPTION_PATH, NULL, ""),
    SKOPA_CHOICE_OPTION("method", choices, "auto", ""),
    SKOPA_OPTION("events", SKOPA_OPTION_LIST, "cycles, instructions", ""),
    SKOPA_OPTION("metrics", SKOPA_OPTION_LIST, NULL, ""),
    SKOPA_OPTION("formulas", SKOPA_OPTION_MAP, NULL, ""),
};

struct bound {
    size_t count;
    skopa_plugin plugins[MOST_PLUGINS];
    struct settings *settings[MOST_PLUGINS];
};

/* The loader would refuse a name of another form, and one that is of both kinds. */
static bool could_be_loaded(const struct bound *bound, const char *name)
{
    for (size_t i = 0; i < bound->count; i++) {
        if (strcmp(bound->plugins[i].name, name) == 0)
            return false;
    }
    return *name && strlen(name) < 64 &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static bool bind(struct bound *bound, const struct config_plugins *entries, skopa_error *error)
{
    for (size_t i = 0; i < entries->count; i++) {
        const struct config_plugin *entry = &entries->items[i];
        if (bound->count == MOST_PLUGINS || !could_be_loaded(bound, entry->name))
            return skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "there is no such plugin");
        skopa_plugin *plugin = &bound->plugins[bound->count];
        *plugin = (skopa_plugin){
            .name = entry->name, .options = options, .option_count = SKOPA_COUNT_OF(options)};
        if (!(bound->settings[bound->count++] = settings_bind(plugin, entry, error)))
            return false;
    }
    return true;
}

/* The effective config leaves out a pattern that would give the same folder again. */
static bool settle_output(struct config *config, skopa_error *error)
{
    char *folder = config->command ? pattern_output_folder(config, error) : NULL;
    bool good = folder || !config->command;
    EXPECT(!folder || folder[0]);
    free(folder);
    if (!pattern_uses(config->output, 't') && !pattern_uses(config->output, 'p'))
        config->output = PATTERN_DEFAULT;
    return good;
}

/* The effective config, to free(); or NULL, with the reason. */
static char *load(const void *yaml, size_t size, char *const *assignments, skopa_error *error)
{
    fuzz_write_file(FILE_NAME, yaml, size);
    const struct config_request request = {.source = FILE_NAME,
                                           .assignments = (const char *const *)assignments};
    struct config config;
    struct bound bound = {0};
    skopa_buffer effective = {0};
    *error = (skopa_error){0};
    bool good = config_load(&config, &request, error) && bind(&bound, &config.collectors, error) &&
                bind(&bound, &config.exporters, error) && settle_output(&config, error);
    if (good) {
        const struct settings *const *used = (const struct settings *const *)bound.settings;
        EXPECT_OK(effective_write(EFFECTIVE_FILE_NAME, &config, used, bound.count, error), error);
        EXPECT_OK(skopa_file_read(EFFECTIVE_FILE_NAME, SIZE_MAX, &effective, error), error);
        EXPECT(unlink(EFFECTIVE_FILE_NAME) == 0);
    } else {
        fuzz_expect_cause(error);
    }
    for (size_t i = 0; i < bound.count; i++)
        settings_free(bound.settings[i]);
    config_free(&config);
    return good ? skopa_buffer_take(&effective) : NULL;
}

static void expect_same(const char *effective, const void *yaml, size_t size,
                        char *const *assignments)
{
    skopa_error error;
    char *again = load(yaml, size, assignments, &error);
    if (again && effective ? strcmp(again, effective) != 0 : again != effective) {
        (void)fprintf(stderr, "%s\n", effective ? effective : "It was refused at first.");
        fuzz_abort(__FILE__, __LINE__, "it loads the same", again ? again : error.what);
    }
    free(again);
}

static void expect_same_from_windows(const char *effective, const uint8_t *yaml, size_t size,
                                     char *const *assignments)
{
    if (size == 0 || yaml[0] >= 0xef || memchr(yaml, '\r', size))
        return;
    skopa_buffer saved = {0};
    skopa_buffer_add_text(&saved, "\xef\xbb\xbf");
    for (size_t i = 0; i < size; i++) {
        skopa_buffer_add_text(&saved, yaml[i] == '\n' ? "\r" : "");
        skopa_buffer_append(&saved, &yaml[i], 1);
    }
    expect_same(effective, saved.data, saved.size, assignments);
    skopa_buffer_free(&saved);
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    const uint8_t *yaml = bytes;
    size_t yaml_size = fuzz_take_piece(&bytes, &size, "\n--set ");
    char *assignments[MOST_ASSIGNMENTS + 1] = {0};
    for (size_t i = 0; i < MOST_ASSIGNMENTS && size > 0; i++) {
        const uint8_t *piece = bytes;
        assignments[i] = fuzz_copy_text(piece, fuzz_take_piece(&bytes, &size, "\n--set "));
    }
    skopa_error error;
    char *effective = load(yaml, yaml_size, assignments, &error);
    if (effective)
        expect_same(effective, effective, strlen(effective), NULL);
    expect_same_from_windows(effective, yaml, yaml_size, assignments);
    free(effective);
    for (size_t i = 0; i < MOST_ASSIGNMENTS; i++)
        free(assignments[i]);
    return true;
}
