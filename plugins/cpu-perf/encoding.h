/* What an event's name means to the kernel. */
#ifndef CPU_PERF_ENCODING_H
#define CPU_PERF_ENCODING_H

#include <skopa/error.h>

#include <linux/perf_event.h>

#define ENCODING_MAX_NAME 255

struct encoding {
    char name[ENCODING_MAX_NAME + 1]; /* as reports show it */
    struct perf_event_attr attributes;
    bool modes_chosen;  /* a modifier says whether to count in the kernel; otherwise we try to */
    char obstacle[160]; /* why it cannot be counted, where the name alone shows that; or "" */
};

/* Fails for a name that is no event on any machine. */
bool encoding_parse(const char *name, struct encoding *encoding, skopa_error *error);

#endif
