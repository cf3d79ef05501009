/* Names through the whole of skopa, with mappings as the kernel reports them. */
#include "process.h"

#include <stdlib.h>

static const char *workload(const char *name)
{
    return test_stage(test_format("tests/workloads/%s", name));
}

#define RECORD(...)                                                                                \
    (test_write_file("config.yaml", "collectors: {pcsample: {}}\n"),                               \
     SUCCEED(SKOPA("run", "-c", "config.yaml", "-o", "out", "--force", "--", __VA_ARGS__)))

static const char *functions(void)
{
    return SUCCEED(SKOPA("report", "out", "--view", "functions", "--format", "csv")).out;
}

TEST(a_library_that_takes_anothers_address_gets_its_own_names)
{
    const char *addresses = RECORD(workload("visitor"), workload("specimen.so"), "first_work",
                                   workload("specimen-other.so"), "other_work")
                                .out;
    char *second;
    unsigned long long first = strtoull(addresses, &second, 16);
    CHECK_EQUAL(strtoull(second, NULL, 16) / 4096, first / 4096);
    const char *table = functions();
    CHECK_CONTAINS(table, "first_work,specimen.so,");
    CHECK_CONTAINS(table, "other_work,specimen-other.so,");
    CHECK_LACKS(table, "[unknown]");
}

/* `mount` puts both specimens in the folder "inside". The program then waits, as a real job would
 * run on, so that the only way to them stays open however far behind skopa is. */
static void check_inside_namespace(const char *mount)
{
    SUCCEED(RUN("mkdir", "inside", "layers"));
    const char *setup = test_format("set -- '%s' '%s'; %s", workload("specimen.so"),
                                    workload("specimen-other.so"), mount);
    if (RUN("unshare", "-Urm", "sh", "-ec", setup).status != 0)
        test_skip("this user cannot mount that in a namespace");
    const char *script =
        test_format("%s; \"$0\" inside/specimen.so first_work inside/specimen-other.so other_work; "
                    "for i in $(seq 300); do '%s' report out --view functions | "
                    "grep -q other_work && break; sleep 0.1; done",
                    setup, test_stage("bin/skopa"));
    RECORD("unshare", "-Urm", "sh", "-ec", script, workload("visitor"));
    CHECK(!test_exists("inside/specimen.so"));
    const char *table = functions();
    CHECK_CONTAINS(table, "first_work,specimen.so,");
    CHECK_CONTAINS(table, "other_work,specimen-other.so,");
}

TEST(files_that_exist_only_in_the_programs_mount_namespace_are_named)
{
    check_inside_namespace("mount -t tmpfs none inside; cp \"$@\" inside");
}

TEST(files_on_an_overlay_are_named)
{
    check_inside_namespace("mount -t tmpfs none layers; cp \"$@\" layers; mkdir -p empty; "
                           "mount -t overlay -o lowerdir=layers:empty none inside");
}
