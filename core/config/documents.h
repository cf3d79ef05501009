/* Reads the files and assignments that make up a config, before any of them is applied. */
#ifndef CONFIG_DOCUMENTS_H
#define CONFIG_DOCUMENTS_H

#include "config/config.h"

struct document {
    const struct node *root;
    bool is_preset;             /* an installed one, or a file that another starts from */
    const char *installed_name; /* or NULL */
};

struct documents {
    struct document *items; /* a SKOPA_ARRAY; each beats those before it */
    size_t count;
    size_t capacity;
};

bool documents_read(struct documents *documents, const struct config_request *request,
                    struct pool *pool, skopa_error *error);

#endif
