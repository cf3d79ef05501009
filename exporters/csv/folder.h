/* A folder of CSV files, as a store of tables.
 *
 * A file is open only while it is written to, so any number of tables needs one descriptor. It is
 * written whole rows at a time, and one that is begun again is replaced by a rename. A table's
 * name may lead into a folder within, which must exist. A large lot of rows is packed and written
 * on another thread, so a failure may come to light in a later call. */
#ifndef CSV_FOLDER_H
#define CSV_FOLDER_H

#include "records/dataset.h"

#include <skopa/util/errand.h>

struct csv_file;

struct folder {
    struct table_store store;
    const char *path;
    struct table_renderer (*make_renderer)(skopa_buffer *out); /* for the files to come */
    const char *suffix;                                        /* likewise: ".csv" */
    /* Or NULL. Replaces rows by the bytes that are to be appended for them. */
    bool (*pack)(struct folder *folder, skopa_buffer *rows, skopa_error *error);
    SKOPA_ARRAY(struct csv_file *) files;
    size_t held; /* bytes of memory in all their buffers */

    skopa_errand errand;
    struct {
        struct csv_file *file;
        skopa_buffer rows;
        bool failed;
        skopa_error error;
    } sent; /* the errand's */
};

/* Makes the folder, which must not exist. `path` is borrowed. Free it even when this fails. */
bool folder_create(struct folder *folder, const char *path, skopa_error *error);
void folder_free(struct folder *folder);

/* Makes a folder within, unless it is there. */
bool folder_add(const struct folder *folder, const char *name, skopa_error *error);

/* Writes all the rows that wait in memory. */
bool folder_flush(struct folder *folder, skopa_error *error);

#endif
