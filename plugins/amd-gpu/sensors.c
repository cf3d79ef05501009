/* The files and units are those of the kernel's Documentation/gpu/amdgpu. */
#include "sensors.h"

#include "common/system.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

const struct sensor sensor_table[SENSOR_COUNT] = {
    {"busy", "%", false, {"gpu_busy_percent"}, 1},
    {"VRAM used", "bytes", false, {"mem_info_vram_used"}, 1},
    {"power", "W", true, {"power1_average", "power1_input"}, 1e6},
    {"edge temperature", "Celsius", true, {"temp1_input"}, 1e3},
    {"junction temperature", "Celsius", true, {"temp2_input"}, 1e3},
    {"memory temperature", "Celsius", true, {"temp3_input"}, 1e3},
    {"shader clock", "MHz", true, {"freq1_input"}, 1e6},
    {"memory clock", "MHz", true, {"freq2_input"}, 1e6},
};

/* Gives the file's first line. Returns 0, or the errno of the failure. */
static int read_line(const char *folder, const char *file, char *line, size_t size)
{
    char path[128];
    (void)snprintf(path, sizeof path, "%s/%s", folder, file);
    int failure = system_read_start(path, line, size);
    line[strcspn(line, "\n")] = '\0';
    return failure;
}

void sensors_find(struct sensors *sensors, const struct gpu *gpu)
{
    *sensors = (struct sensors){0};
    (void)snprintf(sensors->folder, sizeof sensors->folder, "/sys/class/drm/renderD%u/device",
                   gpu->render_minor);
    char path[64];
    (void)snprintf(path, sizeof path, "%s/hwmon", sensors->folder);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strncmp(entry->d_name, "hwmon", strlen("hwmon")) == 0)
            (void)snprintf(sensors->hwmon, sizeof sensors->hwmon, "%s/%.15s", path, entry->d_name);
    }
    (void)closedir(folder);
}

bool sensors_are_asleep(struct sensors *sensors)
{
    char status[16];
    (void)read_line(sensors->folder, "power/runtime_status", status, sizeof status);
    bool is_asleep = strcmp(status, "suspended") == 0;
    sensors->was_asleep |= is_asleep;
    return is_asleep;
}

bool sensors_read(struct sensors *sensors, const struct sensor *sensor, double *value)
{
    const char *folder = sensor->in_hwmon ? sensors->hwmon : sensors->folder;
    for (size_t i = 0; *folder && i < 2 && sensor->files[i]; i++) {
        char line[32];
        char *end;
        int failure = read_line(folder, sensor->files[i], line, sizeof line);
        *value = (double)strtoll(line, &end, 10) / sensor->per_unit;
        if (end != line && !*end)
            return true;
        if (failure != ENOENT)
            sensors->failure = failure ? failure : ENODATA;
    }
    return false;
}

void sensors_explain(const struct sensors *sensors, const struct gpu *gpu, skopa_error *notice)
{
    if (sensors->failure) {
        skopa_fail_errno(notice, sensors->failure,
                         "GPU %u has no telemetry: cannot read the "
                         "sensors in %s",
                         gpu->number, sensors->folder);
        skopa_advise(notice, "The driver refuses while it resets a GPU, and in a virtual machine "
                             "that shares one.");
    } else {
        skopa_fail(notice, SKOPA_ERROR_UNSUPPORTED,
                   "GPU %u has no telemetry: there are no sensors "
                   "in %s",
                   gpu->number, sensors->folder);
        skopa_advise(notice, "A virtual GPU or a partition of one may have none, and a container "
                             "may hide that folder.");
    }
}

bool sensors_read_product(struct sensors *sensors, char *name, size_t size)
{
    (void)read_line(sensors->folder, "product_name", name, size);
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        name[--length] = '\0';
    return length > 0;
}
