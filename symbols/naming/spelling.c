/* An optimiser's copies and pieces of a function are all that function to whoever wrote it. */
#include "naming/spelling.h"

#include "naming/demangling.h"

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

bool spelling_add(struct spelling *spelling, const char *symbol, skopa_buffer *name,
                  skopa_error *notice)
{
    spelling->bare.size = 0;
    skopa_buffer_append(&spelling->bare, symbol, bare_length(symbol));
    const char *bare = skopa_buffer_text(&spelling->bare);
    name->failed |= spelling->bare.failed;
    return demangling_add(bare, DEMANGLED_BRIEF, name, notice);
}

void spelling_free(struct spelling *spelling)
{
    skopa_buffer_free(&spelling->bare);
}
