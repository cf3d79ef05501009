/* Opens a plugin's file, and tells apart the ways in which that fails.
 *
 * libltdl says "file not found" for a missing dependency and lets an undefined symbol through until
 * it is called, so dlopen(RTLD_NOW) goes first. dlopen in turn says "no such file" for another
 * architecture and crashes on a file cut short, so the ELF header goes before that. Nothing is ever
 * unloaded: a plugin's threads and exit handlers may outlive its last callback. */
#include "loader/loader.h"

#include "base/memory.h"
#include "config/node.h"
#include "loader/descriptor.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <ltdl.h>
#include <sys/stat.h>
#include <unistd.h>

/* skopa's own ELF header, which the linker names. */
extern const ElfW(Ehdr) __ehdr_start;

static struct pool loaded;
static const struct plugin *(*substitute)(skopa_error *error);

static const char *name_architecture(const ElfW(Ehdr) * header)
{
    switch (header->e_machine) {
    case EM_X86_64:
        return header->e_ident[EI_CLASS] == ELFCLASS64 ? "x86-64" : "x32";
    case EM_AARCH64:
        return "AArch64";
    case EM_386:
        return "32-bit x86";
    case EM_ARM:
        return "32-bit Arm";
    default:
        return "another architecture";
    }
}

static bool check_file(const char *path, skopa_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return skopa_fail_errno(error, errno, "cannot open %s", path);
    ElfW(Ehdr) header;
    struct stat status;
    bool is_elf = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                  read(descriptor, &header, sizeof header) == sizeof header &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    (void)close(descriptor);
    if (is_elf && (header.e_machine != __ehdr_start.e_machine ||
                   header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])) {
        skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "%s is built for %s, and skopa for %s", path,
                   name_architecture(&header), name_architecture(&__ehdr_start));
        return skopa_advise(error, "Build it for this machine.");
    }
    if (!is_elf || header.e_type != ET_DYN) {
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "%s is not a shared object", path);
        return skopa_advise(error, "Build a plugin with: cc -shared -fPIC");
    }
    if (header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > (uint64_t)status.st_size) {
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "%s is cut short", path);
        return skopa_advise(error, "Copy or build it again.");
    }
    return true;
}

static bool explain_dlopen(const char *path, const char *message, skopa_error *error)
{
    const char *symbol = strstr(message, "undefined symbol: ");
    const char *library_end = strstr(message, ": cannot open shared object file");
    if (symbol) {
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "%s has an %s", path, symbol);
        return skopa_advise(error, "Link it with the library that defines it; -Wl,-z,defs checks.");
    }
    if (library_end && strncmp(message, path, strlen(path)) != 0) {
        skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "%s needs the library %s", path, message);
        return skopa_advise(error, "Install %.*s, or add its folder to LD_LIBRARY_PATH.",
                            (int)(library_end - message), message);
    }
    skopa_fail(error, SKOPA_ERROR_PLUGIN, "cannot load %s: %s", path, message);
    if (strstr(message, "version `"))
        skopa_advise(error, "It was built against a newer library. Build it on this system.");
    if (strstr(message, "failed to map segment"))
        return skopa_advise(error, "If its file system is mounted noexec, move it to another.") ||
               memory_advise(error);
    return false;
}

static const skopa_plugin *find_entry(const char *path, skopa_error *error)
{
    static bool initialized;
    errno = 0;
    if (!dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
        int failure = errno;
        const char *message = dlerror();
        if (failure == ENOMEM || errno == ENOMEM || errno == EMFILE)
            skopa_fail_errno(error, failure == ENOMEM ? ENOMEM : errno, "cannot load %s", path);
        else
            explain_dlopen(path, message, error);
        return NULL;
    }
    initialized = initialized || lt_dlinit() == 0;
    /* Else the next lt_dlinit would succeed, with nothing set up. */
    if (!initialized)
        (void)lt_dlexit();
    lt_dlhandle handle = initialized ? lt_dlopen(path) : NULL;
    const skopa_plugin *entry = handle ? lt_dlsym(handle, SKOPA_PLUGIN_SYMBOL) : NULL;
    if (!entry && errno == ENOMEM) {
        skopa_fail_errno(error, ENOMEM, "cannot load %s", path);
    } else if (!handle) {
        skopa_fail(error, SKOPA_ERROR_SYSTEM, "cannot load %s: %s", path, lt_dlerror());
    } else if (!entry) {
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "%s does not export " SKOPA_PLUGIN_SYMBOL, path);
        skopa_advise(error, "A plugin includes <skopa/plugin.h> and defines that constant.");
    }
    return entry;
}

const struct plugin *loader_open(const char *path, skopa_error *error)
{
    const skopa_plugin *entry = check_file(path, error) ? find_entry(path, error) : NULL;
    struct plugin *plugin = entry ? pool_allocate(&loaded, 1, sizeof *plugin, error) : NULL;
    if (!plugin || !(plugin->path = pool_keep(&loaded, strdup(path), error)))
        return NULL;
    return descriptor_adopt(plugin, entry, &loaded, error) ? plugin : NULL;
}

void loader_substitute(const struct plugin *(*load)(skopa_error *error))
{
    substitute = load;
}

const struct plugin *loader_load(const struct config *config, const struct config_plugin *entry,
                                 skopa_error *error)
{
    if (substitute)
        return substitute(error);
    struct pool pool = {0};
    const char *path = loader_find(config, entry->name, &pool, error);
    const struct plugin *plugin = path ? loader_open(path, error) : NULL;
    bool found = path != NULL;
    pool_free(&pool);
    bool is_exporter = plugin && plugin->descriptor.exporter;
    if (plugin && is_exporter == (entry->kind == PLUGIN_EXPORTER))
        return plugin;
    if (plugin) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s is %s", entry->name,
                   is_exporter ? "an exporter, not a collector" : "a collector, not an exporter");
        skopa_advise(error, "List it under %s.", is_exporter ? "exporters" : "collectors");
    }
    /* A fault of the file itself is not that of the line that names it. */
    if (entry->origin && (plugin || !found))
        place_blame(&(struct place){.source = entry->origin}, NULL, error);
    return NULL;
}
