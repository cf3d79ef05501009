/* A GPU's sensors in amdgpu's sysfs. A read asks the GPU's firmware, and can take milliseconds. */
#ifndef AMD_GPU_SENSORS_H
#define AMD_GPU_SENSORS_H

#include "topology.h"

#include <skopa/error.h>

#define SENSOR_COUNT 8

struct sensor {
    const char *name;
    const char *unit;
    bool in_hwmon;
    const char *files[2]; /* the second, if any, serves where the first does not */
    double per_unit;      /* of the file's own */
};

extern const struct sensor sensor_table[SENSOR_COUNT];

struct sensors {
    char folder[48];
    char hwmon[80]; /* empty if it has none */
    int failure;    /* the latest errno other than ENOENT, or 0 */
    bool was_asleep;
};

void sensors_find(struct sensors *sensors, const struct gpu *gpu);

/* Whether the GPU is powered down for want of work. Older drivers would wake it for a read. */
bool sensors_are_asleep(struct sensors *sensors);

/* False if the GPU has no such sensor, or gives no value now. */
bool sensors_read(struct sensors *sensors, const struct sensor *sensor, double *value);

/* For a GPU that never gave a value. */
void sensors_explain(const struct sensors *sensors, const struct gpu *gpu, skopa_error *notice);

/* Only server cards have one. False if this one does not. */
bool sensors_read_product(struct sensors *sensors, char *name, size_t size);

#endif
