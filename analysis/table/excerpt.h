/* A sink that passes on some columns of a table, in its own order and with headings for people. */
#ifndef ANALYSIS_EXCERPT_H
#define ANALYSIS_EXCERPT_H

#include "table/table.h"

#define EXCERPT_MAX_COLUMNS 16

struct heading {
    const char *column; /* NULL ends a list */
    const char *text;   /* NULL leaves the column out */
};

struct excerpt {
    struct table_sink sink;
    struct table_sink *next;
    const struct heading *headings;
    struct table table;
    struct column columns[EXCERPT_MAX_COLUMNS];
    size_t sources[EXCERPT_MAX_COLUMNS];
};

/* Both arguments must outlive it. */
struct excerpt excerpt_make(const struct heading *headings, struct table_sink *next);

#endif
