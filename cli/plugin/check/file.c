/* The checks of a plugin's files: its symbols, its descriptor and its agent modules. */
#include "check.h"

#include "arena/arena.h"
#include "loader/descriptor.h"
#include "loader/install.h"

#include <skopa/agent.h>
#include <skopa/ext/claims.h>
#include <skopa/ext/events.h>
#include <skopa/ext/selection.h>

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#define UNKNOWN_EXTENSION "skopa.no-such-extension/1"

struct linkage {
    unsigned export_count; /* but for the entry */
    char exports[200];     /* the first few */
    bool binds_now;
    bool stays_loaded;
};

/* The toolchain's own begin with '_', and C++ leaves weak ones that no flag hides. */
static void note_symbol(struct linkage *linkage, const GElf_Sym *symbol, const char *name)
{
    if (!name || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS ||
        GELF_ST_BIND(symbol->st_info) != STB_GLOBAL || (name[0] == '_' && name[1] != 'Z') ||
        strcmp(name, SKOPA_PLUGIN_SYMBOL) == 0)
        return;
    size_t used = strlen(linkage->exports);
    if (linkage->export_count++ < 3)
        (void)snprintf(linkage->exports + used, sizeof linkage->exports - used, "%s%.60s",
                       used ? ", " : "", name);
}

static void note_tag(struct linkage *linkage, const GElf_Dyn *tag)
{
    uint64_t flags = tag->d_tag == DT_FLAGS_1 ? tag->d_un.d_val : 0;
    linkage->binds_now |= (flags & DF_1_NOW) != 0;
    linkage->stays_loaded |= (flags & DF_1_NODELETE) != 0;
}

static struct linkage read_linkage(const char *path)
{
    struct linkage linkage = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return linkage;
    (void)elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            continue;
        GElf_Sym symbol;
        GElf_Dyn tag;
        for (int i = 0;
             header.sh_type == SHT_DYNSYM && gelf_getsym(elf_getdata(section, NULL), i, &symbol);
             i++)
            note_symbol(&linkage, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name));
        for (int i = 0;
             header.sh_type == SHT_DYNAMIC && gelf_getdyn(elf_getdata(section, NULL), i, &tag); i++)
            note_tag(&linkage, &tag);
    }
    (void)elf_end(elf);
    (void)close(descriptor);
    return linkage;
}

void check_symbols(void)
{
    struct linkage linkage = read_linkage(check->path);
    if (linkage.export_count)
        BROKEN("Another library's symbol of the same name may take their place. Make them static, "
               "or build with\n-fvisibility=hidden, and -Wl,--exclude-libs,ALL for static "
               "libraries.",
               "it exports more than " SKOPA_PLUGIN_SYMBOL ": %s%s", linkage.exports,
               linkage.export_count > 3 ? " and others" : "");
}

const struct plugin *check_load(skopa_error *error)
{
    process_send_output_to(check->printed);
    process_expect_clean_exit();
    process_enter("loading");
    const struct plugin *plugin = loader_open(check->path, error);
    process_leave();
    process_expect_nothing_left("loading");
    return plugin;
}

static void report_refusal(const skopa_error *error)
{
    const char *rule = strstr(error->what, "is not a valid plugin: ");
    if (rule)
        BROKEN("The rules are in <skopa/plugin.h> and <skopa/options.h>.", "%s",
               strchr(rule, ':') + 2);
    else
        BROKEN(error->remedy, "%s", error->what);
}

static void *create_nothing(const skopa_host *host, skopa_error *error)
{
    (void)host;
    (void)error;
    return NULL;
}

/* The loader stops at the first fault. So it is given the options one more at a time, in a sound
 * descriptor, and each bad one is replaced. */
static void find_other_faults(void)
{
    static const skopa_collector sound = {.size = sizeof sound, .create = create_nothing};
    void *library = dlopen(check->path, RTLD_NOW | RTLD_NOLOAD);
    const skopa_plugin *entry = library ? dlsym(library, SKOPA_PLUGIN_SYMBOL) : NULL;
    if (!entry || entry->abi_version != SKOPA_ABI_VERSION || entry->size != sizeof *entry ||
        entry->option_size != sizeof(skopa_option) || !entry->options)
        return;
    static skopa_option options[256];
    static char names[SKOPA_COUNT_OF(options)][32];
    skopa_plugin copy = {.size = sizeof copy,
                         .abi_version = SKOPA_ABI_VERSION,
                         .name = "sound",
                         .options = options,
                         .option_size = sizeof *options,
                         .collector = &sound};
    struct pool pool = {0};
    for (uint32_t i = 0; i < entry->option_count && i < SKOPA_COUNT_OF(options); i++) {
        options[copy.option_count++] = entry->options[i];
        skopa_error error;
        if (descriptor_adopt(&(struct plugin){.path = "sound.so"}, &copy, &pool, &error))
            continue;
        report_refusal(&error);
        (void)snprintf(names[i], sizeof names[i], "replaced_%u", i);
        options[i] = (skopa_option){.name = names[i], .type = SKOPA_OPTION_TEXT};
    }
    pool_free(&pool);
}

static bool is_one_line(const char *text)
{
    return *text && !strchr(text, '\n');
}

static void check_texts(const skopa_plugin *descriptor)
{
    const char *remedy = "`skopa list` shows it to users.";
    if (!is_one_line(descriptor->version))
        ADVISE(remedy, "it has no version");
    if (!is_one_line(descriptor->description))
        BROKEN(remedy, "its description is not one line");
    for (uint32_t i = 0; i < descriptor->option_count; i++) {
        if (!is_one_line(descriptor->options[i].help))
            BROKEN(remedy, "the help of its option %s is not one line",
                   descriptor->options[i].name);
    }
}

static void check_extensions(const skopa_plugin *descriptor)
{
    static const char *const known[] = {SKOPA_EXT_CLAIMS, SKOPA_EXT_EVENTS, SKOPA_EXT_EDGES};
    process_enter("extension");
    bool answers_all = descriptor->extension(UNKNOWN_EXTENSION) != NULL;
    if (answers_all)
        BROKEN("Compare the whole name, and return NULL for any other.",
               "its extension gives a table for a name that it cannot know");
    for (size_t i = 0; !answers_all && i < SKOPA_COUNT_OF(known); i++) {
        const uint32_t *size = descriptor->extension(known[i]);
        if (size && *size < 2 * sizeof(void *))
            BROKEN("A table begins with its size.", "its table for %s has no size", known[i]);
    }
    check->has_edges = !answers_all && descriptor->extension(SKOPA_EXT_EDGES);
    process_leave();
}

static void load_descriptor(void)
{
    watch_crashes(&check->watch);
    skopa_error error;
    const struct plugin *plugin = check_load(&error);
    if (!plugin) {
        report_refusal(&error);
        find_other_faults();
        return;
    }
    (void)snprintf(check->version, sizeof check->version, "%s", plugin->descriptor.version);
    check->is_exporter = plugin->descriptor.exporter != NULL;
    check->attaches = plugin->collector.flags & SKOPA_COLLECTOR_ATTACHES;
    check->loads = true;
    check_texts(&plugin->descriptor);
    if (plugin->descriptor.extension)
        check_extensions(&plugin->descriptor);
    uint32_t shapes =
        SKOPA_SHAPE_BIT(SKOPA_SHAPE_METADATA + 1) - SKOPA_SHAPE_BIT(SKOPA_SHAPE_SLICE);
    if (plugin->exporter.sorted_shapes & ~shapes)
        BROKEN("Make it of SKOPA_SHAPE_BITs.", "its sorted_shapes has a bit that is no shape's");
}

bool check_descriptor(void)
{
    struct trial trial = {.name = "loading the file"};
    if (!trial_hold(trial, load_descriptor, check->timeout) || !check->loads)
        return false;
    trial_count();
    return true;
}

void check_add_module(const char *path)
{
    size_t at = 0;
    while (at < CHECK_MAX_MODULES && *check->modules[at] && strcmp(check->modules[at], path) != 0)
        at++;
    if (at < CHECK_MAX_MODULES)
        (void)snprintf(check->modules[at], sizeof check->modules[at], "%s", path);
}

static void report_unloadable(const char *name, const char *message)
{
    if (check->is_unavailable && strstr(message, "cannot open shared object file"))
        UNCHECKED("Check it on a machine that has that library.", "agents/%s, which needs %s", name,
                  message);
    else
        BROKEN("Link it with all that it needs; -Wl,-z,defs checks.", "agents/%s does not load: %s",
               name, message);
}

static void load_module(void)
{
    const char *path = check->trial.subject;
    watch_crashes(&check->watch);
    process_expect_clean_exit();
    process_enter("its module");
    errno = EDOM;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    bool keeps_errno = errno == EDOM;
    const char *message = library ? NULL : dlerror();
    void *symbol = library ? dlsym(library, "skopa_module_extension") : NULL;
    const void *(*extension)(const char *) = NULL;
    memcpy((void *)&extension, (const void *)&symbol, sizeof extension);
    if (extension && extension(UNKNOWN_EXTENSION))
        BROKEN("Compare the whole name, and return NULL for any other.",
               "agents/%s gives a table for a name that it cannot know", basename(path));
    if (message)
        report_unloadable(basename(path), message);
    else if (!keeps_errno)
        BROKEN("Save errno in its constructor, and put it back.", "agents/%s changes errno",
               basename(path));
    process_leave();
    process_expect_nothing_left("loading with no skopa to report to");
}

static void load_module_alone(void)
{
    (void)unsetenv(SKOPA_AGENT_VARIABLE);
    load_module();
}

/* As in a process that outlives its run: there is an agent, and it has no outlet to give. */
static void load_module_with_agent(void)
{
    char *agent = install_path(INSTALL_SUPPORT "/" AGENT_FILE_NAME, &(skopa_error){0});
    if (agent)
        (void)setenv(SKOPA_AGENT_VARIABLE, agent, 1);
    free(agent);
    load_module();
}

static void check_module(const char *path)
{
    if (access(path, R_OK) != 0) {
        BROKEN("Put it in the folder agents beside the plugin; skopa_add_plugin does.",
               "its agent module %s is missing", path);
        return;
    }
    struct linkage linkage = read_linkage(path);
    if (!linkage.binds_now || !linkage.stays_loaded)
        ADVISE("Or a signal handler may enter the loader, and a runtime unload code that threads "
               "still use.",
               "link agents/%s with -Wl,-z,now,-z,nodelete", basename(path));
    struct trial alone = {.name = "its agent module without skopa", .subject = path};
    struct trial late = {.name = "its agent module with no outlet", .subject = path};
    if (trial_hold(alone, load_module_alone, check->timeout))
        trial_count();
    if (trial_hold(late, load_module_with_agent, check->timeout))
        trial_count();
}

void check_modules(void)
{
    char own[PATH_MAX];
    (void)snprintf(own, sizeof own, "%.*sagents/%s.so", (int)(basename(check->path) - check->path),
                   check->path, check->name);
    if (access(own, F_OK) == 0)
        check_add_module(own);
    for (size_t i = 0; i < CHECK_MAX_MODULES && *check->modules[i]; i++) {
        check->trial.name = NULL;
        check_module(check->modules[i]);
    }
}
