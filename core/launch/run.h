/* One recording, as the command line asks for it. */
#ifndef LAUNCH_RUN_H
#define LAUNCH_RUN_H

#include "collect/host.h"
#include "launch/role.h"
#include "launch/target.h"
#include "pipeline/resolver.h"

struct run_request {
    const struct config *config;
    const struct target *target; /* NULL to start the config's command */
    const struct role *role;
    const char *folder; /* for a rank, the job's */
    bool force;         /* replace an earlier run in the folder */
    bool number_folder; /* if the folder is taken, use FOLDER-2, FOLDER-3 and so on */
    const struct host_extension *extensions;
    bool (*create_resolver)(struct resolver *resolver, skopa_error *error);
    void (*destroy_resolver)(struct resolver *resolver);
    /* For what the user should hear at once, and not only after a long job. It is called in the
     * supervisor or the recorder. The capture keeps the same as a notice. */
    void (*tell)(const char *source, const skopa_error *message);
    /* Ends the supervisor at once, from any thread: see base/stall.h. */
    void (*quit)(int status);
};

/* A plugin that took a recorder down before the program had started. */
struct casualty {
    char name[64];
    skopa_error error;
};

typedef SKOPA_ARRAY(struct casualty) casualty_list;

#endif
