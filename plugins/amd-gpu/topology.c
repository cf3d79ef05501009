/* Reads the driver's tree in sysfs. Each node is a CPU or a GPU, and its `properties` are lines of
 * a name and a decimal number. */
#include "topology.h"

#include "common/system.h"

#include <skopa/util/file.h>

#include <inttypes.h>

/* A bank's heap_type: the GPU's own memory, where the host can see it and where it cannot. */
enum { HEAP_PUBLIC = 1, HEAP_PRIVATE = 2 };

/* sysfs gives a page at most. */
struct page {
    char text[4096];
};

/* Returns 0, or the errno of the failure. */
static int read_page(uint32_t node, const char *file, struct page *page)
{
    char path[128];
    (void)snprintf(path, sizeof path, TOPOLOGY_FOLDER "/nodes/%" PRIu32 "/%s", node, file);
    return system_read_start(path, page->text, sizeof page->text);
}

/* 0 if it is not there. */
static uint64_t property(const struct page *page, const char *name)
{
    size_t length = strlen(name);
    for (const char *line = page->text; *line; line += *line == '\n') {
        if (strncmp(line, name, length) == 0 && line[length] == ' ')
            return strtoull(line + length, NULL, 10);
        line += strcspn(line, "\n");
    }
    return 0;
}

static uint64_t read_memory_size(uint32_t node)
{
    uint64_t bytes = 0;
    for (unsigned bank = 0;; bank++) {
        char file[48];
        struct page page = {""};
        (void)snprintf(file, sizeof file, "mem_banks/%u/properties", bank);
        if (read_page(node, file, &page) != 0)
            return bytes;
        uint64_t heap = property(&page, "heap_type");
        if (heap == HEAP_PUBLIC || heap == HEAP_PRIVATE)
            bytes += property(&page, "size_in_bytes");
    }
}

/* The version has two decimal digits for each of its last two parts, and the name a hexadecimal
 * one. Older drivers give only the chip's name, such as "arcturus". */
static void name_architecture(struct gpu *gpu, uint32_t version)
{
    struct page name = {""};
    if (version)
        (void)snprintf(gpu->architecture, sizeof gpu->architecture, "gfx%u%x%x", version / 10000,
                       version / 100 % 100, version % 100);
    else if (read_page(gpu->node, "name", &name) == 0)
        (void)snprintf(gpu->architecture, sizeof gpu->architecture, "%.*s",
                       (int)strcspn(name.text, "\n"), name.text);
}

static void describe(struct gpu *gpu, const struct page *page)
{
    uint64_t simds_per_unit = property(page, "simd_per_cu");
    gpu->domain = (uint32_t)property(page, "domain");
    gpu->location = (uint32_t)property(page, "location_id");
    gpu->render_minor = (uint32_t)property(page, "drm_render_minor");
    if (simds_per_unit)
        gpu->compute_units = (uint32_t)(property(page, "simd_count") / simds_per_unit);
    gpu->memory_bytes = read_memory_size(gpu->node);
    gpu->unique_id = property(page, "unique_id");
    name_architecture(gpu, (uint32_t)property(page, "gfx_target_version"));
    gpu->is_described = true;
}

int topology_read(struct topology *topology)
{
    *topology = (struct topology){0};
    size_t capacity = 0;
    for (uint32_t node = 0;; node++) {
        struct page page = {""};
        int failure = read_page(node, "properties", &page);
        if (failure == ENOENT && node > 0)
            return 0;
        /* The driver answers EPERM for a GPU that the device cgroup denies, and never for a CPU. */
        if (!failure && property(&page, "simd_count") == 0)
            continue;
        if (!failure || failure == EPERM) {
            bool grew = skopa_array_resize(&topology->gpus, &topology->count, &capacity,
                                           topology->count + 1, sizeof *topology->gpus);
            failure = grew ? failure : ENOMEM;
        }
        if (failure && failure != EPERM) {
            topology_free(topology);
            return failure;
        }
        struct gpu *gpu = &topology->gpus[topology->count - 1];
        *gpu = (struct gpu){.number = (uint32_t)topology->count - 1, .node = node};
        if (!failure)
            describe(gpu, &page);
    }
}

void topology_free(struct topology *topology)
{
    free(topology->gpus);
    *topology = (struct topology){0};
}

const struct gpu *topology_find(const struct topology *topology, uint32_t domain, uint32_t location)
{
    for (size_t i = 0; i < topology->count; i++) {
        const struct gpu *gpu = &topology->gpus[i];
        if (gpu->is_described && gpu->domain == domain && gpu->location == location)
            return gpu;
    }
    return NULL;
}
