/* Merging the outputs of an exporter that works by rank: see <skopa/exporter.h>. It takes no lock,
 * and any number of processes, on any hosts, may merge into one folder at once. */
#ifndef EXPORT_MERGE_H
#define EXPORT_MERGE_H

#include <skopa/error.h>

/* Moves all of `part` into `whole`, which need not exist. Fails on a file that is there already
 * with other content. */
bool merge_folder(const char *part, const char *whole, skopa_error *error);

/* Removes what an earlier run of this rank left in `whole`. */
bool merge_remove_rank(const char *whole, uint32_t rank, skopa_error *error);

#endif
