/* Lines come in any order of address, so they are hashed by block and never sorted. */
#include "jit/perf_map.h"

#include <ctype.h>
#include <unistd.h>

#define BLOCK_BITS 9
#define BLOCK_MEMORY 64 /* in the hash table */
#define MAX_CODE_SIZE (UINT64_C(64) << 20)

size_t perf_map_memory(const struct perf_map *map)
{
    return map->entries.count * sizeof(struct perf_entry) +
           map->links.count * sizeof(struct perf_link) +
           (size_t)skopa_map_count(&map->blocks) * BLOCK_MEMORY + map->names.size;
}

void perf_map_free(struct perf_map *map)
{
    SKOPA_ARRAY_FREE(&map->entries);
    SKOPA_ARRAY_FREE(&map->links);
    skopa_map_free(&map->blocks);
    skopa_buffer_free(&map->names);
    *map = (struct perf_map){0};
}

const struct perf_entry *perf_map_find(const struct perf_map *map, uint64_t address)
{
    uint64_t block = address >> BLOCK_BITS;
    const uint32_t *newest = skopa_map_get(&map->blocks, &block, sizeof block);
    for (uint32_t at = newest ? *newest : 0; at != 0; at = map->links.items[at - 1].older) {
        const struct perf_entry *entry = &map->entries.items[map->links.items[at - 1].entry];
        if (address - entry->start < entry->size)
            return entry;
    }
    return NULL;
}

static bool add_entry(struct perf_map *map, uint64_t start, uint64_t size, const char *name)
{
    struct perf_entry added = {start, (uint32_t)size, (uint32_t)map->names.size};
    skopa_buffer_append(&map->names, name, strlen(name) + 1);
    struct perf_entry *entry = map->names.failed ? NULL : SKOPA_ARRAY_PUSH(&map->entries);
    if (!entry)
        return false;
    *entry = added;
    map->blocks.value_size = sizeof(uint32_t);
    for (uint64_t block = start >> BLOCK_BITS; block <= (start + size - 1) >> BLOCK_BITS; block++) {
        uint32_t *newest = skopa_map_put(&map->blocks, &block, sizeof block, NULL);
        struct perf_link *link = newest ? SKOPA_ARRAY_PUSH(&map->links) : NULL;
        if (!link)
            return false;
        *link = (struct perf_link){(uint32_t)map->entries.count - 1, *newest};
        *newest = (uint32_t)map->links.count;
    }
    return perf_map_memory(map) < PERF_MAP_MAX_MEMORY;
}

/* Moves past the number and the blanks that must follow it. */
static bool take_number(char **text, uint64_t *number)
{
    if (!isxdigit((unsigned char)**text))
        return false;
    *number = strtoull(*text, text, 16);
    size_t blanks = strspn(*text, " \t");
    *text += blanks;
    return blanks > 0;
}

static void take_line(struct perf_map *map, char *line)
{
    uint64_t start;
    uint64_t size;
    line[strcspn(line, "\r")] = '\0';
    if (take_number(&line, &start) && take_number(&line, &size) && *line && size > 0 &&
        size <= MAX_CODE_SIZE && start <= UINT64_MAX - size)
        map->is_full = !add_entry(map, start, size, line);
}

static void consume(struct perf_map *map, const char *bytes, size_t size)
{
    map->consumed += size;
    map->tail_size = (uint32_t)(size < sizeof map->tail ? size : sizeof map->tail);
    memcpy(map->tail, bytes + size - map->tail_size, map->tail_size);
}

/* Gives whether any of the bytes were used. Of a line that fills them all, the start counts. */
static bool take_lines(struct perf_map *map, char *bytes, size_t size)
{
    char *last = memrchr(bytes, '\n', size);
    if (!last && size < PERF_MAP_MAX_LINE)
        return false;
    size = last ? (size_t)(last - bytes) + 1 : size;
    consume(map, bytes, size);
    bytes[size - 1] = '\n';
    for (char *line = bytes; line < bytes + size && !map->is_full;) {
        char *end = rawmemchr(line, '\n');
        *end = '\0';
        if (!map->is_in_long_line)
            take_line(map, line);
        map->is_in_long_line = !last;
        line = end + 1;
    }
    return true;
}

void perf_map_read(struct perf_map *map, int descriptor)
{
    char bytes[PERF_MAP_MAX_LINE];
    ssize_t got = pread(descriptor, bytes, map->tail_size, (off_t)(map->consumed - map->tail_size));
    if (got != (ssize_t)map->tail_size || memcmp(bytes, map->tail, map->tail_size) != 0)
        perf_map_free(map);
    while (!map->is_full &&
           (got = pread(descriptor, bytes, sizeof bytes, (off_t)map->consumed)) > 0 &&
           take_lines(map, bytes, (size_t)got))
        map->is_full |= map->consumed > 8 * PERF_MAP_MAX_MEMORY; /* of lines that are no use */
}
