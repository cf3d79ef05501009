/* What a read_filter comes to in one capture: which tasks, and when they were inside the regions.
 *
 * A task's last name and a region's record come late in a capture, so this takes a reading of its
 * own. Its memory grows with the visits to the chosen regions. */
#ifndef CAPTURE_CHOICE_H
#define CAPTURE_CHOICE_H

#include "base/history.h"
#include "capture/catalog.h"
#include "capture/read_filter.h"

#include <skopa/error.h>

/* All zero, then set `filter` and `start`. Others read the members after choice_settle. */
struct choice {
    struct read_filter filter;
    uint64_t start;               /* the time that the capture's own 0 is read as */
    struct pattern_marks misfits; /* which a lenient filter let pass */
    skopa_map tasks;              /* a pid and a tid; the tid 0 stands for the process */
    skopa_map left_out;           /* the track ids of the other processes and threads */
    struct history selected;      /* when some thread was inside a region */
    skopa_map owners;             /* whom the scope names, to the struct history of that */
    uint64_t end;                 /* of the run */

    skopa_map names;                    /* a region's name, to whether it is chosen */
    skopa_map visitors;                 /* each track and region's name that met */
    SKOPA_ARRAY(struct visit) visits;   /* to the chosen regions */
    SKOPA_ARRAY(struct visit) recorded; /* what the run itself selected */
};

/* Takes every record of the capture. False when out of memory. */
bool choice_survey(struct choice *choice, const skopa_catalog *catalog, const skopa_record *record);

/* Fails for a pattern that fits nothing, and names what there is. */
bool choice_settle(struct choice *choice, const skopa_catalog *catalog, skopa_error *error);

/* With a tid of 0, whether the process or any of its threads is chosen. */
bool choice_has_task(const struct choice *choice, uint64_t pid, uint64_t tid);
bool choice_has_region(const struct choice *choice, const char *name);

/* When a thread's records are kept, or NULL for never. */
struct history *choice_history(const struct choice *choice, uint64_t pid, uint64_t tid);

void choice_free(struct choice *choice);

#endif
