/* Loading a config in a test. What these return lives until the test ends. */
#ifndef LOADING_H
#define LOADING_H

#include "config/settings.h"
#include "process.h"

/* A collector, "gauge", with one option of each type. */
extern const skopa_plugin gauge;

/* These end the test if loading fails. `yaml` is saved as profile.yaml. */
const struct config *load_request(struct config_request request);
const struct config *load(const char *yaml);
const struct settings *bind_gauge(const struct config *config);

/* The cause and, on the lines after it, the remedy; "accepted" if there is none. A collector named
 * gauge is bound too. */
const char *refusal_of_request(struct config_request request);
const char *refusal(const char *yaml);

/* "a|b|c" */
const char *join(const char *const *texts);
const char *names_of(const struct config_plugins *plugins);

/* A path under the scratch folder. */
const char *absolute(const char *path);

#endif
