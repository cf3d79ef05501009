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

/* The code of a function, or of the gap between unwind entries, around some address. */
struct function_code {
    struct code code;
    bool is_whole;      /* it has an unwind entry, and is small enough for all of it to be here */
    bool is_in_program; /* and not in a library, whose PLT may lead back into it */
};

/* Empty if it cannot be read. Valid until the next call with these tables. */
struct function_code tables_read_function(struct tables *tables, uint64_t address);

#endif
