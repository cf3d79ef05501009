/* No byte past the size that a struct declares is read. What passes can be used with no more
 * checks: the required callbacks are there, and no text but an option's default is NULL. */
#include "loader/descriptor.h"

#include "capture/format.h"
#include "config/effective.h"
#include "config/option.h"

#define MAX_OPTIONS 1024
#define MAX_OUTPUT_NAME 128

SKOPA_PRINTF(3, 4)
static bool refuse(const struct plugin *plugin, skopa_error *error, const char *format, ...)
{
    char rule[sizeof error->what];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(rule, sizeof rule, format, arguments);
    va_end(arguments);
    skopa_fail(error, SKOPA_ERROR_PLUGIN, "%s is not a valid plugin: %s", plugin->path, rule);
    return skopa_advise(error,
                        "Its author must mend that; the rules are in the headers of <skopa/>.");
}

bool descriptor_is_name(const char *text, const char *punctuation)
{
    size_t length = 0;
    for (; text && text[length]; length++) {
        char each = text[length];
        if (!(each >= 'a' && each <= 'z') && !(each >= '0' && each <= '9') &&
            !(length > 0 && strchr(punctuation, each)))
            return false;
    }
    return length > 0 && length <= SKOPA_MAX_NAME;
}

/* A size that ends within a pointer would leave half of one. */
static bool copy_struct(void *copy, size_t copy_size, const void *original, size_t size)
{
    if (size == 0 || size % sizeof(void *) != 0)
        return false;
    memcpy(copy, original, size < copy_size ? size : copy_size);
    return true;
}

static const char *find_option_fault(const skopa_option *options, uint32_t index)
{
    const skopa_option *option = &options[index];
    if (!descriptor_is_name(option->name, "_"))
        return "has a name that is not of lower-case letters, digits and '_'";
    if (option_is_reserved(option->name) || strncmp(option->name, "skopa", strlen("skopa")) == 0)
        return "has a name that is skopa's own";
    for (uint32_t i = 0; i < index; i++) {
        if (strcmp(options[i].name, option->name) == 0)
            return "has the name of an earlier one";
    }
    if (!option_type_name(option->type))
        return "has a type that this skopa does not know";
    if (option->type == SKOPA_OPTION_CHOICE && (!option->choices || !option->choices[0]))
        return "has no choices";
    return option->minimum > option->maximum ? "has a minimum above its maximum" : NULL;
}

static bool adopt_options(struct plugin *plugin, struct pool *pool, skopa_error *error)
{
    skopa_plugin *descriptor = &plugin->descriptor;
    const char *table = (const char *)descriptor->options;
    if (descriptor->option_count > (table ? MAX_OPTIONS : 0))
        return refuse(plugin, error, "option_count is %u, with %s", descriptor->option_count,
                      table ? "a limit of 1024" : "no options");
    skopa_option *options = pool_allocate(pool, descriptor->option_count, sizeof *options, error);
    for (uint32_t i = 0; options && i < descriptor->option_count; i++) {
        if (!copy_struct(&options[i], sizeof *options, table + (size_t)i * descriptor->option_size,
                         descriptor->option_size))
            return refuse(plugin, error, "option_size is not sizeof(skopa_option)");
        const char *fault = find_option_fault(options, i);
        if (fault)
            return refuse(plugin, error, "option %u (%.80s) %s", i + 1,
                          options[i].name ? options[i].name : "NULL", fault);
        options[i].help = options[i].help ? options[i].help : "";
    }
    descriptor->options = options;
    descriptor->option_size = sizeof *options;
    skopa_error cause;
    struct settings *defaults = options ? settings_bind(descriptor, NULL, &cause) : NULL;
    settings_free(defaults);
    return defaults || (options && refuse(plugin, error, "%s", cause.what));
}

static bool adopt_collector(struct plugin *plugin, skopa_error *error)
{
    skopa_collector *collector = &plugin->collector;
    const skopa_collector *original = plugin->descriptor.collector;
    if (!copy_struct(collector, sizeof *collector, original, original->size))
        return refuse(plugin, error, "its collector's size is not sizeof(skopa_collector)");
    collector->size = sizeof *collector;
    plugin->descriptor.collector = collector;
    return collector->create || refuse(plugin, error, "its collector lacks the callback 'create'");
}

/* skopa replaces and removes an exporter's output, so the name must reach nothing else. */
static bool is_output_name(const char *name)
{
    for (const char *at = name; *at; at++) {
        if (*at == '/' || (unsigned char)*at < ' ')
            return false;
    }
    return name[0] && name[0] != '.' && strlen(name) <= MAX_OUTPUT_NAME &&
           strcmp(name, CAPTURE_FILE_NAME) != 0 && strcmp(name, EFFECTIVE_FILE_NAME) != 0;
}

static bool adopt_exporter(struct plugin *plugin, skopa_error *error)
{
    skopa_exporter *exporter = &plugin->exporter;
    const skopa_exporter *original = plugin->descriptor.exporter;
    if (!copy_struct(exporter, sizeof *exporter, original, original->size))
        return refuse(plugin, error, "its exporter's size is not sizeof(skopa_exporter)");
    exporter->size = sizeof *exporter;
    plugin->descriptor.exporter = exporter;
    const char *missing = !exporter->create    ? "create"
                          : !exporter->consume ? "consume"
                          : !exporter->finish  ? "finish"
                          : !exporter->destroy ? "destroy"
                                               : NULL;
    if (missing)
        return refuse(plugin, error, "its exporter lacks the callback '%s'", missing);
    for (const char *const *name = exporter->side_files; name && *name; name++) {
        if (!is_output_name(*name))
            return refuse(plugin, error,
                          "its side file '%.200s' is not a plain file name of its own", *name);
    }
    const char *output = exporter->output ? exporter->output : "";
    return is_output_name(output) ||
           refuse(plugin, error, "its output '%.200s' is not a plain file name of its own", output);
}

static bool check_name(const struct plugin *plugin, skopa_error *error)
{
    const char *name = plugin->descriptor.name;
    if (!descriptor_is_name(name, "-_"))
        return refuse(plugin, error, "its name is not of lower-case letters, digits, '-' and '_'");
    const char *file = basename(plugin->path);
    if (strncmp(file, name, strlen(name)) == 0 && strcmp(file + strlen(name), ".so") == 0)
        return true;
    skopa_fail(error, SKOPA_ERROR_PLUGIN, "%s holds a plugin named '%s'", plugin->path, name);
    return skopa_advise(error, "Rename the file to %s.so, and use that name.", name);
}

bool descriptor_adopt(struct plugin *plugin, const skopa_plugin *entry, struct pool *pool,
                      skopa_error *error)
{
    skopa_plugin *descriptor = &plugin->descriptor;
    if (entry->abi_version != SKOPA_ABI_VERSION) {
        skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "%s has plugin ABI version %u, and skopa has %d",
                   plugin->path, entry->abi_version, SKOPA_ABI_VERSION);
        return skopa_advise(error, "Build it with this skopa's headers%s.",
                            entry->abi_version > SKOPA_ABI_VERSION ? ", or get a newer skopa" : "");
    }
    if (!copy_struct(descriptor, sizeof *descriptor, entry, entry->size))
        return refuse(plugin, error, "its size is not sizeof(skopa_plugin)");
    descriptor->size = sizeof *descriptor;
    descriptor->version = descriptor->version ? descriptor->version : "";
    descriptor->description = descriptor->description ? descriptor->description : "";
    if (!check_name(plugin, error))
        return false;
    if (!descriptor->collector == !descriptor->exporter)
        return refuse(plugin, error, "it must have either a collector or an exporter");
    return (descriptor->collector ? adopt_collector : adopt_exporter)(plugin, error) &&
           adopt_options(plugin, pool, error);
}
