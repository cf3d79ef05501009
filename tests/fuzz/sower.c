/* Writes seeds to capture/ and chunk/: recipes, and the content of their first chunks. */
#include "capture/format.h"
#include "fuzz.h"
#include "recipe.h"

#include <skopa/util/random.h>

#include <zstd.h>

enum { SEEDS = 12, STEP = 60 };

static void save(const char *folder, size_t number, const void *bytes, size_t size)
{
    char path[32];
    (void)snprintf(path, sizeof path, "%s/%zu", folder, number);
    fuzz_write_file(path, bytes, size);
}

static void save_first_chunk(size_t number, const uint8_t *recipe, size_t size)
{
    static char content[CHUNK_TARGET_SIZE];
    skopa_buffer file = {0};
    struct chunk_header header;
    recipe_cook(recipe, size, "0", &file);
    if (file.size > 0 && chunk_header_decode((const unsigned char *)file.data, &header)) {
        EXPECT(ZSTD_decompress(content, sizeof content, file.data + CHUNK_HEADER_SIZE,
                               header.packed_size) == header.content_size);
        save("chunk", number, content, header.content_size);
    }
    skopa_buffer_free(&file);
}

int main(void)
{
    for (size_t number = 1; number <= SEEDS; number++) {
        uint8_t recipe[SEEDS * STEP];
        for (size_t at = 0; at < sizeof recipe; at++)
            recipe[at] = (uint8_t)skopa_random_at(number, at);
        /* Each seed has another view. */
        recipe[1] = (uint8_t)number;
        save("capture", number, recipe, number * STEP);
        if (number % 2)
            save_first_chunk(number, recipe, STEP + number * STEP / 8);
    }
    return 0;
}
