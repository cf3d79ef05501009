/* A record's fields, as the arguments that the UI lists for a selected event. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

#include "trace.h"

/* All zero but for `trace` is ready for use. */
struct arguments {
    struct trace *trace;
    SKOPA_ARRAY(uint32_t) stack_texts; /* by stack id: its interned text, or 0 */
};

/* Adds to the open event a value that is not missing. `name` is in INTERNED_ARGUMENT_NAMES. */
void arguments_add(struct arguments *arguments, uint32_t name, enum skopa_type type,
                   skopa_value value);

/* Adds to the open event an argument that is too rare to intern. */
void arguments_add_text(struct trace *trace, const char *name, const char *text);
void arguments_add_number(struct trace *trace, const char *name, uint64_t number);

void arguments_free(struct arguments *arguments);

#endif
