#include "methods.h"

#include <stdlib.h>
#include <string.h>

const char *const gpu_method_names[] = {[GPU_OFF] = "off",
                                        [GPU_AUTO] = "auto",
                                        [GPU_HOST_TRAP] = "host_trap",
                                        [GPU_STOCHASTIC] = "stochastic",
                                        NULL};

const char *method_unit(enum gpu_method method)
{
    return method == GPU_STOCHASTIC ? "cycles" : "us";
}

/* At 2 GHz the two are about as long. */
uint64_t method_default_interval(enum gpu_method method)
{
    return method == GPU_STOCHASTIC ? 1048576 : 512;
}

struct interval_range method_usual_range(enum gpu_method method)
{
    return method == GPU_STOCHASTIC ? (struct interval_range){256, UINT64_C(1) << 31, true}
                                    : (struct interval_range){1, UINT32_MAX, false};
}

bool method_may_work_on(enum gpu_method method, const char *architecture)
{
    unsigned long version =
        strncmp(architecture, "gfx", 3) == 0 ? strtoul(architecture + 3, NULL, 16) : 0;
    if (version == 0 || version >= 0x1200 || (version >= 0x940 && version < 0x1000))
        return true;
    return version == 0x90a && method != GPU_STOCHASTIC;
}

uint64_t range_below(const struct interval_range *range, uint64_t interval)
{
    uint64_t found = interval < range->most ? interval : range->most;
    while (range->only_powers_of_two && (found & (found - 1)))
        found &= found - 1;
    return found >= range->least ? found : 0;
}

uint64_t range_above(const struct interval_range *range, uint64_t interval)
{
    uint64_t found = interval > range->least ? interval : range->least;
    /* Past the highest power of two this carries out, and leaves 0. */
    while (range->only_powers_of_two && (found & (found - 1)))
        found += found & (0 - found);
    return found <= range->most ? found : 0;
}
