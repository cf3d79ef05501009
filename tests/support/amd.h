/* AMD GPUs for a test: the real runtimes, on a card or on the stand-in driver of
 * docs/architecture/testing.md. Link test_amd. Only the programs that the test starts see the
 * stand-in; the test itself does not.
 *
 * The stand-in has two gfx90a, each with 4 compute units and 8 GiB:
 *
 *   GPU 0   node 1   /dev/dri/renderD128   0000:03:00.0
 *   GPU 1   node 2   /dev/dri/renderD129   0000:83:00.0 */
#ifndef AMD_H
#define AMD_H

#include "process.h"

/* Debian's 5.2.3, and conda-forge's 6.3.3. */
enum amd_runtime { AMD_ROCR_5, AMD_ROCR_6 };

/* From here on, all that the test starts gets that runtime, and a real card where there is one, or
 * else the stand-in. Each call gives a fresh machine and an empty log. */
void amd_rig_use(enum amd_runtime runtime);
/* The stand-in even where there is a card, for a test that edits its machine. */
void amd_rig_use_stand_in(enum amd_runtime runtime);
bool amd_rig_is_real(void);
/* After amd_rig_use_stand_in: the runtime now finds the stand-in for aqlprofile. A counter reads
 * (256 - its event's number) for each work-item, in each instance of its block: 1 of GRBM, 4 of SQ,
 * 32 of TCC, 64 of TA and of TCP. */
void amd_rig_add_aqlprofile(void);

/* What skopa_add_hip_workload built for the runtime in use. */
const char *amd_rig_hip_workload(const char *name);

/* Where this test's own copy of "/sys/...", "/dev/kfd" or "/dev/dri/renderD128" lies, to edit or
 * remove at will. */
const char *amd_rig_path(const char *path);
/* What stat shows of a device, and what open and access obey. At first it is root's, and 0666. */
void amd_rig_set_access(const char *device, unsigned owner, unsigned group, unsigned mode);
/* Fails each open and access that the mode allows, as a cgroup does with EPERM. 0 undoes it. */
void amd_rig_fail_open(const char *device, int error);

/* Adds what the stand-in has run to an SQLite database, with times in CLOCK_BOOTTIME nanoseconds:
 *
 *   ran_kernels(pid, device, queue, start, end, kernel_object, grid_x, grid_y, grid_z,
 *               workgroup_x, workgroup_y, workgroup_z)
 *   ran_copies(pid, device, queue, start, end, bytes)
 *
 * `queue` is the driver's number. ROCr cuts a copy into pieces of about 4 MiB, and makes some
 * copies of its own. On a real card this adds nothing, and returns false. */
bool amd_rig_import_log(const char *database);
void amd_rig_clear_log(void);

#endif
