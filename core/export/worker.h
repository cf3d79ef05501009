/* The process that runs one exporter over a capture. */
#ifndef EXPORT_WORKER_H
#define EXPORT_WORKER_H

#include "base/watch.h"
#include "capture/reader.h"
#include "config/config.h"

#include <limits.h>

#define MAX_EXPORT_NOTICES 8

struct crew;

struct export_request {
    const struct config *config;
    const char *capture;
    const char *folder;       /* it exists */
    struct read_options part; /* its window and filter */
    bool launched;            /* the folder is a rank's, in a job that is being recorded */
    struct crew *crew;        /* for a worker that takes a job's ranks one by one: see crew.h */
};

enum export_outcome { EXPORT_UNFINISHED, EXPORT_WRITTEN, EXPORT_FAILED, EXPORT_ABSENT };

/* What a worker shares with its parent, which reads the plain members after it has ended. */
struct export_board {
    struct watch watch;
    atomic_bool recording_over; /* the parent's word to a live exporter */
    atomic_uint progress;       /* in thousandths */
    enum export_outcome outcome;
    bool capture_incomplete;
    uint32_t rank;       /* the last that a worker of a crew took */
    char path[PATH_MAX]; /* of the output, from the moment that it may exist under its own name */
    skopa_error error;
    unsigned notice_count;
    skopa_error notices[MAX_EXPORT_NOTICES];
};

/* Keeps the first few, and equal ones once. */
void worker_add_notice(struct export_board *board, const skopa_error *notice);

/* `workspace` is a folder to make for the unfinished output, or NULL to write it live, in place. */
void worker_run(const struct export_request *request, const struct config_plugin *entry,
                const char *workspace, struct export_board *board);

#endif
