/* The living threads, each as a series of states with no gap, and their way into the stream.
 *
 * A thread's stretches are held until it is flushed, since what part of a wait was really the delay
 * between the wake-up and a CPU is learnt only later. Times are on skopa's clock. */
#ifndef THREADS_LIVES_H
#define THREADS_LIVES_H

#include "look.h"
#include "schedstat.h"

#include "common/tasks.h"

#include <skopa/collector.h>

#define LIVES_EDGES 16
#define LIFE_LENGTH_CLASSES 16

enum state { STATE_UNKNOWN, STATE_RUNNING, STATE_RUNNABLE, STATE_WAITING, STATE_COUNT };

struct stretch {
    enum state state;
    uint32_t cpu;
    uint64_t from;
    uint64_t to;
    uint64_t delay;    /* the end of a wait that was spent runnable */
    struct look *look; /* of a wait, or NULL; owned */
};

struct life {
    struct thread *thread; /* NULL once it has ended */
    int32_t pid;
    int32_t tid;
    skopa_track_id track;
    size_t place;           /* in lives.living */
    struct stretch current; /* `from` moves on as pieces are written; `to` is unset */
    uint64_t entered_at;    /* the current state */
    uint64_t written_to;
    SKOPA_ARRAY(struct stretch) held;
    uint64_t unseen[LIFE_LENGTH_CLASSES]; /* the time of waits with no look, by their length */
    uint64_t unseen_since;

    /* For the method that follows it. */
    uint64_t visited_at;
    uint64_t listed_at;      /* of a first thread: the last census that found its process */
    struct schedstat totals; /* those that are accounted for */
    bool has_totals;
    struct schedstat reading; /* at the last visit */
    enum state seen;          /* in /proc, at the last visit */
    uint32_t seen_cpu;
    bool seems_gone;
};

/* All zero may be freed. */
struct lives {
    const skopa_host *host;
    skopa_stream *stream;
    skopa_schema_id states;
    skopa_schema_id waits;
    skopa_string_id state_names[STATE_COUNT];
    struct tasks tasks;
    struct looker looker;
    skopa_map all; /* by tid; an entry is reused with its tid */
    SKOPA_ARRAY(struct life *) living;
    uint64_t edges[LIVES_EDGES]; /* the selection's latest, oldest first; no row straddles one */
    bool has_true_waits; /* each waiting stretch is one wait, so its length says something */
    bool told_of_denial;
};

bool lives_init(struct lives *lives, const skopa_host *host, size_t stack_size, skopa_error *error);
void lives_free(struct lives *lives);

/* NULL unless it lives. */
struct life *lives_find(const struct lives *lives, int32_t tid);

/* Begins the life of a thread in an unknown state, and ends any other that had its number. NULL
 * when out of memory. */
struct life *lives_begin(struct lives *lives, int32_t pid, int32_t tid, uint64_t time);

/* For a thread that shows up with no birth. One that calls exec takes the number of its process's
 * first thread, which has ended, and so goes on with that life after an unknown stretch. */
struct life *lives_meet(struct lives *lives, int32_t pid, int32_t tid, uint64_t time);

/* Writes the rest of it. The last of `living` takes its place. */
void lives_end(struct lives *lives, struct life *life, uint64_t time);
void lives_end_all(struct lives *lives, uint64_t time);

/* Ends the current stretch, and drops its look unless that was done by then. A time that is already
 * accounted for counts as the first that is not. */
void lives_enter(struct lives *lives, struct life *life, enum state state, uint32_t cpu,
                 uint64_t time);

/* Spreads `delay` over the ends of the waits among the first `count` held stretches. */
void life_spread_delay(struct life *life, size_t count, uint64_t delay);

/* Writes the first `count` held stretches. */
void lives_flush(struct lives *lives, struct life *life, size_t count);

/* Writes a piece of each stretch that has lasted long. All is known up to `time`. */
void lives_write_pieces(struct lives *lives, uint64_t time);

void lives_add_edge(struct lives *lives, uint64_t time);

#endif
