/* Installing specimens, and reading what skopa says of them. */
#include "specimens.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void specimens_install(const char *const *names)
{
    const char *folder = test_format("%s/plugins", getenv("HOME"));
    REQUIRE(mkdir(folder, 0777) == 0 && setenv("SKOPA_PLUGIN_PATH", folder, 1) == 0);
    for (; *names; names++)
        REQUIRE(symlink(test_stage(test_format("tests/specimens/%s.so", *names)),
                        test_format("%s/%s.so", folder, *names)) == 0);
}

const char *json_query(const char *json, const char *path, const char *columns, const char *where)
{
    test_write_file("answer.json", json);
    return process_query(
        ":memory:",
        test_format(
            "SELECT %s FROM json_each(CAST(readfile('answer.json') AS TEXT), '%s') WHERE %s",
            columns, path, where));
}
