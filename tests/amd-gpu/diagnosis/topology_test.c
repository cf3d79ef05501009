/* The driver's list of GPUs, read in this process. The linker sends topology.c's opens here. */
#include "doctor.h"
#include "topology.h"

#include <fcntl.h>

static const char *denied_node;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __wrap_open(const char *path, int flags, mode_t mode);

int __wrap_open(const char *path, int flags, mode_t mode)
{
    if (strstr(path, TOPOLOGY_FOLDER) != path)
        return openat(AT_FDCWD, path, flags, mode);
    if (!denied_node || !strstr(path, denied_node))
        return openat(AT_FDCWD, amd_rig_path(path), flags);
    errno = EPERM;
    return -1;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

TEST(a_gpu_that_the_driver_keeps_secret_still_takes_its_number)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    denied_node = "/nodes/1/";
    struct topology topology;
    REQUIRE(topology_read(&topology) == 0 && topology.count == 2);
    CHECK(!topology.gpus[0].is_described);
    CHECK(topology_find(&topology, 0, 0) == NULL);
    const struct gpu *gpu = topology_find(&topology, 0, 0x8300);
    CHECK(gpu && gpu->number == 1 && gpu->node == 2 && gpu->render_minor == 129);
    topology_free(&topology);
}

TEST(an_architecture_is_named_by_its_version_or_else_its_chip)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    doctor_write(TOPOLOGY_FOLDER "/nodes/1/properties",
                 "simd_count 4\ngfx_target_version 110501\n");
    doctor_write(TOPOLOGY_FOLDER "/nodes/2/properties", "simd_count 4\n");
    struct topology topology;
    REQUIRE(topology_read(&topology) == 0 && topology.count == 2);
    CHECK_TEXT(topology.gpus[0].architecture, "gfx1151");
    CHECK_TEXT(topology.gpus[1].architecture, "aldebaran");
    topology_free(&topology);
}
