/* Sets the environment in which a test's programs find AMD's runtime and the stand-in driver. */
#include "amd.h"

#include <stdlib.h>
#include <unistd.h>

static struct {
    enum amd_runtime runtime;
    const char *machine; /* NULL on a real card */
    const char *log;
} rig;

/* NULL removes the variable. */
static void set_variable(const char *name, const char *value)
{
    REQUIRE((value ? setenv(name, value, 1) : unsetenv(name)) == 0);
}

static void use_runtime(enum amd_runtime runtime)
{
    if (runtime == AMD_ROCR_6 && !test_exists(test_stage("tests/rigs/amd/rocm6/installed")))
        test_needs("ROCm 6.3.3, from tests/rigs/amd/install");
    rig.runtime = runtime;
    rig.machine = NULL;
    set_variable("LD_PRELOAD", NULL);
    set_variable("LD_LIBRARY_PATH",
                 runtime == AMD_ROCR_6 ? test_stage("tests/rigs/amd/rocm6/lib") : NULL);
}

void amd_rig_use_stand_in(enum amd_runtime runtime)
{
    static unsigned uses;
    use_runtime(runtime);
    rig.machine = test_format("%s/.amd-machine-%u", getenv("HOME"), ++uses);
    rig.log = test_format("%s/log.csv", rig.machine);
    SUCCEED(RUN(test_stage("tests/rigs/amd/machine"), rig.machine));
    test_write_file(rig.log, "");
    set_variable("AMD_RIG_MACHINE", rig.machine);
    set_variable("AMD_RIG_LOG", rig.log);
    set_variable("LD_PRELOAD", test_stage("tests/rigs/amd/stand-in.so"));
    /* A sanitized skopa would refuse to start behind a preloaded library. */
    const char *options = getenv("ASAN_OPTIONS");
    set_variable("ASAN_OPTIONS",
                 test_format("%s:verify_asan_link_order=0", options ? options : ""));
}

void amd_rig_use(enum amd_runtime runtime)
{
    if (AMD_RIG_HAS_CARD && access("/dev/kfd", R_OK | W_OK) == 0)
        use_runtime(runtime);
    else
        amd_rig_use_stand_in(runtime);
}

void amd_rig_add_aqlprofile(void)
{
    REQUIRE(rig.machine);
    const char *folders = getenv("LD_LIBRARY_PATH");
    set_variable("LD_LIBRARY_PATH", test_format("%s%s%s", test_stage("tests/rigs/amd/aqlprofile"),
                                                folders ? ":" : "", folders ? folders : ""));
}

bool amd_rig_is_real(void)
{
    return !rig.machine;
}

const char *amd_rig_hip_workload(const char *name)
{
    const char *path = test_stage(
        test_format("tests/workloads/%s-rocm%d", name, rig.runtime == AMD_ROCR_6 ? 6 : 5));
    if (!test_exists(path))
        test_needs("clang-15, clang-tools-15, lld-15, libamdhip64-dev and rocm-device-libs");
    return path;
}

const char *amd_rig_path(const char *path)
{
    REQUIRE(rig.machine);
    return test_format("%s%s", rig.machine, path);
}

/* A device's file, as tests/rigs/amd/devices.c reads it. */
struct device {
    unsigned long owner, group, mode;
    long error;
};

static struct device read_device(const char *name)
{
    struct device device = {.mode = 0666};
    const char *text = test_read_file(amd_rig_path(name), NULL);
    if (*text) {
        char *rest;
        device.owner = strtoul(text, &rest, 10);
        device.group = strtoul(rest, &rest, 10);
        device.mode = strtoul(rest, &rest, 8);
        device.error = strtol(rest, &rest, 10);
    }
    return device;
}

static void write_device(const char *name, struct device device)
{
    test_write_file(amd_rig_path(name), test_format("%lu %lu %lo %ld\n", device.owner, device.group,
                                                    device.mode, device.error));
}

void amd_rig_set_access(const char *device, unsigned owner, unsigned group, unsigned mode)
{
    write_device(device, (struct device){owner, group, mode, read_device(device).error});
}

void amd_rig_fail_open(const char *device, int error)
{
    struct device changed = read_device(device);
    changed.error = error;
    write_device(device, changed);
}

bool amd_rig_import_log(const char *database)
{
    if (amd_rig_is_real())
        return false;
    process_needs("sqlite3");
    SUCCEED(RUN("sqlite3", "-bail", database,
                "create table ran(kind text, pid int, device int, queue int, start int, end int,"
                " bytes int, kernel_object int, grid_x int, grid_y int, grid_z int,"
                " workgroup_x int, workgroup_y int, workgroup_z int);"
                "create view ran_kernels as select pid, device, queue, start, end, kernel_object,"
                " grid_x, grid_y, grid_z, workgroup_x, workgroup_y, workgroup_z"
                " from ran where kind = 'kernel';"
                "create view ran_copies as select pid, device, queue, start, end, bytes"
                " from ran where kind = 'copy'",
                test_format(".import --csv \"%s\" ran", rig.log)));
    return true;
}

void amd_rig_clear_log(void)
{
    if (!amd_rig_is_real())
        test_write_file(rig.log, "");
}
