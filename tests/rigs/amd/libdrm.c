/* The functions of libdrm through which ROCr asks about a card. */
#include "driver.h"

#include <fcntl.h>
#include <stdio.h>

enum { DRM_MAJOR = 3, DRM_MINOR = 57, FAMILY_VEGA = 141 };

/* libdrm's amdgpu_gpu_info, with the members that matter. HIP crashes without the family. */
struct card_facts {
    uint32_t chip[3];
    uint32_t family;
    uint32_t engines[14];
    uint32_t counter_kilohertz;
    uint32_t rest[85];
};

EXPORT int drmOpenRender(int minor);
EXPORT int amdgpu_device_initialize(int descriptor, uint32_t *major, uint32_t *minor, void **card);
EXPORT int amdgpu_device_deinitialize(void *card);
EXPORT int amdgpu_device_get_fd(void *card);
EXPORT const char *amdgpu_get_marketing_name(void *card);
EXPORT int amdgpu_query_gpu_info(void *card, struct card_facts *facts);

int drmOpenRender(int minor)
{
    char path[32];
    snprintf(path, sizeof path, "/dev/dri/renderD%d", minor);
    return open(path, O_RDWR | O_CLOEXEC);
}

int amdgpu_device_initialize(int descriptor, uint32_t *major, uint32_t *minor, void **card)
{
    static char any_card;
    (void)descriptor;
    *major = DRM_MAJOR;
    *minor = DRM_MINOR;
    *card = &any_card;
    return 0;
}

int amdgpu_device_deinitialize(void *card)
{
    (void)card;
    return 0;
}

int amdgpu_device_get_fd(void *card)
{
    (void)card;
    return memory_open(true);
}

const char *amdgpu_get_marketing_name(void *card)
{
    (void)card;
    return "Stand-in GPU";
}

int amdgpu_query_gpu_info(void *card, struct card_facts *facts)
{
    (void)card;
    *facts = (struct card_facts){.family = FAMILY_VEGA,
                                 .counter_kilohertz = SECOND / TICK_NANOSECONDS / 1000};
    return 0;
}
