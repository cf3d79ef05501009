/* Without libelf, which the module must not bring into the program. */
#include "image.h"

#include <skopa/util/map.h>

#include <elf.h>

struct image {
    const char *bytes;
    size_t size;
    Elf64_Ehdr header;
};

static bool holds(const struct image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset;
}

/* False unless its content lies within the image. */
static bool read_section(const struct image *image, size_t index, Elf64_Shdr *section)
{
    if (!holds(image, image->header.e_shoff, (index + 1) * sizeof *section))
        return false;
    memcpy(section, image->bytes + image->header.e_shoff + index * sizeof *section,
           sizeof *section);
    return holds(image, section->sh_offset, section->sh_size);
}

uint32_t image_fingerprint(const void *bytes, size_t size)
{
    static const char wanted[] = ".debug_line";
    struct image image = {.bytes = bytes, .size = size};
    Elf64_Shdr names;
    if (size < sizeof image.header)
        return 0;
    memcpy(&image.header, bytes, sizeof image.header);
    if (!read_section(&image, image.header.e_shstrndx, &names))
        return 0;
    for (size_t i = 0; i < image.header.e_shnum; i++) {
        Elf64_Shdr section;
        if (read_section(&image, i, &section) && section.sh_name + sizeof wanted <= names.sh_size &&
            memcmp(image.bytes + names.sh_offset + section.sh_name, wanted, sizeof wanted) == 0)
            return skopa_map_hash(image.bytes + section.sh_offset, section.sh_size) | 1;
    }
    return 0;
}
