/* Configs are freed at exit, so that a leak within one still shows. */
#include "loading.h"

static const char *const methods[] = {"auto", "perf", "timer", "off", NULL};

static const skopa_option options[] = {
    {"frequency", SKOPA_OPTION_INTEGER, "999", "", 1, 100000, NULL},
    {"offset", SKOPA_OPTION_INTEGER, NULL, "", 0, 0, NULL},
    {"kernel", SKOPA_OPTION_BOOL, "false", "", 0, 0, NULL},
    {"share", SKOPA_OPTION_REAL, "0.5", "", 0, 1, NULL},
    {"interval", SKOPA_OPTION_DURATION, "100ms", "", 1000000, 60000000000, NULL},
    {"buffer", SKOPA_OPTION_SIZE, "64KiB", "", 0, 0, NULL},
    {"label", SKOPA_OPTION_TEXT, NULL, "", 0, 0, NULL},
    {"library", SKOPA_OPTION_PATH, NULL, "", 0, 0, NULL},
    {"method", SKOPA_OPTION_CHOICE, "auto", "", 0, 0, methods},
    {"events", SKOPA_OPTION_LIST, "cycles, instructions", "", 0, 0, NULL},
    {"formulas", SKOPA_OPTION_MAP, NULL, "", 0, 0, NULL},
};

const skopa_plugin gauge = {
    .name = "gauge", .options = options, .option_count = SKOPA_COUNT_OF(options)};

static SKOPA_ARRAY(struct config *) configs;
static SKOPA_ARRAY(struct settings *) bound;

__attribute__((destructor)) static void free_all(void)
{
    for (size_t i = 0; i < bound.count; i++)
        settings_free(bound.items[i]);
    for (size_t i = 0; i < configs.count; i++) {
        config_free(configs.items[i]);
        free(configs.items[i]);
    }
}

static struct config *try_load(struct config_request request, skopa_error *error)
{
    struct config **slot = SKOPA_ARRAY_PUSH(&configs);
    REQUIRE(slot);
    *slot = calloc(1, sizeof **slot);
    REQUIRE(*slot);
    return config_load(*slot, &request, error) ? *slot : NULL;
}

static struct settings *try_bind(const struct config *config, skopa_error *error)
{
    const struct config_plugin *entry = NULL;
    for (size_t i = 0; i < config->collectors.count; i++) {
        if (strcmp(config->collectors.items[i].name, gauge.name) == 0)
            entry = &config->collectors.items[i];
    }
    struct settings **slot = SKOPA_ARRAY_PUSH(&bound);
    REQUIRE(slot);
    return *slot = settings_bind(&gauge, entry, error);
}

const struct config *load_request(struct config_request request)
{
    skopa_error error;
    const struct config *config = try_load(request, &error);
    REQUIRE_OK(config, &error);
    return config;
}

const struct config *load(const char *yaml)
{
    test_write_file("profile.yaml", yaml);
    return load_request((struct config_request){.source = "profile.yaml"});
}

const struct settings *bind_gauge(const struct config *config)
{
    skopa_error error;
    const struct settings *settings = try_bind(config, &error);
    REQUIRE_OK(settings, &error);
    return settings;
}

const char *refusal_of_request(struct config_request request)
{
    skopa_error error;
    const struct config *config = try_load(request, &error);
    if (config && try_bind(config, &error))
        return "accepted";
    return test_format("%s\n%s", error.what, error.remedy);
}

const char *refusal(const char *yaml)
{
    test_write_file("profile.yaml", yaml);
    return refusal_of_request((struct config_request){.source = "profile.yaml"});
}

const char *join(const char *const *texts)
{
    skopa_buffer joined = {0};
    for (size_t i = 0; texts && texts[i]; i++)
        skopa_buffer_printf(&joined, "%s%s", i ? "|" : "", texts[i]);
    return test_keep(skopa_buffer_take(&joined));
}

const char *names_of(const struct config_plugins *plugins)
{
    const char **names = test_keep(calloc(plugins->count + 1, sizeof *names));
    for (size_t i = 0; i < plugins->count; i++)
        names[i] = plugins->items[i].name;
    return join(names);
}

const char *absolute(const char *path)
{
    return test_format("%s/%s", getenv("HOME"), path);
}
