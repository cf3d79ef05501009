/* witness: a test plugin that uses what a GPU collector needs of skopa, with no GPU. For each call
 * of its module's witness_note it writes a row of `notes`. */
#ifndef WITNESS_H
#define WITNESS_H

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WITNESS_CHANNEL "witness"
#define WITNESS_VARIABLE "WITNESS_MODULE"

/* All are interned. */
struct note {
    uint32_t label;
    uint32_t region;
    uint32_t stack;
};

typedef void witness_note_function(const char *label);

/* For a workload: loads the module, as a runtime would. */
static inline witness_note_function *witness_load(void)
{
    const char *path = getenv(WITNESS_VARIABLE);
    void *module = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    void *symbol = module ? dlsym(module, "witness_note") : NULL;
    if (!symbol)
        abort();
    witness_note_function *function;
    memcpy(&function, &symbol, sizeof symbol);
    return function;
}

#endif
