/* The questions about what a collector can count (<skopa/ext/events.h>). */
#ifndef CLI_LIST_COUNTERS_H
#define CLI_LIST_COUNTERS_H

#include "survey.h"

/* The reason is the last of each. */
#define EVENT_COLUMNS 7
#define EVENT_TEXT_COLUMNS 6
#define METRIC_COLUMNS 10
#define METRIC_TEXT_COLUMNS 7
extern const struct column event_columns[EVENT_COLUMNS];
extern const struct column metric_columns[METRIC_COLUMNS];

/* The survey's argument names a core, or is NULL for this machine's. */
void ask_events(struct survey *survey, const struct host *host);
void ask_metrics(struct survey *survey, const struct host *host);

/* Rows of one cell: the names of the cores that it knows. */
void ask_known_cores(struct survey *survey, const struct host *host);

/* The probe, and rows for this machine's cores: name, counters, reason. */
void ask_probe_and_cores(struct survey *survey, const struct host *host);

#endif
