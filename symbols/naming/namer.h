/* The store thread's part: makes a stack of the capture from each trace. */
#ifndef NAMING_NAMER_H
#define NAMING_NAMER_H

#include "capture/encoder.h"
#include "trace.h"

/* NULL when out of memory. */
struct namer *namer_create(void);
void namer_destroy(struct namer *namer);

/* As resolver.name. The encoder is the same every time. */
skopa_stack_id namer_name(struct namer *namer, const struct trace *trace, struct encoder *encoder);

#endif
