/* libpfm4 reads LIBPFM_FORCE_PMU as it starts, so it is started anew for each event. A PMU once
 * forced stays active, so the event names its own. */
#include "libpfm.h"

#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The register's bits for the modes, the interrupt and the switch, which are the kernel's. */
#define CONTROL_BITS UINT64_C(0x30000530000)
#define TOPDOWN_EVENT 0xa4

bool libpfm_encode(const char *pmu, const char *event, uint64_t *config)
{
    uint64_t codes[4] = {0};
    pfm_pmu_encode_arg_t result = {.codes = codes, .count = 4, .size = sizeof result};
    char name[256];
    (void)snprintf(name, sizeof name, "%s::%s", pmu, event);
    if (setenv("LIBPFM_FORCE_PMU", pmu, 1) != 0)
        return false;
    bool is_known = pfm_initialize() == PFM_SUCCESS &&
                    pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, &result) == PFM_SUCCESS;
    pfm_terminate();
    (void)unsetenv("LIBPFM_FORCE_PMU");
    *config = codes[0] & ~CONTROL_BITS;
    /* It gives this one the fixed counter's event number, 0. Intel's lists have that of SLOTS_P. */
    if (strcmp(event, "TOPDOWN:BACKEND_BOUND_SLOTS") == 0)
        *config |= TOPDOWN_EVENT;
    return is_known;
}
