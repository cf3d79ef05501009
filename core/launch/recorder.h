/* The recorder: the supervisor's child, which loads the plugins, starts the program and records it.
 */
#ifndef LAUNCH_RECORDER_H
#define LAUNCH_RECORDER_H

#include "collect/collectors.h"
#include "launch/attachment.h"
#include "launch/board.h"
#include "launch/run.h"
#include "select/selector.h"

#include "capture/writer.h"

struct recorder {
    /* From the supervisor. */
    const struct run_request *request;
    const struct inheritance *inheritance;
    const casualty_list *casualties; /* plugins to do without */
    struct board *board;
    uint64_t origin;
    pid_t supervisor;

    int signals;        /* a signalfd */
    uint64_t next_look; /* for children that have ended, if no signal comes before */
    struct resolver resolver;
    struct collectors collectors;
    struct selector selector;
    const struct plugin *exporters[MAX_EXPORTERS]; /* NULL for one that is left out */
    struct settings *exporter_settings[MAX_EXPORTERS];
    struct environment environment;
    struct program program; /* one of these two */
    struct attachment attachment;
    struct config_selection selection;
    struct capture_writer *writer;
    bool made_folder;
    bool made_job_folder;
};

/* Does all of it, for a recorder whose first six members are set, and leaves the result on the
 * board. */
void recorder_run(struct recorder *recorder);

/* In setup.c: all that comes before the program's exec. Returns 0 once the program runs, or else
 * the exit status that goes with the error. */
int recorder_set_up(struct recorder *recorder, skopa_error *error);

#endif
