/* Reading a job through the reader, into text that a test can compare. */
#ifndef READING_H
#define READING_H

#include "capture/reader.h"
#include "fixture.h"

struct reading {
    struct reader *reader; /* at its end */
    const skopa_catalog *catalog;
    const char *samples; /* "RANK:TID@TIME main;solve " for each, as they came */
    const char *notices; /* a line each */
};

/* A rank with one thread, 7, and a sample of `frames` at its own time 10. */
struct fixture *begin_rank(uint32_t rank, uint32_t count, uint64_t start, const char *frames);

/* Of the folder "job". Close the reader afterwards. */
struct reading read_job(struct read_options options);
struct reading read_on(struct reader *reader);

/* The cause and the remedy of a reading that must fail. */
const char *refusal_of(const char *path, struct read_options options);

/* "none" for one that is absent. */
const char *fact(const struct reading *reading, const char *key);

#endif
