/* A run's configuration: a preset, a file and the command line, merged and checked.
 *
 * Loading needs no plugin, so that the supervisor can do it. What a plugin's options mean is
 * checked later, by settings_bind, in a process that has loaded the plugin. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "base/pool.h"
#include "job/rank_set.h"

#define CONFIG_PLUGIN_PATH_VARIABLE "SKOPA_PLUGIN_PATH"

struct node;

enum plugin_kind { PLUGIN_COLLECTOR, PLUGIN_EXPORTER };

struct config_plugin {
    const char *name;
    enum plugin_kind kind;
    bool from_preset;     /* the user did not ask for it, so the run can do without it */
    bool optional;        /* a collector that the run does without in silence; also `from_preset` */
    bool live;            /* an exporter that follows the capture while the program runs */
    const char *origin;   /* where it was named, to start a message: "profile.yaml:3:5", "-e" */
    bool dropped;         /* only while loading: a later layer may name it again */
    struct node *options; /* a map, or NULL */
};

struct config_plugins {
    struct config_plugin *items; /* a SKOPA_ARRAY */
    size_t count;
    size_t capacity;
};

struct config_variable {
    const char *name;
    const char *value; /* NULL removes the variable */
};

/* All zero selects the whole run. */
struct config_selection {
    const char *const *regions; /* ends with NULL, or is NULL */
    size_t region_count;
    uint32_t scope; /* an enum region_scope */
    bool start_paused;
    uint64_t delay; /* nanoseconds */
    uint64_t duration;
};

struct config {
    const char *const *command; /* ends with NULL; NULL when none was given */
    int32_t attached_pid;       /* under --pid, in place of a command; no file has these two */
    const char *attached_name;
    SKOPA_ARRAY(struct config_variable) env;
    const char *output;             /* a pattern */
    const char *const *plugin_path; /* absolute, with SKOPA_PLUGIN_PATH's; ends with NULL */
    uint64_t plugin_timeout;        /* nanoseconds */
    uint64_t flush_interval;        /* nanoseconds; 0 to suit the file system */
    bool wait_for_children;
    rank_set ranks; /* that record; empty for all */
    struct config_selection selection;
    struct config_plugins collectors;
    struct config_plugins exporters;
    struct pool pool;
};

/* The command line. Each member may be NULL; the lists end with NULL. */
struct config_request {
    const char *source;             /* -c: a file or a preset */
    const char *output;             /* -o */
    const char *exporters;          /* -e, names apart by commas */
    const char *delay;              /* --delay */
    const char *duration;           /* --duration */
    const char *ranks;              /* --ranks */
    const char *const *assignments; /* --set */
    const char *const *command;
    const char *const *plugin_path; /* unless a layer gives one; its texts are borrowed */
};

/* The config copies all that it keeps. Free it even when this fails. */
bool config_load(struct config *config, const struct config_request *request, skopa_error *error);
void config_free(struct config *config);

#endif
