/* The skopa_host that one collector sees. */
#ifndef COLLECT_HOST_H
#define COLLECT_HOST_H

#include "arena/arena.h"
#include "config/settings.h"
#include "loader/loader.h"

/* A table that the host offers under a name. A list of them ends with a NULL name. */
struct host_extension {
    const char *name;
    const void *table;
};

/* What the collectors of one recording share. */
struct host_services {
    struct pipeline *pipeline;
    struct arena arena;
    int epoll;
    uint64_t next_poll;
};

struct host {
    skopa_host api;
    const struct plugin *plugin;
    const struct settings *settings;
    const struct host_extension *extensions;
    const struct config *config;
    struct host_services *services; /* NULL while the collector is only asked questions */
    const struct collectors *peers; /* those of its run, or NULL */
    bool is_chosen;                 /* the user named it, and not only a preset */
    bool is_incidental;             /* from a preset, and of no use to most programs */
};

/* Borrows all three. */
void host_init(struct host *host, const struct plugin *plugin, const struct settings *settings,
               const struct host_extension *extensions);

/* Tells it the config, which it borrows, and the collector's entry there, which may be NULL. */
void host_configure(struct host *host, const struct config *config,
                    const struct config_plugin *entry);

/* The one answer that `doctor`, `list` and `run` share. Fills `why` unless available. */
enum skopa_availability host_probe(const struct host *host, skopa_error *why);

/* Whether a working collector of `subject` makes up for a preset's other one, which is absent for
 * that reason. So one vendor's GPU brings no word of another's. A denial or a fault is still told.
 */
bool host_may_stand_in(const char *subject, const char *absent_subject, const skopa_error *why);

#endif
