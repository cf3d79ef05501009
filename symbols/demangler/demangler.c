/* C++ and Rust names, by libiberty. */
#include "demangler.h"

#include <skopa/plugin.h>
#include <skopa/record.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares its own */
#include <demangle.h>
#include <pthread.h>
#include <setjmp.h>

/* libiberty takes stack in proportion to a symbol's length: under 256 bytes for each of its own.
 * Its limit, 1,024 bytes, is too low for real templates, so a longer symbol gets a stack to fit. */
#define SHORT_SYMBOL_LENGTH 1024
#define STACK_PER_BYTE 1024

struct job {
    const char *symbol;
    enum demangled_form form;
    skopa_buffer *name;
};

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
    struct output output = {.name = name, .limit = start + SKOPA_MAX_STRING};
    if (setjmp(output.escape) == 0) {
        if (function(symbol, options, collect, &output))
            return true;
    }
    name->size = start;
    return false;
}

/* Rust first: its older symbols are also valid C++, which would keep their hash and escapes. */
static void *run(void *argument)
{
    const struct job *job = argument;
    int options = DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT |
                  (job->form == DEMANGLED_WHOLE ? DMGL_VERBOSE : DMGL_RET_DROP);
    if (!attempt(rust_demangle_callback, options & DMGL_VERBOSE, job->symbol, job->name))
        (void)attempt(cplus_demangle_v3_callback, options, job->symbol, job->name);
    return NULL;
}

static void run_on_own_stack(struct job *job, size_t stack_size)
{
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0)
        return;
    if (pthread_attr_setstacksize(&attributes, stack_size) == 0 &&
        pthread_create(&thread, &attributes, run, job) == 0)
        (void)pthread_join(thread, NULL);
    (void)pthread_attr_destroy(&attributes);
}

static void demangle(const char *symbol, enum demangled_form form, skopa_buffer *name)
{
    struct job job = {symbol, form, name};
    size_t length = strlen(symbol);
    if (length <= SHORT_SYMBOL_LENGTH)
        (void)run(&job);
    else if (length <= SKOPA_MAX_STRING)
        run_on_own_stack(&job, length * STACK_PER_BYTE);
}

SKOPA_EXPORT const struct demangler skopa_demangler;
const struct demangler skopa_demangler = {demangle};
