/* Whether the processor's cycles can trigger samples, and how fast they pass. */
#ifndef PCSAMPLE_CYCLES_H
#define PCSAMPLE_CYCLES_H

#include <skopa/error.h>

#include <linux/perf_event.h>

struct perf_event_attr cycles_attributes(void);

/* Spins for under a millisecond, and gives the cycles per nanosecond. */
bool cycles_measure(double *rate, skopa_error *error);

/* The same, after checking that cycles interrupt, and that all cores are of one kind. */
bool cycles_check(double *rate, skopa_error *error);

#endif
