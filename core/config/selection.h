/* The keys that select a part of the run. */
#ifndef CONFIG_SELECTION_H
#define CONFIG_SELECTION_H

#include "config/config.h"
#include "config/node.h"

#include <skopa/util/buffer.h>

/* For a node whose key is one of them. */
bool selection_apply(struct config *config, struct node *node, skopa_error *error);

/* Appends a line of YAML for each, starting with its line break. */
void selection_add_keys(skopa_buffer *yaml, const struct config_selection *selection);

#endif
