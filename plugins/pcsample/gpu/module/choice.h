/* Choosing a method and an interval from what a GPU offers. Pure. */
#ifndef PCSAMPLE_GPU_CHOICE_H
#define PCSAMPLE_GPU_CHOICE_H

#include "../messages.h"
#include "pcs.h"

#define DRIVER_REVISION(major, minor) ((major) << 16 | (minor))

struct offers {
    uint32_t driver_revision; /* 0 if not known */
    bool runtime_has_stochastic;
    bool is_in_use; /* then the driver lists only the method in use, and no range */
    bool has[GPU_METHOD_COUNT];
    struct interval_range ranges[GPU_METHOD_COUNT];
};

/* Its context is a struct offers. */
pcs_visitor choice_add_offer;

/* Fills the method, interval and range of `status` for its architecture, and returns its outcome.
 */
enum gpu_outcome choice_make(const struct offers *offers, const struct gpu_setup *setup,
                             struct gpu_status *status);

#endif
