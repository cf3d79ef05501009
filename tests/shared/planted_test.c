/* What another user leaves in a folder where anyone can write. A test has one user, so lstat here
 * gives one real entry another owner. */
#include "base/trust.h"
#include "export/folder.h"
#include "export/merge.h"
#include "loader/loader.h"
#include "process.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLANTED " is another user's"

static ino_t disowned;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int lstat(const char *restrict path, struct stat *restrict status)
{
    int result = fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
    if (result == 0 && status->st_ino == disowned)
        status->st_uid = geteuid() + 1;
    return result;
}

static void disown(const char *path)
{
    struct stat status;
    REQUIRE(lstat(path, &status) == 0);
    disowned = status.st_ino;
}

static void make_commons(void)
{
    REQUIRE(mkdir("commons", 0700) == 0 && chmod("commons", 01777) == 0 &&
            mkdir("mine", 0700) == 0);
}

TEST(no_folder_is_made_through_another_users_link)
{
    make_commons();
    skopa_error error;
    REQUIRE(symlink("../mine", "commons/out") == 0);
    CHECK(folder_create("commons/out/own", &error) && test_exists("mine/own"));
    disown("commons/out");
    REQUIRE(!folder_create("commons/out/run", &error));
    CHECK_CONTAINS(error.what, "commons/out" PLANTED);
    CHECK(!test_exists("mine/run"));
    REQUIRE(chmod("commons", 0775) == 0);
    CHECK(folder_create("commons/out/run", &error));
}

TEST(a_colleagues_folder_may_hold_the_output)
{
    make_commons();
    REQUIRE(mkdir("commons/project", 0777) == 0);
    disown("commons/project");
    CHECK(folder_create("commons/project/run", &(skopa_error){0}));
}

TEST(another_users_list_of_outputs_costs_no_file)
{
    make_commons();
    skopa_error error;
    test_write_file("commons/thesis", "mine");
    test_write_file("commons/.skopa-outputs", "thesis\n");
    disown("commons/.skopa-outputs");
    REQUIRE(!folder_claim("commons", "csv", &error));
    CHECK_CONTAINS(error.what, ".skopa-outputs" PLANTED);
    (void)folder_remove_run("commons", &error);
    CHECK(test_exists("commons/thesis"));
}

TEST(a_named_output_is_not_another_users_file_or_link)
{
    make_commons();
    skopa_error error;
    CHECK(trust_output("commons/page", &error) && test_exists("commons/page"));
    CHECK(trust_output("commons/page", &error));
    disown("commons/page");
    CHECK(!trust_output("commons/page", &error));
    REQUIRE(symlink("../mine/new", "commons/link") == 0);
    disown("commons/link");
    CHECK(!trust_output("commons/link", &error) && !test_exists("mine/new"));
}

TEST(another_users_plugin_or_fragment_is_refused)
{
    make_commons();
    SUCCEED(RUN("mkdir", "-p", "commons/presets/hotspots"));
    test_write_file("commons/presets/hotspots/extra.yaml", "collectors: [extra]\n");
    test_write_file("commons/extra.so", "");
    test_write_file("profile.yaml", "preset: hotspots\nplugin_path: commons\n");
    const struct config_request request = {.source = "profile.yaml"};
    struct config config;
    struct pool pool = {0};
    skopa_error error;
    REQUIRE_OK(config_load(&config, &request, &error), &error);
    CHECK(loader_find(&config, "extra", &pool, &error) != NULL);
    disown("commons/extra.so");
    REQUIRE(!loader_find(&config, "extra", &pool, &error));
    CHECK_CONTAINS(error.what, "commons/extra.so" PLANTED);
    pool_free(&pool);
    config_free(&config);
    disown("commons/presets");
    REQUIRE(!config_load(&config, &request, &error));
    CHECK_CONTAINS(error.what, "commons/presets" PLANTED);
    config_free(&config);
}

TEST(a_home_that_is_another_users_gives_no_plugin)
{
    SUCCEED(RUN("mkdir", "-p", ".local/lib/skopa"));
    test_write_file(".local/lib/skopa/extra.so", "");
    const struct config config = {0};
    struct pool pool = {0};
    skopa_error error;
    CHECK(loader_find(&config, "extra", &pool, &error) != NULL);
    disown(".local");
    REQUIRE(!loader_find(&config, "extra", &pool, &error));
    CHECK_CONTAINS(error.remedy, ".local: it" PLANTED);
    pool_free(&pool);
}

TEST(a_link_in_place_of_the_dataset_costs_no_other_dataset_its_rank)
{
    SUCCEED(RUN("mkdir", "-p", "other/samples/rank=3"));
    REQUIRE(symlink("other", "dataset") == 0);
    skopa_error error;
    CHECK(merge_remove_rank("dataset", 3, &error) && test_exists("other/samples/rank=3"));
    CHECK(merge_remove_rank("other", 3, &error) && !test_exists("other/samples/rank=3"));
}
