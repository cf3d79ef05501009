/* The content of one perf map: a file in which a runtime names the code that it makes, a line for
 * each piece, as "START SIZE NAME" with hexadecimal numbers. Most runtimes append to it as they go.
 * Where lines overlap, the later one holds. */
#ifndef JIT_PERF_MAP_H
#define JIT_PERF_MAP_H

#include <skopa/util/buffer.h>
#include <skopa/util/map.h>

#define PERF_MAP_MAX_MEMORY ((size_t)128 << 20)
#define PERF_MAP_MAX_LINE 4096

struct perf_entry {
    uint64_t start;
    uint32_t size;
    uint32_t name; /* in `names` */
};

struct perf_link {
    uint32_t entry;
    uint32_t older; /* a link, counting from 1; or 0 */
};

/* All zero is empty. */
struct perf_map {
    SKOPA_ARRAY(struct perf_entry) entries;
    SKOPA_ARRAY(struct perf_link) links;
    skopa_map blocks; /* from a block of addresses to the newest link of the entries in it */
    skopa_buffer names;
    bool is_full; /* later lines were left out */

    uint64_t consumed;
    bool is_in_long_line;
    uint32_t tail_size;
    char tail[64]; /* the last bytes consumed, which show whether the file was written anew */
};

/* Takes the whole lines that are new since the last call. Those that make no sense are skipped. */
void perf_map_read(struct perf_map *map, int descriptor);

/* The result is valid until the next reading. NULL if no line covers the address. */
const struct perf_entry *perf_map_find(const struct perf_map *map, uint64_t address);

static inline const char *perf_map_name(const struct perf_map *map, const struct perf_entry *entry)
{
    return map->names.data + entry->name;
}

size_t perf_map_memory(const struct perf_map *map);

/* Leaves it empty. */
void perf_map_free(struct perf_map *map);

#endif
