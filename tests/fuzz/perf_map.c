/* An input is a perf map. It is read as a runtime writes it, a part at a time, and every address at
 * the edge of a line then has the name that a search through all the lines gives. */
#include "jit/perf_map.h"

#include "fuzz.h"
#include "naming/jit_name.h"

#include <ctype.h>
#include <sys/mman.h>
#include <unistd.h>

#define PARTS 3
#define LARGEST_CODE (UINT64_C(64) << 20)
#define SLOW_CODE (UINT64_C(1) << 18) /* takes long to index, and shows no more */

struct line {
    uint64_t start;
    uint64_t size;
    char *name;
};

typedef SKOPA_ARRAY(struct line) line_list;

static bool take_number(char **at, uint64_t *number)
{
    const char *start = *at;
    *number = strtoull(start, at, 16);
    bool is_sound = isxdigit((unsigned char)*start) && isblank((unsigned char)**at);
    while (isblank((unsigned char)**at))
        ++*at;
    return is_sound;
}

static void add_line(line_list *lines, const uint8_t *bytes, size_t size)
{
    char *text = fuzz_copy_text(bytes, size < PERF_MAP_MAX_LINE ? size : PERF_MAP_MAX_LINE - 1);
    char *at = text;
    struct line line = {0};
    *strchrnul(text, '\r') = '\0';
    if (take_number(&at, &line.start) && take_number(&at, &line.size) && *at &&
        line.size <= LARGEST_CODE && line.start + line.size > line.start) {
        line.name = fuzz_copy_text(at, strlen(at));
        EXPECT(SKOPA_ARRAY_PUSH(lines));
        lines->items[lines->count - 1] = line;
    }
    free(text);
}

static void check_address(const struct perf_map *map, const line_list *lines, uint64_t address)
{
    const struct line *line = NULL;
    for (size_t i = 0; i < lines->count; i++) {
        if (address - lines->items[i].start < lines->items[i].size)
            line = &lines->items[i];
    }
    const struct perf_entry *entry = perf_map_find(map, address);
    EXPECT(!entry == !line);
    EXPECT(!entry || (entry->start == line->start && entry->size == line->size &&
                      strcmp(perf_map_name(map, entry), line->name) == 0));
}

static void check_name(const char *name)
{
    char *copy = fuzz_copy_text(name, strlen(name));
    skopa_frame_info frame = {0};
    jit_name_parse(copy, &frame);
    EXPECT(frame.function && *frame.function && frame.module && *frame.module);
    EXPECT(!frame.file || strstr(name, frame.file));
    free(copy);
}

static void check_map(const uint8_t *bytes, size_t size, const line_list *lines)
{
    struct perf_map map = {0};
    int descriptor = memfd_create("map", MFD_CLOEXEC);
    /* What an earlier process with that number left. */
    static const char stale[] = "0 1000 \xff stale \xff\n";
    EXPECT(write(descriptor, stale, sizeof stale - 1) == sizeof stale - 1);
    perf_map_read(&map, descriptor);
    EXPECT(ftruncate(descriptor, 0) == 0);
    for (size_t part = 1; part <= PARTS; part++) {
        size_t written = size * part / PARTS;
        EXPECT(pwrite(descriptor, bytes, written, 0) == (ssize_t)written);
        perf_map_read(&map, descriptor);
    }
    (void)close(descriptor);
    EXPECT(!map.is_full && map.entries.count == lines->count);
    for (size_t i = 0; i < lines->count; i++) {
        const struct line *line = &lines->items[i];
        for (uint64_t before = 0; before <= 1; before++) {
            check_address(&map, lines, line->start - before);
            check_address(&map, lines, line->start + line->size - before);
        }
        check_name(line->name);
    }
    perf_map_free(&map);
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    line_list lines = {0};
    const uint8_t *rest = bytes;
    for (size_t left = size; left >= PERF_MAP_MAX_LINE || (left && memchr(rest, '\n', left));) {
        const uint8_t *line = rest;
        add_line(&lines, line, fuzz_take_piece(&rest, &left, "\n"));
    }
    bool is_quick = true;
    for (size_t i = 0; i < lines.count; i++)
        is_quick &= lines.items[i].size < SLOW_CODE;
    if (is_quick)
        check_map(bytes, size, &lines);
    for (size_t i = 0; i < lines.count; i++)
        free(lines.items[i].name);
    SKOPA_ARRAY_FREE(&lines);
    return is_quick;
}
