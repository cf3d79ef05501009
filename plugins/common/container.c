/* The signs that each kind of container leaves. */
#include "common/container.h"

#include <stdlib.h>
#include <unistd.h>

/* The files come last, since an image or a pod may have them from Docker. */
enum container container_find(void)
{
    if (getenv("APPTAINER_CONTAINER") || getenv("SINGULARITY_CONTAINER"))
        return CONTAINER_APPTAINER;
    if (getenv("KUBERNETES_SERVICE_HOST"))
        return CONTAINER_KUBERNETES;
    if (access("/run/.containerenv", F_OK) == 0)
        return CONTAINER_PODMAN;
    return access("/.dockerenv", F_OK) == 0 ? CONTAINER_DOCKER : CONTAINER_UNKNOWN;
}
