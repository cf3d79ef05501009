/* What the start of a program's file says that it needs in order to run. */
#ifndef BASE_EXECUTABLE_H
#define BASE_EXECUTABLE_H

#include <limits.h>

enum executable_kind {
    EXECUTABLE_UNKNOWN, /* it cannot be read, or is none of the others */
    EXECUTABLE_SCRIPT,
    EXECUTABLE_DYNAMIC,
    EXECUTABLE_STATIC,
    EXECUTABLE_FOREIGN /* a binary for another processor than skopa's */
};

/* For a script or a dynamic binary, sets `interpreter` to the path of what the kernel starts. */
enum executable_kind executable_inspect(const char *path, char interpreter[PATH_MAX]);

#endif
