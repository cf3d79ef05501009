/* An input is the content of a chunk, for the decoder alone. Every id that comes out of it is in
 * the catalog.
 *
 * An overrun of one section lands in the next, where no sanitizer sees it. So each in turn is also
 * decoded as the last. */
#include "capture/decoder.h"
#include "capture/format.h"
#include "fuzz.h"

#define MOST_SECTIONS 12

static void check_record(const struct catalog *catalog, const skopa_schema *schema,
                         const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    EXPECT(record->track <= catalog->tracks.count);
    for (uint32_t i = 0; i < schema->field_count; i++) {
        uint16_t type = schema->fields[i].type;
        EXPECT(type != SKOPA_TYPE_STRING || values[i].u <= catalog->strings.count);
        EXPECT(type != SKOPA_TYPE_STACK || values[i].u <= catalog->stacks.count);
    }
}

static void check_definitions(const struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->stacks.count; i++) {
        const skopa_stack *stack = &catalog->stacks.items[i];
        EXPECT(stack->caller <= i && stack->frame >= 1 && stack->frame <= catalog->frames.count);
    }
    for (size_t i = 0; i < catalog->frames.count; i++) {
        const skopa_frame *frame = &catalog->frames.items[i];
        EXPECT(frame->function >= 1 && frame->function <= catalog->strings.count);
    }
    for (size_t i = 0; i < catalog->tracks.count; i++) {
        const skopa_track *track = &catalog->tracks.items[i];
        EXPECT(track->parent <= i && track->name <= catalog->strings.count);
    }
}

static void decode(const void *bytes, size_t size)
{
    void *content = fuzz_copy(bytes, size);
    struct catalog catalog;
    EXPECT(catalog_init(&catalog));
    struct decoder decoder = {.catalog = &catalog, .lost_id_allowance = 100};
    decoder_begin(&decoder, content, size);
    struct {
        skopa_record record;
        skopa_value values[SKOPA_MAX_FIELDS];
    } room;
    for (const skopa_schema *schema; (schema = decoder_next(&decoder, &room.record));)
        check_record(&catalog, schema, &room.record);
    EXPECT(decoder.fault != DECODER_OUT_OF_MEMORY);
    check_definitions(&catalog);
    decoder_free(&decoder);
    catalog_free(&catalog);
    free(content);
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    decode(bytes, size);
    struct cursor rest = {bytes, bytes + size};
    struct cursor section;
    uint64_t kind;
    for (int i = 0; i < MOST_SECTIONS && rest.at < rest.end; i++) {
        size_t start = (size_t)(rest.at - bytes);
        if (!decoder_split(&rest, &kind, &section))
            break;
        if (kind != SECTION_RECORDS) {
            decode(bytes, (size_t)(rest.at - bytes));
            continue;
        }
        /* The columns are read only for records, which may as well come first. */
        skopa_buffer turned = {0};
        skopa_buffer_append(&turned, bytes + start, (size_t)(rest.at - bytes) - start);
        skopa_buffer_append(&turned, bytes, start);
        decode(turned.data, turned.size);
        skopa_buffer_free(&turned);
    }
    return true;
}
