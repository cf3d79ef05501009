/* The unwind thread's part: takes requests, and makes a trace of each snapshot. */
#ifndef UNWIND_UNWINDER_H
#define UNWIND_UNWINDER_H

#include "files/module.h"
#include "request.h"
#include "unwind/architecture.h"

/* NULL when out of memory. */
struct unwinder *unwinder_create(struct modules *modules, const struct architecture *architecture);
void unwinder_destroy(struct unwinder *unwinder);

/* As resolver.unwind. */
void unwinder_take(struct unwinder *unwinder, const struct request *request, skopa_buffer *trace);

#endif
