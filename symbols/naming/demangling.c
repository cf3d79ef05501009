/* Loading the demangler, and doing without it. */
#include "naming/demangling.h"

#include "loader/install.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

static const struct demangler *demangler;
static skopa_error why_not;

static void load(void)
{
    char *path = install_path(INSTALL_SUPPORT "/" DEMANGLER_FILE, &why_not);
    if (!path)
        return;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    demangler = library ? dlsym(library, DEMANGLER_SYMBOL) : NULL;
    if (demangler)
        return;
    const char *reason = dlerror();
    skopa_fail(&why_not, SKOPA_ERROR_NOT_FOUND, "C++ and Rust names stay mangled: %s",
               reason ? reason : "the demangler is damaged");
    skopa_advise(&why_not, "Build skopa with libiberty (Debian: libiberty-dev), or pass "
                           "reports through c++filt.");
}

bool demangling_add(const char *symbol, enum demangled_form form, skopa_buffer *name,
                    skopa_error *notice)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    bool is_mangled = symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
    size_t start = name->size;
    if (is_mangled && pthread_once(&loaded, load) == 0 && demangler)
        demangler->demangle(symbol, form, name);
    if (name->size == start)
        skopa_buffer_add_text(name, symbol);
    if (!is_mangled || demangler || atomic_flag_test_and_set(&reported))
        return true;
    *notice = why_not;
    return false;
}
