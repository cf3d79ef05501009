/* Which kind of container this process is in, so that a remedy can name that one's flag. */
#ifndef COMMON_CONTAINER_H
#define COMMON_CONTAINER_H

enum container {
    CONTAINER_UNKNOWN, /* none, or one that leaves no sign */
    CONTAINER_DOCKER,
    CONTAINER_PODMAN,
    CONTAINER_APPTAINER,
    CONTAINER_KUBERNETES
};

enum container container_find(void);

#endif
