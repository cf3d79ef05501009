/* reload LIBRARY SECONDS...: loads each burner library in turn, spends its seconds in it and
 * unloads it. Prints the address of each one's function. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    for (int i = 1; i + 1 < count; i += 2) {
        void *library = dlopen(arguments[i], RTLD_NOW);
        void (*const *entry)(double) = library ? dlsym(library, "entry") : NULL;
        if (!entry)
            return 1;
        (*entry)(strtod(arguments[i + 1], NULL));
        printf("%jx\n", (uintmax_t)(uintptr_t)*entry);
        dlclose(library);
    }
    return 0;
}
