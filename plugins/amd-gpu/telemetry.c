/* Describes the GPUs. */
#include "telemetry.h"

#include <stdlib.h>

struct telemetry {
    uint64_t interval;
};

struct telemetry *telemetry_create(const skopa_host *host, const struct topology *topology,
                                   uint64_t interval, skopa_error *error)
{
    (void)host;
    (void)topology;
    struct telemetry *telemetry = calloc(1, sizeof *telemetry);
    if (telemetry)
        telemetry->interval = interval;
    else
        skopa_fail_memory(error);
    return telemetry;
}

void telemetry_destroy(struct telemetry *telemetry)
{
    free(telemetry);
}

void telemetry_start(struct telemetry *telemetry)
{
    (void)telemetry;
}

void telemetry_stop(struct telemetry *telemetry)
{
    (void)telemetry;
}
