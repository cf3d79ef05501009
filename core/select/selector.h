/* The selection on the collector thread: keeps `delay` and `duration`, has the counters read at
 * edges, and passes the program's transitions on to the store thread's filter.
 *
 * It lies idle until the config or the program's first pause gives it something to select. */
#ifndef SELECT_SELECTOR_H
#define SELECT_SELECTOR_H

#include "collect/collectors.h"
#include "select/bell.h"

struct selector {
    const struct config_selection *config;
    struct collectors *collectors;
    struct host host;          /* as whose the channel is opened */
    skopa_stream *stream;      /* NULL when nothing can ever be selected */
    struct channel *channel;   /* NULL when the program cannot report */
    struct switchboard *board; /* likewise */
    struct bell bell;
    skopa_schema_id schema;

    bool is_active;
    bool is_open;
    bool is_ending;
    uint64_t start;
    uint64_t due; /* the end of `delay`, and then of `duration` */
    unsigned answered;
    uint64_t edge; /* of the latest answer */
    uint64_t allowance;
    uint64_t allowed_at;
    unsigned turns;       /* the latest passed on */
    uint64_t turn_missed; /* since when the switchboard has shown a later one, or 0 */
};

/* Between the collectors' `prepare` and the opening of the arena. */
bool selector_prepare(struct selector *selector, const struct config_selection *config,
                      struct collectors *collectors, skopa_error *error);

/* Once the collectors have started. Fails if none can report what the config selects by. */
bool selector_check(struct selector *selector, skopa_error *error);

/* Just before the program is let go. */
void selector_start(struct selector *selector);

/* These two stand around each round of polls. False once `duration` is over. */
bool selector_answer(struct selector *selector);
void selector_report(struct selector *selector);

/* Ends the selection at `time`, which is after the last poll, before the collectors stop. */
void selector_finish(struct selector *selector, uint64_t time);

/* Before the arena is freed. For one that is all zero, too. */
void selector_free(struct selector *selector);

/* In explain.c. The fact `selection`, and notices on what was asked for and never came. */
void selector_describe(const struct selector *selector);
void selector_explain(const struct selector *selector);

#endif
