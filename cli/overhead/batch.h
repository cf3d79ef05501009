/* All the runs of one command: warm-ups, and then rounds in shuffled order. */
#ifndef OVERHEAD_BATCH_H
#define OVERHEAD_BATCH_H

#include "choice.h"
#include "fingerprint.h"
#include "ledger.h"

/* A program in a mode. */
struct contender {
    const struct entry *program;
    const struct entry *mode;
    struct fingerprint program_hash;
    struct fingerprint mode_hash;
    uint64_t glance; /* as it was when the hashes were taken */
    char *command;
    uint64_t order;  /* within a round */
    bool is_dropped; /* after a failure */
    bool has_warned;
};

struct batch {
    const struct choice *choice;
    const char *keep; /* the folder for every run's files, or NULL to remove them */
    bool is_quiet;
    /* The results. */
    bool has_failure;
    int interruption; /* a signal, or 0 */
    size_t added;

    SKOPA_ARRAY(struct contender) contenders;
    const char *folder;
    struct children children;
    size_t done; /* runs, with those of the dropped */
    uint64_t start;
    struct pool pool;
};

/* Finds all that is wrong before anything runs. Free the batch even when this fails. */
bool batch_check(struct batch *batch, skopa_error *error);
/* A run that fails is told of and recorded, and is no failure of this. */
bool batch_run(struct batch *batch, struct ledger *ledger, skopa_error *error);
void batch_free(struct batch *batch);

#endif
