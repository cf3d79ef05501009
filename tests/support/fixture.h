/* Captures with known content, written through the real encoder. Link test_fixture.
 *
 *   struct fixture *fixture = fixture_begin("run");
 *   fixture_sample(fixture, fixture_thread(fixture, 7, 8, "worker"), 1000, "main;solve", 500);
 *   fixture_finish(fixture);
 *
 * Each function ends the test when it fails. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "capture/writer.h"
#include "harness.h"

#include <skopa/schemas.h>
#include <skopa/util/map.h>

#define MILLISECOND UINT64_C(1000000)

struct fixture {
    struct encoder *encoder; /* for facts, notices, and whatever has no shorthand below */
    struct capture_writer *writer;
    skopa_map schemas; /* their names, which gives them their ids */
};

/* Makes the folder, and begins its capture.skopa. */
struct fixture *fixture_begin(const char *folder);
/* The same for JOB/rank-N, with the facts that a launcher gives. Its time 0 is so many nanoseconds
 * after FIXTURE_EPOCH. Its host is "node", and its clock is not known to be synchronised. */
#define FIXTURE_EPOCH UINT64_C(1800000000000000000)
struct fixture *fixture_begin_rank(const char *job, uint32_t rank, uint32_t count, uint64_t start);
/* Ends a chunk, so that a reader can see all that was added. */
void fixture_flush(struct fixture *fixture);
/* Sets the fact `complete`, and writes the end. */
void fixture_finish(struct fixture *fixture);
/* Leaves the capture without an end, as SIGKILL does. */
void fixture_abandon(struct fixture *fixture);

skopa_track_id fixture_process(struct fixture *fixture, int32_t pid, int32_t parent_pid,
                               const char *name, const char *command);
skopa_track_id fixture_thread(struct fixture *fixture, int32_t pid, int32_t tid, const char *name);
skopa_track_id fixture_track(struct fixture *fixture, enum skopa_track_kind kind,
                             skopa_track_id parent, uint64_t number, const char *name);

/* The stack for "main;solve;libm.so.6!exp", root first. A frame's module is /opt/app unless it is
 * named before a '!'. Its file is app.c, its line the length of its name, and its address 16 times
 * that. A name that ends with '~' is inlined, and loses the '~'. */
skopa_stack_id fixture_stack(struct fixture *fixture, const char *frames,
                             enum skopa_stack_status status);

/* The value of a string field. NULL is missing. */
skopa_value fixture_text(struct fixture *fixture, const char *text);

/* Adds a record with a value for each of the schema's fields. */
void fixture_record(struct fixture *fixture, const skopa_schema *schema, skopa_track_id track,
                    uint64_t time, const skopa_value *values);
#define FIXTURE_VALUES(...) ((const skopa_value[]){__VA_ARGS__})

/* Records of the published schemas. A sample's stack is complete, and its CPU missing. */
void fixture_sample(struct fixture *fixture, skopa_track_id thread, uint64_t time,
                    const char *frames, uint64_t weight);
void fixture_cpu_time(struct fixture *fixture, uint64_t time, uint64_t duration, uint64_t used);
void fixture_event(struct fixture *fixture, const char *name, const char *unit, const char *reason,
                   const char *note);
void fixture_reading(struct fixture *fixture, const char *name, uint64_t time, uint64_t duration,
                     uint64_t value, uint64_t enabled, uint64_t running);
void fixture_loss(struct fixture *fixture, uint64_t time, const char *source, uint64_t count,
                  const char *reason, const char *subject);
void fixture_omission(struct fixture *fixture, const char *subject, const char *cause);

#endif
