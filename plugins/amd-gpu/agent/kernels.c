/* Kernels are looked up at their first dispatch, not when they are loaded: a library brings tens of
 * thousands, and a program runs a few. They are forgotten with their executable, since another may
 * be loaded at the same address. */
#include "kernels.h"

#include "module.h"
#include "patterns.h"
#include "registers.h"

#include <skopa/util/map.h>

#include <hsa/hsa_ven_amd_loader.h>

#define DESCRIPTOR_SUFFIX ".kd"

struct kernel {
    hsa_executable_t executable;
    hsa_executable_symbol_t symbol; /* 0 until its executable has been listed */
    uint32_t id;                    /* 0 until its first dispatch, which sets the rest */
    uint32_t description;
    uint32_t name; /* its symbol, interned when first asked for */
    bool is_admitted;
    unsigned reported_filters; /* a bit for each enum filter */
};

static pthread_mutex_t lock = MODULE_LOCK;
static skopa_map kernels = {.value_size = sizeof(struct kernel)}; /* by the descriptor's address */
static hsa_ven_amd_loader_1_00_pfn_t loader;
static uint32_t kernel_count;
static uint64_t dispatch_count;
static uint64_t candidate_count; /* of the dispatches, those that came as far as the range */

static bool ask(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute, void *value)
{
    return runtime.executable_symbol_get_info(symbol, attribute, value) == HSA_STATUS_SUCCESS;
}

static struct kernel *put(uint64_t object)
{
    return skopa_map_put(&kernels, &object, sizeof object, NULL);
}

static hsa_status_t add_symbol(hsa_executable_t executable, hsa_executable_symbol_t symbol,
                               void *unused)
{
    (void)unused;
    hsa_symbol_kind_t kind;
    uint64_t object;
    bool is_kernel = ask(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind) &&
                     kind == HSA_SYMBOL_KIND_KERNEL &&
                     ask(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &object);
    struct kernel *kernel = is_kernel ? put(object) : NULL;
    if (kernel && !kernel->symbol.handle)
        *kernel = (struct kernel){.executable = executable, .symbol = symbol};
    return HSA_STATUS_SUCCESS;
}

static const void *as_address(uint64_t object)
{
    const void *address;
    memcpy(&address, &object, sizeof address);
    return address;
}

static void list_executable(uint64_t object)
{
    hsa_executable_t executable;
    if (loader.hsa_ven_amd_loader_query_executable &&
        loader.hsa_ven_amd_loader_query_executable(as_address(object), &executable) ==
            HSA_STATUS_SUCCESS)
        (void)runtime.executable_iterate_symbols(executable, add_symbol, NULL);
}

/* With a zero byte after its symbol. NULL if the loader does not know the kernel. */
static struct kernel_description *describe(const struct kernel *kernel, const struct agent *agent,
                                           uint64_t object)
{
    uint32_t length;
    const void *descriptor; /* the loader's copy, since the CPU may not reach the GPU's */
    if (!kernel->symbol.handle ||
        !ask(kernel->symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, &length) ||
        loader.hsa_ven_amd_loader_query_host_address(as_address(object), &descriptor) !=
            HSA_STATUS_SUCCESS)
        return NULL;
    struct kernel_description *description = calloc(1, sizeof *description + length + 1);
    if (!description)
        return NULL;
    registers_count(descriptor, agent->description.architecture, description);
    (void)ask(kernel->symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, description->symbol);
    char *suffix = strrchr(description->symbol, '.');
    if (suffix && strcmp(suffix, DESCRIPTOR_SUFFIX) == 0)
        *suffix = '\0';
    return description;
}

static void meet(struct kernel *kernel, const struct agent *agent, uint64_t object)
{
    if (!kernel->symbol.handle)
        list_executable(object);
    struct kernel_description *description = describe(kernel, agent, object);
    kernel->id = ++kernel_count;
    kernel->is_admitted = patterns_admit(description ? description->symbol : "");
    if (description)
        kernel->description = module.outlet->intern(
            module.outlet, description, sizeof *description + strlen(description->symbol));
    free(description);
}

static bool pass_over(struct kernel *kernel, enum filter filter)
{
    struct passed_over_message message = {kernel->description, filter};
    if (!(kernel->reported_filters & 1U << filter))
        module_send(TAG_PASSED_OVER, &message, sizeof message);
    kernel->reported_filters |= 1U << filter;
    return false;
}

static bool passes_filters(struct kernel *kernel, bool is_selected)
{
    if (!kernel->is_admitted)
        return pass_over(kernel, FILTER_NAME);
    if (!is_selected)
        return pass_over(kernel, FILTER_SELECTION);
    candidate_count++;
    if (candidate_count < module.setup->first_dispatch ||
        candidate_count > module.setup->last_dispatch)
        return pass_over(kernel, FILTER_RANGE);
    return true;
}

bool kernels_admit(const struct agent *agent, uint64_t object, bool is_selected,
                   struct dispatch_message *message)
{
    struct kernel spare = {0};
    (void)module_lock(&lock);
    struct kernel *kernel = put(object);
    if (!kernel)
        kernel = &spare;
    if (!kernel->id)
        meet(kernel, agent, object);
    message->dispatch_id = ++dispatch_count;
    message->kernel = kernel->description;
    message->kernel_id = kernel->id;
    bool admitted = passes_filters(kernel, is_selected);
    module_unlock(&lock);
    return admitted;
}

uint32_t kernels_symbol(const struct agent *agent, uint64_t object)
{
    (void)module_lock(&lock);
    struct kernel *kernel = skopa_map_get(&kernels, &object, sizeof object);
    struct kernel_description *description =
        kernel && !kernel->name ? describe(kernel, agent, object) : NULL;
    if (description)
        kernel->name = module_intern_text(description->symbol);
    free(description);
    uint32_t name = kernel ? kernel->name : 0;
    module_unlock(&lock);
    return name;
}

static hsa_status_t destroy_executable(hsa_executable_t executable)
{
    if (module_is_owner()) {
        (void)module_lock(&lock);
        for (uint32_t id = 1; id <= skopa_map_count(&kernels); id++) {
            struct kernel *kernel = skopa_map_value(&kernels, id);
            if (kernel->executable.handle == executable.handle)
                *kernel = (struct kernel){0};
        }
        module_unlock(&lock);
    }
    return runtime.executable_destroy(executable);
}

void kernels_open(void)
{
    patterns_open();
    (void)runtime.system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader,
                                                   &loader);
    RUNTIME_HOOK(executable_destroy, destroy_executable);
}

void kernels_close(void)
{
    (void)module_lock(&lock);
    skopa_map_free(&kernels);
    module_unlock(&lock);
}
