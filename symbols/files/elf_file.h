/* An ELF file, open for a short while and trusted in nothing.
 *
 * Content is copied out and never mapped: a mapped file that someone truncates raises SIGBUS, and
 * one that they overwrite changes under its reader. */
#ifndef FILES_ELF_FILE_H
#define FILES_ELF_FILE_H

#include <skopa/ext/stacks.h>
#include <skopa/util/array.h>

#include <elf.h>
#include <sys/stat.h>

#define ELF_FILE_MAX_READ (UINT64_C(4) << 30)

/* Memory to free(), followed by a zero byte. All zero when there is none. */
struct blob {
    unsigned char *data;
    size_t size;
};

struct build_id {
    uint32_t size; /* 0 for none; of a longer one the start is kept */
    uint8_t bytes[SKOPA_MAX_BUILD_ID];
};

#define BUILD_ID_TEXT_SIZE (2 * SKOPA_MAX_BUILD_ID + 1)

/* Changes whenever a file's content does. */
struct file_stamp {
    uint64_t inode;
    uint64_t size;
    uint64_t modified;
};

/* Headers have their 64-bit form whatever the file's class. */
struct elf_file {
    int descriptor; /* -1 when the content is in `memory` */
    unsigned char *memory;
    struct file_stamp stamp;
    Elf64_Ehdr header;
    SKOPA_ARRAY(Elf64_Phdr) segments;
    SKOPA_ARRAY(Elf64_Shdr) sections;
    struct blob section_names;
    struct build_id build_id;
};

/* Once, before any thread opens a file. */
void elf_file_initialize(void);

/* These give 0, or an errno value: ENOEXEC for anything but a regular ELF file. None blocks on a
 * FIFO or opens a device. The last two own what they are given, even when they fail. */
int elf_file_open(struct elf_file *file, const char *path);
int elf_file_adopt_descriptor(struct elf_file *file, int descriptor);
int elf_file_adopt_memory(struct elf_file *file, struct blob content);

void elf_file_close(struct elf_file *file);

/* Whether what was read so far is all from the content that the file had when opened. */
bool elf_file_is_unchanged(const struct elf_file *file);

bool elf_file_read(const struct elf_file *file, uint64_t offset, uint64_t size, void *into);
struct blob elf_file_copy(const struct elf_file *file, uint64_t offset, uint64_t size);

/* The first of its kind, or NULL. A section counts only if it has content in the file. */
const Elf64_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type);
const Elf64_Shdr *elf_file_section(const struct elf_file *file, const char *name);
const Elf64_Shdr *elf_file_section_of_type(const struct elf_file *file, uint32_t type);

/* A section's content, after undoing zlib or zstd compression. The size is 0 if it is absurd. */
uint64_t elf_file_section_size(const struct elf_file *file, const Elf64_Shdr *section);
/* It may overwrite `spare` bytes after the content, which saves it memory of its own. */
bool elf_file_read_section(const struct elf_file *file, const Elf64_Shdr *section, void *into,
                           uint64_t size, uint64_t spare);
/* `section` may be NULL. */
struct blob elf_file_copy_section(const struct elf_file *file, const Elf64_Shdr *section);

static inline bool elf_file_is_64_bit(const struct elf_file *file)
{
    return file->header.e_ident[EI_CLASS] == ELFCLASS64;
}

struct file_stamp file_stamp_of(const struct stat *status);
bool file_stamp_equal(const struct file_stamp *left, const struct file_stamp *right);

struct build_id build_id_of(const void *bytes, size_t size);
bool build_id_equal(const struct build_id *left, const struct build_id *right);
void build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);

#endif
