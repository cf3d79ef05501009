/* Where skopa's own files are: found relative to the executable, so an install can be moved. */
#ifndef LOADER_INSTALL_H
#define LOADER_INSTALL_H

#include <skopa/error.h>

#define INSTALL_PLUGINS "lib/skopa"
#define INSTALL_SUPPORT "lib/skopa/support"
#define INSTALL_PRESETS "share/skopa/presets"
#define INSTALL_TEMPLATES "share/skopa/templates"

/* The absolute path of `relative` under the install's prefix. free() it. */
char *install_path(const char *relative, skopa_error *error);

#endif
