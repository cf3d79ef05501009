/* Frames as pprof's locations. Field numbers are those of its profile.proto. */
#include "locations.h"

#include "protobuf.h"

#include <skopa/stream.h>

enum { PROFILE_MAPPING = 3, PROFILE_LOCATION = 4, PROFILE_FUNCTION = 5, PROFILE_STRING = 6 };
enum {
    MAPPING_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINE_FRAMES = 10
};
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME = 3, FUNCTION_FILE = 4 };

void locations_free(struct locations *locations)
{
    skopa_buffer_free(&locations->out);
    skopa_buffer_free(&locations->frames);
    skopa_buffer_free(&locations->fields);
    skopa_map_free(&locations->strings);
    skopa_map_free(&locations->mappings);
    skopa_map_free(&locations->functions);
    skopa_map_free(&locations->places);
}

/* Whether the key is new. */
static bool intern(struct locations *locations, skopa_map *map, const void *key, size_t size,
                   uint32_t *id)
{
    bool is_new;
    *id = skopa_map_intern(map, key, size, &is_new);
    locations->out.failed |= *id == 0;
    return is_new;
}

uint32_t locations_string(struct locations *locations, const char *text)
{
    uint32_t id = 1;
    if (text && intern(locations, &locations->strings, text, strlen(text), &id))
        protobuf_add_text(&locations->out, PROFILE_STRING, text);
    return id - 1;
}

static uint32_t string_of(struct locations *locations, skopa_string_id id)
{
    return locations_string(locations, locations->catalog->string(locations->catalog, id));
}

/* Addresses are those of the module's own symbol table, which a mapping of the whole address space
 * tells pprof. The flags keep it from looking for the binary in order to name them again. */
static uint32_t find_mapping(struct locations *locations, const skopa_frame *frame)
{
    uint32_t key[] = {string_of(locations, frame->module_path),
                      string_of(locations, frame->build_id)};
    uint32_t id;
    if (!intern(locations, &locations->mappings, key, sizeof key, &id))
        return id;
    skopa_buffer *out = &locations->out;
    size_t mapping = protobuf_open(out, PROFILE_MAPPING);
    protobuf_add_varint(out, MAPPING_ID, id);
    protobuf_add_varint(out, MAPPING_LIMIT, UINT64_MAX);
    protobuf_add_varint(out, MAPPING_FILE, key[0]);
    protobuf_add_varint(out, MAPPING_BUILD_ID, key[1]);
    for (uint32_t flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINE_FRAMES; flag++)
        protobuf_add_varint(out, flag, true);
    protobuf_close(out, mapping);
    return id;
}

/* pprof takes the first mapping for the program's, and titles the profile with it. */
struct locations locations_make(const skopa_catalog *catalog)
{
    struct locations locations = {.catalog = catalog};
    (void)locations_string(&locations, "");
    const skopa_frame *frame;
    for (uint32_t id = 1; (frame = catalog->frame(catalog, id)); id++) {
        const char *module = catalog->string(catalog, frame->module);
        if (module && *module != '[' && !strstr(module, ".so")) {
            (void)find_mapping(&locations, frame);
            break;
        }
    }
    return locations;
}

/* With no symbol the system name stays empty. Were it the name, pprof would take that for mangled,
 * and strip "<module>" down to nothing. */
static void add_line(struct locations *locations, uint32_t name, uint32_t symbol, uint32_t file,
                     uint32_t number)
{
    uint32_t key[] = {name, symbol, file};
    uint32_t id;
    if (intern(locations, &locations->functions, key, sizeof key, &id)) {
        skopa_buffer *out = &locations->out;
        size_t function = protobuf_open(out, PROFILE_FUNCTION);
        protobuf_add_varint(out, FUNCTION_ID, id);
        protobuf_add_varint(out, FUNCTION_NAME, name);
        protobuf_add_varint(out, FUNCTION_SYSTEM_NAME, symbol);
        protobuf_add_varint(out, FUNCTION_FILE, file);
        protobuf_close(out, function);
    }
    size_t line = protobuf_open(&locations->fields, LOCATION_LINE);
    protobuf_add_varint(&locations->fields, LINE_FUNCTION, id);
    protobuf_add_varint(&locations->fields, LINE_NUMBER, number);
    protobuf_close(&locations->fields, line);
}

static void end_location(struct locations *locations, uint32_t id)
{
    size_t location = protobuf_open(&locations->out, PROFILE_LOCATION);
    protobuf_add_varint(&locations->out, LOCATION_ID, id);
    skopa_buffer_append(&locations->out, locations->fields.data, locations->fields.size);
    protobuf_close(&locations->out, location);
    locations->out.failed |= locations->fields.failed;
    locations->fields.size = 0;
}

uint32_t locations_named(struct locations *locations, const char *name)
{
    uint32_t key[] = {0, locations_string(locations, name)}; /* no frame has the id 0 */
    uint32_t id;
    if (intern(locations, &locations->places, key, sizeof key, &id)) {
        add_line(locations, key[1], 0, 0, 0);
        end_location(locations, id);
    }
    return id;
}

static void define_location(struct locations *locations, uint32_t id)
{
    const skopa_catalog *catalog = locations->catalog;
    const uint32_t *frames = skopa_map_key(&locations->places, id);
    const skopa_frame *leaf = catalog->frame(catalog, frames[0]);
    if (leaf->module_path)
        protobuf_add_varint(&locations->fields, LOCATION_MAPPING, find_mapping(locations, leaf));
    protobuf_add_varint(&locations->fields, LOCATION_ADDRESS, leaf->address);
    for (size_t i = 0; i < skopa_map_key_size(&locations->places, id) / sizeof *frames; i++) {
        const skopa_frame *frame = catalog->frame(catalog, frames[i]);
        uint32_t name = string_of(locations, frame->function);
        uint32_t symbol = string_of(locations, frame->symbol);
        add_line(locations, name, symbol, string_of(locations, frame->file), frame->line);
    }
    end_location(locations, id);
}

uint32_t locations_next(struct locations *locations, skopa_stack_id *stack)
{
    const skopa_catalog *catalog = locations->catalog;
    skopa_buffer *frames = &locations->frames;
    frames->size = 0;
    for (bool is_inlined = true; is_inlined && *stack;) {
        const skopa_stack *top = catalog->stack(catalog, *stack);
        skopa_buffer_append(frames, &top->frame, sizeof top->frame);
        is_inlined = catalog->frame(catalog, top->frame)->flags & SKOPA_FRAME_INLINED;
        *stack = top->caller;
    }
    uint32_t id = 0;
    if (frames->failed || frames->size == 0)
        locations->out.failed = true;
    else if (intern(locations, &locations->places, frames->data, frames->size, &id))
        define_location(locations, id);
    return id;
}
