/* For a preloaded rig that gives a program another machine's files. It links files.c, and defines
 * `redirection`. */
#ifndef RIG_FILES_H
#define RIG_FILES_H

#include <dlfcn.h>
#include <stdbool.h>
#include <sys/types.h>

#define EXPORT __attribute__((visibility("default")))

/* The function that the program would have called. */
#define NEXT(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

/* Gives a function another of the C library's names for it. */
#define ALSO(name, function)                                                                       \
    __asm__(".globl " #name "\n.type " #name ", @function\n.set " #name ", " #function)

struct device {
    uid_t owner;
    gid_t group;
    mode_t mode;
    int open_error;
};

struct redirection {
    const char *variable;     /* of the environment: the folder that holds the copies */
    const char *const *paths; /* files and folders, and then NULL */

    /* Needed only for paths under /dev. The first reads the file that stands for a device: false,
     * with errno, if there is none. */
    bool (*device_read)(const char *file, struct device *device);
    bool (*device_permits)(const struct device *device, int access_mode);
    int (*device_open)(const struct device *device, int flags);
};

extern const struct redirection redirection;

#endif
