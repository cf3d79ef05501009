/* libelf reads the headers, and is done with before a file counts as open. */
#include "files/elf_file.h"

#include "base/clock.h"
#include "files/bytes.h"

#include <fcntl.h>
#include <gelf.h>
#include <libdeflate.h>
#include <unistd.h>
#include <zstd.h>

#define MAX_NOTES_SIZE 65536
/* zlib can do no better, and no real section comes near. So a damaged size takes little memory. */
#define MAX_COMPRESSION_RATIO 1032
#define COMPRESSION_ZSTD 2 /* ELFCOMPRESS_ZSTD, which older headers lack */

void elf_file_initialize(void)
{
    (void)elf_version(EV_CURRENT);
}

struct file_stamp file_stamp_of(const struct stat *status)
{
    uint64_t time = skopa_from_timespec(status->st_mtim);
    return (struct file_stamp){status->st_ino, (uint64_t)status->st_size, time};
}

bool file_stamp_equal(const struct file_stamp *left, const struct file_stamp *right)
{
    return memcmp(left, right, sizeof *left) == 0;
}

struct build_id build_id_of(const void *bytes, size_t size)
{
    struct build_id id = {size < SKOPA_MAX_BUILD_ID ? (uint32_t)size : SKOPA_MAX_BUILD_ID, {0}};
    memcpy(id.bytes, bytes, id.size);
    return id;
}

bool build_id_equal(const struct build_id *left, const struct build_id *right)
{
    return memcmp(left, right, sizeof *left) == 0;
}

void build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
    text[0] = '\0';
    for (size_t i = 0; i < id->size; i++)
        (void)snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
}

static bool holds(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    return offset <= file->stamp.size && size <= file->stamp.size - offset;
}

bool elf_file_read(const struct elf_file *file, uint64_t offset, uint64_t size, void *into)
{
    if (!holds(file, offset, size))
        return false;
    if (file->memory) {
        memcpy(into, file->memory + offset, size);
        return true;
    }
    for (uint64_t done = 0; done < size;) {
        ssize_t got =
            pread(file->descriptor, (char *)into + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (uint64_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static struct blob blob_allocate(uint64_t size)
{
    unsigned char *data = size > 0 && size <= ELF_FILE_MAX_READ ? malloc(size + 1) : NULL;
    if (!data)
        return (struct blob){0};
    data[size] = '\0';
    return (struct blob){data, size};
}

struct blob elf_file_copy(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    struct blob blob = blob_allocate(holds(file, offset, size) ? size : 0);
    if (blob.data && elf_file_read(file, offset, size, blob.data))
        return blob;
    free(blob.data);
    return (struct blob){0};
}

const Elf64_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type)
{
    for (size_t i = 0; i < file->segments.count; i++) {
        if (file->segments.items[i].p_type == type)
            return &file->segments.items[i];
    }
    return NULL;
}

static const char *section_name(const struct elf_file *file, const Elf64_Shdr *section)
{
    const struct blob *names = &file->section_names;
    return section->sh_name < names->size ? (const char *)names->data + section->sh_name : "";
}

/* Before SHF_COMPRESSED, a compressed .debug_info was named .zdebug_info. */
static bool has_old_compression(const struct elf_file *file, const Elf64_Shdr *section)
{
    return strncmp(section_name(file, section), ".zdebug_", 8) == 0;
}

const Elf64_Shdr *elf_file_section(const struct elf_file *file, const char *name)
{
    for (size_t i = 0; i < file->sections.count; i++) {
        const Elf64_Shdr *section = &file->sections.items[i];
        const char *found = section_name(file, section);
        bool matches = has_old_compression(file, section) ? strcmp(found + 2, name + 1) == 0
                                                          : strcmp(found, name) == 0;
        if (matches && section->sh_type != SHT_NOBITS && section->sh_size > 0)
            return section;
    }
    return NULL;
}

const Elf64_Shdr *elf_file_section_of_type(const struct elf_file *file, uint32_t type)
{
    for (size_t i = 0; i < file->sections.count; i++) {
        if (file->sections.items[i].sh_type == type && file->sections.items[i].sh_size > 0)
            return &file->sections.items[i];
    }
    return NULL;
}

struct compression {
    uint32_t type; /* 0 for none */
    uint64_t header_size;
    uint64_t size; /* of the content; 0 if the header is unreadable */
};

static struct compression compression_of(const struct elf_file *file, const Elf64_Shdr *section)
{
    bool old = has_old_compression(file, section);
    if (!old && !(section->sh_flags & SHF_COMPRESSED))
        return (struct compression){0, 0, section->sh_size};
    unsigned char header[sizeof(Elf64_Chdr)];
    bool wide = !old && elf_file_is_64_bit(file);
    size_t size = wide ? sizeof(Elf64_Chdr) : sizeof(Elf32_Chdr);
    if (section->sh_size <= size || !elf_file_read(file, section->sh_offset, size, header))
        return (struct compression){0};
    struct bytes bytes = bytes_of(header, size);
    uint32_t type = (uint32_t)bytes_unsigned(&bytes, wide ? 8 : 4);
    if (old) /* "ZLIB", and the size with its high byte first */
        return (struct compression){ELFCOMPRESS_ZLIB, size,
                                    __builtin_bswap64(bytes_unsigned(&bytes, 8))};
    return (struct compression){type, size, type ? bytes_unsigned(&bytes, wide ? 8 : 4) : 0};
}

uint64_t elf_file_section_size(const struct elf_file *file, const Elf64_Shdr *section)
{
    if (section->sh_type == SHT_NOBITS || !holds(file, section->sh_offset, section->sh_size))
        return 0;
    uint64_t size = compression_of(file, section).size;
    return size <= ELF_FILE_MAX_READ && size / MAX_COMPRESSION_RATIO <= section->sh_size ? size : 0;
}

/* libdeflate, not zlib: inflating is most of what a distribution's debug file costs. */
static bool decompress(uint32_t type, struct blob packed, void *into, size_t size)
{
    if (type == COMPRESSION_ZSTD)
        return ZSTD_decompress(into, size, packed.data, packed.size) == size;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool good = inflater && type == ELFCOMPRESS_ZLIB &&
                libdeflate_zlib_decompress(inflater, packed.data, packed.size, into, size, NULL) ==
                    LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return good;
}

bool elf_file_read_section(const struct elf_file *file, const Elf64_Shdr *section, void *into,
                           uint64_t size, uint64_t spare)
{
    struct compression compression = compression_of(file, section);
    if (compression.size != size)
        return false;
    if (compression.type == 0)
        return elf_file_read(file, section->sh_offset, size, into);
    uint64_t offset = section->sh_offset + compression.header_size;
    struct blob packed = {(unsigned char *)into + size, section->sh_size - compression.header_size};
    if (packed.size <= spare)
        return elf_file_read(file, offset, packed.size, packed.data) &&
               decompress(compression.type, packed, into, size);
    packed = elf_file_copy(file, offset, packed.size);
    bool good = packed.data && decompress(compression.type, packed, into, size);
    free(packed.data);
    return good;
}

struct blob elf_file_copy_section(const struct elf_file *file, const Elf64_Shdr *section)
{
    struct blob blob = blob_allocate(section ? elf_file_section_size(file, section) : 0);
    if (blob.data && elf_file_read_section(file, section, blob.data, blob.size, 0))
        return blob;
    free(blob.data);
    return (struct blob){0};
}

static void search_notes(struct elf_file *file, uint64_t offset, uint64_t size, uint64_t alignment)
{
    if (file->build_id.size > 0 || size > MAX_NOTES_SIZE)
        return;
    struct blob notes = elf_file_copy(file, offset, size);
    struct bytes bytes = bytes_of(notes.data, notes.size);
    size_t mask = alignment == 8 ? 7 : 3;
    while (bytes_remain(&bytes) && file->build_id.size == 0) {
        uint64_t name_size = bytes_unsigned(&bytes, 4);
        uint64_t content_size = bytes_unsigned(&bytes, 4);
        uint64_t type = bytes_unsigned(&bytes, 4);
        const unsigned char *name = bytes_take(&bytes, name_size);
        bytes_seek(&bytes, (bytes.at + mask) & ~mask);
        const unsigned char *content = bytes_take(&bytes, content_size);
        if (name && content && type == NT_GNU_BUILD_ID && name_size == 4 &&
            memcmp(name, "GNU", 4) == 0)
            file->build_id = build_id_of(content, content_size);
        bytes_seek(&bytes, (bytes.at + mask) & ~mask);
    }
    free(notes.data);
}

/* A debug file's segments describe the binary and not itself; a binary may have no sections. */
static void find_build_id(struct elf_file *file)
{
    const Elf64_Shdr *usual = elf_file_section(file, ".note.gnu.build-id");
    if (usual)
        search_notes(file, usual->sh_offset, usual->sh_size, usual->sh_addralign);
    for (size_t i = 0; i < file->segments.count; i++) {
        const Elf64_Phdr *segment = &file->segments.items[i];
        if (segment->p_type == PT_NOTE)
            search_notes(file, segment->p_offset, segment->p_filesz, segment->p_align);
    }
}

static int copy_headers(struct elf_file *file, Elf *elf)
{
    if (elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &file->header) ||
        file->header.e_ident[EI_DATA] != ELFDATA2LSB)
        return ENOEXEC;
    size_t segments;
    size_t sections;
    size_t names;
    if (!SKOPA_ARRAY_RESIZE(&file->segments, elf_getphdrnum(elf, &segments) ? 0 : segments) ||
        !SKOPA_ARRAY_RESIZE(&file->sections, elf_getshdrnum(elf, &sections) ? 0 : sections))
        return ENOMEM;
    for (size_t i = 0; i < file->segments.count; i++)
        (void)gelf_getphdr(elf, (int)i, &file->segments.items[i]);
    for (size_t i = 0; i < file->sections.count; i++)
        (void)gelf_getshdr(elf_getscn(elf, i), &file->sections.items[i]);
    if (elf_getshdrstrndx(elf, &names) == 0 && names < file->sections.count)
        file->section_names = elf_file_copy_section(file, &file->sections.items[names]);
    find_build_id(file);
    return 0;
}

static int finish_opening(struct elf_file *file, Elf *elf)
{
    int problem = elf ? copy_headers(file, elf) : ENOEXEC;
    (void)elf_end(elf);
    if (problem)
        elf_file_close(file);
    return problem;
}

int elf_file_adopt_descriptor(struct elf_file *file, int descriptor)
{
    *file = (struct elf_file){.descriptor = descriptor};
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return finish_opening(file, NULL);
    file->stamp = file_stamp_of(&status);
    return finish_opening(file, elf_begin(descriptor, ELF_C_READ, NULL));
}

int elf_file_adopt_memory(struct elf_file *file, struct blob content)
{
    *file = (struct elf_file){.descriptor = -1, .memory = content.data, .stamp.size = content.size};
    return finish_opening(file,
                          content.data ? elf_memory((char *)content.data, content.size) : NULL);
}

int elf_file_open(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){.descriptor = -1};
    /* Merely opening a device can act on it, so look first. */
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return ENOEXEC;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return descriptor < 0 ? errno : elf_file_adopt_descriptor(file, descriptor);
}

void elf_file_close(struct elf_file *file)
{
    if (file->descriptor >= 0)
        (void)close(file->descriptor);
    free(file->memory);
    free(file->section_names.data);
    SKOPA_ARRAY_FREE(&file->segments);
    SKOPA_ARRAY_FREE(&file->sections);
    *file = (struct elf_file){.descriptor = -1};
}

bool elf_file_is_unchanged(const struct elf_file *file)
{
    struct stat status;
    if (file->memory)
        return true;
    if (fstat(file->descriptor, &status) != 0)
        return false;
    struct file_stamp now = file_stamp_of(&status);
    return file_stamp_equal(&now, &file->stamp);
}
