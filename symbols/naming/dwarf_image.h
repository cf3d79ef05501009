/* Gives libdw a private copy of just the sections that lines and inlined frames need.
 *
 * Given the file, libdw would keep it open, inflate every section with zlib, and go looking for
 * other files by itself. */
#ifndef NAMING_DWARF_IMAGE_H
#define NAMING_DWARF_IMAGE_H

#include "files/elf_file.h"

#include <elfutils/libdw.h>

/* All zero is a closed one. */
struct dwarf_image {
    char *memory;
    size_t size;
    Elf *elf;
    Dwarf *dwarf;
};

/* Gives 0, or an errno value: ENOEXEC if the sections are damaged. Close the image either way. */
int dwarf_image_open(struct dwarf_image *image, const struct elf_file *file);
void dwarf_image_close(struct dwarf_image *image);

#endif
