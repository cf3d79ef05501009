/* Finding real shared objects, and telling apart the ways in which one fails to load. */
#include "loader/loader.h"
#include "process.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

/* The plugin's path, or else the cause and the remedy. */
static const char *try_load(const char *yaml)
{
    test_write_file("profile.yaml", yaml);
    struct config config;
    skopa_error error;
    REQUIRE_OK(config_load(&config, &(struct config_request){.source = "profile.yaml"}, &error),
               &error);
    const struct config_plugin *entry =
        config.collectors.count ? config.collectors.items : config.exporters.items;
    const struct plugin *plugin = loader_load(&config, entry, &error);
    config_free(&config);
    return plugin ? plugin->path : test_format("%s\n%s", error.what, error.remedy);
}

static const char *try_specimen(const char *name)
{
    return try_load(test_format("collectors: [%s]\nplugin_path: [mine, '%s']", name,
                                test_stage("tests/specimens")));
}

static char *read_sound(size_t *size)
{
    const char *bytes = test_read_file(test_stage("tests/specimens/sound.so"), size);
    return memcpy(test_keep(malloc(*size)), bytes, *size);
}

static const char *copy_sound(const char *folder, const char *name)
{
    size_t size;
    const char *bytes = read_sound(&size);
    const char *path = test_format("%s/%s/%s.so", getenv("HOME"), folder, name);
    (void)mkdir(folder, 0777);
    test_write_bytes(path, bytes, size);
    return path;
}

TEST(the_configs_folders_come_before_the_environments)
{
    const char *first = copy_sound("first", "sound");
    const char *second = copy_sound("second", "sound");
    REQUIRE(setenv("SKOPA_PLUGIN_PATH", test_format("/absent:%s/second", getenv("HOME")), 1) == 0);
    CHECK_TEXT(try_load("collectors: sound\nplugin_path: [absent, first]"), first);
    CHECK_TEXT(try_load("collectors: sound"), second);
}

TEST(a_users_own_plugins_are_found_but_do_not_hide_the_bundled_ones)
{
    REQUIRE(mkdir(".local", 0777) == 0 && mkdir(".local/lib", 0777) == 0);
    const char *path = copy_sound(".local/lib/skopa", "sound");
    copy_sound(".local/lib/skopa", "threads");
    CHECK_TEXT(try_load("collectors: sound"), path);
    CHECK_TEXT(try_load("collectors: threads"), test_stage("lib/skopa/threads.so"));
}

TEST(nothing_is_loaded_from_the_working_directory)
{
    const char *path = copy_sound(".", "sound");
    copy_sound("sub", "sound");
    REQUIRE(setenv("SKOPA_PLUGIN_PATH", ":.::sub:", 1) == 0 &&
            setenv("LTDL_LIBRARY_PATH", ".", 1) == 0);
    CHECK_CONTAINS(try_load("collectors: sound"), "there is no plugin 'sound'");
    CHECK_CONTAINS(try_load("collectors: sound"), "Ignored 'sub' in SKOPA_PLUGIN_PATH");
    const char *const names[] = {"./sound", "sound.so", path, "../specimens/sound"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(names); i++)
        CHECK_CONTAINS(try_specimen(names[i]), "its folder in plugin_path");
}

TEST(a_misspelt_plugin_gets_its_place_the_nearest_name_and_the_folders)
{
    const char *message = try_specimen("suond");
    CHECK_CONTAINS(message, "profile.yaml:1:14: there is no plugin 'suond'\nDid you mean 'sound'?");
    CHECK_CONTAINS(message, "/mine: No such file or directory");
    CHECK_CONTAINS(message, test_stage("lib/skopa"));
}

TEST(a_plugin_that_cannot_be_linked_is_reported_as_what_it_is)
{
    CHECK_CONTAINS(try_specimen("future"), "future.so has plugin ABI version 99, and skopa has 1");
    CHECK_CONTAINS(try_specimen("needy"), "needy.so needs the library libabsent.so");
    CHECK_CONTAINS(try_specimen("needy"), "Install libabsent.so, or add its folder");
    CHECK_CONTAINS(try_specimen("unlinked"),
                   "unlinked.so has an undefined symbol: vendor_function");
    CHECK_CONTAINS(try_specimen("hidden"), "hidden.so does not export skopa_plugin_entry");
}

TEST(a_file_that_is_no_plugin_for_this_machine_is_reported_as_what_it_is)
{
    copy_sound("mine", "renamed");
    CHECK_CONTAINS(try_specimen("renamed"), "holds a plugin named 'sound'\nRename the file");
    test_write_file("mine/text.so", "INPUT(libc.so.6)\n");
    CHECK_CONTAINS(try_specimen("text"), "text.so is not a shared object");
    REQUIRE(mkfifo("mine/pipe.so", 0666) == 0 && symlink("gone", "mine/link.so") == 0);
    CHECK_CONTAINS(try_specimen("pipe"), "pipe.so is not a shared object");
    CHECK_CONTAINS(try_specimen("link"), "link.so: no such file");
    size_t size;
    char *bytes = read_sound(&size);
    test_write_bytes("mine/half.so", bytes, 5000);
    CHECK_CONTAINS(try_specimen("half"), "half.so is cut short");
    Elf64_Ehdr *header = (void *)bytes;
    bool is_arm = header->e_machine == EM_AARCH64;
    header->e_machine = is_arm ? EM_X86_64 : EM_AARCH64;
    test_write_bytes("mine/foreign.so", bytes, size);
    CHECK_CONTAINS(try_specimen("foreign"),
                   is_arm ? "is built for x86-64" : "is built for AArch64");
}

TEST(a_plugin_under_the_wrong_key_is_told_where_it_belongs)
{
    copy_sound("mine", "sound");
    CHECK_TEXT(
        try_load("exporters: [sound]\nplugin_path: mine"),
        "profile.yaml:1:13: sound is a collector, not an exporter\nList it under collectors.");
}
