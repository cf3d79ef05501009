/* Finds the file and the offset of each return address, in one pass over the loaded objects. */
#include "agent.h"
#include "caller_layout.h"

#include <skopa/util/clock.h>

#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_CODE UINT32_MAX /* in place of an id */

struct search {
    void *const *addresses;
    size_t count;
    struct interned_caller *callers;
    struct {
        struct interned_code code;
        char path[PATH_MAX];
    } file;
};

static bool holds(const struct dl_phdr_info *object, const ElfW(Phdr) * segment, uintptr_t address)
{
    return segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
           address - object->dlpi_addr - segment->p_vaddr < segment->p_filesz;
}

static bool is_own(const struct dl_phdr_info *object, const ElfW(Phdr) * segment)
{
    const struct directory *directory = connection.directory;
    for (uint32_t i = 0; *object->dlpi_name && i < directory->channel_count; i++) {
        if (strcmp(object->dlpi_name, directory->channels[i].module_path) == 0 ||
            strcmp(object->dlpi_name, directory->channels[i].preload_path) == 0)
            return true;
    }
    return holds(object, segment, (uintptr_t)code_locate);
}

static void read_build_id(const struct dl_phdr_info *object, const ElfW(Phdr) * segment,
                          struct interned_code *code)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
    const char *notes = (const char *)(object->dlpi_addr + segment->p_vaddr);
    size_t padding = segment->p_align == 8 ? 7 : 3;
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= segment->p_filesz;) {
        memcpy(&note, notes + at, sizeof note);
        const char *name = notes + at + sizeof note;
        size_t content = (at + sizeof note + note.n_namesz + padding) & ~padding;
        at = (content + note.n_descsz + padding) & ~padding;
        if (at <= segment->p_filesz && note.n_type == NT_GNU_BUILD_ID &&
            note.n_descsz <= SKOPA_MAX_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            code->build_id_size = note.n_descsz;
            memcpy(code->build_id, notes + content, note.n_descsz);
        }
    }
}

/* The kernel's word comes first: the loader's may be relative to a folder that has been left. */
static bool find_path(const struct dl_phdr_info *object, const ElfW(Phdr) * segment,
                      char path[PATH_MAX])
{
    uintptr_t within_page = getauxval(AT_PAGESZ) - 1;
    uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    char link[64];
    (void)snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR,
                   start & ~within_page, (start + segment->p_filesz + within_page) & ~within_page);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    if (length <= 0)
        return realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", path);
    path[length] = '\0';
    return true;
}

static uint32_t intern_code(struct search *search, const struct dl_phdr_info *object,
                            const ElfW(Phdr) * segment)
{
    if (is_own(object, segment))
        return OWN_CODE;
    if (!find_path(object, segment, search->file.path))
        return 0;
    struct interned_code *code = &search->file.code;
    *code = (struct interned_code){.file_offset = segment->p_offset};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type == PT_NOTE)
            read_build_id(object, &object->dlpi_phdr[i], code);
    }
    struct stat status;
    if (code->build_id_size == 0 && stat(search->file.path, &status) == 0) {
        code->inode = status.st_ino;
        code->changed = skopa_from_timespec(status.st_ctim);
    }
    return names_intern(NULL, &search->file, sizeof *code + strlen(search->file.path));
}

static void search_segment(struct search *search, const struct dl_phdr_info *object,
                           const ElfW(Phdr) * segment)
{
    uint32_t code = 0;
    for (size_t i = 0; i < search->count; i++) {
        uintptr_t address = (uintptr_t)search->addresses[i] - 1;
        if (!holds(object, segment, address))
            continue;
        if (!code && !(code = intern_code(search, object, segment)))
            return;
        uintptr_t offset = address - object->dlpi_addr - segment->p_vaddr;
        if (offset <= UINT32_MAX)
            search->callers[i] = (struct interned_caller){code, (uint32_t)offset};
    }
}

static int search_object(struct dl_phdr_info *object, size_t size, void *search)
{
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_flags & PF_X)
            search_segment(search, object, &object->dlpi_phdr[i]);
    }
    return 0;
}

static struct interned_caller locate_in_memory(struct search *search, uintptr_t address)
{
    uint32_t offset = (uint32_t)address;
    search->file.code =
        (struct interned_code){.file_offset = address - offset, .inode = (uint64_t)getpid()};
    memcpy(search->file.path, CALLER_MEMORY, sizeof CALLER_MEMORY);
    size_t size = sizeof search->file.code + strlen(CALLER_MEMORY);
    return (struct interned_caller){names_intern(NULL, &search->file, size), offset};
}

size_t code_locate(void *const *addresses, size_t count, struct interned_caller *callers)
{
    /* Not on the stack, of which a runtime's thread may have little. */
    struct search *search = malloc(sizeof *search);
    if (!search)
        return 0;
    search->addresses = addresses;
    search->count = count;
    search->callers = callers;
    (void)dl_iterate_phdr(search_object, search);
    for (size_t i = 0; i < count; i++) {
        if (callers[i].code == 0)
            callers[i] = locate_in_memory(search, (uintptr_t)addresses[i] - 1);
    }
    free(search);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (callers[i].code != OWN_CODE)
            callers[kept++] = callers[i];
    }
    return kept;
}
