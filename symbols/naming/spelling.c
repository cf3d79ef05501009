/* An optimiser's copies and pieces of a function are all that function to whoever wrote it. */
#include "naming/spelling.h"

#include "loader/install.h"

#include <dlfcn.h>

/* Not "._omp_fn": a parallel region is a body of its own. */
static bool is_optimiser_suffix(const char *text)
{
    static const char *const suffixes[] = {".cold", ".part",     ".isra",       ".constprop",
                                           ".llvm", ".lto_priv", ".localalias", ".__uniq"};
    for (size_t i = 0; i < sizeof suffixes / sizeof suffixes[0]; i++) {
        size_t length = strlen(suffixes[i]);
        if (strncmp(text, suffixes[i], length) != 0)
            continue;
        const char *rest = text + length;
        size_t digits = *rest == '.' ? strspn(rest + 1, "0123456789ABCDEF") : 0;
        rest += digits ? digits + 1 : 0;
        if (*rest == '\0' || *rest == '.' || *rest == '@')
            return true;
    }
    return false;
}

/* A version follows an @. */
static size_t bare_length(const char *symbol)
{
    size_t length = symbol[0] != '\0';
    while (symbol[length] && symbol[length] != '@' &&
           !(symbol[length] == '.' && is_optimiser_suffix(symbol + length)))
        length++;
    return length;
}

static bool load_demangler(struct spelling *spelling, skopa_error *notice)
{
    spelling->has_tried = true;
    char *path = install_path(INSTALL_SUPPORT "/" DEMANGLER_FILE, notice);
    if (!path)
        return false;
    spelling->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    if (spelling->library)
        spelling->demangler = dlsym(spelling->library, DEMANGLER_SYMBOL);
    if (spelling->demangler)
        return true;
    const char *reason = dlerror();
    skopa_fail(notice, SKOPA_ERROR_NOT_FOUND, "C++ and Rust names stay mangled: %s",
               reason ? reason : "the demangler is damaged");
    return skopa_advise(notice, "Build skopa with libiberty (Debian: libiberty-dev), or pass "
                                "reports through c++filt.");
}

bool spelling_add(struct spelling *spelling, const char *symbol, skopa_buffer *name,
                  skopa_error *notice)
{
    spelling->bare.size = 0;
    skopa_buffer_append(&spelling->bare, symbol, bare_length(symbol));
    const char *bare = skopa_buffer_text(&spelling->bare);
    name->failed |= spelling->bare.failed;
    bool is_mangled = bare[0] == '_' && (bare[1] == 'Z' || bare[1] == 'R');
    bool good = !is_mangled || spelling->has_tried || load_demangler(spelling, notice);
    size_t start = name->size;
    if (is_mangled && spelling->demangler)
        spelling->demangler->demangle(bare, name);
    if (name->size == start)
        skopa_buffer_add_text(name, bare);
    return good;
}

void spelling_free(struct spelling *spelling)
{
    if (spelling->library)
        (void)dlclose(spelling->library);
    skopa_buffer_free(&spelling->bare);
    *spelling = (struct spelling){0};
}
