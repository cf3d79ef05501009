/* visitor LIBRARY FUNCTION...: loads each library, spends 0.2 s of CPU time in its function, and
 * unloads it. Prints where each function was. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

int main(int count, char **arguments)
{
    for (int i = 1; i + 1 < count; i += 2) {
        void *library = dlopen(arguments[i], RTLD_NOW);
        void *address = library ? dlsym(library, arguments[i + 1]) : NULL;
        if (!address)
            return 1;
        long (*function)(long);
        memcpy(&function, &address, sizeof function);
        for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
            function(100000);
        printf("%p\n", address);
        dlclose(library);
    }
    return 0;
}
