/* What the unwind thread reads of one module, and the choice of a rule for each place in it. */
#ifndef UNWIND_TABLES_H
#define UNWIND_TABLES_H

#include "files/module.h"
#include "unwind/architecture.h"

/* NULL, with the reason in `*problem`, if the module's file cannot be read. */
struct tables *tables_load(struct module *module, const struct architecture *architecture,
                           int *problem);
void tables_free(struct tables *tables);

/* Describes the code at an offset in the file: fills the site but for its rule, and an empty rule.
 * With `in_call`, the offset is that of the byte before a return address. False if it is not code.
 */
bool tables_describe(struct tables *tables, uint64_t offset, bool in_call, struct site *site,
                     struct rule *rule);

#endif
