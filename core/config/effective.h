/* The effective config: what really ran, with every default spelt out, as a file that runs again.
 */
#ifndef CONFIG_EFFECTIVE_H
#define CONFIG_EFFECTIVE_H

#include "config/settings.h"

#define EFFECTIVE_FILE_NAME "config.yaml"

/* Creates `path`. Of the config's plugins it lists only those that `used` has settings for. */
bool effective_write(const char *path, const struct config *config,
                     const struct settings *const *used, size_t count, skopa_error *error);

#endif
