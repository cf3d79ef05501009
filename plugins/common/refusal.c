/* Why the kernel refused a perf event or its ring, and what to do about it. */
#include "common/refusal.h"

#include "common/event.h"
#include "common/pmu.h"
#include "common/seccomp.h"
#include "common/system.h"

#include <inttypes.h>

/* The highest kernel.perf_event_paranoid at which an ordinary user may watch each mode. */
#define PARANOID_USER_MODE 2
#define PARANOID_KERNEL_MODE 1

static bool advise_paranoid(int level, skopa_error *error)
{
    return skopa_advise(error,
                        "An administrator of the host can allow it with: "
                        "sysctl kernel.perf_event_paranoid=%d",
                        level);
}

static bool explain_filter(const struct refusal *refusal, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_DENIED, "a seccomp filter denies perf_event_open");
    bool unknown = refusal->container == CONTAINER_UNKNOWN;
    if (unknown || refusal->container == CONTAINER_DOCKER || refusal->container == CONTAINER_PODMAN)
        skopa_advise(error, "In Docker or Podman add: --cap-add PERFMON, or else "
                            "--security-opt seccomp=unconfined");
    if (unknown || refusal->container == CONTAINER_APPTAINER)
        skopa_advise(error, "In Apptainer leave out --security seccomp:FILE, or allow "
                            "perf_event_open in that file.");
    if (refusal->container == CONTAINER_KUBERNETES)
        skopa_advise(error, "In the pod's securityContext add the capability PERFMON, or set "
                            "seccompProfile.type to Unconfined.");
    if (unknown)
        skopa_advise(error, "In a systemd unit add: SystemCallFilter=perf_event_open");
    if (refusal->paranoid > PARANOID_USER_MODE) {
        skopa_advise(error, "kernel.perf_event_paranoid is %d, which denies it too.",
                     refusal->paranoid);
        advise_paranoid(PARANOID_USER_MODE, error);
    }
    return false;
}

static bool explain_denial(const struct refusal *refusal, skopa_error *error)
{
    int needed = refusal->kernel_mode ? PARANOID_KERNEL_MODE : PARANOID_USER_MODE;
    if (refusal->paranoid > needed) {
        skopa_fail(error, SKOPA_ERROR_DENIED, "%skernel.perf_event_paranoid is %d",
                   refusal->kernel_mode ? "it counts in the kernel, and " : "", refusal->paranoid);
        return advise_paranoid(needed, error);
    }
    skopa_fail(error, SKOPA_ERROR_DENIED,
               "denied by a security policy, not by seccomp or "
               "kernel.perf_event_paranoid");
    return skopa_advise(error, "Ask an administrator to look for perf_event in the audit log of "
                               "SELinux or AppArmor.");
}

static bool explain_absence(const struct refusal *refusal, skopa_error *error)
{
    if (!refusal->hardware) {
        skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "not supported by this kernel");
        return skopa_advise(error, "It may be too old, built without CONFIG_PERF_EVENTS, or a "
                                   "sandbox such as gVisor.");
    }
    if (!refusal->has_pmu) {
        skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "this machine has no hardware counters (PMU)");
        return skopa_advise(error, "A virtual machine has them only if its host passes them on: "
                                   "choose an instance type with a PMU, or bare metal.");
    }
    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "not supported by this processor");
    return skopa_advise(error, "See what it can count with: skopa list events");
}

bool refusal_advise_locked_memory(skopa_error *error)
{
    skopa_advise(error, "Raise the limit on locked memory: ulimit -l unlimited (in Docker add: "
                        "--ulimit memlock=-1).");
    if (system_local_ranks() > 1)
        skopa_advise(error,
                     "%" PRIu64
                     " ranks share this host: bind each to its CPUs, or record fewer with --ranks.",
                     system_local_ranks());
    return skopa_advise(error, "Your other profilers on this machine draw on the same allowance, "
                               "kernel.perf_event_mlock_kb.");
}

static bool explain_mapping(const struct refusal *refusal, skopa_error *error)
{
    if (refusal->number != EPERM)
        return skopa_fail_errno(error, refusal->number, "mmap");
    skopa_fail(error, SKOPA_ERROR_LIMIT,
               "out of locked memory for the rings (ulimit -l is %" PRIu64 ")",
               refusal->locked_memory_limit / 1024);
    return refusal_advise_locked_memory(error);
}

bool refusal_explain(const struct refusal *refusal, skopa_error *error)
{
    if (refusal->call == REFUSED_MAP)
        return explain_mapping(refusal, error);
    /* No permission would help an event that does not exist. */
    bool is_denied = refusal->filtered || refusal->number == EACCES || refusal->number == EPERM;
    if (is_denied && refusal->hardware && !refusal->has_pmu)
        return explain_absence(refusal, error);
    if (refusal->filtered)
        return explain_filter(refusal, error);
    switch (refusal->number) {
    case EMFILE:
        skopa_fail(error, SKOPA_ERROR_LIMIT, "out of file descriptors (ulimit -n is %" PRIu64 ")",
                   refusal->open_files_limit);
        return skopa_advise(error, "Raise the limit on open files: ulimit -n 4096 (in Docker add: "
                                   "--ulimit nofile=4096).");
    case EACCES:
    case EPERM:
        return explain_denial(refusal, error);
    case EINVAL:
    case ENODEV:
    case ENOENT:
    case ENOSYS:
    case EOPNOTSUPP:
        return explain_absence(refusal, error);
    case ENXIO:
        skopa_fail(error, SKOPA_ERROR_UNSUPPORTED,
                   "it needs a register of the processor that this virtual machine lacks");
        return skopa_advise(error, "Count it on bare metal.");
    case EBUSY:
        skopa_fail(error, SKOPA_ERROR_LIMIT, "another tool holds the counters");
        return skopa_advise(error, "Run again when it has ended.");
    default:
        return skopa_fail_errno(error, refusal->number, "perf_event_open");
    }
}

bool refusal_report(enum refused_call call, int number, const struct perf_event_attr *attributes,
                    const char *subject, skopa_error *error)
{
    struct refusal refusal = {
        .call = call,
        .number = number,
        .hardware = event_is_hardware(attributes),
        .kernel_mode = !attributes->exclude_kernel,
        .filtered = seccomp_blocks_perf(),
        .has_pmu = event_is_hardware(attributes) && pmu_find_cores().count > 0,
        .paranoid = system_paranoid(),
        .container = container_find(),
        .locked_memory_limit = system_limit(RLIMIT_MEMLOCK),
        .open_files_limit = system_limit(RLIMIT_NOFILE),
    };
    refusal_explain(&refusal, error);
    if (subject) {
        skopa_error cause = *error;
        (void)snprintf(error->what, sizeof error->what, "cannot open %.100s: %.800s", subject,
                       cause.what);
    }
    return false;
}
