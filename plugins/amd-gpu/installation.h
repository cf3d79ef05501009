/* The HSA runtime that a program would get if it brings none of its own. Nothing is loaded. */
#ifndef AMD_GPU_INSTALLATION_H
#define AMD_GPU_INSTALLATION_H

#include <skopa/collector.h>

#include <limits.h>

#define RUNTIME_NAME "libhsa-runtime64"

/* False, with the cause and the remedy, if there is none or it is too old. */
bool installation_check(const skopa_host *host, skopa_error *why);

/* The same for AMD's library for hardware counters. */
bool installation_check_aqlprofile(const skopa_host *host, skopa_error *why);
void installation_explain_no_aqlprofile(skopa_error *why);

/* Pure. Whether the name of the library's file shows it to be from before ROCm 5. ROCm 5.0 to 5.2
 * share a version, and later ones are judged when they run. */
bool installation_is_too_old(const char *path);

/* Its path, with links followed. */
bool installation_find(const skopa_host *host, char found[static PATH_MAX]);

/* Pure. Whether the file's name shows a version below 1.MINOR. */
bool installation_is_before(const char *path, unsigned minor);

#endif
