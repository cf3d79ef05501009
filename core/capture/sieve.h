/* Judges records by a choice of tasks and regions. docs/outputs/filters.md gives the rules.
 *
 * A choice of regions reads as if the run had selected them: it has the fact and the records
 * `selection`, and a record that straddles an edge says how much of it lies outside. */
#ifndef CAPTURE_SIEVE_H
#define CAPTURE_SIEVE_H

#include "capture/choice.h"

/* All zero, then settle `choice`. */
struct sieve {
    struct choice choice;
    SKOPA_ARRAY(struct sieve_layout) layouts; /* by schema id */
    skopa_map flows;                          /* the arrows that leave records which are kept */
    skopa_map dispatches;                     /* a pid and a dispatch_id that such a record has */
    uint64_t others;                          /* sampled outside the regions, while they lasted */
    uint64_t unlinked; /* GPU samples that are left out for want of a dispatch */
    char *options;     /* the facts `filter` and `selection` */
    char *selection;
};

/* Once the choice is settled, with the catalog of that reading. Here and below, failure means out
 * of memory. */
bool sieve_prepare(struct sieve *sieve, const skopa_catalog *catalog);

/* GPU work goes with its launch, which may lie anywhere in the capture. So if the first is true,
 * the second takes every record, in a reading of its own. */
bool sieve_needs_links(const struct sieve *sieve);
bool sieve_link(struct sieve *sieve, const skopa_catalog *catalog, const skopa_record *record,
                bool is_in_window);

/* Whether to keep a record, whose field in the role UNSELECTED this may raise. */
bool sieve_keeps(struct sieve *sieve, const skopa_catalog *catalog, skopa_record *record);

/* Sets the facts `filter`, `filter_tasks`, `filter_others_ns` and `selection`, and lends the
 * catalog the tasks that are left out. */
bool sieve_mark(const struct sieve *sieve, struct catalog *catalog);

/* Once, at the end of a reading: adds a notice of what could not be judged. */
bool sieve_conclude(const struct sieve *sieve, struct catalog *catalog);

void sieve_free(struct sieve *sieve);

#endif
