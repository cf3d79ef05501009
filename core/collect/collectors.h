/* Takes the collectors of a recording through their life cycle, on the collector thread.
 *
 * Before the program starts, a collector that fails stops the run if the user named it, and is left
 * out with a notice if it came from a preset. An optional one that its probe finds unavailable is
 * left out with none, and so is one for which another stands in: see host_may_stand_in. Afterwards
 * a failure ends that collector alone. */
#ifndef COLLECT_COLLECTORS_H
#define COLLECT_COLLECTORS_H

#include "base/watch.h"
#include "collect/host.h"

#include <skopa/util/buffer.h>

struct collector {
    struct host host;
    const struct config_plugin *entry;
    struct settings *settings;
    void *self; /* NULL before `create` and after `destroy` */
    bool left_out;
    bool started;
    bool is_unexplained; /* it is left out, and the user has not been told */
    skopa_error absence; /* why */
};

struct collectors {
    struct host_services services;
    const struct config *config;
    struct watch *watch;
    void (*tell)(const char *source, const skopa_error *message);
    SKOPA_ARRAY(struct collector *) all;
    const char *culprit; /* the collector whose error a function below has returned */
    bool any_failed;     /* crashed at any time, or failed after the program had started */
};

/* Takes over `settings`, even when it fails. */
bool collectors_add(struct collectors *collectors, const struct config_plugin *entry,
                    const struct plugin *plugin, struct settings *settings,
                    const struct host_extension *extensions, skopa_error *error);

/* Says that a plugin takes no part in the run, and why. */
void collectors_report_skipped(struct collectors *collectors, const char *name,
                               const skopa_error *why);

/* Whether those that are not left out are worth a run. */
bool collectors_suffice(const struct collectors *collectors);

/* Probes, creates and prepares. `launch` is NULL for a process that runs already. */
bool collectors_prepare(struct collectors *collectors, const skopa_launch *launch,
                        skopa_error *error);

/* Without an arena, the collectors that have channels cannot work, and the others still can. */
bool collectors_open_arena(struct collectors *collectors, const skopa_launch *launch,
                           skopa_error *error);

/* Attaches and starts. */
bool collectors_start(struct collectors *collectors, pid_t pid, skopa_error *error);

/* Appends the names of those that were started, apart by commas. */
void collectors_list(const struct collectors *collectors, skopa_buffer *names);

void collectors_poll(struct collectors *collectors);

/* Tells those that offer SKOPA_EXT_EDGES of an edge. */
void collectors_cut(struct collectors *collectors, uint64_t time);

/* `patience` is how long each may wait for room in the pipeline. */
void collectors_stop(struct collectors *collectors, uint64_t patience);

/* Stops and destroys whatever is left. */
void collectors_free(struct collectors *collectors);

#endif
