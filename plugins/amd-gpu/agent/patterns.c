/* A pattern matches a kernel whose symbol it is, or in whose name it occurs, as plain text or as an
 * extended regular expression. So a name pasted from a report needs no quoting. */
#include "patterns.h"

#include "module.h"
#include "runtime.h"

#include <regex.h>

typedef char *demangle_call(const char *symbol, char *buffer, size_t *size, int *status);

static demangle_call *demangle;

/* The runtime is written in C++, so it has a demangler among its libraries. */
void patterns_open(void)
{
    if (demangle || module.setup->include_count + module.setup->exclude_count == 0)
        return;
    void *library = dlopen(runtime.path, RTLD_LAZY | RTLD_NOLOAD);
    void *address = dlsym(library ? library : RTLD_DEFAULT, "__cxa_demangle");
    memcpy(&demangle, &address, sizeof demangle);
    (void)dlerror();
}

static bool matches(const char *pattern, const char *name, const char *symbol)
{
    regex_t expression;
    if (strstr(name, pattern) || strcmp(symbol, pattern) == 0)
        return true;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&expression, name, 0, NULL, 0) == 0;
    regfree(&expression);
    return found;
}

bool patterns_admit(const char *symbol)
{
    const struct setup *setup = module.setup;
    char *name =
        demangle && strncmp(symbol, "_Z", 2) == 0 ? demangle(symbol, NULL, NULL, NULL) : NULL;
    bool admitted = setup->include_count == 0;
    const char *pattern = setup->patterns;
    for (int i = 0; i < setup->include_count + setup->exclude_count; i++) {
        if (matches(pattern, name ? name : symbol, symbol))
            admitted = i < setup->include_count;
        pattern += strlen(pattern) + 1;
    }
    free(name);
    return admitted;
}
