#include "doctor.h"

#include <stdlib.h>

void doctor_on_both(void (*test)(void))
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    test();
    amd_rig_use_stand_in(AMD_ROCR_6);
    test();
}

const char *doctor_config(void)
{
    test_write_file("alone.yaml", "collectors: amd-gpu\nexporters: sqlite\n");
    return "alone.yaml";
}

const char *doctor_query(const char *sql)
{
    return process_query("out/profile.sqlite", sql);
}

/* Without the note on absent kernels, which these tests' program earns. */
const char *doctor_notices(void)
{
    if (!*doctor_query("select name from sqlite_master where name = 'notices'"))
        return "";
    return doctor_query("select what || char(10) || coalesce(remedy, '') from notices"
                        " where source = 'amd-gpu' and what not like '%no kernel%'");
}

void doctor_write(const char *rig_path, const char *text)
{
    const char *path = amd_rig_path(rig_path);
    SUCCEED(RUN("mkdir", "-p", test_format("%.*s", (int)(strrchr(path, '/') - path), path)));
    test_write_file(path, text);
}

void doctor_remove(const char *rig_path)
{
    SUCCEED(RUN("rm", "-r", amd_rig_path(rig_path)));
}
