/* The markers module, as its three front ends see it: <skopa/mark.h>, ROCTx and NVTX.
 *
 * Every function keeps errno, and all but module_connect need it to have succeeded. */
#ifndef MARKERS_MODULE_H
#define MARKERS_MODULE_H

#include "../protocol.h"

#include <skopa/agent.h>
#include <skopa/ext/selection.h>

#include <stdatomic.h>

/* A name is the id of its text, with these above it. */
#define NAME_KNOWN (UINT32_C(1) << 31) /* so that it is never 0 */
#define NAME_SELECTED (UINT32_C(1) << 30)

#define OWN_CATEGORY 0

struct module {
    const skopa_outlet *outlet;
    const skopa_selection *selection; /* or NULL */
    /* By a category's number: the id of its name. 0 where free, and for OWN_CATEGORY. */
    _Atomic uint32_t categories[MAX_CATEGORIES];
};

extern struct module module;

/* False when the program is not being profiled. */
bool module_connect(void);

/* `text` may be NULL. */
uint32_t module_name(const char *text);

/* The number of the category with that name, or `otherwise` when there are too many. */
unsigned module_category(const char *text, unsigned otherwise);

/* A number for a range, never 0. */
uint64_t module_new_range(void);

void module_pause(void);
void module_resume(void);

/* The selection's number for a name with NAME_SELECTED. */
uint32_t module_selected_region(uint32_t name);

#endif
