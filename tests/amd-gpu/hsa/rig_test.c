/* The rig and the workload with no skopa, so that a failure elsewhere in this suite is skopa's. */
#include "recording.h"

#include <errno.h>
#include <unistd.h>

static const char *ran(const char *scene, const char *sql)
{
    amd_rig_clear_log();
    SUCCEED(RUN(hsa_app(), scene));
    unlink("log.sqlite");
    REQUIRE(amd_rig_import_log("log.sqlite"));
    return process_query("log.sqlite", sql);
}

TEST(the_stand_in_runs_the_scenes_with_no_tool)
{
    while (next_runtime_on_stand_in()) {
        CHECK_TEXT(ran("barriers", "select device, count(*), max(end - start) from ran_kernels"
                                   " group by 1"),
                   "0|61|5000000\n1|1|40");
        CHECK_TEXT(ran("copies", "select count(*) from ran_copies where bytes >= 500000"), "9");
        CHECK_TEXT(ran("restart", "select device, count(*) from ran_kernels group by 1"),
                   "0|80\n1|40");
        CHECK_TEXT(ran("fork", "select count(*) from ran_kernels"), "205");
    }
}

TEST(the_stand_ins_devices_obey_their_owners_and_modes)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    const char *open_it = "exec 3<>/dev/kfd";
    CHECK_EQUAL(RUN("sh", "-c", open_it).status, 0);
    amd_rig_set_access("/dev/kfd", 0, 4242, 0660);
    CHECK_TEXT(RUN("stat", "-c", "%A %u %g", "/dev/kfd").out, "crw-rw---- 0 4242\n");
    CHECK_CONTAINS(RUN("sh", "-c", open_it).err, "Permission denied");
    amd_rig_set_access("/dev/kfd", 0, getegid(), 0660);
    CHECK_EQUAL(RUN("sh", "-c", open_it).status, 0);
    amd_rig_fail_open("/dev/kfd", EPERM);
    CHECK_CONTAINS(RUN("sh", "-c", open_it).err, "Operation not permitted");
}
