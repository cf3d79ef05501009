/* ENOENT is a device that was not passed in, EPERM one that the device cgroup denies, and EACCES
 * one that its owner and mode deny. */
#include "denial.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define GROUP_ACCESS (S_IRGRP | S_IWGRP)

/* False outside a container. */
static bool advise_passing_in(enum container container, skopa_error *error)
{
    static const char *const remedies[] = {
        [CONTAINER_DOCKER] = "In Docker add: --device /dev/kfd --device /dev/dri",
        [CONTAINER_PODMAN] = "In Podman add: --device /dev/kfd --device /dev/dri",
        [CONTAINER_APPTAINER] = "In Apptainer add: --rocm",
        [CONTAINER_KUBERNETES] = "In the container's resources.limits add: amd.com/gpu: 1",
    };
    if (container != CONTAINER_UNKNOWN)
        skopa_advise(error, "%s", remedies[container]);
    return container != CONTAINER_UNKNOWN;
}

static bool explain_absence(const struct denial *denial, skopa_error *error)
{
    if (strcmp(denial->device, KFD_DEVICE) == 0)
        skopa_fail(error, SKOPA_ERROR_NOT_FOUND,
                   "there is no " KFD_DEVICE ", though the amdgpu driver is loaded");
    else
        skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "there is no %s, the GPU's render node",
                   denial->device);
    if (advise_passing_in(denial->container, error))
        return false;
    skopa_advise(error, "In a container or sandbox, pass in /dev/kfd and /dev/dri.");
    return skopa_advise(error, "On a host ask for the node to be made again: udevadm trigger");
}

static bool explain_cgroup(const struct denial *denial, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_DENIED, "cannot open %s: this process's cgroup denies the device",
               denial->device);
    if (denial->in_slurm_job)
        skopa_advise(error, "In Slurm ask for a GPU, for the job and for its step: --gpus=1");
    /* Apptainer has the cgroup of whatever started it. */
    if (denial->container != CONTAINER_APPTAINER && advise_passing_in(denial->container, error))
        return skopa_advise(error, "Mounting the device as a volume is not enough.");
    if (denial->in_slurm_job)
        return false;
    skopa_advise(error, "On a cluster, run inside a job that has a GPU: srun --gpus=1");
    return skopa_advise(error,
                        "In a systemd unit add: DeviceAllow=/dev/kfd and DeviceAllow=char-drm");
}

static bool explain_group(const struct denial *denial, skopa_error *error)
{
    char number[16];
    (void)snprintf(number, sizeof number, "%u", denial->group);
    const char *name = *denial->group_name ? denial->group_name : number;
    if (*denial->group_name)
        skopa_advise(error, "It belongs to group %s (%s), and this process is not in that group.",
                     number, name);
    else
        skopa_advise(error, "It belongs to group %s, and this process is not in that group.",
                     number);
    switch (denial->container) {
    case CONTAINER_DOCKER:
        return skopa_advise(error, "In Docker add: --group-add %s", number);
    case CONTAINER_PODMAN:
        return skopa_advise(error,
                            "In Podman add: --group-add keep-groups, or as root: "
                            "--group-add %s",
                            number);
    case CONTAINER_KUBERNETES:
        return skopa_advise(error, "In the pod's securityContext add: supplementalGroups: [%s]",
                            number);
    case CONTAINER_APPTAINER:
        /* In a user namespace the host's groups have neither their names nor their numbers. */
        return skopa_advise(error,
                            "Apptainer keeps your groups, so on the host ask for: "
                            "usermod -aG $(stat -c %%G %s) $USER",
                            denial->device);
    case CONTAINER_UNKNOWN:
        break;
    }
    if (denial->user_has_group)
        return skopa_advise(
            error, "You joined it after this login. Log in again, or run: newgrp %s", name);
    return skopa_advise(error, "Ask for: usermod -aG %s $USER, and then log in again.", name);
}

static bool explain_permissions(const struct denial *denial, skopa_error *error)
{
    skopa_fail_errno(error, EACCES, "cannot open %s", denial->device);
    if ((denial->mode & GROUP_ACCESS) != GROUP_ACCESS || denial->group == 0) {
        skopa_advise(error, "Its mode is %04o and its group %u, so it is not for ordinary users.",
                     denial->mode & ACCESSPERMS, denial->group);
        return skopa_advise(error,
                            "On the host ask for this udev rule: KERNEL==\"%s\", "
                            "GROUP=\"render\", MODE=\"0660\"",
                            strrchr(denial->device, '/') + 1);
    }
    if (!denial->has_group)
        return explain_group(denial, error);
    skopa_advise(error, "This process is in its group, so a security policy denies it.");
    if (denial->container == CONTAINER_DOCKER || denial->container == CONTAINER_PODMAN)
        return skopa_advise(error, "Under SELinux add: --security-opt label=disable");
    return skopa_advise(error, "Ask an administrator to look for it in the audit log of SELinux "
                               "or AppArmor.");
}

bool denial_explain(const struct denial *denial, skopa_error *error)
{
    switch (denial->number) {
    case ENOENT:
        return explain_absence(denial, error);
    case EPERM:
        return explain_cgroup(denial, error);
    case EACCES:
        return explain_permissions(denial, error);
    default:
        return skopa_fail_errno(error, denial->number, "cannot open %s", denial->device);
    }
}

/* Only the collector thread looks up users and groups. */
static void find_group(struct denial *denial)
{
    denial->has_group = getegid() == denial->group || group_member(denial->group);
    const struct group *group = getgrgid(denial->group);
    if (!group)
        return;
    (void)snprintf(denial->group_name, sizeof denial->group_name, "%s", group->gr_name);
    const struct passwd *user = getpwuid(geteuid());
    for (char **member = group->gr_mem; user && *member; member++)
        denial->user_has_group |= strcmp(*member, user->pw_name) == 0;
}

bool denial_report(const char *device, int number, skopa_error *error)
{
    struct denial denial = {.device = device,
                            .number = number,
                            .container = container_find(),
                            .in_slurm_job = getenv("SLURM_JOB_ID") != NULL};
    struct stat status;
    if (number == EACCES) {
        if (stat(device, &status) != 0)
            return skopa_fail_errno(error, errno, "cannot reach %s", device);
        denial.mode = status.st_mode;
        denial.group = status.st_gid;
        find_group(&denial);
    }
    return denial_explain(&denial, error);
}
