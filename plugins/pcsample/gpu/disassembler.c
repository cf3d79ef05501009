/* comgr's three functions are declared here, so that skopa builds without it. They are the same in
 * its sonames 2 and 3. One comgr serves the whole run, and stays: each brings an LLVM, and two of
 * those do not get on in one process. */
#include "disassembler.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY "libamd_comgr.so"

typedef struct {
    uint64_t handle;
} comgr_info;

typedef uint64_t read_callback(uint64_t address, char *into, uint64_t size, void *context);
typedef void print_callback(const char *instruction, void *context);
typedef void annotate_callback(uint64_t address, void *context);

/* Each gives 0 for success. */
static struct {
    char path[PATH_MAX]; /* empty until it is loaded */
    int (*create)(const char *isa, read_callback *, print_callback *, annotate_callback *,
                  comgr_info *info);
    int (*destroy)(comgr_info info);
    int (*disassemble)(comgr_info info, uint64_t address, void *context, uint64_t *size);
} comgr;

struct disassembler {
    comgr_info info;
};

struct reading {
    const struct position *position;
    char text[INSTRUCTION_TEXT_SIZE];
};

static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* The program may have fewer rights than skopa, so no other user's code is run on its word. */
static bool is_trusted(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (status.st_uid == 0 || status.st_uid == geteuid());
}

/* `folder` ends with a slash, or is empty for the loader's own search. Where a file is there and
 * will not load, the first such cause goes into the remedy. */
static bool load_from(const char *folder, bool is_from_program, skopa_error *error)
{
    for (int version = 3; version >= 2; version--) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s" LIBRARY ".%d", folder, version) >= (int)sizeof path ||
            (is_from_program && !is_trusted(path)))
            continue;
        bool exists = access(path, F_OK) == 0;
        void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
        if (library && find(library, "amd_comgr_create_disassembly_info", &comgr.create) &&
            find(library, "amd_comgr_destroy_disassembly_info", &comgr.destroy) &&
            find(library, "amd_comgr_disassemble_instruction", &comgr.disassemble)) {
            memcpy(comgr.path, path, sizeof path);
            return true;
        }
        const char *cause = dlerror();
        if (cause && !*error->remedy && *folder && exists)
            skopa_advise(error, "The loader says: %s", cause);
    }
    return false;
}

static bool load_beside(const char *file, skopa_error *error)
{
    char folder[PATH_MAX];
    const char *slash = file && *file == '/' ? strrchr(file, '/') : NULL;
    return slash &&
           snprintf(folder, sizeof folder, "%.*s/", (int)(slash - file), file) < PATH_MAX &&
           load_from(folder, true, error);
}

static bool load_under(const char *rocm, skopa_error *error)
{
    char folder[PATH_MAX];
    return rocm && *rocm == '/' && snprintf(folder, sizeof folder, "%s/lib/", rocm) < PATH_MAX &&
           load_from(folder, false, error);
}

static bool load(const skopa_host *host, const char *runtime, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND,
               "GPU samples have offsets but no instructions: cannot load " LIBRARY ".3 or .2");
    return *comgr.path || load_beside(runtime, error) ||
           load_under(host->variable(host, "ROCM_PATH"), error) || load_from("", false, error) ||
           load_under("/opt/rocm", error) ||
           skopa_advise(error, "Install ROCm's package comgr (Debian: libamd-comgr2), or set "
                               "ROCM_PATH to a ROCm that has it.");
}

static uint64_t read_code(uint64_t address, char *into, uint64_t size, void *context)
{
    const struct position *position = ((struct reading *)context)->position;
    uint64_t skipped = address - position->offset;
    if (skipped >= position->code_size)
        return 0;
    if (size > position->code_size - skipped)
        size = position->code_size - skipped;
    memcpy(into, position->code + skipped, size);
    return size;
}

/* comgr indents it, and may pad it for a comment. */
static void keep_text(const char *instruction, void *context)
{
    char *text = ((struct reading *)context)->text;
    (void)snprintf(text, INSTRUCTION_TEXT_SIZE, "%s", instruction + strspn(instruction, " \t"));
    for (size_t end = strlen(text); end > 0 && strchr(" \t\n", text[end - 1]); end--)
        text[end - 1] = '\0';
}

static void ignore_target(uint64_t address, void *context)
{
    (void)address;
    (void)context;
}

struct disassembler *disassembler_create(const skopa_host *host, const char *runtime,
                                         const char *architecture, skopa_error *error)
{
    if (!load(host, runtime, error))
        return NULL;
    struct disassembler *disassembler = malloc(sizeof *disassembler);
    if (!disassembler) {
        skopa_fail_memory(error);
        return NULL;
    }
    char isa[128];
    (void)snprintf(isa, sizeof isa, "amdgcn-amd-amdhsa--%s", architecture);
    if (comgr.create(isa, read_code, keep_text, ignore_target, &disassembler->info) == 0)
        return disassembler;
    free(disassembler);
    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED,
               "GPU samples have offsets but no instructions: %s does not know %s", comgr.path,
               architecture);
    skopa_advise(error, "Install the comgr of the program's own ROCm, beside its HSA runtime.");
    return NULL;
}

void disassembler_destroy(struct disassembler *disassembler)
{
    if (disassembler)
        (void)comgr.destroy(disassembler->info);
    free(disassembler);
}

bool disassembler_read(struct disassembler *disassembler, const struct position *position,
                       char text[INSTRUCTION_TEXT_SIZE])
{
    struct reading reading = {.position = position};
    uint64_t size;
    if (position->code_size < sizeof(uint32_t) || position->code_size > sizeof position->code ||
        comgr.disassemble(disassembler->info, position->offset, &reading, &size) != 0)
        return false;
    memcpy(text, reading.text, sizeof reading.text);
    return *text != '\0';
}
