/* usage: odd_runtime ROOT_MAJOR TABLE_MAJOR AMD_SLOTS
 *
 * Loads the tool as the HSA runtime would, and offers it tables of a release that does not exist.
 * Every slot is empty and each table ends at a page that cannot be read, so a tool that calls one
 * or reads too far crashes. Prints whether the tool left them alone. */
#include "agent/layout.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct table_header *make_table(const char *major, size_t slots)
{
    size_t page = (size_t)getpagesize();
    size_t size = sizeof(struct table_header) + slots * sizeof(void *);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        abort();
    struct table_header *table = (void *)(pages + page - size);
    *table = (struct table_header){(uint32_t)strtoul(major, NULL, 10), (uint32_t)size, 0, 0};
    return table;
}

static bool is_empty(const struct table_header *table)
{
    void *const *slots = (const void *)(table + 1);
    bool empty = true;
    for (size_t i = 0; i < (table->size - sizeof *table) / sizeof *slots; i++)
        empty &= !slots[i];
    return empty;
}

int main(int count, char **arguments)
{
    const char *tools = getenv("HSA_TOOLS_LIB");
    if (count != 4 || !tools)
        return 2;
    char *path = strdup(tools + strspn(tools, "\" "));
    path[strcspn(path, "\"")] = '\0';
    void *library = dlopen(path, RTLD_NOW);
    free(path);
    void *symbols[] = {dlsym(library, "OnLoad"), dlsym(library, "OnUnload")};
    if (!library || !symbols[0] || !symbols[1])
        return 1;
    bool (*load)(struct root_table *, uint64_t, uint64_t, const char *const *);
    void (*unload)(void);
    memcpy(&load, &symbols[0], sizeof load);
    memcpy(&unload, &symbols[1], sizeof unload);

    struct root_table *root = (void *)make_table(arguments[1], 2);
    root->core = make_table(arguments[2], 125);
    root->amd = make_table(arguments[2], strtoul(arguments[3], NULL, 10));
    (void)load(root, root->header.major, 0, NULL);
    unload();
    (void)puts(is_empty(root->core) && is_empty(root->amd) ? "left alone" : "hooked");
    return 0;
}
