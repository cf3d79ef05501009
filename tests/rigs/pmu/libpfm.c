/* libpfm4 reads LIBPFM_FORCE_PMU as it starts, so it is started anew for each event. */
#include "libpfm.h"

#include <perfmon/pfmlib.h>
#include <stdlib.h>

/* The register's bits for the modes, the interrupt and the switch, which are the kernel's. */
#define CONTROL_BITS UINT64_C(0x30000530000)

bool libpfm_encode(const char *pmu, const char *event, uint64_t *config)
{
    uint64_t codes[4] = {0};
    pfm_pmu_encode_arg_t result = {.codes = codes, .count = 4, .size = sizeof result};
    if (setenv("LIBPFM_FORCE_PMU", pmu, 1) != 0)
        return false;
    bool is_known = pfm_initialize() == PFM_SUCCESS &&
                    pfm_get_os_event_encoding(event, PFM_PLM3, PFM_OS_NONE, &result) == PFM_SUCCESS;
    pfm_terminate();
    (void)unsetenv("LIBPFM_FORCE_PMU");
    *config = codes[0] & ~CONTROL_BITS;
    return is_known;
}
