#include "parcel.h"

#include "../image.h"
#include "uri.h"

#include <skopa/util/map.h>

enum {
    BUDGET = IMAGE_BUDGET_MIB << 20,
    /* Up to this size even a file's image is kept: such files are often a JIT compiler's, and gone
     * by the time that they run. */
    SMALL_IMAGE = 1 << 20
};

static size_t interned_bytes;
/* Images by their hashes. One that is loaded again, or on each GPU, takes no more of the budget. */
static skopa_map charged;

void parcel_pack(struct parcel *parcel, char *uri, const void *image, size_t size)
{
    struct object_description *description = &parcel->description;
    parcel->uri = uri;
    description->image_size = size;
    description->fingerprint = image_fingerprint(image, size);
    if (!description->fingerprint)
        return;
    char path[PATH_MAX];
    if (uri && uri_read_file(uri, path, &description->file_offset))
        parcel->path = realpath(path, NULL);
    if (size <= (parcel->path ? SMALL_IMAGE : BUDGET))
        parcel->image = malloc(size);
    if (parcel->image)
        memcpy(parcel->image, image, size);
}

static bool charge(const struct parcel *parcel)
{
    size_t size = parcel->description.image_size;
    uint64_t key[] = {size, skopa_map_hash(parcel->image, size)};
    if (skopa_map_find(&charged, key, sizeof key))
        return true;
    /* Most of the budget is kept for images that have no file to fall back on. */
    if (interned_bytes + size > (parcel->path ? BUDGET / 4 : BUDGET))
        return false;
    interned_bytes += size;
    (void)skopa_map_intern(&charged, key, sizeof key, NULL);
    return true;
}

static uint32_t intern_image(const struct parcel *parcel, const skopa_outlet *outlet)
{
    size_t size = parcel->description.image_size;
    if (!parcel->image || !charge(parcel))
        return 0;
    uint32_t pieces[BUDGET / IMAGE_PIECE_SIZE];
    size_t count = 0;
    for (size_t at = 0; at < size; at += IMAGE_PIECE_SIZE) {
        size_t length = size - at < IMAGE_PIECE_SIZE ? size - at : IMAGE_PIECE_SIZE;
        pieces[count] = outlet->intern(outlet, parcel->image + at, length);
        if (!pieces[count++])
            return 0;
    }
    return outlet->intern(outlet, pieces, count * sizeof *pieces);
}

uint32_t parcel_intern(struct parcel *parcel, const skopa_outlet *outlet)
{
    struct object_description *description = &parcel->description;
    description->name = skopa_outlet_text(outlet, parcel->uri);
    description->path = skopa_outlet_text(outlet, parcel->path);
    description->pieces = intern_image(parcel, outlet);
    parcel_free(parcel);
    return outlet->intern(outlet, description, sizeof *description);
}

void parcel_free(struct parcel *parcel)
{
    free(parcel->uri);
    free(parcel->path);
    free(parcel->image);
    parcel->uri = parcel->path = parcel->image = NULL;
}
