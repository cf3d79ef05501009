/* For the tests of `list` and `doctor`. */
#ifndef SPECIMENS_H
#define SPECIMENS_H

#include "process.h"

/* Links the named specimens into a folder, which becomes all of SKOPA_PLUGIN_PATH. */
void specimens_install(const char *const *names);

/* What SQLite's JSON parser finds in `json` for "SELECT `columns` FROM its rows at `path`", where
 * a row is `value`. */
const char *json_query(const char *json, const char *path, const char *columns, const char *where);

#endif
