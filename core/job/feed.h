/* Decodes the captures of a job on several threads, and hands them over in the order of the ranks.
 *
 * Thread N of T takes every Tth rank, from the Nth on, and cuts it into parcels. It waits while its
 * own are too many, which bounds the memory and the open files. */
#ifndef JOB_FEED_H
#define JOB_FEED_H

#include "capture/file.h"

struct feed_item {
    uint32_t number; /* of the rank */
    struct file_place place;
};

/* Some of a rank's records with its own ids, and the definitions since its last parcel. They are
 * copies, because the thread goes on growing that catalog. The texts and schemas stay the file's.
 */
struct parcel {
    SKOPA_ARRAY(const char *) strings;
    SKOPA_ARRAY(skopa_frame) frames;
    SKOPA_ARRAY(skopa_stack) stacks;
    SKOPA_ARRAY(skopa_track) tracks;     /* all so far, since any may have been renamed */
    SKOPA_ARRAY(skopa_schema *) schemas; /* all so far */
    SKOPA_ARRAY(skopa_fact) facts;       /* all so far */
    SKOPA_ARRAY(uint64_t) words;         /* the records */

    bool is_last;
    struct capture_file *file; /* of the last; NULL if it would not open */
    skopa_error error;         /* of the last; its code is 0 if the file was read to its end */
    bool is_filtered; /* the filter fits nothing, as `error` says: `file` only tells how it ended */

    struct parcel *next;
};

struct feed;

/* It borrows all three. NULL when out of memory. */
struct feed *feed_start(const char *folder, const struct read_options *options,
                        const struct feed_item *items, size_t count);
void feed_stop(struct feed *feed);

/* The next parcel of an item, the items being asked for in order. NULL when out of memory. */
struct parcel *feed_take(struct feed *feed, size_t item);

void parcel_free(struct parcel *parcel);

#endif
