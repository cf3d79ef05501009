/* The `cpu_time` records: what all the program's tasks used, in user mode and in the kernel. */
#ifndef PCSAMPLE_CPU_TIME_H
#define PCSAMPLE_CPU_TIME_H

#include "common/spread.h"
#include "common/usage.h"

#include <skopa/collector.h>

struct cpu_time {
    skopa_stream *stream;
    skopa_schema_id schema;
    int descriptor;
    bool is_attached;
    struct spread spread; /* serves then */
    struct usage usage;   /* serves where there is no descriptor */
    uint64_t written;     /* the CPU time in the records so far */
    uint64_t from;        /* where the next record's interval starts */
    uint64_t read_at;
    uint64_t counted_at; /* for event_must_read_again */
};

/* cpu_time_close may follow even when this fails. */
bool cpu_time_init(struct cpu_time *cpu_time, const skopa_host *host, skopa_stream *stream,
                   skopa_error *error);
/* Without this, the time comes from /proc and wait4. */
bool cpu_time_attach(struct cpu_time *cpu_time, int32_t pid, skopa_error *error);
void cpu_time_start(struct cpu_time *cpu_time, uint64_t now);

/* When the next record is due. */
uint64_t cpu_time_due(const struct cpu_time *cpu_time);

/* Writes the interval up to `now`, unless nothing ran in it. */
bool cpu_time_write(struct cpu_time *cpu_time, uint64_t now, skopa_error *error);

/* The same at an edge of the selection, which leaves the next record due when it was. */
bool cpu_time_cut(struct cpu_time *cpu_time, uint64_t now, skopa_error *error);

void cpu_time_close(struct cpu_time *cpu_time);

#endif
