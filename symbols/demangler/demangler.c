/* C++ and Rust names, by libiberty. */
#include "demangler.h"

#include <skopa/plugin.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares its own */
#include <demangle.h>
#include <setjmp.h>

/* libiberty takes stack in proportion to a symbol's length. Its own limit, 1,024 bytes, is too low
 * for real templates; this one needs under 1 MiB. */
#define MAX_SYMBOL_LENGTH 4096
#define MAX_NAME_LENGTH 32768

struct output {
    skopa_buffer *name;
    size_t limit;
    jmp_buf escape;
};

/* A symbol's back references can double its name again and again. libiberty cannot be asked to
 * stop, but these entry points keep their state on the stack, so it can be left. */
static void collect(const char *text, size_t length, void *opaque)
{
    struct output *output = opaque;
    skopa_buffer_append(output->name, text, length);
    if (output->name->size > output->limit || output->name->failed)
        longjmp(output->escape, 1);
}

typedef int demangle_function(const char *, int, demangle_callbackref, void *);

static bool attempt(demangle_function *function, int options, const char *symbol,
                    skopa_buffer *name)
{
    const size_t start = name->size;
    struct output output = {.name = name, .limit = start + MAX_NAME_LENGTH};
    if (setjmp(output.escape) == 0) {
        if (function(symbol, options, collect, &output))
            return true;
    }
    name->size = start;
    return false;
}

/* Rust first: its older symbols are also valid C++, which would keep their hash and escapes. */
static void demangle(const char *symbol, skopa_buffer *name)
{
    if (strlen(symbol) <= MAX_SYMBOL_LENGTH && !attempt(rust_demangle_callback, 0, symbol, name))
        (void)attempt(cplus_demangle_v3_callback,
                      DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT, symbol,
                      name);
}

SKOPA_EXPORT const struct demangler skopa_demangler;
const struct demangler skopa_demangler = {demangle};
