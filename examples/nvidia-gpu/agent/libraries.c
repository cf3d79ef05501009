/* Finding CUPTI and the driver from inside the program. */
#include "libraries.h"

#include "module.h"

struct libraries nvidia;

static void *open_cupti(const struct setup *setup)
{
    /* By its bare name the loader finds first the copy that the program has loaded. */
    void *library =
        setup->flags & SETUP_ONLY_THIS_CUPTI ? NULL : dlopen(CUPTI_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    return library || !setup->cupti[0] ? library : dlopen(setup->cupti, RTLD_NOW | RTLD_LOCAL);
}

static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

bool libraries_load(void)
{
#define FIND(name) &&find(library, #name, &nvidia.name)
    void *library = open_cupti(module.setup);
    bool good = library CUPTI_FUNCTIONS(FIND);
    library = good ? dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL) : NULL;
    good = library DRIVER_FUNCTIONS(FIND);
#undef FIND
    const char *failure = dlerror(); /* or the program would take it for its own */
    if (!good)
        module_report(TROUBLE_NO_CUPTI, failure);
    return good;
}
