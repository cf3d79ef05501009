/* The rules for a descriptor, and structs of other sizes than today's. */
#include "config/settings.h"
#include "loader/descriptor.h"
#include "process.h"

static struct {
    skopa_option options[2];
    skopa_collector collector;
    skopa_exporter exporter;
    skopa_plugin entry;
} given;

static struct plugin adopted;
static struct pool pool;

/* Stands for every callback; none is called. */
static void callback(void)
{
    abort();
}

#define CALLBACK(member) ((__typeof__(member))callback)

static void start_as(enum plugin_kind kind)
{
    given.options[0] = (skopa_option){"rate", SKOPA_OPTION_INTEGER, "5", "help", 1, 9, NULL};
    given.options[1] = (skopa_option){"label", SKOPA_OPTION_TEXT, "x", NULL, 0, 0, NULL};
    given.collector = (skopa_collector){.size = sizeof given.collector,
                                        .create = CALLBACK(given.collector.create),
                                        .stop = CALLBACK(given.collector.stop)};
    given.exporter = (skopa_exporter){.size = sizeof given.exporter,
                                      .output = "out.txt",
                                      .create = CALLBACK(given.exporter.create),
                                      .consume = CALLBACK(given.exporter.consume),
                                      .finish = CALLBACK(given.exporter.finish),
                                      .destroy = CALLBACK(given.exporter.destroy)};
    given.entry = (skopa_plugin){.size = sizeof given.entry,
                                 .abi_version = SKOPA_ABI_VERSION,
                                 .name = "door",
                                 .options = given.options,
                                 .option_count = 2,
                                 .option_size = sizeof(skopa_option),
                                 .collector = kind == PLUGIN_COLLECTOR ? &given.collector : NULL,
                                 .exporter = kind == PLUGIN_EXPORTER ? &given.exporter : NULL,
                                 .extension = CALLBACK(given.entry.extension)};
}

static const char *adopt(const skopa_plugin *entry)
{
    skopa_error error;
    adopted = (struct plugin){.path = "/lib/door.so"};
    return descriptor_adopt(&adopted, entry, &pool, &error) ? "accepted"
                                                            : test_format("%s", error.what);
}

#define CHECK_REFUSED(kind, change, cause)                                                         \
    (start_as(kind), (change), CHECK_CONTAINS(adopt(&given.entry), cause))

/* `count` structs as another version would lay them out, in memory of just that size. */
static void *resize(const void *structs, size_t count, size_t from, size_t to)
{
    char *resized = memset(test_keep(malloc(count * to)), 0xff, count * to);
    for (size_t i = 0; i < count; i++)
        memcpy(resized + i * to, (const char *)structs + i * from, from < to ? from : to);
    return resized;
}

static const char *adopt_with_sizes(size_t entry_size, size_t collector_size, size_t option_size)
{
    start_as(PLUGIN_COLLECTOR);
    given.collector.size = (uint32_t)collector_size;
    given.entry.collector = resize(&given.collector, 1, sizeof given.collector, collector_size);
    given.entry.options = resize(given.options, 2, sizeof(skopa_option), option_size);
    given.entry.option_size = (uint32_t)option_size;
    given.entry.size = (uint32_t)entry_size;
    return adopt(resize(&given.entry, 1, sizeof given.entry, entry_size));
}

TEST(what_an_older_plugin_lacks_is_zero)
{
    CHECK_TEXT(adopt_with_sizes(offsetof(skopa_plugin, extension),
                                offsetof(skopa_collector, prepare),
                                offsetof(skopa_option, minimum)),
               "accepted");
    CHECK(adopted.collector.create && !adopted.collector.stop && !adopted.descriptor.extension);
    CHECK_EQUAL(adopted.descriptor.options[0].maximum, 0);
    CHECK_TEXT(adopted.descriptor.options[1].name, "label");
    CHECK_TEXT(adopted.descriptor.options[1].help, "");
    CHECK_TEXT(adopted.descriptor.version, "");
}

TEST(what_a_newer_plugin_adds_is_passed_over)
{
    CHECK_TEXT(adopt_with_sizes(sizeof(skopa_plugin) + 800, sizeof(skopa_collector) + 800,
                                sizeof(skopa_option) + 24),
               "accepted");
    CHECK(adopted.collector.stop && adopted.descriptor.extension && !adopted.exporter.create);
    CHECK_EQUAL(adopted.descriptor.options[0].maximum, 9);
    CHECK_TEXT(adopted.descriptor.options[1].default_value, "x");
}

TEST(a_broken_descriptor_is_refused_with_the_rule)
{
    const enum plugin_kind kind = PLUGIN_COLLECTOR;
    CHECK_REFUSED(kind, given.entry.abi_version = 0, "ABI version 0");
    CHECK_REFUSED(kind, given.entry.size = 0, "sizeof(skopa_plugin)");
    CHECK_REFUSED(kind, given.entry.size = 12, "sizeof(skopa_plugin)");
    CHECK_REFUSED(kind, given.entry.name = NULL, "its name");
    CHECK_REFUSED(kind, given.entry.name = "Door", "its name");
    CHECK_REFUSED(kind, given.entry.name = "doo", "holds a plugin named 'doo'");
    CHECK_REFUSED(kind, given.entry.collector = NULL, "either a collector or an exporter");
    CHECK_REFUSED(kind, given.entry.exporter = &given.exporter,
                  "either a collector or an exporter");
    CHECK_REFUSED(kind, given.collector.size = 0, "sizeof(skopa_collector)");
    CHECK_REFUSED(kind, given.collector.create = NULL, "lacks the callback 'create'");
}

TEST(a_broken_option_table_is_refused_with_the_option)
{
    const enum plugin_kind kind = PLUGIN_COLLECTOR;
    CHECK_REFUSED(kind, given.entry.options = NULL, "option_count is 2, with no options");
    CHECK_REFUSED(kind, given.entry.option_count = UINT32_MAX, "a limit of 1024");
    CHECK_REFUSED(kind, given.entry.option_size = 0, "option_size");
    CHECK_REFUSED(kind, given.options[1].name = NULL, "option 2 (NULL) has a name that is not");
    CHECK_REFUSED(kind, given.options[1].name = "a.b", "option 2 (a.b) has a name that is not");
    CHECK_REFUSED(kind, given.options[1].name = "live", "skopa's own");
    CHECK_REFUSED(kind, given.options[1].name = "skopa_later", "skopa's own");
    CHECK_REFUSED(kind, given.options[1].name = "rate", "the name of an earlier one");
    CHECK_REFUSED(kind, given.options[1].type = 0, "a type that");
    CHECK_REFUSED(kind, given.options[1].type = 99, "a type that");
    CHECK_REFUSED(kind, given.options[1].type = SKOPA_OPTION_CHOICE, "has no choices");
    CHECK_REFUSED(kind, given.options[0].maximum = 0, "a minimum above its maximum");
    CHECK_REFUSED(kind, given.options[0].default_value = "10", "rate: 10 is out of range");
    CHECK_REFUSED(kind, given.options[0].default_value = "fast", "'fast' is not a number");
}

TEST(an_exporter_needs_its_callbacks_and_an_output_of_its_own)
{
    const enum plugin_kind kind = PLUGIN_EXPORTER;
    CHECK_REFUSED(kind, given.exporter.create = NULL, "lacks the callback 'create'");
    CHECK_REFUSED(kind, given.exporter.consume = NULL, "lacks the callback 'consume'");
    CHECK_REFUSED(kind, given.exporter.finish = NULL, "lacks the callback 'finish'");
    CHECK_REFUSED(kind, given.exporter.destroy = NULL, "lacks the callback 'destroy'");
    const char *const names[] = {NULL,         "", ".", "..", "../x", "/x", "a\nb", "capture.skopa",
                                 "config.yaml"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(names); i++)
        CHECK_REFUSED(kind, given.exporter.output = names[i], "is not a plain file name");
    start_as(kind);
    CHECK_TEXT(adopt(&given.entry), "accepted");
}
