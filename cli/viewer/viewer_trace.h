/* Finds the trace that `skopa view` is to serve, or has it exported. */
#ifndef CLI_VIEWER_TRACE_H
#define CLI_VIEWER_TRACE_H

#include <skopa/error.h>

#include <limits.h>
#include <stddef.h>

/* The options that choose a part of a run, as the command line had them. */
struct part_options {
    const char **words; /* a name without its dashes, its value, the next name... */
    size_t count;
};

/* The trace of a part is a temporary file that lasts as long as this process, so that it never
 * takes the place of the run's own. */
bool viewer_find_trace(const char *run, const struct part_options *part, char trace[PATH_MAX],
                       skopa_error *error);

/* As when it was exported while the program still ran. It is not replaced, since it may be a part
 * that the user has cut. */
void viewer_warn_if_stale(const char *trace);

#endif
