/* Ids for stacks that depend on their content alone, so that ranks and runs join with no table in
 * common. docs/clusters/dataset.md defines them, and they must never change. */
#ifndef DATASET_STACK_HASHES_H
#define DATASET_STACK_HASHES_H

#include <skopa/catalog.h>
#include <skopa/util/array.h>

/* Set the catalog, and leave the rest zero. */
struct stack_hashes {
    const skopa_catalog *catalog;
    SKOPA_ARRAY(uint64_t) states; /* by the catalog's id, less 1 */
};

/* For a stack that the catalog has. False when out of memory. */
bool stack_hashes_get(struct stack_hashes *hashes, skopa_stack_id id, uint64_t *hash);

void stack_hashes_free(struct stack_hashes *hashes);

#endif
