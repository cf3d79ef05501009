/* A module is known by its path and build id. Without a build id it is known by its path and the
 * file's stamp, taken as soon as the mapping is reported: an inode number alone will not do, since
 * a file keeps it when overwritten and a new file often gets it from a deleted one. */
#include "files/module.h"

#include "base/clock.h"

#include <limits.h>
#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MAX_OPEN_DESCRIPTORS 16
#define MAX_IDLE_MODULES 32
#define DELETED " (deleted)"
#define LOCATION_SIZE (MODULE_ROOT_SIZE + PATH_MAX)

/* Where a file may be: under each root, and as the executable of the process. */
#define LOCATION_EXECUTABLE MODULE_ROOTS
#define LOCATIONS (MODULE_ROOTS + 1)

/* A key is this, then the path. */
struct identity {
    struct file_stamp stamp;
    struct build_id build_id;
};

void modules_init(struct modules *modules)
{
    *modules = (struct modules){.by_identity.value_size = sizeof(struct module)};
}

void modules_free(struct modules *modules)
{
    for (uint32_t id = 1; id <= skopa_map_count(&modules->by_identity); id++)
        module_decline(skopa_map_value(&modules->by_identity, id));
    skopa_map_free(&modules->by_identity);
    skopa_buffer_free(&modules->key);
}

void module_root(const struct module *module, int index, char root[MODULE_ROOT_SIZE])
{
    root[0] = '\0';
    if (index < MODULE_ROOTS - 1)
        (void)snprintf(root, MODULE_ROOT_SIZE, "/proc/%d/root",
                       atomic_load(index == 0 ? &module->pid : &module->parent));
}

static void locate(const struct module *module, int index, char location[LOCATION_SIZE])
{
    if (index == LOCATION_EXECUTABLE) {
        (void)snprintf(location, LOCATION_SIZE, "/proc/%d/exe", atomic_load(&module->pid));
        return;
    }
    char root[MODULE_ROOT_SIZE];
    module_root(module, index, root);
    (void)snprintf(location, LOCATION_SIZE, "%s%s", root, module->path);
}

/* On overlayfs the kernel may report the inode of a layer, while stat gives the overlay's: with the
 * layer's number in its high bits, or another altogether. That is no proof of a different file
 * where the process itself sees it. */
static bool inode_matches(const char *location, int index, uint64_t found, uint64_t mapped)
{
    struct statfs system;
    if (mapped == 0 || found == mapped)
        return true;
    return statfs(location, &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC &&
           (index == 0 || (uint32_t)found == (uint32_t)mapped);
}

/* A change that seems to lie in the future only shows that a file server's clock is ahead. */
static bool changed_since(const struct stat *status, uint64_t time)
{
    uint64_t now = clock_now();
    uint64_t changed = skopa_from_timespec(status->st_ctim);
    return time > 0 && time < now && skopa_clock_read(CLOCK_REALTIME) - changed < now - time;
}

/* The more telling of two problems: most locations simply have no such file. */
static int worse(int problem, int other)
{
    return problem == MODULE_CHANGED || other == ENOENT ? problem : other;
}

static int take_stamp(struct module *module, const skopa_mapping *mapping, bool deleted)
{
    int problem = ENOENT;
    for (int i = deleted ? LOCATION_EXECUTABLE : 0; i < LOCATIONS; i++) {
        char location[LOCATION_SIZE];
        struct stat status;
        locate(module, i, location);
        if (stat(location, &status) != 0) {
            problem = i == MODULE_ROOTS - 1 ? worse(problem, errno) : problem;
            continue;
        }
        /* A running executable cannot be written to. */
        bool same = i == LOCATION_EXECUTABLE
                        ? status.st_ino == mapping->inode
                        : inode_matches(location, i, status.st_ino, mapping->inode) &&
                              !changed_since(&status, mapping->time);
        if (same) {
            module->stamp = file_stamp_of(&status);
            return 0;
        }
        if (i != LOCATION_EXECUTABLE)
            problem = MODULE_CHANGED;
    }
    return problem;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static enum module_kind kind_of(const skopa_mapping *mapping)
{
    static const char *const memory[] = {"//", "/memfd:", "/dev/zero", "/SYSV", "/anon_hugepage"};
    /* A 32-bit process has another vDSO than ours. */
    if (strcmp(mapping->path, "[vdso]") == 0)
        return mapping->start > UINT32_MAX ? MODULE_VDSO : MODULE_ANONYMOUS;
    for (size_t i = 0; mapping->build_id_size == 0 && i < sizeof memory / sizeof memory[0]; i++) {
        if (starts_with(mapping->path, memory[i]))
            return MODULE_ANONYMOUS;
    }
    return mapping->path[0] == '/' ? MODULE_FILE : MODULE_ANONYMOUS;
}

/* The module's name. Gives whether the kernel says that the file is deleted. */
static bool clean_path(const char *given, enum module_kind kind, char path[PATH_MAX])
{
    bool nameless = kind == MODULE_ANONYMOUS && given[0] != '[';
    (void)snprintf(path, PATH_MAX, "%s", nameless ? "[anonymous]" : given);
    size_t length = strlen(path);
    bool deleted =
        length > strlen(DELETED) && strcmp(path + length - strlen(DELETED), DELETED) == 0;
    if (deleted)
        path[length - strlen(DELETED)] = '\0';
    return deleted;
}

static struct module *intern(struct modules *modules, const struct module *wanted)
{
    struct identity identity = {wanted->stamp, wanted->build_id};
    skopa_buffer *key = &modules->key;
    key->size = 0;
    skopa_buffer_append(key, &identity, sizeof identity);
    skopa_buffer_add_char(key, (char)wanted->kind);
    skopa_buffer_add_text(key, wanted->path);
    bool added = false;
    skopa_map *map = &modules->by_identity;
    uint32_t id = key->failed ? 0 : skopa_map_intern(map, key->data, key->size, &added);
    struct module *module = id ? skopa_map_value(map, id) : NULL;
    if (module && added) {
        module->owner = modules;
        module->kind = wanted->kind;
        module->path = (const char *)skopa_map_key(map, id) + sizeof identity + 1;
        module->build_id = wanted->build_id;
        module->stamp = wanted->stamp;
        module->unknown = (struct site){.module = module, .kind = SITE_UNKNOWN};
        atomic_store(&module->descriptor, -1);
    }
    return module;
}

struct module *modules_find(struct modules *modules, const skopa_mapping *mapping, int32_t parent)
{
    char path[PATH_MAX];
    struct module wanted = {.kind = kind_of(mapping), .path = path};
    atomic_init(&wanted.pid, mapping->pid);
    atomic_init(&wanted.parent, parent);
    bool deleted = clean_path(mapping->path, wanted.kind, path);
    int problem = 0;
    if (wanted.kind == MODULE_FILE && mapping->build_id_size > 0)
        wanted.build_id = build_id_of(mapping->build_id, mapping->build_id_size);
    else if (wanted.kind == MODULE_FILE)
        problem = take_stamp(&wanted, mapping, deleted);
    struct module *module = intern(modules, &wanted);
    if (!module)
        return NULL;
    if (problem)
        atomic_store(&module->problem, problem);
    /* A file that could not be reached before may be through this process. */
    module->unreadable = problem || module->kind == MODULE_ANONYMOUS;
    return module;
}

/* The kernel gives every 64-bit process the same vDSO. Its section headers come last. */
static int open_vdso(struct elf_file *file)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes this address as a number */
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    struct blob copy = {0};
    if (header) {
        copy.size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
        copy.data = malloc(copy.size);
    }
    if (copy.data)
        memcpy(copy.data, header, copy.size);
    return elf_file_adopt_memory(file, copy);
}

/* Passes on the result of opening, unless it is the wrong file that was opened. */
static int verify(const struct module *module, struct elf_file *file, int problem)
{
    bool has_id = module->build_id.size > 0;
    if (problem)
        return problem == ENOEXEC && has_id ? MODULE_CHANGED : problem;
    if (has_id ? build_id_equal(&module->build_id, &file->build_id)
               : file_stamp_equal(&module->stamp, &file->stamp))
        return 0;
    elf_file_close(file);
    return MODULE_CHANGED;
}

static int take_over(struct module *module)
{
    int descriptor = atomic_exchange(&module->descriptor, -1);
    if (descriptor >= 0)
        atomic_fetch_sub(&module->owner->descriptor_count, 1);
    return descriptor;
}

int module_open(struct module *module, bool may_take_over, struct elf_file *file)
{
    if (module->kind == MODULE_VDSO)
        return open_vdso(file);
    int descriptor = may_take_over ? take_over(module) : -1;
    if (descriptor >= 0 && verify(module, file, elf_file_adopt_descriptor(file, descriptor)) == 0)
        return 0;
    int problem = ENOENT;
    for (int i = 0; i < LOCATIONS; i++) {
        char location[LOCATION_SIZE];
        locate(module, i, location);
        int found = verify(module, file, elf_file_open(file, location));
        if (found == 0)
            return 0;
        /* The parent's root and the executable are guesses, whose failure explains nothing. */
        if (i == 0 || i == MODULE_ROOTS - 1)
            problem = worse(problem, found);
    }
    return problem;
}

void module_hand_over(struct module *module, struct elf_file *file)
{
    atomic_int *count = &module->owner->descriptor_count;
    if (file->descriptor >= 0 && atomic_load(count) < MAX_OPEN_DESCRIPTORS &&
        atomic_load(&module->descriptor) < 0) {
        atomic_fetch_add(count, 1);
        atomic_store(&module->descriptor, file->descriptor);
        file->descriptor = -1;
    }
    elf_file_close(file);
}

void module_decline(struct module *module)
{
    int descriptor = take_over(module);
    if (descriptor >= 0)
        (void)close(descriptor);
}

bool shelf_add(struct shelf *shelf, struct module *module)
{
    struct module **slot = SKOPA_ARRAY_PUSH(&shelf->modules);
    if (slot)
        *slot = module;
    return slot;
}

struct module *shelf_evict(struct shelf *shelf)
{
    struct module **modules = shelf->modules.items;
    size_t idle = 0;
    for (size_t i = shelf->modules.count; i-- > 0;) {
        struct module *module = modules[i];
        if (atomic_load(&module->mapping_count) > 0 || ++idle <= MAX_IDLE_MODULES)
            continue;
        shelf->modules.count--;
        memmove(&modules[i], &modules[i + 1],
                (shelf->modules.count - i) * SKOPA_ARRAY_ITEM_SIZE(&shelf->modules));
        return module;
    }
    return NULL;
}
