/* All that the store thread reads of one module. It is read in one go and every file is closed
 * again, so nothing that happens to the files later can matter. */
#ifndef NAMING_NAMES_H
#define NAMING_NAMES_H

#include "files/module.h"
#include "naming/source.h"
#include "naming/symbol_table.h"

struct names {
    struct symbol_table symbols;
    struct source *source; /* or NULL */
    char build_id[BUILD_ID_TEXT_SIZE];
};

/* NULL only when out of memory. If the user should know why names or lines are missing, fills
 * `notice`; else its code is SKOPA_OK. */
struct names *names_load(struct module *module, skopa_error *notice);
void names_free(struct names *names);

/* Says that a module could not be read, for a problem that module_open gave. */
void names_explain(const struct module *module, int problem, skopa_error *notice);

#endif
