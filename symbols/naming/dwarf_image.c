/* The image is an ELF file in memory: the headers below, then each section's content. */
#include "naming/dwarf_image.h"

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>

#define NAME_SIZE 24
#define HUGE_PAGE_SIZE (UINT64_C(2) << 20)

/* The largest come first: a compressed section is read into the room of those after it. */
static const char section_names[][NAME_SIZE] = {
    "",
    ".shstrtab",
    ".debug_info",
    ".debug_line",
    ".debug_abbrev",
    ".debug_str",
    ".debug_aranges",
    ".debug_line_str",
    ".debug_rnglists",
    ".debug_ranges",
    ".debug_addr",
    ".debug_str_offsets",
};

enum {
    NAMES_SECTION = 1,
    FIRST_DEBUG_SECTION = 2,
    LINE_SECTION = 3,
    SECTION_COUNT = sizeof section_names / NAME_SIZE
};

struct headers {
    Elf64_Ehdr file;
    Elf64_Shdr sections[SECTION_COUNT];
    char names[SECTION_COUNT][NAME_SIZE];
};

/* Gives the size of the image. A section that the file lacks stays empty, and libdw passes over it.
 */
static uint64_t lay_out(struct headers *headers, const struct elf_file *file)
{
    *headers = (struct headers){.file = {
                                    .e_type = ET_DYN,
                                    .e_machine = file->header.e_machine,
                                    .e_version = EV_CURRENT,
                                    .e_shoff = offsetof(struct headers, sections),
                                    .e_ehsize = sizeof(Elf64_Ehdr),
                                    .e_shentsize = sizeof(Elf64_Shdr),
                                    .e_shnum = SECTION_COUNT,
                                    .e_shstrndx = NAMES_SECTION,
                                }};
    memcpy(headers->file.e_ident, file->header.e_ident, EI_NIDENT);
    headers->file.e_ident[EI_CLASS] = ELFCLASS64;
    memcpy(headers->names, section_names, sizeof section_names);
    headers->sections[NAMES_SECTION] = (Elf64_Shdr){.sh_name = NAMES_SECTION * NAME_SIZE,
                                                    .sh_type = SHT_STRTAB,
                                                    .sh_offset = offsetof(struct headers, names),
                                                    .sh_size = sizeof section_names};
    uint64_t end = sizeof *headers;
    for (uint32_t i = FIRST_DEBUG_SECTION; i < SECTION_COUNT; i++) {
        const Elf64_Shdr *original = elf_file_section(file, section_names[i]);
        uint64_t size = original ? elf_file_section_size(file, original) : 0;
        /* dwz's shared file may hold only strings, and libdw refuses a file with no more. */
        if (i == LINE_SECTION && !original)
            size = 1;
        headers->sections[i] = (Elf64_Shdr){
            .sh_name = i * NAME_SIZE, .sh_type = SHT_PROGBITS, .sh_offset = end, .sh_size = size};
        end += (size + 8) & ~UINT64_C(7); /* a zero follows, to end a string that lacks its own */
    }
    return end;
}

int dwarf_image_open(struct dwarf_image *image, const struct elf_file *file)
{
    struct headers headers;
    uint64_t size = lay_out(&headers, file);
    if (size > ELF_FILE_MAX_READ)
        return EFBIG;
    /* Linux aligns a mapping to huge pages only if it is a whole number of them. */
    uint64_t mapped = (size + HUGE_PAGE_SIZE - 1) & ~(HUGE_PAGE_SIZE - 1);
    void *memory = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return ENOMEM;
    /* All of it is written at once, and a fault for each small page would cost more. */
    (void)madvise(memory, size, MADV_HUGEPAGE);
    *image = (struct dwarf_image){.memory = memory, .size = mapped};
    memcpy(memory, &headers, sizeof headers);
    for (size_t i = FIRST_DEBUG_SECTION; i < SECTION_COUNT; i++) {
        const Elf64_Shdr *original = elf_file_section(file, section_names[i]);
        const Elf64_Shdr *copy = &headers.sections[i];
        uint64_t end = copy->sh_offset + copy->sh_size;
        if (original && !elf_file_read_section(file, original, image->memory + copy->sh_offset,
                                               copy->sh_size, size - end))
            return ENOEXEC;
        image->memory[end] = '\0';
    }
    image->elf = elf_memory(image->memory, size);
    image->dwarf = image->elf ? dwarf_begin_elf(image->elf, DWARF_C_READ, NULL) : NULL;
    return image->dwarf ? 0 : ENOEXEC;
}

void dwarf_image_close(struct dwarf_image *image)
{
    (void)dwarf_end(image->dwarf);
    (void)elf_end(image->elf);
    if (image->memory)
        (void)munmap(image->memory, image->size);
    *image = (struct dwarf_image){0};
}
