#include "choice.h"

#include <string.h>

uint32_t choice_add_offer(const struct pcs_configuration *configuration, void *context)
{
    struct offers *offers = context;
    enum gpu_method method = GPU_HOST_TRAP;
    if (configuration->method == PCS_STOCHASTIC && configuration->unit == PCS_CYCLES)
        method = GPU_STOCHASTIC;
    else if (configuration->method != PCS_HOST_TRAP || configuration->unit != PCS_MICROSECONDS)
        return PCS_SUCCESS;
    bool is_in_use = configuration->least_interval == configuration->most_interval;
    offers->is_in_use |= is_in_use;
    offers->has[method] = true;
    offers->ranges[method] =
        is_in_use
            ? method_usual_range(method)
            : (struct interval_range){configuration->least_interval, configuration->most_interval,
                                      (configuration->flags & PCS_POWER_OF_TWO) != 0};
    return PCS_SUCCESS;
}

/* The driver listed each method before it was safe. Until 0.3 a host trap could hang an MI300, and
 * until 1.3 its trap handler was not fit for stochastic samples. */
static bool is_usable(const struct offers *offers, enum gpu_method method, const char *architecture)
{
    uint32_t least =
        strncmp(architecture, "gfx94", strlen("gfx94")) == 0 ? DRIVER_REVISION(0, 3) : 0;
    if (method == GPU_STOCHASTIC)
        least = DRIVER_REVISION(1, 3);
    return offers->has[method] && (!offers->driver_revision || offers->driver_revision >= least);
}

static enum gpu_method choose_method(const struct offers *offers, const char *architecture)
{
    if (is_usable(offers, GPU_STOCHASTIC, architecture) && offers->runtime_has_stochastic)
        return GPU_STOCHASTIC;
    return is_usable(offers, GPU_HOST_TRAP, architecture) ? GPU_HOST_TRAP : GPU_AUTO;
}

enum gpu_outcome choice_make(const struct offers *offers, const struct gpu_setup *setup,
                             struct gpu_status *status)
{
    enum gpu_method method = setup->method == GPU_AUTO ? choose_method(offers, status->architecture)
                                                       : (enum gpu_method)setup->method;
    status->method = method;
    if (method == GPU_STOCHASTIC && !offers->runtime_has_stochastic)
        return GPU_OLD_RUNTIME;
    if (!is_usable(offers, method, status->architecture))
        return offers->is_in_use ? GPU_BUSY : GPU_NOT_OFFERED;
    const struct interval_range *range = &offers->ranges[method];
    uint64_t wanted = setup->interval ? setup->interval : method_default_interval(method);
    uint64_t below = range_below(range, wanted);
    uint64_t nearest = below ? below : range_above(range, wanted);
    status->range = *range;
    status->interval = setup->interval ? setup->interval : nearest;
    return nearest && nearest == status->interval ? GPU_SAMPLING : GPU_BAD_INTERVAL;
}
