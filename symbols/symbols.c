/* The resolver: the unwinder and the namer, and the modules that they share. */
#include "symbols.h"

#include "naming/namer.h"
#include "unwind/unwinder.h"

struct symbols {
    struct modules modules;
    struct unwinder *unwinder;
    struct namer *namer;
};

static void resolve_request(void *self, const void *request, size_t size, skopa_buffer *trace)
{
    (void)size;
    unwinder_take(((struct symbols *)self)->unwinder, request, trace);
}

static skopa_stack_id resolve_trace(void *self, const void *trace, size_t size,
                                    struct encoder *encoder)
{
    (void)size;
    return namer_name(((struct symbols *)self)->namer, trace, encoder);
}

bool symbols_create(struct resolver *resolver, skopa_error *error)
{
    struct symbols *symbols = calloc(1, sizeof *symbols);
    *resolver = (struct resolver){symbols, resolve_request, resolve_trace};
    if (symbols) {
        elf_file_initialize();
        modules_init(&symbols->modules);
        symbols->unwinder = unwinder_create(&symbols->modules, architecture_of_host());
        symbols->namer = namer_create();
        if (symbols->unwinder && symbols->namer)
            return true;
    }
    symbols_destroy(resolver);
    return skopa_fail_memory(error);
}

void symbols_destroy(struct resolver *resolver)
{
    struct symbols *symbols = resolver->self;
    if (symbols) {
        namer_destroy(symbols->namer);
        unwinder_destroy(symbols->unwinder);
        modules_free(&symbols->modules);
        free(symbols);
    }
    *resolver = (struct resolver){0};
}
