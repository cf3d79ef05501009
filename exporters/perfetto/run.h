/* The group "Run": the track of the run as a whole, its facts and notices, and the end marker. Its
 * title says whether the trace can be taken at face value. */
#ifndef RUN_H
#define RUN_H

#include "trace.h"

struct run {
    struct trace *trace;
    uint64_t uuid;
    uint32_t notice_count;
    bool lost_records;
    bool lacks_ranks;
};

void run_begin(struct run *run, struct trace *trace, bool live);

/* The ends of the time line, which is the export's window if it has one. The end is known only
 * after the last record. */
uint64_t run_start_time(const struct run *run);
uint64_t run_end_time(const struct run *run);

/* The time within the export's window that is nearest to `time`. */
uint64_t run_clamp_time(const struct run *run, uint64_t time);

/* Opens an event that stands for no record. */
struct packet run_open_event(struct trace *trace, uint64_t time, enum event_type type,
                             uint64_t track, const char *name);

/* After the last record: these draw text across the whole time line. `remedy` may be "". */
void run_add_banner(const struct run *run, uint64_t group, const char *row, const char *text,
                    const char *remedy);
void run_add_notice(struct run *run, const skopa_notice *notice);

/* Writes the last packets of the trace. */
void run_finish(struct run *run);

#endif
