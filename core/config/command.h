/* The config's `command`. No shell runs it. */
#ifndef CONFIG_COMMAND_H
#define CONFIG_COMMAND_H

#include "config/node.h"

/* The arguments, ending with NULL, of a list or of one text that is split as a shell would. Text
 * that a shell would do more with than split is refused. */
const char **command_read(struct pool *pool, const struct node *node, skopa_error *error);

/* The same for a caller that then substitutes variables, and reads $$ as one $. Text may have $NAME
 * and ${NAME} in it, and a $ that a shell would take literally comes doubled. */
const char **command_read_with_variables(struct pool *pool, const struct node *node,
                                         skopa_error *error);

/* The text of a scalar, with a leading `~` expanded unless it was quoted. */
const char *command_word(struct pool *pool, const struct node *node, skopa_error *error);

#endif
