/* Watches the program from outside for processes that have the runtime, so that there is a reason
 * to give when the module never speaks. It looks now and then, and can miss a short process. */
#ifndef AMD_GPU_HOOK_WATCH_H
#define AMD_GPU_HOOK_WATCH_H

#include <skopa/collector.h>
#include <skopa/util/map.h>

struct hook_watch {
    const skopa_host *host;
    const char *module;
    skopa_map sightings; /* by pid */
    uint64_t first_look;
    uint64_t next_look;
    uint64_t spent; /* CPU time */
};

void hook_watch_init(struct hook_watch *watch, const skopa_host *host, const char *module);
void hook_watch_free(struct hook_watch *watch);

/* Looks, if it is time. */
void hook_watch_poll(struct hook_watch *watch);

/* The module has spoken from this process. */
void hook_watch_dismiss(struct hook_watch *watch, int32_t pid);

/* Why nothing was heard from the program. */
void hook_watch_explain_silence(const struct hook_watch *watch, skopa_error *notice);

/* The same, but only for a process that surely used the runtime without the module. False if there
 * was none. */
bool hook_watch_explain_escape(const struct hook_watch *watch, skopa_error *notice);

#endif
