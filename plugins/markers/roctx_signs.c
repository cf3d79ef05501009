/* Looks for ROCTx among the program's dynamic symbols, and in the places where the loader or ROCm
 * would find it. Nothing is run or loaded. */
#include "roctx_signs.h"

#include <skopa/util/file.h>

#include <limits.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>

static const char *const libraries[] = {"libroctx64.so", "librocprofiler-sdk-roctx.so"};
/* The first is for development; the others are the versions that there have been. */
static const char *const endings[] = {"", ".0", ".1", ".4"};

struct image {
    unsigned char *bytes; /* NULL if the file could not be mapped */
    size_t size;
};

static struct image image_map(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    void *bytes = MAP_FAILED;
    if (descriptor < 0)
        return (struct image){0};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    (void)close(descriptor);
    return bytes == MAP_FAILED ? (struct image){0} : (struct image){bytes, (size_t)status.st_size};
}

static void image_unmap(struct image image)
{
    if (image.bytes)
        (void)munmap(image.bytes, image.size);
}

static bool image_holds(struct image image, uint64_t offset, uint64_t size)
{
    return image.bytes && offset <= image.size && size <= image.size - offset;
}

static bool image_read(struct image image, uint64_t offset, void *copy, size_t size)
{
    if (!image_holds(image, offset, size))
        return false;
    memcpy(copy, image.bytes + offset, size);
    return true;
}

/* The one table of strings that is loaded holds the names of needed libraries and symbols. */
static bool names_roctx(struct image image)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) section;
    if (!image_read(image, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_shentsize != sizeof section)
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        if (image_read(image, header.e_shoff + i * sizeof section, &section, sizeof section) &&
            section.sh_type == SHT_STRTAB && (section.sh_flags & SHF_ALLOC) &&
            image_holds(image, section.sh_offset, section.sh_size))
            return memmem(image.bytes + section.sh_offset, section.sh_size, "roctx", 5) != NULL;
    }
    return false;
}

/* Finds a file in a list of folders, apart by colons, that may be NULL. */
static bool find_file(const char *folders, const char *name, int mode, char path[static PATH_MAX])
{
    while (folders && *folders) {
        size_t length = strcspn(folders, ":");
        if (snprintf(path, PATH_MAX, "%.*s/%s", length ? (int)length : 1, length ? folders : ".",
                     name) < PATH_MAX &&
            access(path, mode) == 0)
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

static bool program_links_it(const skopa_launch *launch)
{
    char path[PATH_MAX];
    const char *program = launch->command[0];
    if (!strchr(program, '/')) {
        if (!find_file(launch->get_variable(launch, "PATH"), program, X_OK, path))
            return false;
        program = path;
    }
    struct image image = image_map(program);
    bool found = names_roctx(image);
    image_unmap(image);
    return found;
}

static bool lies_in(const char *folders, const char *subfolder)
{
    char name[64];
    char path[PATH_MAX];
    for (size_t i = 0; i < SKOPA_COUNT_OF(libraries); i++) {
        for (size_t j = 0; j < SKOPA_COUNT_OF(endings); j++) {
            (void)snprintf(name, sizeof name, "%s%s%s", subfolder, libraries[i], endings[j]);
            if (find_file(folders, name, F_OK, path))
                return true;
        }
    }
    return false;
}

static bool loader_knows_it(void)
{
    struct image cache = image_map("/etc/ld.so.cache");
    bool found = false;
    for (size_t i = 0; cache.bytes && i < SKOPA_COUNT_OF(libraries); i++)
        found |= memmem(cache.bytes, cache.size, libraries[i], strlen(libraries[i])) != NULL;
    image_unmap(cache);
    return found;
}

bool roctx_signs_found(const skopa_launch *launch)
{
    /* Where there is an AMD GPU, a Python package may bring its own copy. */
    return access("/dev/kfd", F_OK) == 0 || program_links_it(launch) ||
           lies_in(launch->get_variable(launch, "LD_LIBRARY_PATH"), "") ||
           lies_in(launch->get_variable(launch, "ROCM_PATH"), "lib/") ||
           lies_in("/opt/rocm", "lib/") || loader_knows_it();
}
