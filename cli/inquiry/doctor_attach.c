/* Yama guards PTRACE_MODE_ATTACH alone, which /proc/PID/syscall and process_vm_readv ask for. Perf
 * events ask for PTRACE_MODE_READ. */
#include "doctor_attach.h"

#include <skopa/util/file.h>

#include <inttypes.h>
#include <sys/resource.h>

/* Beside one for each CPU: pcsample's CPU time, and cpu-perf's two software events. */
#define COUNTERS_PER_THREAD 3
/* The recorder's own files, and those that it keeps spare. */
#define OWN_DESCRIPTORS 64

struct attach_limits attach_limits_read(void)
{
    struct rlimit descriptors = {0};
    (void)getrlimit(RLIMIT_NOFILE, &descriptors);
    long cpu_count = sysconf(_SC_NPROCESSORS_ONLN);
    struct attach_limits limits = {YAMA_ABSENT, cpu_count > 0 ? (uint64_t)cpu_count : 1,
                                   descriptors.rlim_max};
    skopa_buffer scope = {0};
    skopa_error ignored;
    if (skopa_file_read("/proc/sys/kernel/yama/ptrace_scope", 64, &scope, &ignored))
        limits.yama_scope = strtol(skopa_buffer_text(&scope), NULL, 10);
    skopa_buffer_free(&scope);
    return limits;
}

uint64_t attach_limits_threads(const struct attach_limits *limits)
{
    uint64_t fixed = OWN_DESCRIPTORS + limits->cpu_count;
    return limits->descriptors < fixed
               ? 0
               : (limits->descriptors - fixed) / (limits->cpu_count + COUNTERS_PER_THREAD);
}

static void explain_yama(int64_t scope, skopa_buffer *out)
{
    if (scope <= 0) {
        skopa_buffer_printf(out, "  Yama is %s here, so waiting and deep stacks can be read.\n",
                            scope == YAMA_ABSENT ? "absent" : "off");
        return;
    }
    skopa_buffer_printf(out,
                        "  Yama's ptrace_scope is %" PRId64
                        ": sampling works, but waiting and deep stacks cannot be read%s.\n",
                        scope, scope < 3 ? " without CAP_SYS_PTRACE" : "");
    if (scope == 1)
        skopa_buffer_add_text(out, "    Start the program under skopa, or have it call "
                                   "prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY).\n");
    if (scope < 3)
        skopa_buffer_add_text(out, "    An administrator can allow it with: "
                                   "sysctl kernel.yama.ptrace_scope=0\n");
}

void attach_limits_explain(const struct attach_limits *limits, skopa_buffer *out)
{
    skopa_buffer_add_text(out, "\nAttaching with --pid has two limits:\n");
    explain_yama(limits->yama_scope, out);
    skopa_buffer_printf(
        out,
        "  The default preset takes threads x (%" PRIu64
        " CPUs + %d) descriptors, so ulimit -Hn %" PRIu64 " allows about %" PRIu64 " threads.\n",
        limits->cpu_count, COUNTERS_PER_THREAD, limits->descriptors, attach_limits_threads(limits));
}
