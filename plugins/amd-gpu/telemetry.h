/* The GPUs that the program may use, and their sensors. All is called on the collector thread. */
#ifndef AMD_GPU_TELEMETRY_H
#define AMD_GPU_TELEMETRY_H

#include <skopa/collector.h>

struct telemetry;

/* It reads nothing yet. An `interval` of 0 leaves the sensors alone. NULL on failure. */
struct telemetry *telemetry_create(const skopa_host *host, uint64_t interval, skopa_error *error);
void telemetry_destroy(struct telemetry *telemetry);

/* Begins, unless it has already. A failure is a notice, since tracing goes on without it. */
void telemetry_start(struct telemetry *telemetry);
void telemetry_stop(struct telemetry *telemetry);

#endif
