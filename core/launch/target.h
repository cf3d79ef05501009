/* The process that `--pid` names, and why it may not be recorded. */
#ifndef LAUNCH_TARGET_H
#define LAUNCH_TARGET_H

#include "config/config.h"

struct target {
    int32_t pid;
    uint64_t start_time; /* tells it from a later process with its number */
    char name[16];
    char *command; /* as it could be typed in a shell */
};

/* `text` is the option's value. Free the target even when this fails. */
bool target_find(struct target *target, const char *text, skopa_error *error);

/* Makes the config one for this target, which it borrows. Fails if it asks for what only a program
 * that skopa starts can give. */
bool target_configure(const struct target *target, struct config *config, skopa_error *error);

bool target_has_ended(const struct target *target);

void target_free(struct target *target);

#endif
