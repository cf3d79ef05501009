/* The events that the config names. */
#ifndef CPU_PERF_SELECTION_H
#define CPU_PERF_SELECTION_H

#include "encoding.h"

#include <skopa/collector.h>
#include <skopa/util/array.h>

typedef SKOPA_ARRAY(struct encoding) selection;

/* Appends each event once, however often it is named. Fails on the first unknown name. */
bool selection_read(const skopa_setting *names, selection *events, skopa_error *error);

/* Tries each event on this thread. Fills `why`, by cause, unless perf events count all of them. */
enum skopa_availability selection_try(const selection *events, skopa_error *why);

#endif
